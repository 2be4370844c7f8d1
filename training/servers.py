"""Collect the pages of the real servers: python -m training.servers OUT WORK

OUT becomes a data set of what their guests and their administrators see. WORK keeps the
installations, as for `benchmarks.real_servers`. The true regions are model-labelled.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from benchmarks.measure import SITESHEAF
from benchmarks.real_servers import SERVERS, fetch_packages, reset, running, visit_options
from sitesheaf.formats import load
from sitesheaf.formats.errors import ExtractionError

from .pages import LabelledPage, save_pages

# A page's own text, with a thread's bylines, on each server.
_REGIONS = {
    "mediawiki": "#firstHeading, #mw-content-text",
    "dokuwiki": "div.page",
    "wordpress": "h1.entry-title, div.entry-content",
    "gitea": """.issue-title h1, .issue-title-meta, .comment-header-left, .timeline-item.event,
        .comment-body .markup, .wiki .dividing.header div.gt-ellipsis, .wiki-content-main,
        .file-view""",
    "fossil": "div.content",
    "spirit": "h1.headline, .comment__info, .comment__text",
    "docusaurus": "div.theme-doc-markdown",
}
_FURNITURE = """.mw-editsection, #toc, .printfooter, #dw__toc, .secedit, .sub.header, .hash-link,
    .topic_edit_link, .code-line-menu"""


def _items(command: list[str], given: str = "") -> list[dict]:
    done = subprocess.run([SITESHEAF, *command], input=given, capture_output=True, text=True)
    return [item for item in map(json.loads, done.stdout.splitlines()) if item["success"]]


def _pages(name: str, origin: str, visitor: str) -> Iterator[LabelledPage]:
    server, options = SERVERS[name], visit_options(name, origin, visitor)
    records = _items(["harvest", origin + server["start"], *options])
    paths = sorted(item["url"].removeprefix(origin) for item in records if item["type"] == "html")
    own = [path for path in paths if re.fullmatch(server["records"], unquote(path), re.I)]
    urls = "".join(f"{origin}{path}\n" for path in own)
    extract = ["extract", "--urls", "-", "--xpath", "/html", "--render", "never", *options]
    found = (
        {item["url"]: item["data"]["elements"][0]["html"] for item in _items(extract, urls)}
        if own
        else {}
    )
    for number, path in enumerate(own):
        # The port differs from one installation to the next.
        site = f"http://{name}.localhost"
        html = f"<!doctype html><meta charset=utf-8>{found[origin + path]}".replace(origin, site)
        # A page without the region is of another kind, such as a reference of an API.
        with suppress(ExtractionError):
            true = load(html.encode(), content_selector=_REGIONS[name], drop_selector=_FURNITURE)
            identifier = f"{name}-{visitor}-{number}"
            yield LabelledPage(identifier, "made", site + path, html.encode(), true.content)


def main(out: Path, work: Path) -> None:
    pages: list[LabelledPage] = []
    work.mkdir(parents=True, exist_ok=True)
    for name in _REGIONS:
        fetch_packages(name)
        reset(name, work / name)
        with running(name, work / name) as origin:
            for visitor in ["guest", "signed-in"] if SERVERS[name]["login"] else ["guest"]:
                pages += _pages(name, origin, visitor)
    save_pages(pages, out)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]).resolve())
