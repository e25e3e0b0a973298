"""morelike's EXIF and IPTC readers beside libraries that could replace them, judged by ExifTool.

Usage: python -m benchmarks.exif_readers FOLDER [FOLDER ...]

Each EXIF reader gets the block that morelike found, so none loses for a format that it lacks. Only
the values that ExifTool finds in that block, or in its maker note, are asked for.
"""

import argparse
import io
import json
import logging
import subprocess
import time
import warnings
from collections import Counter
from contextlib import suppress
from pathlib import Path

import exifread
import piexif
import tifffile
from PIL import Image, IptcImagePlugin
from PIL.ExifTags import GPS, IFD, Base

from morelike.decoding.blocks import find_blocks
from morelike.decoding.details import (
    degrees_of,
    keywords_of,
    line_of,
    moment_of,
    place_of,
    serial_of,
    text_of,
)
from morelike.decoding.kinds import kind_of
from morelike.decoding.own_details import iptc_fields, read_details

_TAGS = ("EXIF:DateTimeOriginal", "EXIF:Model", "EXIF:SerialNumber", "IPTC:Keywords")
_NOTED = ("MakerNotes:DateTimeOriginal", "MakerNotes:SerialNumber")
_TIFFFILE_NAMES = {IFD.Exif: tifffile.TIFF.EXIF_TAGS, IFD.GPSInfo: tifffile.TIFF.GPS_TAGS}
_PLACE = ("Composite:GPSLatitude", "Composite:GPSLongitude", "EXIF:GPSLatitude")


def values(date, model, serial, place):
    place = place and (round(place.latitude, 5), round(place.longitude, 5))
    return {
        "date": moment_of(date),
        "model": line_of(model),
        "serial": serial_of(str(serial) if isinstance(serial, int) else serial),
        "place": place,
    }


def numbered(main, exif, gps, numbers=lambda given: given):
    """From dictionaries by the tags' numbers."""
    north, east = (
        degrees_of(numbers(gps.get(tag, ())), text_of(gps.get(tag - 1)))
        for tag in (GPS.GPSLatitude, GPS.GPSLongitude)
    )
    date = exif.get(Base.DateTimeOriginal) or main.get(Base.DateTimeOriginal)
    return values(
        date, main.get(Base.Model), exif.get(Base.BodySerialNumber), place_of(north, east)
    )


def fractions(pairs):
    return [above / below if below else 0 for above, below in pairs]


def by_morelike(block):
    found = read_details(io.BytesIO(block))
    return values(found.taken_at, found.camera, found.camera_serial, found.place)


def by_pillow(block):
    tags = Image.Exif()
    tags.load(block)
    return numbered(tags, tags.get_ifd(IFD.Exif), tags.get_ifd(IFD.GPSInfo))


def by_piexif(block):
    tags = piexif.load(b"Exif\0\0" + block)
    return numbered(tags["0th"], tags["Exif"], tags["GPS"], fractions)


def by_tifffile(block):
    with tifffile.TiffFile(io.BytesIO(block)) as file:
        value = file.pages.first.tags.valueof
        main = {tag: value(tag) for tag in (Base.Model, Base.DateTimeOriginal)}
        exif, gps = (
            {names.get(name): each for name, each in value(pointer, {}).items()}
            for pointer, names in _TIFFFILE_NAMES.items()
        )
    return numbered(main, exif, gps, lambda n: fractions(zip(n[::2], n[1::2], strict=True)))


def by_exifread(block, notes=False):
    found = exifread.process_file(io.BytesIO(block), details=notes, extract_thumbnail=False)
    tags = {name: tag.values for name, tag in found.items()}
    north, east = (
        degrees_of(
            fractions((each.num, each.den) for each in tags.get(f"GPS GPS{name}", ())),
            text_of(tags.get(f"GPS GPS{name}Ref")),
        )
        for name in ("Latitude", "Longitude")
    )
    serial = tags.get("EXIF BodySerialNumber") or tags.get("MakerNote SerialNumber")
    return values(
        tags.get("EXIF DateTimeOriginal") or tags.get("Image DateTimeOriginal"),
        tags.get("Image Model"),
        serial[0] if isinstance(serial, list) else serial,
        place_of(north, east),
    )


def keywords_by_morelike(data):
    return {"keywords": keywords_of(iptc_fields(find_blocks(io.BytesIO(data)).iptc)[25])}


def keywords_by_pillow(data):
    found = IptcImagePlugin.getiptcinfo(Image.open(io.BytesIO(data)))[2, 25]
    return {"keywords": keywords_of(found if isinstance(found, list) else [found])}


EXIF_READERS = {
    "morelike": by_morelike,
    "ExifRead": by_exifread,
    "ExifRead with maker notes": lambda block: by_exifread(block, notes=True),
    "Pillow": by_pillow,
    "piexif": by_piexif,
    "tifffile": by_tifffile,
}
IPTC_READERS = {"morelike": keywords_by_morelike, "Pillow": keywords_by_pillow}


def judge(readers, cases):
    """A case is a file's name, what the readers get, and the right values."""
    asked = Counter(name for _, _, right in cases for name in right)
    print(f"\n{len(cases)} files: {dict(asked)}")
    for reader, read in readers.items():
        agreed, raised, times = Counter(), 0, []
        for _, given, right in cases:
            began, found = time.process_time(), None
            with suppress(Exception):
                found = read(given)
            times.append(time.process_time() - began)
            raised += found is None
            for name, value in right.items() if found else ():
                is_in = name == "model" and value in (found[name] or "")  # ours has the maker too
                agreed[name] += is_in or value == found[name]
        median = 1000 * sorted(times)[len(times) // 2]
        print(f"{reader}: {[agreed[n] for n in asked]}; raised for {raised}; {median:.2f} ms")


def cases_of(files):
    wanted = [f"-{tag}" for tag in (*_TAGS, *_NOTED, *_PLACE)]
    listed = subprocess.run(["exiftool", "-j", "-n", "-G", *wanted, *files], capture_output=True)
    exif, iptc = [], []
    for theirs in json.loads(listed.stdout):
        data = Path(name := theirs["SourceFile"]).read_bytes()
        date, model, serial, keywords, noted_date, noted_serial, north, east, in_exif = map(
            theirs.get, (*_TAGS, *_NOTED, *_PLACE)
        )
        place = place_of(north, east) if in_exif else None
        right = values(date or noted_date, model and str(model), serial or noted_serial, place)
        blocks = find_blocks(io.BytesIO(data))
        if blocks.exif._entries and blocks.exif._file is not blocks.main._file:
            continue  # a CR3 has a block for each directory
        (block := blocks.main._file).seek(0)
        if (block := block.read()).startswith((b"II*\0", b"MM\0*")) and any(right.values()):
            exif.append((name, block, {key: value for key, value in right.items() if value}))
        if keywords:
            listed = keywords if isinstance(keywords, list) else [keywords]
            iptc.append((name, data, {"keywords": keywords_of(map(str, listed))}))
    return exif, iptc


def damaged(block):
    """The maker's name, an early tag, is made to point outside the file."""
    make = b"\x0f\1\2\0" if block[:1] == b"I" else b"\1\x0f\0\2"
    at = block.find(make) + 8
    return block[:at] + b"\x7f" * 4 + block[at + 4 :] if at >= 8 else block


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    found = (path for folder in parser.parse_args().folders for path in sorted(folder.rglob("*")))
    warnings.simplefilter("ignore")
    logging.disable()
    exif, iptc = cases_of([path for path in found if kind_of(path.name) in ("image", "raw")])
    judge(EXIF_READERS, exif)
    print("\nWith one damaged tag in each:", end="")
    judge(EXIF_READERS, [(name, damaged(block), right) for name, block, right in exif])
    if iptc:
        judge(IPTC_READERS, iptc)


if __name__ == "__main__":
    main()
