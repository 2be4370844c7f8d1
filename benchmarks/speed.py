"""Time `load`, a large workbook and one `fetch`, each beside its peer.

python -m benchmarks.speed DOCUMENT_CORPUS
"""

import json
import random
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from openpyxl import Workbook

from .measure import Cost, crawl, measure, medians
from .peers import peer, script
from .serving import served, write_site


def compare(
    title: str, commands: dict[str, list[object]], rounds: int, figure: str = "cpu"
) -> None:
    costs: dict[str, Cost] = medians(
        {name: partial(measure, *command) for name, command in commands.items()}, rounds
    )
    print(title)
    for name, cost in costs.items():
        share = getattr(costs["sitesheaf"], figure) / getattr(cost, figure)
        print(f"  {name:12}{cost}   ours takes {share:.2f} of its {figure} time")


def write_workbook(path: Path) -> Path:
    dice, book = random.Random(0), Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in range(100_000):
        texts = [f"item {dice.randrange(5000)}" for _ in range(4)]
        sheet.append([row, *texts, *(round(dice.random() * 1000, 2) for _ in range(5))])
    book.save(path)
    return path


def main(corpus: str) -> None:
    entries = map(json.loads, Path(corpus, "manifest.jsonl").read_text().splitlines())
    files = [
        Path(corpus, "files", entry["file"]) for entry in entries if "ocr_language" not in entry
    ]
    read = script("read_files.py")
    theirs = {
        name: [*peer(name, "read_files.py"), name, *files] for name in ("xberg", "markitdown")
    }
    compare(
        f"{len(files)} files that need no OCR", {"sitesheaf": [*read, "ours", *files]} | theirs, 3
    )
    with TemporaryDirectory() as work:
        book = write_workbook(Path(work, "large.xlsx"))
        commands = {name: [*read, name, book] for name in ("sitesheaf", "openpyxl")}
        compare("A workbook of 100,000 rows and 10 columns", commands, 3)
        with served(write_site(Path(work, "site"), 1)) as server:
            commands = {
                "sitesheaf": crawl("fetch", url=server.url),
                "bare Scrapy": [*script("bare_scrapy.py"), server.url],
            }
            compare("One fetch", commands, 9, "wall")


if __name__ == "__main__":
    main(*sys.argv[1:])
