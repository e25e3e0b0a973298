"""Everything that format 1 stored opens whole."""

import pytest

from tests.formats.stored import as_far_as, what_is_stored, what_undo_leaves
from tests.models import real_model
from tests.searching import Search, ids
from tests.server import Server, run

ITS_OWN_MODEL = {"MORELIKE_MODEL": ""}
FOLDERS = {
    "searched": "searched",
    "backup": "searched",
    "indexed": "indexed",
    "imported": "imported",
    "imported-backup": "imported",
    "dinov2": "dinov2",
}


def vector_files(data):
    patterns = ("vectors/appearance-*", "vectors/model-*", "imported.bin")
    paths = [path for pattern in patterns for path in data.glob(pattern)]
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in paths}


@pytest.mark.parametrize("name", FOLDERS)
def test_a_data_folder_opens_whole_and_nothing_is_embedded_again(old, expected, name):
    if name == "dinov2":
        real_model("facebook/dinov2-small")
    answers, vectors = expected[FOLDERS[name]], vector_files(old / name)
    with Server(old / "photos", old / name, env=ITS_OWN_MODEL) as server:
        assert as_far_as(answers["stored"], what_is_stored(server)) == answers["stored"]
        assert what_undo_leaves(server) == answers["undone"]

        search = Search(server, examples=[ids(server)["blue/0.jpg"]], batch_size=8)
        search.answer_batch(lambda path: path.startswith("blue"))
        assert {image["path"][:4] for image in search.results()[:3]} == {"blue"}
        if name == "dinov2":
            assert server.get("/api/status")["model"]["state"] == "ready"
            assert server.get(f"{search.url}/progress")["weights"]["model"] > 0
    if name != "backup":  # which holds no vectors
        assert vectors and vector_files(old / name) == vectors


def test_uploads_and_request_keys_still_count(old, expected):
    searches = expected["searched"]["stored"]["searches"]
    [reds] = [search["settings"] for search in searches if search["settings"]["name"] == "reds"]
    with Server(old / "photos", old / "searched") as server:
        assert Search(server, uploads=expected["uploads"]).state()["pictures"] == 2
        late = {"labels": [{"image": ids(server)["red/0.jpg"], "label": None}], "key": "sent-once"}
        answer = server.post(f"/api/sessions/{reds['id']}/labels", late)
        assert (answer["round"], answer["pools"]) == (reds["round"], reds["pools"])


def test_a_stored_search_keeps_its_cut_until_it_is_handed_to_the_chances(old, expected):
    stored = [search["settings"] for search in expected["searched"]["stored"]["searches"]]
    with Server(old / "photos", old / "searched") as server:
        for settings in stored:
            assert server.get(f"/api/sessions/{settings['id']}")["cut"] == settings["cut"]
        [reds] = [f"/api/sessions/{each['id']}" for each in stored if each["name"] == "reds"]
        assert server.http.patch(reds, json={"prefer": "balanced"}).json()["cut"] != 0.25


def test_a_concept_file_finds_the_same_pictures(old, expected):
    arguments = [old / "reds.concept", old / "photos", "--relative", "--data-dir", old / "indexed"]
    outcome = run("apply", *arguments)
    assert (outcome.returncode, outcome.stdout.splitlines()) == (0, expected["applied"])
