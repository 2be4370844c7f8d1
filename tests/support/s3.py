"""As much of S3 as storing a small object needs, on loopback."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_PUT(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        is_signed = "Credential=key/" in self.headers.get("Authorization", "")
        is_allowed = is_signed and not self.server.refuses
        if is_allowed:
            self.server.objects[self.path] = body
        self.send_response(200 if is_allowed else 403)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, format, *args):
        pass


@contextmanager
def bucket():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.objects, server.refuses = {}, False
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
