import io
import os
import tracemalloc
import zipfile
from tempfile import TemporaryFile

import pytest

from morelike.exports.zip_stream import ZipStream
from tests.exports.names import unzipped


class Failing(io.BytesIO):
    """Reads well once, then goes wrong."""

    def __init__(self, data, then):
        super().__init__(data)
        self.then, self.rewinds = then, 0

    def seek(self, place):
        self.rewinds += 1
        return super().seek(place)

    def read(self, size):
        return super().read(size) if self.rewinds < 2 else self.then(super().read(min(size, 10)))


def lose_the_drive(_):
    raise OSError(5, "Input/output error")


@pytest.mark.parametrize("then", [lose_the_drive, lambda _: b"", bytes.upper])
def test_a_file_that_fails_halfway_is_not_listed_and_spoils_no_other(then):
    archive, out = ZipStream(io.BytesIO()), io.BytesIO()
    out.writelines(archive.add(b"before", io.BytesIO(b"1"), 0))
    with pytest.raises(OSError, match="while it was being read"):
        out.writelines(archive.add(b"bad", Failing(b"picture" * 9, then), 0))
    out.writelines(archive.add(b"after", io.BytesIO(b"2"), 1e12))
    out.writelines(archive.finish())
    assert unzipped(out.getvalue()) == {"before": b"1", "after": b"2"}


def test_more_entries_than_plain_zip_holds_take_no_memory():
    with TemporaryFile() as scratch, TemporaryFile() as out:
        archive = ZipStream(scratch)
        for number in range(66_000):
            if number == 60_000:
                tracemalloc.start()
            out.writelines(archive.add(b"%d" % number, io.BytesIO(b"%d" % -number), 1e9))
        grown = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        out.writelines(archive.finish())
        with zipfile.ZipFile(out) as read:
            assert (len(read.namelist()), read.read("65999")) == (66_000, b"-65999")
    assert grown < 20_000


class Zeros:
    def __init__(self, size):
        self.size = size

    def seek(self, place):
        self.left = self.size - place

    def read(self, size):
        size = min(size, self.left)
        self.left -= size
        return bytes(size)


def test_a_file_and_an_archive_may_pass_four_gigabytes():
    size = 2**32 + 5
    with TemporaryFile() as out:
        archive = ZipStream(io.BytesIO())
        header, *_ = (piece for piece in archive.add(b"scan", Zeros(size), 0) if piece[0])
        out.write(header)
        out.seek(size, os.SEEK_CUR)  # a hole, which takes no disk
        out.writelines(archive.add(b"after", io.BytesIO(b"2"), 0))
        out.writelines(archive.finish())
        with zipfile.ZipFile(out) as read:
            assert (read.getinfo("scan").file_size, read.read("after")) == (size, b"2")
