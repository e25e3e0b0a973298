import subprocess
import sys

import pytest

from tests.pictures import write_photos
from tests.searching import Search, ids
from tests.server import Server


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        ({"examples": ["nowhere"]}, "nowhere"),
        ({"strategy": "best"}, "informative"),
        ({"batch_size": 0}, "batch_size"),
        ({"batch_size": 201}, "200"),
        ({"batchsize": 5}, "batchsize"),
        ({"name": "n" * 501}, "500"),
        ({"text": "a dog"}, "model"),
        ({"uploads": ["nowhere"]}, "upload"),
        ({"boxes": [{"image": "a", "x": 0.9, "y": 0, "width": 0.5, "height": 1}]}, "edge"),
        ({"scope": {"taken_from": "2021-01-01", "taken_to": "2020-01-01"}}, "after"),
    ],
)
def test_a_bad_start_names_its_cause_and_starts_nothing(tinted, start, cause):
    before = tinted.get("/api/sessions")["total"]
    answer = tinted.http.post("/api/sessions", json=start)
    assert answer.is_client_error
    assert cause in answer.json()["detail"]
    assert tinted.get("/api/sessions")["total"] == before


@pytest.mark.parametrize(
    "body",
    [
        b'{"name": ',
        b"\xff\xfe\xfd",
        b'{"cut": NaN}',
        b'{"cut": 1e999}',
        b'{"name": "\\ud800"}',
        b'{"\\ud800": 1}',
        b'{"scope": {"folder": "\\udce9"}}',
        b'{"seed": ' + b"9" * 5000 + b"}",
        b"[" * 100_000,
    ],
    ids=lambda body: repr(body[:20]),
)
def test_a_malformed_body_changes_nothing(tinted, body):
    search = Search(tinted)
    before = search.state()
    headers = {"Content-Type": "application/json"}
    answer = tinted.http.patch(search.url, content=body, headers=headers)
    assert answer.is_client_error
    assert isinstance(answer.json()["detail"], str)
    assert search.state() == before


@pytest.mark.parametrize("query", ["limit=1001", "limit=-1", "offset=-1", "offset=many"])
def test_a_bad_page_is_refused(tinted, query):
    answer = tinted.http.get(f"/api/images?{query}")
    assert answer.status_code == 422
    assert query.split("=")[0] in answer.json()["detail"]


@pytest.mark.parametrize("declared", [True, False])
def test_an_oversized_body_is_refused(tinted, declared):
    chunks = [b" " * 10**6] * 17
    body = b"".join(chunks) if declared else iter(chunks)
    headers = {"Content-Type": "application/json"}
    answer = tinted.http.post("/api/sessions", content=body, headers=headers)
    assert answer.status_code == 413
    assert "16 MB" in answer.json()["detail"]


def test_generated_requests_cause_no_server_error_and_lose_no_label(tmp_path):
    with Server(write_photos(tmp_path / "photos", each=4), tmp_path / "data") as server:
        images = list(ids(server).values())
        labels = {images[0]: "relevant", images[-1]: "irrelevant"}
        target, bystander = Search(server), Search(server)
        target.mark(labels)
        bystander.mark(labels)
        # Real ids, so that requests get past "not found"; a search is deleted only by its own id.
        (tmp_path / "schemathesis.toml").write_text(
            f'[parameters]\n"path.search_id" = "{target.id}"\n"path.image_id" = "{images[0]}"\n'
        )
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
        command += ["--checks", "not_a_server_error,response_schema_conformance"]
        command += ["--phases", "fuzzing", "--max-examples", "25", "--seed", "1"]
        command += ["--exclude-method", "DELETE", "--suppress-health-check", "all"]
        outcome = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert outcome.returncode == 0, outcome.stdout + outcome.stderr
        assert server.get("/api/sessions")["total"] > 2
        assert bystander.labels() == labels
        assert "Traceback" not in server.output()
