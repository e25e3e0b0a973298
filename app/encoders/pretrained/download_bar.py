"""The hub's client tells of a download's progress only through a tqdm bar."""

from collections.abc import Callable
from io import StringIO
from typing import Any

from tqdm import tqdm


def reporting_bar(report: Callable[[int, int], None]) -> type:
    """Return a kind of bar that draws nothing, and calls `report(bytes so far, bytes in all)`."""

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": StringIO(), "disable": False, "leave": True})

        def display(self, *_: Any, **__: Any) -> None:
            report(int(self.n), int(self.total or 0))

        def update_transfer(self, *_: Any, **__: Any) -> None:
            """Without these two, a download by Xet opens a second bar for its compressed bytes."""

        set_transfer_postfix_str = update_transfer

    return Bar
