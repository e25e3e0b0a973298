"""Runs over a folder: what they write, take back, leave alone and undo."""

import errno
import os
import subprocess
import sys

import pytest
from PIL import Image

import morelike
from morelike.paths import escape
from tests.exports.names import AWKWARD, files_in
from tests.keywords.sidecars import LIGHTROOM, lists_in, sidecars_in
from tests.pictures import picture, save

CREATED = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF '
    'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about="" '
    'xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:CreateDate="{}"/></rdf:RDF></x:xmpmeta>'
)


def subjects(library):
    return {name: lists_in(data)[0] for name, data in sidecars_in(library.root).items()}


def test_the_command_previews_writes_and_undoes(library, reds, command):
    (library.root / "red/0.jpg.xmp").write_bytes(LIGHTROOM)
    before = files_in(library.root)
    arguments = ("keywords", *library.place, "-s", reds.id, "--keyword", "dog")
    dry = command(*arguments, "--dry-run")
    assert (dry.code, files_in(library.root)) == (0, before)
    done = command(*arguments)
    assert done.out == dry.out
    assert sorted(done.out.decode().splitlines()) == [
        *(f"create\tred/{n}.jpg.xmp\t+dog" for n in range(1, 6)),
        "edit\tred/0.jpg.xmp\t+dog",
    ]
    assert "Sidecars changed: 6. New: 5. Merged into: 1." in done.err
    assert lists_in((library.root / "red/1.jpg.xmp").read_bytes()) == [["dog"]] * 3
    assert "Sidecars changed: 0. Had it already: 6." in command(*arguments).err
    assert command("keywords", *library.place, "--undo").code == 0
    assert files_in(library.root) == before
    assert "no run of keywords to undo" in command("keywords", *library.place, "--undo").err


def test_a_mistyped_keyword_is_taken_back_after_undo_has_passed_it(library, reds, command):
    for name in ("red/0.jpg.xmp", "blue/0.jpg.xmp"):
        (library.root / name).write_bytes(LIGHTROOM.replace(b"AC/DC", b"dgo"))
    (library.root / "red/1.jpg.xmp").write_bytes(LIGHTROOM)
    before, keywords = files_in(library.root), ("keywords", *library.place)
    reds.write_keywords("dgo")
    library.images.search(["red/2.jpg", "green/0.jpg"]).write_keywords("dgo", marked=True)
    written = files_in(library.root)
    reds.write_keywords("Dogs")
    library.images.undo_keywords()
    assert "--take-back -k KEYWORD" in command(*keywords, "--undo").err
    assert "with -k alone" in command(*keywords, "--take-back", "-k", "dgo", "-s", reds.id).err
    assert "No sidecar has “Dgo”" in command(*keywords, "--take-back", "-k", "Dgo").err
    dry = command(*keywords, "--take-back", "-k", "dgo", "--dry-run")
    assert (dry.out.count(b"\t-dgo\n"), files_in(library.root)) == (6, written)
    done = command(*keywords, "--take-back", "-k", "dgo")
    assert (done.code, done.out, files_in(library.root)) == (0, dry.out, before)
    library.images.undo_keywords()
    assert files_in(library.root) == written
    library.images.take_back_keyword("dgo")
    assert files_in(library.root) == before


@pytest.mark.parametrize("written", [("Anmals|dog", "dog"), ("dog", "Anmals|dog")])
@pytest.mark.parametrize("kept", [0, 1])
def test_of_two_keywords_that_end_alike_either_is_taken_back(library, reds, written, kept):
    for keyword in written:
        reds.write_keywords(keyword, top=1)
    library.images.take_back_keyword(written[1 - kept])
    [left] = map(lists_in, sidecars_in(library.root).values())
    assert left == [["dog"], [written[kept]], [written[kept].replace("|", "/")]]
    library.images.take_back_keyword(written[kept])
    assert sidecars_in(library.root) == {}


@pytest.mark.parametrize(
    ("program", "keyword"), [("darktable", "a,b"), ("darktable", "海" * 342), ("digikam", "a\\b")]
)
def test_a_keyword_that_its_program_would_misread_is_refused(library, reds, program, keyword):
    with pytest.raises(morelike.MorelikeError, match="cannot be a keyword"):
        reds.write_keywords(keyword, program=program)
    assert sidecars_in(library.root) == {}
    assert reds.write_keywords(keyword, top=1).changed == 1
    assert library.images.take_back_keyword(keyword).changed == 1


def test_export_adds_a_second_keyword(library, reds, command):
    for keyword in ("dog", "red"):
        options = ("-s", reds.id, "-f", "xmp", "--keyword", keyword)
        assert command("export", *library.place, *options).code == 0
    assert list(subjects(library).values()) == [["dog", "red"]] * 6


def test_only_morelikes_own_keyword_is_taken_back_from_a_former_match(library, reds):
    theirs = LIGHTROOM.replace(b"AC/DC", b"dog")
    (library.root / "red/0.jpg.xmp").write_bytes(theirs)
    (library.root / "red/1.jpg.xmp").write_bytes(LIGHTROOM)
    (library.root / "blue/0.jpg.xmp").write_bytes(theirs)
    reds.write_keywords("dog")
    library.images.search(["red/3.jpg"]).write_keywords("dog", marked=True)
    library.images.search(["red/4.jpg"]).write_keywords("cat", marked=True)
    written = sidecars_in(library.root)
    reds.label({f"red/{n}.jpg": False for n in range(5)})
    report = reds.write_keywords("dog", marked=True)
    now = sidecars_in(library.root)
    assert (now["red/0.jpg.xmp"], now["blue/0.jpg.xmp"]) == (theirs, theirs)
    assert now["red/1.jpg.xmp"] == LIGHTROOM
    assert "red/2.jpg.xmp" not in now
    assert now["red/3.jpg.xmp"] == written["red/3.jpg.xmp"]  # the other search still says so
    assert subjects(library)["red/4.jpg.xmp"] == ["cat"]
    assert (report.taken_back, report.unchanged) == (3, 1)
    library.images.undo_keywords()
    assert {name: sorted(each) for name, each in subjects(library).items()} == {
        name: sorted(lists_in(data)[0]) for name, data in written.items()
    }


def test_a_narrower_choice_or_limit_takes_nothing_back(library, reds):
    reds.write_keywords("dog")
    assert reds.write_keywords("dog", top=1).changed == 0
    reds.update(scope={"folder": "blue"})
    assert reds.write_keywords("dog", marked=True).changed == 0
    assert len(subjects(library)) == 6


def test_an_undo_keeps_what_another_program_has_changed_since(library, reds):
    sidecar = library.root / "red/0.jpg.xmp"
    sidecar.write_bytes(LIGHTROOM)
    reds.write_keywords("dog")
    sidecar.write_bytes(sidecar.read_bytes().replace(b"+0.35", b"+1.00"))
    library.images.undo_keywords()
    assert sidecars_in(library.root) == {"red/0.jpg.xmp": LIGHTROOM.replace(b"+0.35", b"+1.00")}


@pytest.mark.parametrize(
    ("program", "there", "written", "not_read"),
    [
        ("any", [], ["1.JPG.xmp", "1.NEF.xmp", "2.DNG.xmp", "2.JPG.xmp"], 0),
        ("any", ["1.XMP", "2.DNG.xmp"], ["1.XMP", "2.DNG.xmp", "2.JPG.xmp"], 0),
        ("darktable", ["1.xmp"], ["1.JPG.xmp", "1.NEF.xmp", "2.DNG.xmp", "2.JPG.xmp"], 0),
        ("lightroom", ["1.NEF.xmp"], ["1.xmp"], 1),
        ("capture-one", [], ["1.xmp", "2.xmp"], 0),
    ],
)
def test_a_pair_gets_the_sidecars_that_its_program_reads(
    library, program, there, written, not_read
):
    for name in there:
        (library.root / f"pair/IMG_{name}").write_bytes(LIGHTROOM)
    before = files_in(library.root)
    search = library.images.search(["pair/IMG_1.JPG", "pair/IMG_2.JPG"])
    report = search.write_keywords("dog", marked=True, program=program)
    tagged = [name for name, keywords in subjects(library).items() if "dog" in keywords]
    assert sorted(tagged) == [f"pair/IMG_{name}" for name in written]
    assert (report.changed, report.not_read, report.left_alone) == (len(written), not_read, [])
    if program == "darktable":  # which would no longer look at Lightroom's
        assert subjects(library)["pair/IMG_1.NEF.xmp"] == ["Italy", "Rome", "AC/DC", "dog"]
    search.label({"pair/IMG_1.JPG": False, "pair/IMG_2.JPG": False})
    search.write_keywords("dog", marked=True, program=program)
    assert files_in(library.root) == before


def test_another_picture_of_the_same_name_does_not_tag_the_raw(library):
    (library.root / "pair/IMG_1.xmp").write_bytes(LIGHTROOM)
    search = library.images.search(["pair/IMG_1.png"])
    [left] = search.write_keywords("dog", marked=True, program="capture-one").left_alone
    assert "IMG_1.xmp would also be another picture's" in left.reason
    search.write_keywords("dog", marked=True)
    assert sidecars_in(library.root)["pair/IMG_1.xmp"] == LIGHTROOM
    assert subjects(library)["pair/IMG_1.png.xmp"] == ["dog"]


def test_what_is_unsafe_to_write_is_left_alone_and_named(library, reds, command, tmp_path):
    folder = library.root / "red"
    (folder / "0.jpg.xmp").write_bytes(LIGHTROOM[:-40])
    (tmp_path / "elsewhere").write_bytes(LIGHTROOM)
    (folder / "1.jpg.xmp").symlink_to(tmp_path / "elsewhere")
    (folder / "2.jpg.xmp").mkdir()
    for name, mode in (("3.jpg.xmp", 0o444), ("4.jpg.xmp", 0o660)):
        (folder / name).write_bytes(LIGHTROOM)
        (folder / name).chmod(mode)
        os.utime(folder / name, (0, 0))
    before = sidecars_in(folder)
    done = command("keywords", *library.place, "-s", reds.id, "-k", "dog")
    assert done.code == 1
    for n, reason in enumerate(["not well-formed", "a symbolic link", "not a file", "read-only"]):
        assert f"Left out red/{n}.jpg.xmp: it is {reason}" in done.err
    changed = {name for name, data in sidecars_in(folder).items() if data != before.get(name)}
    assert changed == {"4.jpg.xmp", "5.jpg.xmp"}
    status = (folder / "4.jpg.xmp").stat()
    assert (status.st_mode & 0o777, status.st_mtime > 0) == (0o660, True)


def test_a_read_only_folder_shows_in_the_preview(library, reds):
    (library.root / "red").chmod(0o555)
    try:
        report = reds.write_keywords("dog", dry_run=True)
    finally:
        (library.root / "red").chmod(0o755)
    assert {each.reason for each in report.left_alone} == {"its folder is read-only"}
    assert (report.left_alone_total, report.changed) == (6, 0)


def test_a_sidecar_that_changes_during_the_run_keeps_that_change(library, reds, monkeypatch):
    sidecar, fsync = library.root / "red/0.jpg.xmp", os.fsync
    sidecar.write_bytes(LIGHTROOM)
    theirs = LIGHTROOM.replace(b"AC/DC", b"dog")
    monkeypatch.setattr(os, "fsync", lambda file: (sidecar.write_bytes(theirs), fsync(file)))
    [left] = reds.write_keywords("dog").left_alone
    assert (left.path, left.reason) == ("red/0.jpg.xmp", "another program changed it meanwhile")
    monkeypatch.undo()
    library.images.undo_keywords()
    assert sidecars_in(library.root) == {"red/0.jpg.xmp": theirs}


DIES_AT_THE_FOURTH = """
import os
from morelike.cli import main
from morelike.exports.keywords import runs
runs._AT_ONCE, left = 2, iter(range(3, -1, -1))
os.fsync = lambda _: next(left) or os._exit(9)
main()
"""


def test_a_run_that_was_killed_is_undone_without_a_trace(library, reds):
    for n in (0, 2, 4):
        (library.root / f"red/{n}.jpg.xmp").write_bytes(LIGHTROOM)
    before = files_in(library.root)
    arguments = ["keywords", *library.place, "-s", reds.id, "-k", "dog", "--marked"]
    assert subprocess.call([sys.executable, "-c", DIES_AT_THE_FOURTH, *arguments]) == 9
    assert sum("dog" in each for each in subjects(library).values()) == 3
    library.images.undo_keywords()
    assert files_in(library.root) == before


def test_a_run_that_a_full_disk_stopped_goes_on_as_the_same(library, reds, monkeypatch):
    def sync(_):
        if len(sidecars_in(library.root)) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")

    before = files_in(library.root)
    with monkeypatch.context() as patch, pytest.raises(morelike.MorelikeError, match="No space"):
        patch.setattr(os, "fsync", sync)
        reds.write_keywords("dog")
    assert reds.write_keywords("dog").changed == 4
    assert library.images.undo_keywords().changed == 6
    assert files_in(library.root) == before


def test_any_name_gets_its_sidecar_and_a_renamed_picture_keeps_its_record(tmp_path):
    root = tmp_path / "photos"
    for number, name in enumerate(AWKWARD):
        save(root / name, picture(number), format="JPEG")
    (root / "-rf.jpg").chmod(0o600)
    before = files_in(root)
    with morelike.open(root, tmp_path / "data", "none", progress=False, workers=1) as images:
        search = images.search([escape(name) for name in AWKWARD])
        search.write_keywords("dog")
        assert files_in(root).keys() - before.keys() == {f"{name}.xmp" for name in AWKWARD}
        assert before.items() < files_in(root).items()
        assert (root / "-rf.jpg.xmp").stat().st_mode & 0o777 == 0o600
        for ending in ("jpg", "jpg.xmp"):
            (root / f"@home.{ending}").rename(root / f"away.{ending}")
        (root / "linked").symlink_to(root / "été 2024")
        images.index()
        assert images["away.jpg"].keywords == ["dog"]
        assert search.write_keywords("cat").left_alone == []
        images.undo_keywords()
        search.label({"away.jpg": False})
        [change] = search.write_keywords("dog").changes
        assert (change.path, change.deleted) == ("away.jpg.xmp", True)


def test_a_picture_that_takes_anothers_name_keeps_its_own_keyword(tmp_path):
    root, theirs = tmp_path / "photos", LIGHTROOM.replace(b"AC/DC", b"dog")
    for number in (1, 2):
        save(root / f"{number}.jpg", picture(number))
    (root / "2.jpg.xmp").write_bytes(theirs)
    with morelike.open(root, tmp_path / "data", "none", progress=False, workers=1) as images:
        search = images.search(["1.jpg"])
        search.write_keywords("dog", marked=True)
        search.label({"1.jpg": False})
        for ending in ("jpg", "jpg.xmp"):  # the first is culled, and the rest are numbered anew
            (root / f"2.{ending}").replace(root / f"1.{ending}")
        reports = [search.write_keywords("dog", marked=True), images.undo_keywords()]
        images.index()
        reports.append(images.undo_keywords())
        assert sidecars_in(root) == {"1.jpg.xmp": theirs}
        assert [[each.path for each in report.left_alone] for report in reports] == [
            ["1.jpg.xmp"]
        ] * 3


def test_a_picture_that_was_moved_without_its_sidecar_gets_another(tmp_path):
    save((root := tmp_path / "photos") / "a.jpg", picture(1))
    with morelike.open(root, tmp_path / "data", "none", progress=False, workers=1) as images:
        search = images.search(["a.jpg"])
        search.write_keywords("dog", marked=True)
        (root / "a.jpg").rename(root / "b.jpg")
        images.index()
        assert search.write_keywords("dog", marked=True, dry_run=True).created == 1
        assert images.take_back_keyword("dog", dry_run=True).taken_back == 1
        assert (images.undo_keywords().changed, sidecars_in(root)) == (1, {})


@pytest.mark.parametrize("keyword", ["گل\u200cها", "東京\u3000駅", "🐕\u200d🦺", "Côte\xa0d'Azur"])
def test_a_keyword_may_hold_any_languages_joiners_and_spaces(library, reds, keyword):
    reds.write_keywords(keyword, top=1)
    assert list(subjects(library).values()) == [[keyword]]


def test_a_keyword_is_there_already_in_either_unicode_form(library, reds):
    (library.root / "red/0.jpg.xmp").write_bytes(LIGHTROOM.replace(b"AC/DC", "e\u0301".encode()))
    reds.write_keywords("\xe9")
    assert subjects(library)["red/0.jpg.xmp"] == ["Italy", "Rome", "e\u0301"]


@pytest.mark.parametrize("keyword", ["", " ", "a\nb", "a||b", "x" * 501])
def test_a_keyword_that_makes_no_sense_is_refused(library, reds, keyword):
    with pytest.raises(morelike.MorelikeError, match="keyword"):
        reds.write_keywords(keyword)
    assert sidecars_in(library.root) == {}


def test_every_command_that_writes_sidecars_has_a_dry_run(library, reds, command, tmp_path):
    reds.export(concept := tmp_path / "reds.concept")
    for start in (
        ("export", *library.place, "-s", reds.id, "--marked"),
        ("search", *library.place, "--like", library.root / "red/0.jpg", "--top", 30),
        ("apply", concept, *library.place),
    ):
        dry = command(*start, "-f", "xmp", "--keyword", "dog", "--dry-run")
        assert (dry.code, sidecars_in(library.root)) == (0, {})
        assert b"create\tred/1.jpg.xmp\t+dog\n" in dry.out
    assert "is for --format xmp" in command(*start, "--dry-run").err


def test_a_nested_keyword_counts_as_taken_back_where_its_last_level_stays(library, reds):
    (library.root / "red/0.jpg.xmp").write_bytes(theirs := LIGHTROOM.replace(b"AC/DC", b"dog"))
    written, undone = reds.write_keywords("Animals|dog"), library.images.undo_keywords()
    assert (written.merged, written.changed, undone.taken_back) == (1, 6, 6)
    assert sidecars_in(library.root) == {"red/0.jpg.xmp": theirs}


def test_every_copy_is_tagged_within_the_folder_limit_and_untagged_by_itself(tmp_path):
    root, copies = tmp_path / "photos", ["2024/a.jpg", "best/rex.jpg", "print/a.jpg"]
    for path in copies:
        save(root / path, picture(1))
    with morelike.open(root, tmp_path / "data", "none", progress=False, workers=1) as images:
        search = images.search([copies[0]], scope={"folder": "best"})
        search.write_keywords("dog", marked=True)
        assert list(sidecars_in(root)) == ["best/rex.jpg.xmp"]
        search.update(scope=None)
        report = search.write_keywords("dog", marked=True)
        assert (report.keywords, report.created, report.unchanged) == ({"dog": 1}, 2, 1)
        (root / "print/a.jpg").unlink()
        images.index()
        assert images.undo_keywords().left_alone == []
        assert list(sidecars_in(root)) == ["best/rex.jpg.xmp"]
        search.label({copies[0]: False})
        search.write_keywords("dog", marked=True)
        assert sidecars_in(root) == {}


def test_a_new_sidecar_does_not_overrule_a_date_from_google_photos(tmp_path):
    (folder := tmp_path / "photos").mkdir()
    scanned = CREATED.format("2020-01-01T10:00:00").encode()
    Image.new("RGB", (64, 48), "red").save(folder / "a.jpg", xmp=scanned)
    (folder / "a.jpg.json").write_text('{"photoTakenTime": {"timestamp": "500040000"}}')
    with morelike.open(folder, tmp_path / "data", model="none", progress=False) as images:
        assert images.search(examples=["a.jpg"]).write_keywords("red", marked=True).created == 1
        images.index()
        assert [(each.keywords, each.taken_at[:10]) for each in images] == [(["red"], "1985-11-05")]
