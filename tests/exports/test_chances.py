import numpy as np
import pytest

import morelike
from morelike.errors import InvalidError
from morelike.learning.chances import Curve
from tests.exports.names import table
from tests.models import real_model
from tests.searching import Search


def exported(search, **query):
    return table(search.server.http.get(f"{search.url}/export", params=query).content)


def progress(search):
    return search.server.get(f"{search.url}/progress")


@pytest.fixture
def unsure(album):
    return Search(album.server, examples=[album.ids["red/0.jpg"]], seed=1)


def test_results_tables_and_python_give_the_same_chances(album, reds):
    chances = {each["path"]: each["chance"] for each in reds.results()}
    assert chances["red/0.jpg"] == 1 and chances["red/9.jpg"] > 0.5 > chances["green/9.jpg"]
    as_csv = {row["path"]: float(row["chance"]) for row in exported(reds, k=999)}
    as_json = album.server.get(f"{reds.url}/export", format="json", k=999)["items"]
    with morelike.open(album.root, album.data, "none") as images:
        search = images.resume(reds.id)
        in_python = {each.path: each.chance for each in [*search.results(), *search.matches()]}
    for found in (as_csv, {each["path"]: each["chance"] for each in as_json}, in_python):
        plain = [path for path in chances if path.startswith(("red/", "green/"))]
        assert [found[p] for p in plain] == pytest.approx([chances[p] for p in plain], abs=1e-3)


def test_the_cut_that_a_program_reads_is_the_one_in_force(unsure):
    for change in ({}, {"prefer": "few_missed"}, {"cut": -0.7}, {"cut": 0}, {"cut": None}):
        state = unsure.change(**change)
        above = {each["id"] for each in unsure.results() if each["score"] > state["cut"]}
        assert above | set(unsure.labels()) == {row["id"] for row in exported(unsure)}
        assert state["cut"] == unsure.state()["cut"] == progress(unsure)["cut"]
        assert state["cut_moved"] == (change.get("cut") is not None)


def test_preferences_trade_wrong_pictures_for_missed_ones(unsure):
    offered, found = progress(unsure)["preferred"], []
    for prefer in ("few_wrong", "balanced", "few_missed"):
        unsure.change(prefer=prefer)
        counts = unsure.server.get(f"{unsure.url}/counts")
        for name in ("matches", "expected_wrong", "expected_missed"):
            assert counts[name] == pytest.approx(offered[prefer][name], abs=0.01)
        found.append((counts["matches"], counts["expected_wrong"], -counts["expected_missed"]))
    assert (np.diff(found, axis=0) >= 0).all() and found[0][0] < found[2][0]


def test_a_drawn_line_has_its_own_expectations_until_a_preference_replaces_it(reds):
    results = reds.results()
    reds.server.post(f"{reds.url}/line", {"after": results[15]["id"]})
    now = progress(reds)
    assert now["expected_wrong"] == pytest.approx(
        sum(1 - r["chance"] for r in results[:16]), abs=0.01
    )
    assert now["expected_missed"] == pytest.approx(sum(r["chance"] for r in results[16:]), abs=0.01)
    state = reds.change(prefer="balanced")
    assert (state["line"], state["cut_moved"], len(exported(reds))) == (None, False, 12)


def test_the_advice_follows_the_labels(album, unsure):
    assert (progress(unsure)["advice"], progress(unsure)["suggest_collecting"]) == (
        "mark_more",
        False,
    )
    unsure.answer_batch(lambda path: path.startswith("red"))
    assert (progress(unsure)["advice"], progress(unsure)["suggest_collecting"]) == ("settled", True)
    in_vain = Search(album.server, batch_size=41, bursts=False)
    in_vain.answer_batch(lambda path: False)
    assert progress(in_vain)["advice"] == "look_elsewhere"


def test_the_chances_are_estimates_until_an_audit_is_answered(album, reds):
    drawn = album.server.post(f"{reds.url}/audit", {"size": 200})["items"]
    assert not progress(reds)["backed"]
    reds.mark({i["id"]: "relevant" if i["path"][:3] == "red" else "irrelevant" for i in drawn})
    assert progress(reds)["backed"] and album.server.get(f"{reds.url}/counts")["backed"]


def test_copies_are_announced_before_they_are_made(album, reds, command, tmp_path):
    done = command(
        "export", *album.place, "-s", reds.id, "--top", 15, "-f", "copies", "-o", tmp_path / "c"
    )
    counts = album.server.get(f"{reds.url}/counts", k=15)
    said = " ".join(done.err.split())
    assert counts["top_predicted"] == 11 and 2 < counts["top_expected_wrong"] < 5
    assert said.startswith(
        "Marked by you: 4. Chosen by the model: 11. "
        f"Expected to be wrong: about {counts['top_expected_wrong']:.0f}, an estimate"
    )


def test_a_concept_file_carries_the_chances_and_the_cut(album, unsure, command, tmp_path):
    unsure.change(prefer="few_missed")
    command("export", *album.place, "-s", unsure.id, "-o", tmp_path / "a.concept")
    applied = table(command("apply", tmp_path / "a.concept", *album.place, "-f", "csv").out)
    here = exported(unsure)
    assert [row["id"] for row in applied] == [row["id"] for row in here]
    theirs, ours = ([float(row["chance"]) for row in rows[1:]] for rows in (applied, here))
    assert theirs == pytest.approx(ours, abs=2e-3)


@pytest.mark.parametrize(
    "points", [[], [0, 1], [[0, 1], [1, 0]], [[1, 0], [0, 1]], [[0, 1], [0, 2]], [[np.nan], [0]]]
)
def test_a_curve_that_makes_no_sense_is_refused(points):
    with pytest.raises(InvalidError, match="curve"):
        Curve.from_arrays({"curve": np.array(points, np.float32)})


def test_a_subject_that_no_picture_shows_has_results_but_no_matches(tmp_path):
    model = "google/siglip2-base-patch16-224"
    real_model(model)
    folder = morelike.SAMPLE_IMAGES / "planets"
    with morelike.open(folder, tmp_path, model, progress=False) as images:
        absent, present = (images.search(text=f"a photo of {s}") for s in ("a laptop", "a planet"))
        assert (absent.progress().advice, absent.matches()) == ("absent", [])
        assert len(absent.results(5)) == 5 and present.matches()
