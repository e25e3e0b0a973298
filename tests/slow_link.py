"""A relay that delays everything to and from a local port."""

import socket
import socketserver
import threading
import time
from contextlib import contextmanager, suppress


@contextmanager
def slow_link(port, seconds_each_way):
    def carry(source, target):
        with suppress(OSError):
            while data := source.recv(2**20):
                time.sleep(seconds_each_way)
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as far:
                threading.Thread(target=carry, args=[self.request, far], daemon=True).start()
                carry(far, self.request)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        try:
            yield relay.server_address[1]
        finally:
            relay.shutdown()
