"""Working out each sidecar's new contents. Nothing here writes."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache

import xxhash

from ...catalog.images import Image
from ...errors import NotFoundError
from ...indexing.collection import Collection
from ...paths import folder_of, on_disk
from ..failures import LeftOut, unless_it_fails
from .files import LeftAloneError, is_writable, located, read_sidecar, require_writable_folder
from .merging import ALWAYS, SUBJECT, Traces, add_keyword, keep_only, levels_of
from .names import Names, Program, is_sidecar_of
from .new_sidecar import own_keywords, sidecar_for
from .packet import Packet, PacketError
from .records import Claim, Record


@dataclass(frozen=True)
class Edit:
    old: Record  # without the claims whose keywords had gone from the file
    new: Record
    stored_as: Record | None
    before: bytes | None  # None for no file
    after: bytes | None
    ensured: list[str]
    added: list[str]
    removed: list[str]

    @property
    def changes_file(self) -> bool:
        return self.before != self.after


@contextmanager
def unless_left_alone(path: str, left_out: LeftOut) -> Iterator[None]:
    with unless_it_fails(path, left_out):
        try:
            yield
        except (LeftAloneError, PacketError) as error:
            left_out(path, str(error))


class Editor:
    def __init__(
        self, collection: Collection, program: Program, left_out: LeftOut, dry_run: bool
    ) -> None:
        self._root, self._collection = collection.root, collection
        self._names, self._left_out = Names(collection.root, program), left_out
        self._dry_run, self._require_writable_folder = dry_run, cache(require_writable_folder)

    def targets(self, image: Image, paths: Sequence[str]) -> dict[str, str] | None:
        """Map the sidecars of some of an image's files to them. None if the program reads none."""
        found, unread = dict[str, tuple[str, str]](), 0
        for path in paths:
            with unless_left_alone(path, self._left_out):
                sidecars = self._names.to_write(path, _files(image))
                for sidecar in sidecars:
                    real = self._real(sidecar) if len(paths) > 1 else sidecar
                    found.setdefault(real, (sidecar, path))
                unread += not sidecars
        return None if unread == len(paths) else dict(found.values())

    def followed(self, image: Image, stored: list[Record]) -> dict[str, tuple[Record, str]]:
        """Map where each recorded sidecar is now to its record and its picture's path."""
        found, moved = {}, []
        for record in stored:
            if owners := [path for path in _files(image) if is_sidecar_of(record.path, path)]:
                found[record.path] = record, owners[0]
            else:
                moved.append(record)
        for record in moved:
            for path in _files(image):
                now = self._names.counterpart(record.path, record.picture, path)
                if now and now not in found:
                    found[now] = record, path
                    break
        return found

    def edit(
        self,
        image: Image,
        wanted: Record,
        ensured: Sequence[Claim],
        stored: Record | None,
        others: list[Record],
    ) -> Edit | None:
        """Bring a sidecar to the `wanted` claims. Only the `ensured` are added if they are gone."""
        keywords = [claim.keyword for claim in ensured]
        with unless_left_alone(wanted.path, self._left_out):
            before = read_sidecar(located(self._root, wanted.path))
            self._require_picture(image, wanted.picture, may_be_gone=bool(before) and not ensured)
            if before is None:
                return self._create(image, wanted, keywords, stored, others)
            return self._merge(before, wanted, keywords, stored)
        return None

    def _require_picture(self, image: Image, path: str, may_be_gone: bool) -> None:
        """If another picture has taken its name, the sidecar is that one's."""
        is_there = os.path.lexists(located(self._root, path))
        if may_be_gone and not is_there:
            return
        with suppress(NotFoundError):
            if is_there and not image.missing and path in _files(image):
                # An imported picture would be opened to tell, and a preview opens none.
                if not (self._dry_run and self._collection.is_imported):
                    self._collection.pictures.location(image, path)
                return
        raise LeftAloneError("its picture is missing, or has changed since it was indexed")

    def _merge(
        self, before: bytes, wanted: Record, ensured: list[str], stored: Record | None
    ) -> Edit:
        picture, had = on_disk(self._root, wanted.picture), stored.claims if stored else []
        packet, traces = Packet(before), deepcopy(stored.traces) if stored else Traces()
        keywords = list(dict.fromkeys(claim.keyword for claim in (*had, *wanted.claims)))
        held = [keyword for keyword in keywords if any(_holding(packet, keyword))]
        wanted = replace(wanted, claims=[c for c in wanted.claims if c.keyword in held + ensured])
        added = [keyword for keyword in ensured if not all(_holding(packet, keyword))]
        for keyword in ensured:
            add_keyword(packet, traces, keyword, lambda: own_keywords(picture))
        keep_only(packet, traces, [claim.keyword for claim in wanted.claims])
        after: bytes | None = bytes(packet)
        if not wanted.claims and _hash(packet) == traces.created:
            after = None
        if after != before:
            self._require_writable_folder(located(self._root, folder_of(wanted.path)))
            if not is_writable(located(self._root, wanted.path)):  # a rename would not ask
                raise LeftAloneError("it is read-only")
        dropped = [k for k in held if all(claim.keyword != k for claim in wanted.claims)]
        removed = [k for k in dropped if after != before and not _shows(packet, k)]
        old = replace(wanted, claims=[claim for claim in had if claim.keyword in held])
        return Edit(
            old, replace(wanted, traces=traces), stored, before, after, ensured, added, removed
        )

    def _create(
        self,
        image: Image,
        wanted: Record,
        ensured: list[str],
        stored: Record | None,
        others: list[Record],
    ) -> Edit:
        traces, after = Traces(), None
        if ensured:
            self._require_writable_folder(located(self._root, folder_of(wanted.path)))
            after = b""  # a dry run need not open the picture
        if ensured and not self._dry_run:
            picture = on_disk(self._root, wanted.picture)
            packet = Packet(sidecar_for(picture, self._hidden(wanted, others), image))
            traces.created = _hash(packet)
            for keyword in ensured:
                add_keyword(packet, traces, keyword)
            after = bytes(packet)
        place = wanted.image, wanted.path, wanted.picture
        new = Record(*place, [claim for claim in wanted.claims if claim.keyword in ensured], traces)
        return Edit(Record(*place), new, stored, None, after, ensured, ensured, [])

    def _hidden(self, wanted: Record, others: list[Record]) -> str | None:
        """What the sidecar says that a new one would hide, without morelike's own keywords."""
        hidden = self._names.hidden_by(wanted.path, wanted.picture)
        with suppress(LeftAloneError, PacketError):
            if hidden and (data := read_sidecar(located(self._root, hidden))):
                packet = Packet(data)
                for record in others:
                    if record.path == hidden:
                        keep_only(packet, deepcopy(record.traces), [])
                return str(packet)
        return None

    def _real(self, sidecar: str) -> str:
        """Through a linked folder, two paths lead to one."""
        folder, name = os.path.split(located(self._root, sidecar))
        return os.path.join(os.path.realpath(folder), name)


def _holding(packet: Packet, keyword: str) -> list[bool]:
    return [each.holds(packet.items(each) or (), levels_of(keyword)) for each in ALWAYS]


def _shows(packet: Packet, keyword: str) -> bool:
    """A `dog` in dc:subject is not yet `Animals|dog`."""
    holding = zip(ALWAYS, _holding(packet, keyword), strict=True)
    return any(holds for each, holds in holding if each is not SUBJECT or "|" not in keyword)


def _hash(packet: Packet) -> str:
    return xxhash.xxh3_64_hexdigest(bytes(packet))


def _files(image: Image) -> list[str]:
    return [image.path, *image.companions, *image.copies]
