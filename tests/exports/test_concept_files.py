import json
import pickle
import shutil

import pytest

import morelike
from morelike.errors import InvalidError
from morelike.exports.concept_file import read_concept
from tests.exports.names import table
from tests.models import tiny_clip
from tests.pictures import picture, save


@pytest.fixture
def saved(reds, tmp_path):
    path = tmp_path / "reds.concept"
    path.write_bytes(reds.server.http.get(f"{reds.url}/concept").content)
    return path


def test_a_concept_scores_a_picture_the_same_in_any_folder(album, reds, command, tmp_path):
    scores = {each["path"]: each["score"] for each in reds.results()}
    paths = ["red/8.jpg", "red/9.jpg", "red/10.jpg", "green/8.jpg"]  # mostly red, unlike the album
    for path in paths:
        (tmp_path / "other" / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(album.root / path, tmp_path / "other" / path)
    ranked = sorted(paths, key=scores.get, reverse=True)
    reds.change(cut=(scores[ranked[1]] + scores[ranked[2]]) / 2)
    command("export", *album.place, "-s", reds.id, "-o", tmp_path / "reds.concept")

    apply = ("apply", tmp_path / "reds.concept", tmp_path / "other", "--data-dir", tmp_path / "d")
    assert command(*apply, "--relative").out.decode().splitlines() == ranked[:2]
    rows = table(command(*apply, "--top", 9, "-f", "csv").out)
    wanted = {path: scores[path] for path in paths}
    assert {row["path"]: float(row["score"]) for row in rows} == pytest.approx(wanted, abs=1e-4)
    assert [(row["label"], row["prediction"]) for row in rows[1:3]] == [
        ("", "relevant"),
        ("", "irrelevant"),
    ]


def test_a_concept_is_applied_within_limits(album, saved, command):
    scope = {"paths": ["red/8.jpg", "red/9.jpg", "green/8.jpg"], "folder": "red"}

    def by_rest(scope):
        query = {"format": "json", "scope": scope}
        return album.server.http.post("/api/apply", params=query, content=saved.read_bytes())

    listed = by_rest(json.dumps(scope)).json()["items"]
    assert {each["path"] for each in listed} == {"red/8.jpg", "red/9.jpg"}
    assert "scope: Invalid JSON" in by_rest("red").text
    assert album.server.http.post("/api/apply?folder=red", content=saved.read_bytes()).is_error
    with morelike.open(album.root, album.data, model="none") as images:
        assert images.apply(saved, scope) == listed
    done = command("apply", saved, *album.place, "--in-folder", "green", "--top", 99, "--relative")
    assert sorted(done.out.decode().split()) == sorted(f"green/{n}.jpg" for n in range(12))
    assert "The limit by folder leaves 12 of" in done.err


def test_a_concept_file_names_no_picture_and_no_place(album, saved):
    assert not [word for word in (str(album.root), ".jpg") if word in saved.read_text()]


def test_another_model_is_refused_before_anything_is_indexed(saved, command, tmp_path):
    save(tmp_path / "other" / "a.jpg", picture(1))
    (tmp_path / "model").mkdir()
    place = (tmp_path / "other", "--data-dir", tmp_path / "d")
    done = command("apply", saved, *place, "--model", tmp_path / "model")
    assert (done.code, "Pass --model none" in done.err) == (1, True)
    assert not (tmp_path / "d" / "vectors").exists()


def test_a_model_may_move_but_not_change(command, tmp_path):
    for number, tint in enumerate(("red", "blue")):
        save(tmp_path / "photos" / f"{number}.jpg", picture(number, tint))
    place = (tmp_path / "photos", "--data-dir", tmp_path / "d")
    (tmp_path / "labels.csv").write_text("path,label\n0.jpg,yes\n1.jpg,no\n")
    command("index", *place, "--model", tiny_clip(tmp_path / "model"))
    command("import-labels", tmp_path / "labels.csv", *place, "--new", "red")
    command("export", *place, "-o", tmp_path / "red.concept")

    apply = ("apply", tmp_path / "red.concept", *place, "--relative", "--model")
    assert command(*apply, (tmp_path / "model").rename(tmp_path / "moved")).out == b"0.jpg\n"
    done = command(*apply, tiny_clip(tmp_path / "retrained", seed=1))
    assert (done.code, done.out, "other features" in done.err) == (1, b"", True)


def test_a_damaged_file_is_refused_with_its_cause(saved):
    data = saved.read_bytes()
    contents = json.loads(data)
    at = data.index(b'"data": "') + 12
    flipped = data[:at] + (b"B" if data[at : at + 1] == b"A" else b"A") + data[at + 1 :]
    for damaged, cause in (
        (data[: len(data) // 2], "cut short"),
        (pickle.dumps(contents), "not a concept file"),
        (b"[" * 100_000, "not a concept file"),
        (flipped, "checksum"),
        (json.dumps(contents | {"version": 5}).encode(), "format 5"),
        (json.dumps(contents | {"cut": float("nan")}).encode(), "cut"),
        (json.dumps(contents | {"arrays": None}).encode(), "arrays"),
    ):
        with pytest.raises(InvalidError, match=cause):
            read_concept(damaged)
    assert read_concept(json.dumps(contents | {"cut": 0.5}).encode("utf-8-sig")).cut == 0.5


def test_an_oversized_file_is_refused(album, saved, command, monkeypatch):
    monkeypatch.setenv("MORELIKE_MAX_UPLOAD_MB", "0.001")
    assert "over the limit of 0.001 MB" in command("apply", saved, *album.place).err
