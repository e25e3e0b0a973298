import os
import subprocess

import pytest

from tests.exports.names import AWKWARD, files_in, table, unzipped
from tests.models import tiny_clip
from tests.pictures import picture, save, write_photos
from tests.searching import Search
from tests.server import COMMAND, environment

MARKED = {"red/0.jpg", "red/1.jpg", "red/1.DNG", "red/2.jpg", "red/3.jpg"}


@pytest.fixture
def export(album, command):
    return lambda search, *options: command("export", *album.place, "-s", search.id, *options)


def test_searches_are_listed_and_chosen_by_name(album, reds, command):
    reds.change(name="Red\nthings")
    first = command("searches", *album.place).out.decode().splitlines()[1].split()
    assert [first[0], *first[2:]] == [reds.id, "4", "8", "Red", "things"]
    reds.change(name="Poppies")
    assert len(table(command("export", *album.place, "-s", "poppies", "--marked").out)) == 4
    Search(album.server, name="poppies")
    assert "has 2 searches called" in command("export", *album.place, "-s", "poppies").err


@pytest.mark.parametrize("form", ["csv", "json", "paths", "paths0", "labels"])
def test_the_command_gives_what_the_api_gives(reds, export, form):
    served = reds.server.http.get(f"{reds.url}/export?format={form}").content
    assert export(reds, "-f", form, "--relative").out == served


def test_paths_for_a_pipe_open_as_they_are(album, awkward, export):
    wanted = {os.fsencode(album.root / name) for name in AWKWARD}
    assert set(export(awkward, "--marked", "-0").out.split(b"\0")[:-1]) == wanted
    lines = export(awkward, "--marked", "-f", "paths").out.splitlines()
    assert len(lines) == len(wanted)
    assert {path for path in wanted if b"\n" not in path and b"\r" not in path} < set(lines)


@pytest.mark.parametrize("form", ["copies", "symlinks", "hardlinks"])
def test_a_new_folder_gets_every_name_as_it_is(album, awkward, export, tmp_path, form):
    assert export(awkward, "--marked", "-f", form, "-o", tmp_path / "new").code == 0
    files = files_in(tmp_path / "new")
    assert len(table(files.pop("results.csv"))) == len(AWKWARD)
    assert files == {name: (album.root / name).read_bytes() for name in AWKWARD}
    made, original = tmp_path / "new" / "-rf.jpg", album.root / "-rf.jpg"
    assert (made.is_symlink(), made.samefile(original)) == (form == "symlinks", form != "copies")
    assert made.stat().st_mtime_ns == original.stat().st_mtime_ns


def test_a_training_set_is_the_same_as_a_folder_and_as_an_archive(reds, export, tmp_path):
    export(reds, "-f", "training", "-o", tmp_path / "set")
    export(reds, "-f", "training", "-o", tmp_path / "set.zip")
    assert len(files_in(tmp_path / "set")) == 14
    assert files_in(tmp_path / "set") == unzipped((tmp_path / "set.zip").read_bytes())


def test_nothing_is_overwritten(album, reds, export, tmp_path):
    (tmp_path / "mine.csv").write_text("mine")
    (tmp_path / "link.csv").symlink_to("nowhere")
    for options in (
        ["-o", tmp_path / "mine.csv"],
        ["-o", tmp_path / "link.csv"],
        ["-o", tmp_path, "-f", "copies"],
        ["-o", tmp_path / "mine.csv", "-f", "training"],
    ):
        done = export(reds, *options)
        assert (done.code, "overwritten" in done.err) == (1, True)
    assert files_in(tmp_path) == {"mine.csv": b"mine"}


def test_a_missing_file_is_named_and_fails_the_command_after_the_rest(
    album, reds, export, tmp_path
):
    gone = album.root / "red/2.jpg"
    data = gone.read_bytes()
    try:
        gone.unlink()
        done = export(reds, "--marked", "-f", "copies", "-o", tmp_path)
    finally:
        gone.write_bytes(data)
    assert (done.code, "Left out red/2.jpg" in done.err) == (1, True)
    assert set(files_in(tmp_path)) == MARKED - {"red/2.jpg"} | {"results.csv"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-f", "copies"], "needs --output"),
        (["-f", "xmp"], "Name the keyword"),
        (["-f", "xmp", "--keyword", "a\nb"], "one line"),
        (["--top", "3", "--marked"], "not both"),
        (["-f", "labels", "--top", "3"], "every label"),
        (["-f", "csv", "-0"], "lists of paths"),
        (["-o", "out"], "Name the format"),
        (["-o", "no/such/folder.csv"], "Cannot write"),
    ],
)
def test_options_that_make_no_sense_are_refused(reds, export, options, cause):
    done = export(reds, *options)
    assert (done.code, done.out) == (1, b"")
    assert cause in done.err


def test_a_running_server_sees_labels_that_the_command_imports(album, reds, command, tmp_path):
    (tmp_path / "labels.csv").write_text("path,label\nred/9.jpg,yes\ngone.jpg,no\n")
    done = command("import-labels", tmp_path / "labels.csv", *album.place, "-s", reds.id)
    assert (done.code, done.out) == (0, b"3\tgone.jpg\tNo image has this path.\n")
    assert reds.labels()[album.ids["red/9.jpg"]] == "relevant"


def test_a_refused_import_starts_no_search(album, command, tmp_path):
    (tmp_path / "labels.csv").write_text("path,label\nred/9.jpg,perhaps\n")
    before = album.server.get("/api/sessions")["total"]
    assert command("import-labels", tmp_path / "labels.csv", *album.place, "--new", "x").code == 1
    assert album.server.get("/api/sessions")["total"] == before


def test_search_works_beside_a_server_and_keeps_nothing(album, command):
    before = album.server.get("/api/sessions")["total"]
    done = command("search", *album.place, "--like", album.root / "green/3.jpg", "--top", 4)
    paths = done.out.decode().splitlines()
    assert (len(paths), paths[0]) == (4, f"{album.root}/green/3.jpg")
    assert all(path.startswith(f"{album.root}/green/") for path in paths)
    assert album.server.get("/api/sessions")["total"] == before


def test_search_indexes_a_new_folder_and_takes_a_picture_from_elsewhere(command, tmp_path):
    place = (write_photos(tmp_path / "photos", each=5), "--data-dir", tmp_path / "data")
    example = save(tmp_path / "example.png", picture(2, "blue"))
    done = command("search", *place, "--like", example, "--top", 1, "--relative", "-0")
    assert done.out == b"blue/2.jpg\0"
    assert "Searching by phrase needs" in command("search", *place, "--text", "sky").err
    example.write_text("no picture")
    assert "example.png: This is not" in command("search", *place, "--like", example).err


def test_search_takes_a_phrase(command, tmp_path):
    place = (write_photos(tmp_path / "photos", each=4), "--data-dir", tmp_path / "data")
    options = ("--model", tiny_clip(tmp_path / "model"), "-f", "csv")
    fish, tool = (
        table(command("search", *place, *options, "--text", text).out) for text in ("fish", "tool")
    )
    assert len(fish) == len(tool) == 12
    assert [row["score"] for row in fish] != [row["score"] for row in tool]


def test_a_closed_pipe_ends_the_command_quietly(album, reds):
    reader, writer = os.pipe()
    os.close(reader)
    arguments = [*COMMAND, "export", *map(str, album.place), "-s", reds.id]
    done = subprocess.run(arguments, stdout=writer, stderr=subprocess.PIPE, env=environment())
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_table_that_names_no_image_is_refused_and_starts_no_search(album, command, tmp_path):
    (tmp_path / "labels.csv").write_text("path,label\nelsewhere/9.png,yes\n")
    before = album.server.get("/api/sessions")["total"]
    done = command("import-labels", tmp_path / "labels.csv", *album.place, "--new", "none")
    assert done.code == 1 and "Line 2, elsewhere/9.png" in done.err
    assert album.server.get("/api/sessions")["total"] == before
