"""Working out each sidecar's new contents. Nothing here writes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path

import xxhash

from ...catalog.images import Image
from ...indexing.collection import Collection
from ...paths import escape, folder_of, on_disk
from ..failures import LeftOut, unless_it_fails
from .files import LeftAloneError, read_sidecar, require_writable
from .merging import ALWAYS, SUBJECT, Traces, add_keyword, keep_only, levels_of
from .names import Names, Program, counterpart, is_sidecar_of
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
        self._root, self._pictures = collection.root, collection.pictures
        self._catalog = collection.catalog
        self._names, self._left_out, self._dry_run = Names(program), left_out, dry_run

    def targets(self, image: Image, paths: Sequence[str]) -> dict[str, str] | None:
        """Map the sidecars of some of an image's files to them. None if the program reads none."""
        files = [on_disk(self._root, path) for path in _files(image)]
        found, unread = dict[Path, tuple[str, str]](), 0
        for path in paths:
            with unless_left_alone(path, self._left_out):
                sidecars = self._names.to_write(self._pictures.location(image, path), files)
                for sidecar in sidecars:  # through a linked folder, two paths lead to one
                    real = sidecar.parent.resolve() / sidecar.name if len(paths) > 1 else sidecar
                    found.setdefault(real, (_beside(path, sidecar), path))
                unread += not sidecars
        return None if unread == len(paths) else dict(found.values())

    def followed(self, image: Image, stored: list[Record]) -> dict[str, tuple[Record, str]]:
        """Map where each recorded sidecar is now to its record and its picture's path."""
        found, moved = {}, []
        for record in stored:
            sidecar = on_disk(self._root, record.path)
            owners = [p for p in _files(image) if is_sidecar_of(sidecar, on_disk(self._root, p))]
            if owners:
                found[record.path] = record, owners[0]
            else:
                moved.append(record)
        for record in moved:
            was = on_disk(self._root, record.path), on_disk(self._root, record.picture)
            for path in _files(image):
                now = counterpart(*was, on_disk(self._root, path))
                if now and _beside(path, now) not in found:
                    found[_beside(path, now)] = record, path
                    break
        return found

    def edit(
        self, wanted: Record, ensured: Sequence[Claim], stored: Record | None, others: list[Record]
    ) -> Edit | None:
        """Bring a sidecar to the `wanted` claims. Only the `ensured` are added if they are gone."""
        with unless_left_alone(wanted.path, self._left_out):
            return self._edit(wanted, [claim.keyword for claim in ensured], stored, others)
        return None

    def _edit(
        self, wanted: Record, ensured: list[str], stored: Record | None, others: list[Record]
    ) -> Edit:
        path, picture = on_disk(self._root, wanted.path), on_disk(self._root, wanted.picture)
        before, had = read_sidecar(path), stored.claims if stored else []
        if before is None:
            picture.stat()  # its disk may be away, and then nothing is forgotten
            return self._create(wanted, ensured, stored, others)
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
            require_writable(path, exists=True)
        dropped = [k for k in held if all(claim.keyword != k for claim in wanted.claims)]
        removed = [k for k in dropped if after != before and not _shows(packet, k)]
        old = replace(wanted, claims=[claim for claim in had if claim.keyword in held])
        return Edit(
            old, replace(wanted, traces=traces), stored, before, after, ensured, added, removed
        )

    def _create(
        self, wanted: Record, ensured: list[str], stored: Record | None, others: list[Record]
    ) -> Edit:
        path, picture = on_disk(self._root, wanted.path), on_disk(self._root, wanted.picture)
        traces, after = Traces(), None
        if ensured:
            require_writable(path, exists=False)
            after = b""  # a dry run need not open the picture
        if ensured and not self._dry_run:
            [image] = self._catalog.images([wanted.image])
            packet = Packet(sidecar_for(picture, self._hidden(wanted, others), image))
            traces.created = _hash(packet)
            for keyword in ensured:
                add_keyword(packet, traces, keyword)
            after = bytes(packet)
        new = replace(wanted, claims=[c for c in wanted.claims if c.keyword in ensured])
        old = replace(wanted, claims=[])
        return Edit(old, replace(new, traces=traces), stored, None, after, ensured, ensured, [])

    def _hidden(self, wanted: Record, others: list[Record]) -> str | None:
        """What the sidecar says that a new one would hide, without morelike's own keywords."""
        picture = on_disk(self._root, wanted.picture)
        hidden = self._names.hidden_by(on_disk(self._root, wanted.path), picture)
        with suppress(LeftAloneError, PacketError):
            if hidden and (data := read_sidecar(hidden)):
                packet = Packet(data)
                for record in others:
                    if record.path == _beside(wanted.picture, hidden):
                        keep_only(packet, deepcopy(record.traces), [])
                return str(packet)
        return None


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


def _beside(path: str, sidecar: Path) -> str:
    return f"{folder_of(path)}/{escape(sidecar.name)}".removeprefix("/")
