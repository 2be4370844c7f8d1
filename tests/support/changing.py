"""A site that answers conditional requests, and a harvest of it that keeps state."""

import zlib

from .command import by_path, crawl, read_lines
from .server import Reply, page


def validated(body, type="text/html; charset=utf-8"):
    tag = f'"{zlib.crc32(body.encode())}"'

    def answer(seen):
        is_same = seen.headers["If-None-Match"] == tag
        return Reply("" if is_same else body, 304 if is_same else 200, type, {"ETag": tag})

    return answer


def pages(*names):
    """A start page that links to a page for each name."""
    routes = {f"/{name}": validated(page(f"About {name}")) for name in names}
    return routes | {"/": validated(page("Start", *routes))}


def harvest(site, *flags, **arguments):
    site.requests.clear()
    arguments = {"url": site.url(), "state": "state", "retries": 0} | arguments
    return crawl("harvest", "-O", "out.jsonl", *flags, **arguments)


def feed():
    return by_path(read_lines("out.jsonl"))


def changes():
    return {path: item["change"] for path, item in feed().items()}
