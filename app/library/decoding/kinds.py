"""What a file is: by its name for the scan, and by its first bytes for everything else."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Literal

from ...errors import UnreadableError
from .files import open_file

Kind = Literal["image", "raw", "video"]
Format = Literal["JPEG", "PNG", "GIF", "WebP", "BMP", "TIFF", "HEIF", "AVIF", "JPEG XL", "RAW"]

HEAD_SIZE = 256

_EXTENSIONS: dict[Kind, str] = {
    "image": "jpg jpeg jpe jfif mpo png apng gif webp bmp dib tif tiff btf heic heif hif avif "
    "avifs jxl",
    "raw": "3fr arw cr2 cr3 crw dcr dng erf fff iiq k25 kdc mef mos mrw nef nrw orf pef raf raw "
    "rw2 rwl sr2 srf srw x3f",
    "video": "3g2 3gp avi braw crm dv flv insv m2t m2ts m4v mkv mod mov mp4 mpeg mpg mts mxf ogv "
    "r3d vob webm wmv",
}
_KINDS = {ending: kind for kind, endings in _EXTENSIONS.items() for ending in endings.split()}

# In order: a Canon CR2 also begins as a TIFF, and an AVIF also names a HEIF brand.
_SIGNATURES: dict[Format, bytes] = {
    "JPEG": rb"\xff\xd8\xff[\xc0-\xff]",
    "PNG": rb"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
    "GIF": rb"GIF8[79]a",
    "WebP": rb"RIFF....WEBPVP8[ LX]",
    "BMP": rb"BM.{12}[\x0c\x10\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "RAW": rb"II\*\0....CR|II....HEAPCCDR|....ftypcrx |FUJIFILM|IIR[OS]|MMOR|IIU\0|\0MRM|FOVb",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "AVIF": rb"....ftyp(....){0,10}avi[fs]",
    "HEIF": rb"....ftyp(....){0,10}(hei[cxms]|hev[cxms]|mif1|msf1)",
    "JPEG XL": rb"\xff\x0a|\0\0\0\x0cJXL \r\n\x87\n",
}
_MEDIA_TYPES: dict[Format, str] = {
    "JPEG": "image/jpeg",
    "PNG": "image/png",
    "GIF": "image/gif",
    "WebP": "image/webp",
    "BMP": "image/bmp",
    "TIFF": "image/tiff",
    "HEIF": "image/heif",
    "AVIF": "image/avif",
    "JPEG XL": "image/jxl",
    "RAW": "image/x-dcraw",
}
_IMPOSTORS = {
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body)": (
        "This is a web page, not a picture. If it was downloaded, download it again."
    ),
    rb"version https://git-lfs": "This is a Git LFS pointer. Fetch the picture: git lfs pull.",
    rb"....(ftyp|moov|mdat|wide)|RIFF....AVI |\x1aE\xdf\xa3": "This is a video, not a picture.",
    rb"%PDF|%!PS|\xc5\xd0\xd3\xc6|8BPS|(?i:\s*<(\?xml|svg))": (
        "This is a PDF, PostScript, Photoshop or SVG document. Export it as JPEG, PNG or TIFF."
    ),
    rb"\x89PNG": "This PNG is damaged, or is in Apple's form for apps. Save it anew as a PNG.",
    rb"\0+\Z": "The file begins with nothing but zeros. Copy it again, or restore it.",
    rb"\Z": "The file is empty. Copy it again, or restore it.",
}


def kind_of(name: str) -> Kind | None:
    """Judge a file by its extension, in any letter case."""
    _, dot, ending = name.rpartition(".")
    return _KINDS.get(ending.lower()) if dot else None


def format_of(head: bytes) -> Format | None:
    """Judge a file by its first HEAD_SIZE bytes. Many kinds of RAW pass for a TIFF here."""
    for name, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return name
    return None


def explain_unknown(head: bytes) -> str:
    """Say what a file of no known format is instead, if that is plain."""
    for signature, reason in _IMPOSTORS.items():
        if re.match(signature, head, re.DOTALL):
            return reason
    return (
        "This is not a JPEG, PNG, WebP, GIF, BMP, TIFF, HEIC, AVIF, JPEG XL or camera RAW file. "
        "If another program opens it, save it as one of those."
    )


def media_type(path: Path) -> str:
    """The type to serve a file as: from its bytes, and never one that a browser would run.

    It is image/* only for a readable file that begins as a supported format does.
    """
    with suppress(UnreadableError), open_file(path) as file:
        if found := format_of(file.read(HEAD_SIZE)):
            return _MEDIA_TYPES["RAW" if found == "TIFF" and kind_of(path.name) == "raw" else found]
    return "application/octet-stream"
