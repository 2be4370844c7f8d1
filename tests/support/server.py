"""A real HTTP server on loopback whose answers a test writes, and which notes what it was asked."""

import socket
import ssl
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    """A body that is an iterator of bytes is sent in chunks, with no Content-Length."""

    body: object = b""
    status: int = 200
    type: str | None = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)
    delay: float = 0


@dataclass
class Seen:
    path: str
    headers: Message
    at: float
    status: int = 0
    method: str = "GET"
    body: bytes = b""


def redirect(to, status=302, **headers):
    return Reply(status=status, headers={"Location": to, **headers})


def page(text="", *links, title="", head=""):
    anchors = "".join(f'<a href="{link}">link</a> ' for link in links)
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head>"
        f"<body><nav>{anchors}</nav><main><p>{text}</p></main></body></html>"
    )


def titled(title, text="", links=(), head=""):
    """A page with a heading. `links` is HTML, or maps each URL to its label."""
    if not isinstance(links, str):
        links = "".join(f'<li><a href="{url}">{links[url]}</a></li>' for url in links)
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head>"
        f"<body><main><h1>{title}</h1><p>{text}</p><ul>{links}</ul></main></body></html>"
    )


class Site:
    """`routes` maps a path (or "*") to a Reply, a page's HTML, or a function of the request."""

    def __init__(self, routes, host="127.0.0.1", certificate=None):
        self.routes = dict(routes)
        self.requests = []
        self.connections = self.in_flight = self.most_in_flight = 0
        self.lock = threading.Lock()
        self._server = _Server((host, 0), _Handler)
        self._server.site = self
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificate.configure_cert(context)
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_address[1]
        self.origin = f"{'https' if certificate else 'http'}://{host}:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def url(self, path="/", host=None):
        return (f"http://{host}:{self.port}" if host else self.origin) + path

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def seen(self, path):
        return [request for request in self.requests if request.path == path]

    def answer(self, request):
        route = self.routes.get(request.path, self.routes.get("*"))
        route = route(request) if callable(route) else route
        if route is None:
            return Reply("<html><body>Not here</body></html>", 404)
        return route if isinstance(route, Reply) else Reply(route)

    def close(self):
        self._server.shutdown()
        self._server.server_close()


# A route that closes the connection without an answer.
HANG_UP = Reply(status=0)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def verify_request(self, request, client_address):
        self.site.connections += 1
        return True

    def handle_error(self, request, client_address):
        """Clients hang up on purpose in many tests."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server.site
        request = Seen(self.path, self.headers, time.monotonic(), method=self.command)
        request.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with site.lock:
            site.requests.append(request)
            site.in_flight += 1
            site.most_in_flight = max(site.most_in_flight, site.in_flight)
        try:
            reply = site.answer(request)
            time.sleep(reply.delay)
        finally:
            with site.lock:
                site.in_flight -= 1
        request.status = reply.status
        if reply is HANG_UP:
            self.close_connection = True
            with suppress(OSError):
                self.connection.shutdown(socket.SHUT_RDWR)
        else:
            self._send(reply)

    do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_CONNECT = do_GET

    def _send(self, reply):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        is_whole = isinstance(body, bytes)
        framing = {"Content-Length": len(body)} if is_whole else {"Transfer-Encoding": "chunked"}
        headers = {"Content-Type": reply.type} | framing | reply.headers
        self.send_response(reply.status)
        for name, value in headers.items():
            for each in value if isinstance(value, list) else [value]:
                if each is not None:
                    self.send_header(name, each)
        self.end_headers()
        if is_whole:
            self.wfile.write(b"" if self.command == "HEAD" else body)
            self.close_connection = headers["Content-Length"] != len(body)
            return
        for chunk in body:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, format, *args):
        pass
