import re

import httpx
import pytest

from tests.pictures import write_photos
from tests.searching import Search
from tests.server import Server, wait_for


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    """A server as it stands behind a proxy, and the token that it printed."""
    place = tmp_path_factory.mktemp("public")
    options = ("--public-host", "photos.example", "--root-path", "/find")
    photos, env = write_photos(place / "photos", each=1), {"MORELIKE_ACCESS_LOG": 1}
    with Server(photos, place / "data", *options, env=env, wait=False) as server:
        server.token = re.search(r"photos\.example/find/\?token=(\S+)", server.output())[1]
        server.http.headers["Authorization"] = f"Bearer {server.token}"
        server.wait_ready()
        yield server


@pytest.fixture
def stranger(public):
    with httpx.Client(base_url=public.url, trust_env=False) as client:
        yield client


@pytest.mark.parametrize(
    "host", ["other.example", "localhost.other.example", "other.example:80@localhost", "192.0.2.1"]
)
def test_a_foreign_host_is_refused(tinted, host):
    for path in ("/", "/api/images", f"/api/images/{tinted.ids['red/0.jpg']}/thumbnail"):
        assert tinted.http.get(path, headers={"Host": host}).status_code == 400


@pytest.mark.parametrize("host", ["localhost", "localhost:8000", "[::1]:8000"])
def test_loopback_names_need_no_token(tinted, host):
    assert tinted.http.get("/api/status", headers={"Host": host}).is_success


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_a_foreign_origin_cannot_write(tinted, headers):
    search = Search(tinted)
    assert tinted.http.delete(search.url, headers=headers).status_code == 403
    assert tinted.http.delete(search.url, headers={"Origin": tinted.url}).status_code == 204


@pytest.mark.parametrize("path", ["/", "/docs", "/api/status"])
def test_no_inline_script_is_allowed(tinted, path):
    answer = tinted.http.get(path)
    policy = answer.headers["content-security-policy"]
    assert "default-src 'self'" in policy and "unsafe" not in policy
    assert not re.search(r"<script(?![^>]* src=)", answer.text)


def test_the_api_docs_need_no_other_host(tinted):
    links = re.findall(r'(?:src|href|data-url)="(?!data:)([^"]+)"', tinted.http.get("/docs").text)
    assert len(links) == 4
    assert all(link.startswith("/") and tinted.http.get(link).is_success for link in links)


def test_the_token_guards_pages_data_and_pictures(public, stranger):
    image = f"/api/images/{public.items('/api/images')[0]['id']}"
    for path in ("/", "/openapi.json", "/api/status", f"{image}/thumbnail", f"{image}/original"):
        assert public.http.get(path).status_code == 200
        assert stranger.get(path).status_code == 401
        assert stranger.get(path, headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert stranger.get("/static/%2e%2e/api/status").status_code == 404
    assert stranger.post("/api/sessions").status_code == 401


def test_the_link_signs_in_and_leaves_the_token_out_of_the_address_and_log(public, stranger):
    printed = public.output()
    answer = stranger.get("/find/skipped", params={"token": public.token, "page": 2})
    assert answer.headers["location"] == "/find/skipped?page=2"
    assert "httponly" in answer.headers["set-cookie"].lower()
    assert stranger.get("/find/api/status").is_success
    wait_for(lambda: "GET /skipped 303" in public.output())
    assert public.token not in public.output().removeprefix(printed)


@pytest.mark.parametrize("prefix", ["", "/find"], ids=["proxy strips it", "proxy keeps it"])
def test_pages_link_under_the_sub_path(public, prefix):
    proxied = {"Host": "photos.example", "Origin": "https://photos.example"}
    search = public.http.post(f"{prefix}/api/sessions", headers=proxied).json()["id"]
    for page in ("/", "/docs", f"/searches/{search}", f"/searches/{search}/results"):
        links = re.findall(r'(?:src|href)="(/[^"#]*)', public.http.get(prefix + page).text)
        assert links
        for link in set(links):
            assert link.startswith("/find/"), link
            assert public.http.get(prefix + link.removeprefix("/find")).status_code != 404, link


def test_binding_every_address_needs_a_token_that_scripts_can_fix(tmp_path):
    (tmp_path / "photos").mkdir()
    env = {"MORELIKE_TOKEN": "fixed-token"}
    with Server(tmp_path / "photos", tmp_path / "data", "--host", "0.0.0.0", env=env) as server:
        assert httpx.get(f"{server.url}/api/status", trust_env=False).status_code == 401
        assert server.http.get("/api/status", headers={"Host": "192.0.2.1:8000"}).is_success
        assert server.http.get("/api/status", headers={"Host": "other.example"}).status_code == 400
        assert "fixed-token" not in server.output()
