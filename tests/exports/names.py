"""File names as awkward as real ones get, and reading exports back."""

import csv
import io
import os
import zipfile

AWKWARD = [
    "=1+1.jpg",
    "+49 30.jpg",
    "-rf.jpg",
    "@home.jpg",
    " =padded.jpg",
    "\ttab.jpg",
    "two\nlines.jpg",
    "return\r=1.jpg",
    "semi;=1+1.jpg",
    "'apostrophe.jpg",
    '"quoted", and a comma.jpg',
    "<b>&'.jpg",
    "été 2024/海 #1 100%.jpeg",
    "back\\slash\\x0a.jpg",
    "1-2",
    os.fsdecode(b"latin1_caf\xe9.jpg"),
]


def table(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def unzipped(data):
    """Map each name, as the file system would spell its bytes, to its contents."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {_name(entry): archive.read(entry) for entry in archive.infolist()}


def files_in(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


def _name(entry):
    is_utf8 = entry.flag_bits & 1 << 11
    return entry.filename if is_utf8 else os.fsdecode(entry.filename.encode("cp437"))
