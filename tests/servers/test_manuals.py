"""Two real manuals, which Debian packages, lose no page to the rules about junk."""

import functools
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.command import crawl, read_lines


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format, *args):
        pass


@pytest.mark.parametrize(
    ("folder", "pages"),
    [("/usr/share/doc/python3.11/html", 526), ("/usr/share/doc/postgresql-doc-15/html", 1169)],
    ids=["python", "postgresql"],
)
def test_a_manual_gives_each_of_its_pages(folder, pages):
    handler = functools.partial(QuietHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        done = crawl("harvest", "-O", "out.jsonl", url=f"http://127.0.0.1:{server.server_port}/")
        server.shutdown()
    found = [item for item in read_lines("out.jsonl") if item["type"] == "html" and item["success"]]
    assert (done.status, len(found)) == (0, pages)
