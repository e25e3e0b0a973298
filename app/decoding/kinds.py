"""What a file is: by its name for the scan, and by its first bytes for everything else."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from ..errors import UnreadableError
from .files import open_file

Kind = Literal["image", "raw", "video"]

HEAD_SIZE = 2056  # a Photo CD's signature lies furthest in

_READ = (
    "jpg jpeg jpe jfif jif jps pjpeg mpo png apng gif webp bmp dib tif tiff btf tf2 tf8 lsm stk "
    "qptiff svs heic heics heif hif avif avifs jxl jp2 j2k j2c jpc jpf jpx psd psb pbm pgm ppm pnm "
    "tga pcx dcx ico icns dds qoi sgi xbm xpm fits"
)
# Pictures that no reader takes. They are looked at, so that they are listed as skipped.
_UNREAD = (
    "svg svgz eps ai cdr emf wmf xcf kra ora pspimage afphoto pdn clip procreate exr hdr dpx cin "
    "jxr wdp hdp jls jng bpg flif djvu pam pict pct iff lbm wbmp xwd ktx ktx2 dcm dicom nii czi "
    "nd2 lif oib oir ims vsi ndpi mrxs dm3 dm4 mrc xisf ecw sid"
)
_EXTENSIONS: dict[Kind, str] = {
    "image": f"{_READ} {_UNREAD}",
    "raw": "3fr arw cr2 cr3 crw dcr dng erf fff gpr iiq k25 kdc mdc mef mos mrw nef nrw orf pef "
    "raf raw rw2 rwl sr2 srf srw x3f",
    "video": "3g2 3gp avi braw crm dv flc fli flv insv m2t m2ts m4v mkv mod mov mp4 mpeg mpg mts "
    "mxf ogv r3d vob webm wmv",
}
_KINDS = {ending: kind for kind, endings in _EXTENSIONS.items() for ending in endings.split()}
# Other kinds of file use these too, such as a watch's .fit and a circuit board's .gbr.
_AMBIGUOUS = re.compile(
    r"\.(area|blp|bw|cur|fit|ftc|fts|ftu|gbr|icb|im|msp|pcd|pfm|pxr|ras|rgba?|spi|vda|vst)\Z",
    re.IGNORECASE,
)


class Format(NamedTuple):
    name: str  # for the plain reader, also that of Pillow's plugin
    reader: str  # a module in formats/
    subtype: str  # of the media type image/
    signature: bytes


RAW = Format(
    "RAW",
    "raw",
    "x-dcraw",
    rb"II\*\0....CR|II....HEAPCCDR|....ftypcrx |FUJIFILM|IIR[OS]|MMOR|IIU\0|\0MRM|FOVb",
)
TIFF = Format("TIFF", "tiff", "tiff", rb"II[*+]\0|MM\0[*+]")
_SIZE = rb"(?!\0\0)..(?!\0\0).."
# In order: a Canon CR2 also begins as a TIFF, and an AVIF also names a HEIF brand. Those at the
# end have no signature, only a header that is unlikely by chance.
_FORMATS = (
    Format("JPEG", "jpeg", "jpeg", rb"\xff\xd8\xff[\xc0-\xff]"),
    Format("PNG", "png", "png", rb"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"),
    Format("GIF", "gif", "gif", rb"GIF8[79]a"),
    Format("WebP", "webp", "webp", rb"RIFF....WEBPVP8[ LX]"),
    Format("BMP", "plain", "bmp", rb"BM.{12}[\x0c\x10\x28\x34\x38\x40\x6c\x7c]\0\0\0"),
    RAW,
    TIFF,
    Format("AVIF", "avif", "avif", rb"....ftyp(....){0,10}avi[fs]"),
    Format("HEIF", "heif", "heif", rb"....ftyp(....){0,10}(hei[cxms]|hev[cxms]|mif1|msf1)"),
    Format("JPEG XL", "jpeg_xl", "jxl", rb"\xff\x0a|\0\0\0\x0cJXL \r\n\x87\n"),
    Format("JPEG 2000", "jpeg_2000", "jp2", rb"\xff\x4f\xff\x51|\0\0\0\x0cjP  \r\n\x87\n"),
    Format("Photoshop", "psd", "vnd.adobe.photoshop", rb"8BPS\0[\1\2]"),
    Format("Netpbm", "netpbm", "x-portable-anymap", rb"P[1-6f]\s(\s|#[^\n]*\n)*\d+\s"),
    Format("FITS", "fits", "fits", rb"SIMPLE  = +T"),
    Format("QOI", "qoi", "qoi", rb"qoif.{8}[\3\4]"),
    Format("BLP", "plain", "x-blp", rb"BLP[12][\0\1]\0\0\0"),
    Format("DCX", "plain", "x-dcx", rb"\xb1\x68\xde\x3a"),
    Format("DDS", "plain", "vnd.ms-dds", rb"DDS \x7c\0\0\0"),
    Format("FTEX", "plain", "x-ftex", rb"FTEX.\0\0\0"),
    Format("GBR", "plain", "x-gimp-gbr", rb"....\0\0\0\x02.{12}GIMP"),
    Format("ICNS", "plain", "x-icns", rb"icns[\0-\x0f]"),
    Format("IM", "plain", "x-im", rb"Image type: "),
    Format("MSP", "plain", "x-msp", rb"(DanM|LinS).[\0-\x1f]"),
    Format("PCD", "plain", "x-photo-cd", rb".{2048}PCD_IPI"),
    Format("Pixar", "plain", "x-pixar", rb"\x80\xe8\0\0"),
    Format("SGI", "plain", "x-sgi", rb"\x01\xda[\0\1][\1\2]\0[\1-\3]"),
    Format("Sun", "plain", "x-sun-raster", rb"\x59\xa6\x6a\x95"),
    Format("XBM", "plain", "x-xbitmap", rb"\s*#define\s+\S*_width\s+\d+\s+#define\s+\S*_height"),
    Format("XPM", "plain", "x-xpixmap", rb"/\* XPM \*/"),
    Format("XVThumb", "plain", "x-xv-thumbnail", rb"P7 332"),
    Format("ICO", "plain", "x-icon", rb"\0\0\x01\0[^\0]\0...[\0\xff][\0\1]\0.\0"),
    Format("CUR", "plain", "x-win-bitmap", rb"\0\0\x02\0[^\0]\0...[\0\xff].\0.\0"),
    Format("PCX", "plain", "x-pcx", rb"\x0a[\0\2\3\5][\0\1][\1\2\4\x08]"),
    Format(
        "DIB", "plain", "bmp", rb"[\x28\x34\x38\x6c\x7c]\0\0\0.{8}\x01\0[\1\4\x08\x10\x18\x20]\0"
    ),
    Format("McIdas", "plain", "x-mcidas", rb"\0{7}\x04.{32}\0\0\0[\1\2\4]"),
    Format("SPIDER", "plain", "x-spider", rb"(\0\0\x80\x3f|\x3f\x80\0\0)(?!\1).{12}\1"),
    Format(
        "TGA",
        "plain",
        "x-tga",
        rb".(\0[\2\3\n\v]\0{4}[\0\x18\x20]|\x01[\1\t]..(?!\0\0)..[\x10\x18\x20]).{4}"
        + _SIZE
        + rb"[\1\x08\x10\x18\x20][\0-\x3f]",
    ),
)
_IMPOSTORS = {
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body)": (
        "This is a web page, not a picture. If it was downloaded, download it again."
    ),
    rb"version https://git-lfs": "This is a Git LFS pointer. Fetch the picture: git lfs pull.",
    rb"....(ftyp|moov|mdat|wide)|RIFF....AVI |\x1aE\xdf\xa3": "This is a video, not a picture.",
    rb"%PDF|%!PS|\xc5\xd0\xd3\xc6|(?i:\s*<(\?xml|svg))": (
        "This is a PDF, PostScript or SVG document. Export it as JPEG, PNG or TIFF."
    ),
    rb"\x89PNG": "This PNG is damaged, or is in Apple's form for apps. Save it anew as a PNG.",
    rb"\0+\Z": "The file begins with nothing but zeros. Copy it again, or restore it.",
    rb"\Z": "The file is empty. Copy it again, or restore it.",
}


def kind_of(name: str) -> Kind | None:
    """Judge a file by its extension, in any letter case."""
    _, dot, ending = name.rpartition(".")
    return _KINDS.get(ending.lower()) if dot else None


def may_be_picture(name: str) -> bool:
    """Whether a file that is of no kind by its name is worth judging by its first bytes."""
    return "." not in name or bool(_AMBIGUOUS.search(name))


def format_of(head: bytes) -> Format | None:
    """Judge a file by its first HEAD_SIZE bytes. Many kinds of RAW pass for a TIFF here."""
    return next((each for each in _FORMATS if re.match(each.signature, head, re.DOTALL)), None)


def explain_unknown(head: bytes) -> str:
    """Say what a file of no known format is instead, if that is plain."""
    for signature, reason in _IMPOSTORS.items():
        if re.match(signature, head, re.DOTALL):
            return reason
    return (
        "This is not a JPEG, PNG, TIFF or any other format that morelike reads. "
        "If another program opens it, export it from there as one of those."
    )


def media_type(path: Path) -> str:
    """The type to serve a file as: from its bytes, and never one that a browser would run.

    It is image/* only for a readable file that begins as a supported format does.
    """
    with suppress(UnreadableError), open_file(path) as file:
        if found := format_of(file.read(HEAD_SIZE)):
            named_raw = found is TIFF and kind_of(path.name) == "raw"
            return f"image/{(RAW if named_raw else found).subtype}"
    return "application/octet-stream"
