"""An export that was cut off never looks whole, even if nothing could tidy up after it."""

from types import SimpleNamespace

import pytest

from morelike.exports.bundles import Bundle
from morelike.exports.folders import UNFINISHED_NAME, fill_folder, write_new


def test_a_file_has_its_name_only_once_it_is_whole(tmp_path):
    def pieces():
        yield b"half"
        assert not (tmp_path / "out.csv").exists()
        yield b" and half"

    write_new(tmp_path / "out.csv", pieces())
    with pytest.raises(FileExistsError):
        write_new(tmp_path / "out.csv", [b"other"])
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"half and half"]


def test_a_folder_says_that_it_is_unfinished_until_it_is(tmp_path):
    def table():
        assert (tmp_path / UNFINISHED_NAME).exists()
        yield b"rank,path"

    fill_folder(
        tmp_path, Bundle([], "results.csv", table(), []), "copies", SimpleNamespace(), print
    )
    assert [path.name for path in tmp_path.iterdir()] == ["results.csv"]
