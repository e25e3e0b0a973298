"""Oversized and stalled requests are refused, and cost the server little memory."""

import json
import re
import select
import socket
from contextlib import ExitStack, contextmanager
from http.client import HTTPResponse
from pathlib import Path

import pytest

from morelike.constants import (
    MAX_JSON_KEYS,
    MAX_LABELS_PER_REQUEST,
    MAX_LARGE_BODIES,
    MAX_SCOPE_PATHS,
)
from tests.pictures import write_photos
from tests.searching import Search, ids
from tests.server import Server

JSON = {"Content-Type": "application/json"}
MEMORY_CAP_MB = 150


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    place = tmp_path_factory.mktemp("bodies")
    with Server(write_photos(place / "photos", each=1), place / "data") as server:
        server.picture = (place / "photos/red/0.jpg").read_bytes()
        yield server


@pytest.fixture(scope="module")
def impatient(tmp_path_factory):
    place = tmp_path_factory.mktemp("impatient")
    with Server(place, place / "data", env={"MORELIKE_STALL_SECONDS": 1}) as server:
        yield server


@contextmanager
def memory_cap(server):
    process = Path(f"/proc/{server.process.pid}")

    def peak():
        return int(re.search(r"VmHWM:\s*(\d+)", (process / "status").read_text())[1]) / 1000

    (process / "clear_refs").write_text("5")  # starts the peak anew
    before = peak()
    yield
    assert peak() - before < MEMORY_CAP_MB


def begin(server, path, promised, sent):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {promised}\r\n\r\n"
    connection.sendall(head.encode())
    connection.sendall(sent)
    return connection


def answer_on(connection):
    with HTTPResponse(connection) as answer:
        answer.begin()
        return answer.status, json.load(answer)["detail"]


def keys(count, first=""):
    return "{" + first + ",".join(f'"{number}":0' for number in range(count)) + "}"


@pytest.mark.parametrize(
    "make",
    [
        pytest.param(lambda: keys(1_200_000), id="keys"),
        pytest.param(lambda: keys(60_000, r'"a\"":"\\",'), id="keys after escapes"),
        pytest.param(lambda: keys(60_000, '"Ģ":0,').encode("utf-16"), id="keys in UTF-16"),
        pytest.param(lambda: '{"examples":[' + "{}," * 5_000_000 + "0]}", id="objects"),
        pytest.param(lambda: '{"scope":{"paths":[' + '"ab",' * 3_000_000 + "0]}}", id="strings"),
    ],
)
def test_json_of_too_many_parts_is_refused_unparsed(server, make):
    with memory_cap(server):
        answer = server.http.post("/api/sessions", content=make(), headers=JSON)
    assert answer.status_code == 413 and "keys" in answer.json()["detail"]


@pytest.mark.parametrize(
    "make",
    [
        pytest.param(lambda: keys(MAX_JSON_KEYS), id="keys"),
        pytest.param(lambda: json.dumps({"scope": {"paths": [0] * MAX_SCOPE_PATHS}}), id="paths"),
        pytest.param(lambda: json.dumps({"name": "n" * 15_000_000}), id="name"),
    ],
)
def test_the_worst_json_within_the_limits_is_refused_under_the_cap(server, make):
    with memory_cap(server):
        assert server.http.post("/api/sessions", content=make(), headers=JSON).status_code == 422


def test_the_largest_honest_bodies_are_taken(server):
    paths = [f'{{a}}, [b]: "c", {number}\\.jpg' for number in range(MAX_SCOPE_PATHS - 1)]
    search = Search(server, scope={"paths": [*paths, "red/0.jpg"]})
    label = {"image": ids(server)["red/0.jpg"], "label": "relevant", "if_unmarked": False}
    server.post(f"{search.url}/labels", {"labels": [label] * MAX_LABELS_PER_REQUEST})
    assert search.state()["pools"]["relevant"] == 1


def test_stalled_uploads_hold_no_memory_and_keep_nobody_waiting(server):
    most = bytes(30_000_000)
    with ExitStack() as stalled, memory_cap(server):
        for _ in range(10):
            stalled.enter_context(begin(server, "/api/uploads", len(most) + 1, most))
        padded = server.picture + bytes(1_000_000)
        assert server.http.post("/api/uploads", content=padded).status_code == 201
    assert "Traceback" not in server.output()


def test_one_large_body_too_many_is_refused_until_the_others_go(tinted):
    large = bytes(300_000)
    with ExitStack() as held:
        connections = [
            held.enter_context(begin(tinted, "/api/uploads", 10**6, large))
            for _ in range(MAX_LARGE_BODIES + 1)
        ]
        [refused], _, _ = select.select(connections, [], [], 60)
        assert answer_on(refused)[0] == 429
        Search(tinted)
    tinted.get("/api/status")
    assert tinted.http.post("/api/uploads", content=large).status_code == 422


@pytest.mark.parametrize("path", ["/api/uploads", "/api/sessions"])
@pytest.mark.parametrize("drip", [b"", b" "], ids=["silent", "dripping"])
def test_a_stalled_body_is_refused(impatient, path, drip):
    with begin(impatient, path, 10**6, b" " * 500_000) as connection:
        for _ in range(200):
            if select.select([connection], [], [], 0.3)[0]:
                break
            connection.sendall(drip)
        else:
            pytest.fail("never refused")
        status, detail = answer_on(connection)
        assert status == 408 and "stalled" in detail


def test_a_slow_but_steady_body_is_taken(impatient):
    piece = bytes(2000)
    with begin(impatient, "/api/uploads", 20 * len(piece), b"") as connection:
        for _ in range(20):
            select.select([connection], [], [], 0.1)
            connection.sendall(piece)
        assert answer_on(connection)[0] == 422  # it is no picture
