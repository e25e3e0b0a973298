"""Names for new files and folders that every system takes."""

import re

_MOST_BYTES = 200
_UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
_DEVICE = re.compile(r"\A(con|prn|aux|nul|com\d|lpt\d)(?= *(\.|\Z))", re.IGNORECASE)


def portable_name(name: str, otherwise: str) -> str:
    plain = _UNSAFE.sub("_", name).encode()[:_MOST_BYTES].decode(errors="ignore")
    plain = plain.lstrip("._ ").rstrip(". ")  # loaders skip what looks hidden
    return _DEVICE.sub(r"\1_", plain) or otherwise
