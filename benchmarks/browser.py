"""Harvest a 300-page docsify site, watching memory: python -m benchmarks.browser. Needs npm."""

import json
import subprocess
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import monotonic, sleep

import psutil

from .measure import crawl
from .serving import served

PAGES = 300
SHELL = """<!doctype html><meta charset="utf-8"><title>Guide</title><div id="app"></div>
<script src="node_modules/docsify/lib/docsify.min.js"></script>"""


def write_docsify_site(folder: Path) -> Path:
    folder.mkdir()
    subprocess.run(["npm", "install", "--silent", "--prefix", folder, "docsify@4.13.1"], check=True)
    (folder / "index.html").write_text(SHELL)
    for number in range(PAGES):
        name = "".join(chr(97 + int(digit)) for digit in str(number))
        children = range(5 * number + 1, min(5 * number + 6, PAGES))
        links = "".join(f"- [Topic {child}]({child}.md)\n" for child in children)
        text = f"# Topic {number}\n\nThis is all about {name}.\n\n## More\n\n{links}"
        (folder / f"{number or 'README'}.md").write_text(text)
    return folder


def main(work: Path) -> None:
    feed, samples, started = work / "feed.jsonl", [], monotonic()
    with served(write_docsify_site(work / "site")) as server:
        run = psutil.Popen(list(map(str, crawl("harvest", "-O", feed, url=server.url))))
        while run.poll() is None:
            with suppress(psutil.Error):
                tree = [run, *run.children(recursive=True)]
                samples.append(sum(member.memory_full_info().pss for member in tree) / 1e6)
            sleep(1)
    items = list(map(json.loads, feed.read_text().splitlines()))
    whole = sum("This is all about" in item["content"] for item in items)
    print(f"{whole} of {PAGES} pages in {len(items)} records, in {monotonic() - started:.0f} s")
    quarters = (samples[len(samples) * n // 4 : len(samples) * (n + 1) // 4] for n in range(4))
    print("Median MB in each quarter of the run:", *(round(median(part)) for part in quarters))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
