import io
import json
import shutil
import struct
import subprocess

import numpy as np
import pytest
from PIL.ExifTags import IFD, Base

from morelike.decoding.details import Details, Place
from morelike.decoding.own_details import read_details
from morelike.decoding.sidecar_details import Source, gather
from morelike.decoding.xmp_details import from_xmp
from morelike.scanning.sidecars import SidecarNames
from tests.decoding.cards import WRITERS, by_pillow, card, exiftool
from tests.decoding.test_rarer_formats import psd
from tests.library import AREZZO, exif, xmp
from tests.needs import need, shared_data
from tests.pictures import picture, save

EXIF = [
    "-EXIF:DateTimeOriginal=2019:08:07 06:05:04",
    *("-EXIF:Make=Škoda", "-EXIF:Model=S 1", "-EXIF:SerialNumber=77"),
    *("-EXIF:GPSLatitude=33.5", "-EXIF:GPSLatitudeRef=S"),
    *("-EXIF:GPSLongitude=70.25", "-EXIF:GPSLongitudeRef=W"),
]
XMP = [
    "-XMP:DateTimeOriginal=2019:08:07 06:05:04+02:00",
    *("-XMP:Make=Škoda", "-XMP:Model=S 1", "-XMP-aux:SerialNumber=77"),
    *("-XMP:GPSLatitude=-33.5", "-XMP:GPSLongitude=-70.25"),
]
EDITS = ["-XMP:Rating=4", "-XMP:Subject=Zoë & co", "-XMP:Subject=雪"]
WRITTEN = Details(
    "2019-08-07T06:05:04", "Škoda S 1", "77", 4, ("Zoë & co", "雪"), place=Place(-33.5, -70.25)
)


def details_of(source):
    return read_details(io.BytesIO(source if isinstance(source, bytes) else source.read_bytes()))


def one_of_each(folder, endings):
    writers = {name.rpartition(".")[2]: WRITERS[name] for name in reversed(WRITERS)} | {
        "jxl": WRITERS["boxed.jxl"],
        "jp2": lambda pixels: by_pillow(pixels, "JPEG2000"),
        "psd": lambda pixels: psd(pixels.transpose(2, 0, 1)),
        "heic": lambda _: shared_data("formats/pillow-heif/RGB_10__128x128.heif").read_bytes(),
    }
    for ending in endings:
        (folder / f"a.{ending}").write_bytes(writers[ending](card()))
    return [folder / f"a.{ending}" for ending in endings]


@pytest.mark.parametrize("tags", [EXIF, XMP], ids=["EXIF", "XMP"])
def test_what_exiftool_writes_is_read_from_every_format(tmp_path, tags):
    endings = ["jpg", "png", "webp", "tif", "avif", "heic", "jxl", "jp2", "psd"]
    files = one_of_each(tmp_path, [*endings, "dng" if tags is EXIF else "gif"])
    exiftool(*tags, *EDITS, *files)
    found = {file.name: vars(details_of(file)) | {"caption": None} for file in files}
    assert found == {file.name: vars(WRITTEN) for file in files}


def test_iptc_and_windows_keywords_join_those_in_xmp(tmp_path):
    files = one_of_each(tmp_path, ["jpg", "png", "tif", "psd"])
    iptc = ["-IPTC:Keywords=café", "-IPTC:Keywords=OWL", "-IPTC:DateCreated=1987:08:09"]
    exiftool(
        *iptc, "-XMP:Subject=owl", "-XPKeywords=fox; hare", "-CreateDate=2021:01:01 0:0", *files
    )
    found = {(each.taken_at, each.keywords) for each in map(details_of, files)}
    assert found == {("1987-08-09T00:00:00", ("owl", "café", "fox", "hare"))}


def test_real_cameras_agree_with_exiftool():
    need(shutil.which("exiftool"), "ExifTool is not installed")
    files = sorted(file for file in shared_data("cameras").rglob("*") if file.is_file())
    listed = subprocess.run(["exiftool", "-j", "-n", *files], capture_output=True, check=True)
    assert len(files) > 20
    for file, theirs in zip(files, json.loads(listed.stdout), strict=True):
        ours = details_of(file)
        assert ours.taken_at == theirs["DateTimeOriginal"].replace(":", "-", 2).replace(" ", "T")
        assert all(theirs.get(tag, "") in ours.camera for tag in ("Make", "Model", "CameraType"))
        assert (ours.camera_serial or "") == theirs.get("SerialNumber", "").lstrip("#")
        assert ours.rating == theirs.get("Rating")
        place = [theirs[tag] for tag in ("GPSLatitude", "GPSLongitude") if tag in theirs]
        assert list(vars(ours.place).values() if ours.place else []) == pytest.approx(place)


def note_with(head, fields):
    note = bytearray(head.ljust(200, b"\0"))
    for at, data in fields.items():
        note[at : at + len(data)] = data
    return bytes(note)


@pytest.mark.parametrize(
    ("head", "at", "layout", "date", "serial"),
    [
        (b"\1\xf1\3\0", 0x16, "<6H", (3, 16), {0x2A: "H5".encode("utf-16-le")}),
        (b"\1\xf1\3\0", 0x16, ">6H", (3, 16), {0x2A: "H5".encode("utf-16-le")}),
        (b"RECONYXUF\0", 0x3B, "<5BH", (16, 3), {0x4B: b"H5"}),
        (b"RECONYXH2\0", 0x3E, "<6H", (16, 3), {0x7E: "H5".encode("utf-16-le")}),
    ],
)
def test_a_reconyx_keeps_its_time_and_serial_in_its_note(head, at, layout, date, serial):
    tags, time = exif(), struct.pack(layout, 30, 20, 10, *date, 2020)
    tags.get_ifd(IFD.Exif)[Base.MakerNote] = note_with(head, {at: time} | serial)
    found = details_of(by_pillow(card(), "JPEG", exif=tags))
    assert (found.taken_at, found.camera_serial) == ("2020-03-16T10:20:30", "H5")


@pytest.mark.parametrize(
    ("make", "head", "tag"),
    [
        ("FUJIFILM", b"FUJIFILM\x0c\0\0\0", 0x1431),
        ("SONY", b"SONY DSC \0\0\0", 0x2002),
        ("SONY", b"", 0x2002),
    ],
)
def test_stars_given_in_the_camera_are_in_its_note(make, head, tag):
    tags = exif("2020:01:01 10:00:00", (make, "X"), "77")
    tags.get_ifd(IFD.Exif)[Base.MakerNote] = head + struct.pack("<HHHIII", 1, tag, 4, 1, 3, 0)
    assert details_of(by_pillow(card(), "JPEG", exif=tags)).rating == 3
    edited = by_pillow(card(), "JPEG", exif=tags, xmp=xmp({"xmp:Rating": 5}))
    assert details_of(edited).rating == 5


def test_what_is_kept_outside_exif():
    jpeg, day = by_pillow(card(), "JPEG"), b"\x1c\2\x37\0\x0819981024"
    casio = note_with(b"QVCI", {0x4D: b"1998.10.24.12.08.57"})
    agency = b"AXS!\0\1\0\1\0\0\0\0IPTC" + struct.pack(">II", len(day), len(jpeg) + 24) + day
    sigma = "\0CAMMODEL\0SD10\0EXPTIME\0" + "5\0TIME\0" + "909230937\0"
    cards = ("SIMPLE  =  T", "DATE    = '2020-01-01'", "DATE-OBS= '1998-10-24T12:08:57.5'")
    files = [
        jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(casio) + 2) + casio + jpeg[2:],
        jpeg + agency + b"AXS!" + struct.pack(">II", len(jpeg), 0),
        b"FOVb" + bytes(60) + b"SECp" + sigma.encode("utf-16-le"),
        "".join(each.ljust(80) for each in (*cards, "INSTRUME= 'ZWO 533 '")).encode(),
    ]
    assert list(map(details_of, files)) == [
        Details("1998-10-24T12:08:57"),
        Details("1998-10-24T00:00:00"),
        Details("1998-10-24T12:08:57", "SD10"),
        Details("1998-10-24T12:08:57", "ZWO 533"),
    ]


def test_a_clock_never_set_and_a_receiver_without_a_signal_say_nothing():
    tags = exif("0000:00:00 00:00:00", ("  ", " "), "0000", (0, 0))
    assert details_of(by_pillow(card(), "JPEG", exif=tags)) == Details()


def test_a_tag_that_points_outside_the_file_costs_no_other():
    tags = exif("2020:01:01 10:00:00", ("Maker", "Trap")).tobytes()
    make = tags.index(b"\x01\x0f\0\2") + 8
    broken = tags[:make] + b"\x7f\0\0\0" + tags[make + 4 :]
    assert details_of(by_pillow(card(), "JPEG", exif=broken)) == Details(
        "2020-01-01T10:00:00", "Trap"
    )


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
def test_damage_raises_nothing(kind):
    tags, rng = exif("2020:01:01 10:00:00", ("A", "B"), "1", AREZZO), np.random.default_rng(0)
    packet = xmp({"xmp:Rating": 3, "dc:subject": ["owl"]})
    whole = by_pillow(card()[:8, :8], kind, exif=tags.tobytes(), xmp=packet, speed=10)
    assert details_of(whole).camera == "A B"
    for _ in range(150):
        data = np.frombuffer(whole, np.uint8).copy()
        data[rng.integers(12, len(data), 6)] = rng.integers(0, 256, 6)
        found = details_of(data.tobytes()[: rng.integers(20, 2 * len(data))])
        json.dumps(found, default=vars, allow_nan=False, ensure_ascii=False).encode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_sidecar_in_any_encoding_and_with_any_prefixes(encoding):
    text = xmp({"xmp:Rating": "3.0", "dc:subject": ["café’s"], "exif:DateTimeOriginal": 1987})
    text = text.decode().replace("xmp:", "xap:").replace(":xmp=", ":xap=").replace("><", ">\r\n<")
    found = from_xmp(text.encode(encoding))
    assert found == Details("1987-01-01T00:00:00", rating=3, keywords=("café’s",))


def test_the_rating_of_a_collages_source_is_not_its_own():
    assert from_xmp(xmp({"xmpMM:Pantry": '<rdf:Description xmp:Rating="5"/>'})).rating is None


LONG = "a_very_long_name_that_goes_on_and_on_and_on_and_on"


@pytest.mark.parametrize(
    ("name", "record"),
    [
        ("IMG_1.jpg", "IMG_1.jpg.json"),
        ("IMG_1.JPG", "IMG_1.jpg.supplemental-metadata.json"),
        ("IMG_1.jpg", "IMG_1.json"),
        ("PXL_20240101_100000000.MP.jpg", "PXL_20240101_100000000.MP.jpg.supplemental-met.json"),
        (f"{LONG[:40]}.jpeg", f"{LONG[:40]}.jpeg..json"),
        (f"{LONG[:43]}.jpg", f"{LONG[:43]}.jp.json"),
        (f"{LONG[:47]}.jpg", f"{LONG[:46]}.json"),
        (f"{LONG[:47]}(1).jpg", f"{LONG[:46]}(1).json"),
        ("IMG_1(2).jpg", "IMG_1.jpg(2).json"),
        ("IMG_1(2).jpg", "IMG_1.jpg.supplemental-metadata(2).json"),
        ("IMG_1(2).jpg", "IMG_1(2).jpg.json"),
        (f"{LONG[:47]}(1).jpg", f"{LONG[:46]}.json"),
        (f"{LONG[:44]}-ed.jpg", f"{LONG[:44]}.j.json"),
        (f"{'🦉' * 24}.jpg", f"{'🦉' * 23}.json"),
        ("Scan(2).jpg", "Scan(2).supplemental-metadata.json"),
        ("The end_.jpg", "The end..supplemental-metadata.json"),
        ("IMG_1-edited.jpg", "IMG_1.jpg.json"),
        ("IMG_1-edited(2).jpg", "IMG_1.jpg(2).json"),
        ("IMG_1-modifie\u0301.jpg", "IMG_1.HEIC.supplemental-metadata.json"),
    ],
)
def test_takeouts_names(name, record):
    others = ["IMG_10.jpg.json", "IMG_1.jpg(1).json", "IMG_1.mp4.json", "metadata.json"]
    assert SidecarNames(others, [name]).of(name) == []
    assert SidecarNames([*others, record], [name]).of(name) == [record]


def test_a_numbered_picture_does_not_take_its_namesakes_record():
    assert SidecarNames(["IMG_1.jpg.json"], []).of("IMG_1(1).jpg") == []


def test_a_short_name_belongs_to_the_raw():
    names = SidecarNames(["a.xmp", "a.tif.XMP", "a.CR2.xmp"], ["a.CR2", "a.tif"])
    assert (names.of("a.CR2"), names.of("a.tif")) == (["a.CR2.xmp", "a.xmp"], ["a.tif.XMP"])


@pytest.mark.parametrize(
    ("in_file", "expected"),
    [
        (None, "2019-06-15T12:00:00"),
        ("2019:06:15 17:30:00", "2019-06-15T17:30:00"),  # the same instant, in India
        ("2021:03:01 09:00:00", "2019-06-15T12:00:00"),  # corrected in Google Photos
    ],
)
def test_takeouts_time_and_place(tmp_path, in_file, expected):
    file = save(tmp_path / "a.jpg", picture(0), in_file)
    record = {
        "photoTakenTime": {"timestamp": "1560600000"},
        "geoData": {"latitude": 0.0, "longitude": 0.0},
        "geoDataExif": {"latitude": 1.5, "longitude": -2.5},
    }
    (tmp_path / "a.json").write_text(json.dumps(record), encoding="utf-8-sig")
    found = gather([Source(file, [tmp_path / "a.json"])]).details
    assert (found.taken_at, found.place) == (expected, Place(1.5, -2.5))


@pytest.mark.parametrize(
    ("day", "expected"),
    [("2020-01-01", "2020-01-01T10:00:00"), ("1987-08-09", "1987-08-09T00:00:00")],
)
def test_a_sidecar_that_only_repeats_the_day_keeps_the_pictures_time(tmp_path, day, expected):
    file = save(tmp_path / "a.jpg", picture(0), "2020:01:01 10:00:00")
    (tmp_path / "a.xmp").write_bytes(xmp({"photoshop:DateCreated": day}))
    assert gather([Source(file, [tmp_path / "a.xmp"])]).details.taken_at == expected


@pytest.mark.parametrize(
    ("own", "edited", "expected"), [(5, 2, 2), (5, 0, 0), (0, 2, 5), (0, 0, 5)]
)
def test_a_pair_has_its_highest_rating_but_not_one_that_was_changed(
    tmp_path, own, edited, expected
):
    for name, stars in (("a.jpg", 5), ("a.raw", own)):
        (tmp_path / name).write_bytes(by_pillow(card(), "JPEG", xmp=xmp({"xmp:Rating": stars})))
    (tmp_path / "a.xmp").write_bytes(xmp({"xmp:Rating": edited}))
    pair = [Source(tmp_path / "a.jpg", []), Source(tmp_path / "a.raw", [tmp_path / "a.xmp"])]
    assert gather(pair).details.rating == expected


@pytest.mark.parametrize(
    "text",
    ["[1]", "{", "", "[" * 9999, '{"geoData": 3}', '{"photoTakenTime": {"timestamp": 1e99}}'],
)
def test_other_json_says_nothing(tmp_path, text):
    file = save(tmp_path / "a.jpg", picture(0), "2020:01:01 10:00:00")
    (tmp_path / "a.json").write_text(text)
    assert gather([Source(file, [tmp_path / "a.json"])]).details == Details("2020-01-01T10:00:00")
