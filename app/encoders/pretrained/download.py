"""One file from Hugging Face into its cache, resuming wherever an earlier try stopped.

The hub's own download throws away what it has when it fails, and reports on its user unless an
environment variable forbids it. So only its addresses, token, connection and errors are used.
"""

import hashlib
import os
import re
from pathlib import Path

from filelock import FileLock
from huggingface_hub import constants, errors, get_session, get_token, hf_hub_url
from huggingface_hub.utils import hf_raise_for_status

from .files import Report

_COMMIT = re.compile("[0-9a-f]{40}")
_SHA256 = re.compile("[0-9a-f]{64}")
_MOST_REDIRECTS = 5
_PARTIAL_CONTENT, _BAD_RANGE = 206, 416


def download(name: str, revision: str, filename: str, report: Report | None) -> Path | None:
    """Return the file, or None if the model has none of that name. Both are remembered."""
    url = hf_hub_url(name, filename, revision=revision)
    folder = Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
    partial = folder / "blobs" / f"{revision}-{filename}.incomplete"
    lock = folder.parent / ".locks" / folder.name / f"{revision}-{filename}.lock"
    with FileLock(_with_folder(lock)):
        if (fetched_meanwhile := folder / "snapshots" / revision / filename).is_file():
            return fetched_meanwhile
        try:
            commit, checksum = _describe(url)
        except errors.RemoteEntryNotFoundError:
            if _COMMIT.fullmatch(revision):
                _with_folder(folder / ".no_exist" / revision / filename).touch()
            return None
        if commit != revision:  # a branch, which may have moved since the last try
            partial.unlink(missing_ok=True)
        _fetch(hf_hub_url(name, filename, revision=commit), _with_folder(partial), checksum, report)
        path = partial.replace(_with_folder(folder / "snapshots" / commit / filename))
        if commit != revision:
            partial.write_text(commit)
            partial.replace(_with_folder(folder / "refs" / revision))
        return path


def _describe(url: str) -> tuple[str, str]:
    """Return a file's commit and checksum. Redirects are followed only until those are known."""
    client, timeout = get_session(), constants.HF_HUB_DOWNLOAD_TIMEOUT
    request = client.build_request("HEAD", url, headers=_headers(), timeout=timeout)
    for _ in range(_MOST_REDIRECTS):
        response = client.send(request, follow_redirects=False)
        hf_raise_for_status(response)
        facts, request = response.headers, response.next_request
        if _COMMIT.fullmatch(commit := facts.get("x-repo-commit", "")):
            return commit, facts.get("x-linked-etag", facts.get("etag", "")).strip('"')
        if request is None:
            break
    raise ValueError("the answer did not come from Hugging Face")


def _fetch(url: str, partial: Path, checksum: str, report: Report | None) -> None:
    resumed = _size(partial) > 0
    try:
        _persist(url, partial, report)
        if _is_intact(partial, checksum):
            return
    except errors.HfHubHTTPError as error:
        if error.response.status_code != _BAD_RANGE:
            raise
    partial.unlink(missing_ok=True)
    if not resumed:
        raise ValueError("the download does not match its checksum")
    _fetch(url, partial, checksum, report)  # what lay there was damaged, as by a power cut


def _persist(url: str, partial: Path, report: Report | None) -> None:
    """A try that broke is followed by another, as long as each gets further."""
    while True:
        before = _size(partial)
        try:
            return _append(url, partial, report)
        except Exception:
            if _size(partial) <= before:
                raise


def _is_intact(path: Path, checksum: str) -> bool:
    if not _SHA256.fullmatch(checksum):  # the hub gives one for large files only
        return True
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == checksum


def _append(url: str, partial: Path, report: Report | None) -> None:
    done = max(_size(partial) - 1, 0)  # a range must not be empty, even if the file is complete
    headers = _headers() | ({"Range": f"bytes={done}-"} if done else {})
    with get_session().stream(
        "GET",
        url,
        headers=headers,
        follow_redirects=True,
        timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT,
    ) as response:
        hf_raise_for_status(response)
        if response.status_code != _PARTIAL_CONTENT:
            done = 0
        total = done + int(response.headers.get("content-length", 0))
        with partial.open("ab") as file:
            file.truncate(done)
            if report:
                report(done, total)
            for chunk in response.iter_bytes():
                done += file.write(chunk)
                file.flush()
                if report:
                    report(done, total)
            os.fsync(file.fileno())


def _headers() -> dict[str, str]:
    headers = {"User-Agent": "morelike", "Accept-Encoding": "identity"}
    if not constants.HF_HUB_DISABLE_IMPLICIT_TOKEN and (token := get_token()):
        headers["Authorization"] = f"Bearer {token}"  # the client drops it on leaving the hub
    return headers


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _with_folder(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
