"""Harvest a docsify site for three nights, beside Playwright. It needs npm.

python -m benchmarks.browser [PAGES]
"""

import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from .measure import Cost, crawl, measure
from .peers import script
from .serving import served

BROWSERS = "chromium", "chromium-headless-shell"
SHELL = """<!doctype html><meta charset="utf-8"><title>Guide</title><div id="app"></div>
<script src="node_modules/docsify/lib/docsify.min.js"></script>"""


def write_docsify_site(folder: Path, count: int) -> Path:
    folder.mkdir()
    subprocess.run(["npm", "install", "--silent", "--prefix", folder, "docsify@4.13.1"], check=True)
    (folder / "index.html").write_text(SHELL)
    for number in range(count):
        name = "".join(chr(97 + int(digit)) for digit in str(number))
        children = range(5 * number + 1, min(5 * number + 6, count))
        links = "".join(f"- [Topic {child}]({child}.md)\n" for child in children)
        text = f"# Topic {number}\n\nThis is all about {name}.\n\n## More\n\n{links}"
        (folder / f"{number or 'README'}.md").write_text(text)
    return folder


def harvest(url: str, work: Path, changes: dict[str, int]) -> Cost:
    """Measure one night, and check that it finds so many whole pages of each change."""
    feed = work / "feed.jsonl"
    cost = measure(*crawl("harvest", "-O", feed, url=url, state=work / "state"))
    items = map(json.loads, feed.read_text().splitlines())
    found = Counter(item["change"] for item in items if "This is all about" in item["content"])
    if found != changes:
        sys.exit(f"The harvest found {dict(found)} instead of {changes}")
    return cost


def main(work: Path, count: int = 100) -> None:
    site = write_docsify_site(work / "site", count)
    with served(site) as server:
        routes = [f"{server.url}#/{number or ''}" for number in range(count)]
        peers = {
            name: measure(*script("playwright_pages.py"), path, *routes)
            for name in BROWSERS
            if (path := shutil.which(name))
        }
        if not peers:
            sys.exit(f"Playwright needs one of these on the PATH: {', '.join(BROWSERS)}")
        first = harvest(server.url, work, {"new": count})
        print(f"The first night       {first}")
        for name, peer in peers.items():
            share = first.cpu / peer.cpu
            print(f"Playwright            {peer}   with {name}; we take {share:.2f} of its CPU")
        with (site / f"{count - 1}.md").open("a") as page:
            page.write("\nIt has been edited.\n")
        for title, changes in (
            ("A night with one edit", {"changed": 1, "unchanged": count - 1}),
            ("A night with none    ", {"unchanged": count}),
        ):
            later = harvest(server.url, work, changes)
            print(f"{title} {later}   {later.cpu / first.cpu:.2f} of the first's CPU")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder), *map(int, sys.argv[1:]))
