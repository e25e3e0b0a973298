"""A bundle as copies or links in a new folder."""

import errno
import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import ConflictError
from ..indexing.collection import Collection
from ..indexing.pictures import Pictures
from ..paths import escape, folder_of, on_disk, spellings_of, under_root
from .bundles import Bundle
from .failures import LeftOut, name_missing, unless_it_fails
from .formats import Format

UNFINISHED_NAME = "UNFINISHED.txt"

_CHUNK = 1 << 20


def require_unused(folder: Path) -> None:
    if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        raise ConflictError(f"{folder} is not a new or empty folder. Nothing is ever overwritten.")


def refuse_inside_collection(folder: Path, collection: Collection) -> None:
    """Unless it is hidden or excluded, the next scan would take its files for further copies."""
    inside = under_root(folder.resolve().as_posix(), spellings_of(collection.root))
    if (
        inside
        and "/." not in f"/{inside}"
        and not collection.pictures.exclusions.covers(escape(inside))
    ):
        raise ConflictError(
            f"{folder} is inside the folder of pictures, where its files would join the "
            "collection. Choose a place outside it."
        )


@contextmanager
def filling(folder: Path) -> Iterator[None]:
    """A new folder, which says that it is unfinished unless the block ends well."""
    require_unused(folder)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / UNFINISHED_NAME).write_text("This export has not finished, so files are lacking.\n")
    yield
    (folder / UNFINISHED_NAME).unlink()


def fill_folder(
    folder: Path, bundle: Bundle, placing: Format, pictures: Pictures, left_out: LeftOut
) -> int:
    """Return the number of files placed."""
    with filling(folder):
        name_missing(bundle.missing, left_out)
        placed, filled = 0, set[str]()
        for member in bundle.members:
            with unless_it_fails(member.path, left_out):
                source = member.source(pictures)
                target = on_disk(folder, member.name)
                target.parent.mkdir(parents=True, exist_ok=True)
                if isinstance(source, bytes):
                    write_new(target, [source])
                else:
                    _PLACE[placing](source, target)
                placed += 1
                filled.add(folder_of(member.name))
        for name in bundle.placeholders(filled):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).touch()
        write_new(folder / bundle.table_name, bundle.table)
    return placed


def write_new(path: Path, pieces: Iterable[bytes]) -> None:
    """Write a file that does not exist yet. It gets its name only once it is whole."""
    scratch = path.with_name(f".morelike-{secrets.token_hex(6)}.part")
    try:
        with scratch.open("xb") as file:
            file.writelines(pieces)
        if os.path.lexists(path):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))
        scratch.rename(path)
    finally:
        scratch.unlink(missing_ok=True)


def _copy(source: Path, target: Path) -> None:
    with source.open("rb") as file:
        write_new(target, iter(lambda: file.read(_CHUNK), b""))
    with suppress(OSError):  # memory cards and some shares keep no permissions
        shutil.copystat(source, target)


_PLACE: dict[Format, Callable[[Path, Path], None]] = {
    Format.COPIES: _copy,
    Format.SYMLINKS: os.symlink,
    Format.HARDLINKS: lambda source, target: os.link(source.resolve(), target),
}
