"""Time a night with `recheck` on a large site that has a crawl delay and an honest sitemap.

python -m benchmarks.recheck [PAGES]
"""

import json
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from .measure import crawl, measure
from .serving import served, write_site

_DELAY = 5
_EDITS = 20


def write_sitemap(folder: Path, url: str, edited: list[Path]) -> None:
    entries = (
        f"<url><loc>{url}{page.name}</loc><lastmod>2020-0{1 + (page in edited)}-01</lastmod></url>"
        for page in folder.glob("*.html")
    )
    (folder / "sitemap.xml").write_text(f"<urlset>{''.join(entries)}</urlset>")


def main(count: int = 20_000) -> None:
    with TemporaryDirectory() as name:
        work = Path(name)
        site, feed = write_site(work / "site", count), work / "changes.jsonl"
        with served(site) as server:
            options = {"url": server.url, "state": work / "state", "emit": "changes"}
            command = crawl("harvest", "-O", feed, recheck="30d", **options)
            write_sitemap(site, server.url, [])
            print(f"First night, with no delay {measure(*command)}")
            edited = [site / f"{number}.html" for number in range(1, count, count // _EDITS)]
            for page in edited:
                page.write_text(page.read_text() + "<p>This paragraph is new, and says more.")
            write_sitemap(site, server.url, edited)
            (site / "robots.txt").write_text(f"User-agent: *\nCrawl-delay: {_DELAY}\n")
            server.take_requests()
            print(f"A night of {len(edited)} edits {measure(*command)}")
            requests = len(server.take_requests())
        changes = Counter(json.loads(line)["change"] for line in feed.read_text().splitlines())
    print(f"It made {requests} requests, and delivered {dict(changes)}.")
    if changes != {"changed": len(edited)}:
        sys.exit("Those are not the edits that were made.")
    print(f"Asking for every page would take {count * _DELAY / 3600:.1f} hours.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
