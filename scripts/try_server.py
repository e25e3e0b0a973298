"""Runs a command that serves morelike, makes one search through it, and stops it.

Usage: try_server.py [--phrase TEXT] [--meanwhile SHELL_COMMAND] -- COMMAND...
The command finds its port and token in MORELIKE_PORT and MORELIKE_TOKEN.
Only the standard library is used, so that nothing here makes up for what an install lacks.
"""

import argparse
import http.client
import json
import os
import signal
import subprocess
import time
from contextlib import closing, suppress
from typing import Any

PATIENCE_SECONDS = 1800


def fetch(path: str, body: object = None) -> bytes:
    headers = {
        "Authorization": f"Bearer {os.environ['MORELIKE_TOKEN']}",
        "Content-Type": "application/json",
    }
    port = int(os.environ["MORELIKE_PORT"])
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=300)) as server:
        server.request("POST" if body else "GET", path, body and json.dumps(body), headers)
        response = server.getresponse()
        content = response.read()
    assert response.status < 300, f"{path}: {response.status} {content!r}"
    return content


def api(path: str, body: object = None) -> Any:
    return json.loads(fetch(f"/api{path}", body))


def wait_until_ready(server: subprocess.Popen[bytes]) -> dict[str, Any]:
    for _ in range(PATIENCE_SECONDS):
        assert server.poll() is None, "The server ended."
        with suppress(ConnectionError):
            if (status := api("/status"))["state"] != "indexing":
                return status
        time.sleep(1)
    raise TimeoutError("The server is still indexing.")


def search(status: dict[str, Any], phrase: str | None) -> None:
    assert (status["state"], status["message"], status["skipped"]) == ("ready", None, 0), status
    example = api("/images")["items"][0]["id"]
    for path in ["/", "/static/css/base.css", "/docs/assets/swagger-ui.css"]:
        assert fetch(path)
    assert fetch(f"/api/images/{example}/thumbnail")

    session = api("/sessions", {"text": phrase} if phrase else {"examples": [example]})
    url = f"/sessions/{session['id']}"
    rejected = api(f"{url}/batch")["items"][-1]["id"]
    api(f"{url}/labels", {"labels": [{"image": rejected, "label": "irrelevant"}]})
    results = api(f"{url}/results")
    assert results["total"] == status["images"] - 1
    assert api(url)["notice"] is None
    assert phrase or results["items"][0]["id"] == example
    print(f"Searched {status['images']} images. The best is {results['items'][0]['path']}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--phrase")
    parser.add_argument("--meanwhile")
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()
    with subprocess.Popen(options.command, start_new_session=True) as server:
        try:
            search(wait_until_ready(server), options.phrase)
            if options.meanwhile:
                subprocess.run(["bash", "-ec", options.meanwhile], check=True)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGTERM)


if __name__ == "__main__":
    main()
