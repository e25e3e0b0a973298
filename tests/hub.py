"""A stand-in for Hugging Face on this machine, with one model."""

import hashlib
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NAME = "someone/model"
FIRST, SECOND = "1" * 40, "2" * 40


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        hub = self.server
        hub.requests.append((self.path, self.headers))
        revision, filename = self.path.split("/")[-2:]
        body = hub.files.get(filename, b"")
        if self.path.startswith("/storage/"):
            self.send_weights(body)
            return
        status, code = hub.refusal or ((200, "") if body else (404, "EntryNotFound"))
        headers = {"X-Error-Code": code}
        if self.command == "HEAD":  # some mirrors say this only here
            headers["X-Repo-Commit"] = hub.main if revision == "main" else revision
        if status == 200 and filename.endswith(".safetensors"):
            # Like the real one, it sends large files from another host.
            headers["Location"] = f"http://localhost:{hub.server_port}/storage/{filename}"
            headers["X-Linked-ETag"] = f'"{hashlib.sha256(body).hexdigest()}"'
            status = 302
        body = body if status == 200 else b""
        self.begin(status, len(body), headers)
        if self.command == "GET":
            self.wfile.write(body)

    def send_weights(self, body):
        hub = self.server
        wanted = self.headers["Range"] if hub.heeds_ranges else None
        start = int(wanted.removeprefix("bytes=").rstrip("-")) if wanted else 0
        if start >= len(body):
            self.begin(416, 0, {})
            return
        self.begin(206 if wanted else 200, len(body) - start, {})
        self.wfile.write(body[start : hub.pauses_at])
        hub.sends_weights.wait()
        if not hub.refusal:
            rest = body[max(start, hub.pauses_at) :][: hub.breaks_after]
            hub.sent += len(rest)
            with suppress(ConnectionError):
                self.wfile.write(rest)

    def begin(self, status, length, headers):
        self.send_response(status)
        for header in (headers | {"Content-Length": str(length)}).items():
            self.send_header(*header)
        self.end_headers()

    def log_message(self, *_):
        pass


class Hub(ThreadingHTTPServer):
    """`refusal` is a status and the hub's error code. `env` points a process at this hub.

    The weights stop at byte `pauses_at` until `sends_weights` is set. A connection then breaks
    after `breaks_after` more bytes, which `sent` counts.
    """

    def __init__(self, home, files):
        super().__init__(("127.0.0.1", 0), Handler)
        self.home, self.main, self.files = home, FIRST, dict(files)
        self.refusal, self.requests = None, []
        self.pauses_at, self.breaks_after, self.heeds_ranges, self.sent = 0, None, True, 0
        self.sends_weights = threading.Event()
        self.sends_weights.set()
        self.env = {
            "HF_ENDPOINT": f"http://127.0.0.1:{self.server_port}",
            "HF_HOME": str(home),
            "HF_HUB_CACHE": str(home / "hub"),
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
        }

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self.sends_weights.set()
        self.shutdown()
        self.server_close()
