import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from morelike.paths import escape, unescape
from morelike.scanning.walk import Walk


def make(root, *paths):
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(b"content")


def found(root, *exclude):
    return {f.path for listing in Walk(root, exclude) for f in listing.files if not f.problem}


def test_hidden_files_litter_and_data_folders_are_passed_over(tmp_path):
    make(tmp_path, "a.JPG", "._a.jpg", ".hidden/b.jpg", "x/@eaDir/c.jpg", "#recycle/d.jpg")
    make(tmp_path, "$RECYCLE.BIN/e.jpg", "data/morelike.db", "data/f.jpg", "notes.txt", "film.mov")
    assert found(tmp_path) == {"a.JPG"}
    assert sum(listing.videos for listing in Walk(tmp_path)) == 1


@pytest.mark.parametrize(
    ("pattern", "excluded"),
    [
        ("drafts", {"drafts/a.jpg", "2020/drafts/b.jpg"}),
        ("2020/drafts/", {"2020/drafts/b.jpg"}),
        ("*.PNG", {"2020/c.png"}),
        ("2020/*", {"2020/drafts/b.jpg", "2020/c.png"}),
        ("**/drafts/**", {"drafts/a.jpg", "2020/drafts/b.jpg"}),
        ("**/*.jpg", {"drafts/a.jpg", "2020/drafts/b.jpg", "d.jpg"}),
        ("draft", set()),
    ],
)
def test_a_pattern_excludes_by_name_or_by_path(tmp_path, pattern, excluded):
    paths = {"drafts/a.jpg", "2020/drafts/b.jpg", "2020/c.png", "d.jpg"}
    make(tmp_path, *paths)
    assert found(tmp_path, pattern) == paths - excluded


def test_links_are_followed_once_and_never_upwards(tmp_path):
    make(tmp_path, "root/real/a.jpg", "outside/b.jpg", "sibling.jpg")
    root = tmp_path / "root"
    for link, target in {
        "root/alias": "root/real",
        "root/real/loop": "root",
        "root/up": ".",
        "root/out": "outside",
        "root/out again": "outside",
        "outside/back": "root",
        "root/itself.jpg": "root/itself.jpg",
    }.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    assert found(root) == {"real/a.jpg", "out/b.jpg"}


def test_a_pipe_with_a_pictures_name_is_listed_but_never_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe.jpg")
    [file] = [file for listing in Walk(tmp_path) for file in listing.files]
    assert "not an ordinary file" in file.problem


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from([b"\\", b"x", b"e9", b"5c", b"\xe9", b"\xc3", b"\xa9", b"\n"])))
def test_any_name_becomes_valid_utf8_and_can_be_had_back(pieces):
    name = b"".join(pieces)
    assert os.fsencode(unescape(escape(os.fsdecode(name)).encode().decode())) == name
