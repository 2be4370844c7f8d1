"""A response's head is read as browsers read it."""

import threading
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest

from support.command import code, crawl
from support.server import Reply, page

BODY = b"<p>Hello</p>"
CHUNKED = b"%x\r\n%s\r\n0\r\n\r\n" % (len(BODY), BODY)


def answer(*lines, body=BODY, status=b"HTTP/1.1 200 OK"):
    return b"\r\n".join(
        [status, *lines, b"Content-Type: text/html", b"Connection: close", b"", body]
    )


TOLERATED = {
    "/space": answer(b"X-Frame-Options : DENY", b"X-Tab\t: 1"),
    "/names": answer(b"X Powered By: me", b": nameless", b"Gr\xfc\xdfe: 1", b"(null): 1"),
    "/no-colon": answer(b"HTTP/1.1 200 OK"),
    "/indented": answer(b" X-First: 1", b"X-Folded: a", b"\tb"),
    "/length": answer(b"Content-Length : %d" % len(BODY), body=BODY + b"more"),
    "/no-length": answer(b"Content-Length: unknown"),
    "/negative": answer(b"Content-Length: -1"),
    "/identity": answer(b"Transfer-Encoding: identity"),
    "/chunked": answer(b"Transfer-Encoding : chunked, Chunked", body=CHUNKED),
    "/status": answer(status=b"HTTP/1.1  200  OK"),
    "/moved": answer(b"Location : /space", status=b"HTTP/1.1 302 Found", body=b""),
}
BROKEN = {
    "/two-lengths": answer(b"Content-Length: 5", b"Content-Length : 12"),
    "/cut": answer(b"Content-Length : 500"),
}


@pytest.fixture
def origin():
    """Of a server that sends these very bytes."""

    class Handler(StreamRequestHandler):
        def handle(self):
            path = self.rfile.readline().split()[1].decode()
            while self.rfile.readline().strip():
                pass
            self.wfile.write((TOLERATED | BROKEN).get(path, answer(status=b"HTTP/1.1 404 No")))

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def test_malformed_lines_are_tolerated_unless_the_body_is_in_doubt(origin):
    done = crawl("fetch", urls=[origin + path for path in TOLERATED | BROKEN], retries=0)
    found = {path: code(item) or item["data"]["content"] for path, item in done.by_path.items()}
    assert found == dict.fromkeys(TOLERATED, "Hello") | dict.fromkeys(BROKEN, "connection_error")


def test_validators_go_back_byte_for_byte(serve):
    def validated(name, condition, value):
        def reply(seen):
            is_same = seen.headers[condition] == value.decode("latin-1")
            headers = {name: value.decode("latin-1")}
            body = "" if is_same else page(f"About {seen.path}", *routes)
            return Reply(body, 304 if is_same else 200, headers=headers)

        return reply

    routes = {
        "/": validated("ETag", "If-None-Match", b'"caf\xe9\x85\xff"'),
        "/utf-8": validated("ETag", "If-None-Match", '"café-港"'.encode()),
        "/date": validated("Last-Modified", "If-Modified-Since", b"Mo, 03 M\xe4r 2025 10:00:00"),
    }
    site = serve(routes)
    for _ in range(2):
        assert crawl("harvest", url=site.url(), state="state").status == 0
    assert {path: site.seen(path)[-1].status for path in routes} == dict.fromkeys(routes, 304)
