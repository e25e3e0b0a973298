"""On loopback, the account that runs the server needs no token, and every other one does."""

import os
import re
import socket
import sys
from contextlib import closing
from http.client import HTTPConnection

import httpx
import pytest

from morelike.web import accounts
from tests.needs import need
from tests.server import Server, wait_for

OTHER_ACCOUNT = 54321
LOOKUPS = pytest.mark.parametrize("lookup", [accounts.ask_kernel, accounts.read_tables])


def socket_of_another_account():
    need(os.geteuid() == 0, "only root can act as another account")
    os.seteuid(OTHER_ACCOUNT)
    try:
        return socket.socket()
    finally:
        os.seteuid(0)


def get_as_another_account(server, path, **headers):
    with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.sock = socket_of_another_account()
        connection.sock.connect(("127.0.0.1", server.port))
        connection.request("GET", path, headers=headers)
        return connection.getresponse()


def printed_token(server):
    return re.search(r"Open \S+\?token=(\S+)", server.output())[1]


def test_another_account_needs_the_printed_link(tinted):
    image, token = f"/api/images/{tinted.ids['red/0.jpg']}", printed_token(tinted)
    cookie = get_as_another_account(tinted, f"/?token={token}").headers["set-cookie"].split(";")[0]
    for path in ("/", "/api/status", "/api/sessions", f"{image}/thumbnail", f"{image}/original"):
        assert httpx.get(tinted.url + path, trust_env=False).status_code == 200
        assert get_as_another_account(tinted, path).status == 401
        assert get_as_another_account(tinted, f"{path}?token=").status == 401
        assert get_as_another_account(tinted, path, Cookie=cookie).status == 200
        assert get_as_another_account(tinted, path, Authorization=f"Bearer {token}").status == 200


@pytest.mark.parametrize(
    "header",
    ["Forwarded", "X-Forwarded-For", "X-Forwarded-Proto", "X-Real-IP", "Via", "CF-Connecting-IP"],
)
def test_a_forwarded_request_needs_the_token(tinted, header):
    headers = {header: "127.0.0.1"}
    assert tinted.http.get("/api/status", headers=headers).status_code == 401
    headers["Authorization"] = f"Bearer {printed_token(tinted)}"
    assert tinted.http.get("/api/status", headers=headers).status_code == 200


def serve_and_open(tmp_path, **env):
    """The server's browser only writes down the link that it was given."""
    browser = tmp_path / "browser"
    browser.write_text(
        f'#!/bin/sh\necho "$1" > {tmp_path}/part; mv {tmp_path}/part {tmp_path}/link'
    )
    browser.chmod(0o700)
    return Server(tmp_path, tmp_path / "data", "--open", env={"BROWSER": browser} | env, wait=False)


def opened_link(tmp_path):
    wait_for((tmp_path / "link").exists)
    return (tmp_path / "link").read_text().strip()


def test_the_browsers_command_line_holds_no_token_where_none_is_needed(tmp_path):
    with serve_and_open(tmp_path) as server:
        assert opened_link(tmp_path) == f"{server.url}/"


def test_a_fixed_token_is_asked_of_everyone_and_the_browsers_link_works_once(tmp_path):
    with serve_and_open(tmp_path, MORELIKE_TOKEN="fixed-token") as server:
        assert httpx.get(f"{server.url}/api/status", trust_env=False).status_code == 401
        opened, printed = opened_link(tmp_path), f"{server.url}/?token={printed_token(server)}"
        answers = [
            httpx.get(link, follow_redirects=True, trust_env=False).status_code
            for link in (opened, opened, printed, printed)
        ]
        assert answers == [200, 401, 200, 200]
        assert "fixed-token" not in server.output()


def test_a_system_that_cannot_tell_accounts_apart_asks_everyone(tmp_path):
    server = Server(tmp_path, tmp_path / "data", wait=False)
    elsewhere = (
        "import types, morelike.cli, morelike.web.accounts as accounts;"
        "accounts.sys = types.SimpleNamespace(platform='darwin'); morelike.cli.main()"
    )
    server.command[:3] = [sys.executable, "-c", elsewhere]
    with server:
        refusal = server.http.get("/api/status")
        assert refusal.status_code == 401 and "MORELIKE_TOKEN" in refusal.json()["detail"]
        link = f"/?token={printed_token(server)}"
        assert server.http.get(link, follow_redirects=True).status_code == 200


@LOOKUPS
@pytest.mark.parametrize(
    ("listen", "connect"),
    [("127.0.0.1", "127.0.0.1"), ("::1", "::1"), ("127.0.0.1", "::ffff:127.0.0.1")],
)
def test_our_own_connection_is_known_until_it_is_closed(lookup, listen, connect):
    family = socket.AF_INET6 if ":" in listen else socket.AF_INET
    with socket.create_server((listen, 0), family=family) as listener:
        server = listener.getsockname()[:2]
        with socket.create_connection((connect, server[1])):
            accepted, client = listener.accept()
            assert accounts._is_own(lookup, client[:2], server)
        with accepted:
            assert not accounts._is_own(lookup, client[:2], server)
        assert not accounts._is_own(lookup, server, client[:2])


@LOOKUPS
def test_another_accounts_connection_is_not_ours_open_or_closed(lookup):
    with socket.create_server(("127.0.0.1", 0)) as listener, socket_of_another_account() as other:
        other.connect(server := listener.getsockname())
        accepted, client = listener.accept()
        with accepted:
            assert [found.uid for found in lookup(client, server)] == [OTHER_ACCOUNT]
            assert not accounts._is_own(lookup, client, server)
            other.close()
            assert not accounts._is_own(lookup, client, server)
