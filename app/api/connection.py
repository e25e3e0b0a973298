"""The open collection that `Images`, and every search and image from it, share."""

import sys
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial

from ..environment import environment_kept
from ..errors import ConflictError
from ..progress import Report, now_and_then
from ..service.opening import Service, naming_damage, up_to_date
from ..settings import Settings


class Connection:
    def __init__(self, settings: Settings, progress: bool) -> None:
        self._settings, self._progress = settings, progress
        self._service: Service | None = None
        self._held = ExitStack()
        weakref.finalize(self, self._held.close)  # a notebook seldom closes what it opens
        self.reopen()

    def reopen(self) -> None:
        """If this fails, what was open stays so."""
        with environment_kept(), ExitStack() as opened:
            report = self.reporter()
            opening = up_to_date(self._settings, lambda: nullcontext(report), "always")
            service = opened.enter_context(opening)
            self.close()
            self._held.push(opened.pop_all())
        self._service, self.root = service, service.root

    def reporter(self) -> Report:
        return now_and_then(partial(print, file=sys.stderr) if self._progress else lambda _: None)

    def close(self) -> None:
        self._service = None
        self._held.close()

    @contextmanager
    def __call__(self) -> Iterator[Service]:
        if self._service is None:
            raise ConflictError("The collection is closed. Open it again with morelike.open().")
        with environment_kept(), naming_damage(self._service.directory):
            yield self._service
