"""A stand-in for Hugging Face on this machine, with one model."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NAME = "someone/model"
FIRST, SECOND = "1" * 40, "2" * 40


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        hub = self.server
        hub.requests.append((self.path, self.headers["User-Agent"]))
        revision, filename = self.path.split("/")[-2:]
        body = hub.files.get(filename)
        status, code = hub.refusal or ((200, "") if body else (404, "EntryNotFound"))
        body = body if status == 200 else b""
        self.send_response(status)
        self.send_header("X-Error-Code", code)
        self.send_header("X-Repo-Commit", hub.main if revision == "main" else revision)
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def do_GET(self):
        body = self.do_HEAD()
        if self.path.endswith(".safetensors"):
            self.server.sends_weights.wait()
        if not self.server.refusal:
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class Hub(ThreadingHTTPServer):
    """`refusal` is a status and the hub's error code. `env` points a process at this hub."""

    def __init__(self, home, files):
        super().__init__(("127.0.0.1", 0), Handler)
        self.home, self.main, self.files = home, FIRST, dict(files)
        self.refusal, self.requests = None, []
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
