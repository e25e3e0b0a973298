"""A compressed index on disk: a few segments, each written once and named by its checksum."""

import hashlib
import os
import secrets
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xxhash

from ..arrays import Mask, Rows, Vectors
from ..learning.compressed import Segment
from ..learning.index import fit_space

_SUFFIX, _STALE = ".segment", ".stale"
# Fewer new rows than this are scored exactly in every round instead.
_MOST_LOOSE = 512
_MOST_SEGMENTS = 5
# The space that was measured on a collection no longer describes one this many times as large.
_OUTGROWN = 4
_INDEXES_KEPT, _ABANDONED_SECONDS = 3, 3600


@dataclass(eq=False)
class _Held:
    segment: Segment
    path: Path | None  # None if it could not be written
    stale: Rows  # rewritten since


class SegmentFiles:
    """Anything here can be made again, so a file that is damaged or out of date is deleted."""

    def __init__(self, folder: Path, vectors: Vectors) -> None:
        self.folder = folder
        found = [_read(path, vectors) for path in sorted(folder.glob(f"*{_SUFFIX}"))]
        readable = sorted(filter(None, found), key=lambda held: -len(held.segment.rows))
        self._held: list[_Held] = []
        covered = np.zeros(len(vectors), bool)
        for held in readable:
            space = (self._held[0] if self._held else held).segment.space
            # One that adds nothing was being merged into a larger one at a crash.
            if held.segment.describes(vectors, space) and not covered[held.segment.rows].all():
                self._held.append(held)
                covered = self._covered(len(vectors))
            else:
                _delete(held.path)
        with suppress(OSError):
            self._tidy()

    def cover(
        self, vectors: Vectors, usable: Mask, report: Callable[[int, int], None]
    ) -> tuple[list[Segment], Rows]:
        """Return segments, and the few usable rows that are in none of them."""
        count = int(np.count_nonzero(usable))
        loose = np.flatnonzero(usable & ~self._covered(len(usable)))
        if not self._held or count > _OUTGROWN * self._held[0].segment.measured_on:
            rows = np.flatnonzero(usable)
            built = Segment.build(vectors, rows, fit_space(vectors, rows), count, report)
            self._replace(self._held, built)
        elif len(loose) > _MOST_LOOSE:
            first, merged = self._held[0].segment, self._to_merge(len(loose))
            rows = np.unique(np.concatenate([loose, *(held.segment.rows for held in merged)]))
            rows = rows[usable[rows]]
            built = Segment.build(vectors, rows, first.space, first.measured_on, report)
            self._replace(merged, built)
        else:
            return [held.segment for held in self._held], loose
        return [held.segment for held in self._held], loose[:0]

    def forget(self, rows: Rows) -> None:
        """Take in what `mark_stale` has written."""
        for held in self._held:
            held.stale = np.concatenate([held.stale, rows])

    def _covered(self, count: int) -> Mask:
        covered = np.zeros(count, bool)
        for held in self._held:
            own = np.zeros(count, bool)
            own[held.segment.rows] = True
            own[held.stale[held.stale < count]] = False
            covered |= own
        return covered

    def _to_merge(self, new_rows: int) -> list[_Held]:
        """Every segment costs each round a little, so the small ones join the next."""
        merged: list[_Held] = []
        if len(self._held) >= _MOST_SEGMENTS:
            for held in sorted(self._held[1:], key=lambda held: len(held.segment.rows)):
                if not merged or len(held.segment.rows) <= new_rows:
                    merged.append(held)
                    new_rows += len(held.segment.rows)
        return merged

    def _replace(self, old: list[_Held], segment: Segment) -> None:
        new = _Held(segment, self._write(segment), np.empty(0, np.int64))
        for held in old:
            if held.path != new.path:
                _delete(held.path)
        self._held = [*(held for held in self._held if held not in old), new]

    def _write(self, segment: Segment) -> Path | None:
        scratch = self.folder / f"{secrets.token_hex(8)}.part"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with scratch.open("wb") as file:
                segment.write(file)
            path = scratch.replace(self.folder / f"{_checksum(scratch)}{_SUFFIX}")
            path.with_suffix(_STALE).unlink(missing_ok=True)
        except (OSError, RuntimeError):  # a full disk costs the next start some time, no more
            _delete(scratch)
            return None
        return path

    def _tidy(self) -> None:
        """Drop what crashes left, and the indexes of features that have not been used lately."""
        self.folder.mkdir(parents=True, exist_ok=True)
        os.utime(self.folder)
        for scratch in self.folder.glob("*.part"):
            if time.time() - scratch.stat().st_mtime > _ABANDONED_SECONDS:
                scratch.unlink()
        by_use = sorted(self.folder.parent.iterdir(), key=lambda folder: -folder.stat().st_mtime)
        for folder in by_use[_INDEXES_KEPT:]:
            shutil.rmtree(folder)


def mark_stale(indexes: Path, rows: Rows) -> None:
    """Note beside every segment of every index that these rows have other vectors now."""
    for segment in indexes.glob(f"*/*{_SUFFIX}"):
        with segment.with_suffix(_STALE).open("ab") as file:
            file.write(rows.astype("<u4").tobytes())


def _read(path: Path, vectors: Vectors) -> _Held | None:
    # An intact file can still be of another version's format.
    with suppress(Exception):
        if _checksum(path) == path.stem:
            with path.open("rb") as file:
                segment = Segment.read(file, vectors.blocks)
            stale = path.with_suffix(_STALE)
            rows = np.frombuffer(stale.read_bytes() if stale.exists() else b"", "<u4")
            return _Held(segment, path, rows.astype(np.int64))
    _delete(path)
    return None


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()


def _delete(path: Path | None) -> None:
    if path:
        for file in (path, path.with_suffix(_STALE)):
            with suppress(OSError):
                file.unlink()
