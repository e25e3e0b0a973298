"""What is watched is what is scanned."""

import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.pictures import picture, save
from tests.searching import ids
from tests.server import Server, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads inotify's list in /proc")


def wait_until_watched(server, folders):
    def watched():
        inodes = set()
        for descriptor in Path(f"/proc/{server.process.pid}/fdinfo").iterdir():
            with suppress(OSError):
                inodes.update(re.findall(r"inotify wd:\w+ ino:(\w+)", descriptor.read_text()))
        return {int(inode, 16) for inode in inodes}

    wait_for(lambda: watched() == {folder.stat().st_ino for folder in folders}, 60)


def test_only_scanned_folders_are_watched_as_they_come_and_are_made_anew(tmp_path):
    photos = tmp_path / "photos"
    for n, folder in enumerate(["kept", "private/deep", ".hidden", "../other"]):
        save(photos / folder / "a.jpg", picture(n))
    (photos / "up").symlink_to(tmp_path)
    with Server(photos, photos / "data", "--exclude", "private") as server:
        wait_until_watched(server, [photos, photos / "kept"])

        (photos / "new/deep").mkdir(parents=True)
        shutil.move(photos / "kept", tmp_path / "old")
        (photos / "kept").mkdir()
        wait_until_watched(server, [photos / name for name in ("", "kept", "new", "new/deep")])
        save(photos / "kept/b.jpg", picture(5))
        save(photos / "new/deep/c.jpg", picture(6))
        wait_for(lambda: set(ids(server)) == {"kept/b.jpg", "new/deep/c.jpg"})
