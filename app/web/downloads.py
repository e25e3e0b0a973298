"""Answers that a browser saves as a file."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from fastapi import Response
from fastapi.responses import StreamingResponse

FILES = {
    "csv": (".csv", "text/csv"),
    "json": (".json", "application/json"),
    "paths": ("-paths.txt", "text/plain"),
    "paths0": ("-paths.nul", "application/octet-stream"),
    "zip": (".zip", "application/zip"),
    "table": ("-table.csv", "text/csv"),
    "npy": (".npy", "application/octet-stream"),
    "labels": ("-labels.csv", "text/csv"),
    "training": ("-training.zip", "application/zip"),
    **{form: (f"-{form}.zip", "application/zip") for form in ("coco", "yolo", "crops")},
    "concept": (".concept", "application/json"),
}
_NAME_LENGTH = 50


def download(form: str, title: str, pieces: Iterator[bytes]) -> Response:
    ending, media_type = FILES[form]
    name = ("-".join(re.findall(r"\w+", title))[:_NAME_LENGTH] or "morelike") + ending
    plain = re.sub(r"[^A-Za-z0-9_.-]", "_", name)
    disposition = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name)}"
    return StreamingResponse(pieces, 200, {"Content-Disposition": disposition}, media_type)
