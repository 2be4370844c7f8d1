"""Harvest 300 saved news, shop and forum pages, beside Scrapy + trafilatura and a bare download.

    python -m benchmarks.real_pages WEB [--seed 0] [--rounds 5]

Each page keeps its own address as its base, so its links are read but lead outside the harvest.
"""

import argparse
import random
import re
from functools import partial
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

from training.pages import web_pages

from .measure import crawl, measure, medians
from .peers import peer
from .serving import served

_COUNT = 300
_HEAD = re.compile(rb"<head\b[^>]*>", re.I)
_REFRESH = re.compile(rb"http-equiv=.?refresh", re.I)


def write_pages(folder: Path, data: Path, seed: int) -> Path:
    folder.mkdir()
    usable = [
        page
        for page in web_pages(data)
        if page.url and _HEAD.search(page.html) and not _REFRESH.search(page.html)
    ]
    for number, page in enumerate(random.Random(seed).sample(usable, _COUNT)):
        head = _HEAD.search(page.html).end()
        base = f'<meta charset="utf-8"><base href="{escape(page.url)}">'.encode()
        (folder / f"page-{number}.html").write_bytes(page.html[:head] + base + page.html[head:])
    links = "".join(f'<li><a href="page-{n}.html">Saved page {n}</a>' for n in range(_COUNT))
    (folder / "index.html").write_text(f"<!doctype html><title>Pages</title><ul>{links}</ul>")
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    with TemporaryDirectory() as name:
        work = Path(name)
        with served(write_pages(work / "site", arguments.data, arguments.seed)) as server:
            # A browser would load the pages' scripts from their own hosts. No peer renders either.
            options = {"url": server.url, "format": "markdown", "render": "never"}
            spider = [*peer("trafilatura", "scrapy_trafilatura.py"), server.url]
            commands = {
                "sitesheaf": crawl("harvest", "-O", work / "sitesheaf.jsonl", **options),
                "trafilatura": [*spider, work / "trafilatura.jsonl"],
                "download": [*spider, work / "download.jsonl", "--only-download"],
            }
            contenders = {name: partial(measure, *words) for name, words in commands.items()}
            costs = medians(contenders, arguments.rounds)
        for name, cost in costs.items():
            items = (work / f"{name}.jsonl").read_bytes().count(b"\n")
            print(f"{name:12}{cost} {cost.cpu / costs['sitesheaf'].cpu:5.2f}× {items} items")


if __name__ == "__main__":
    main()
