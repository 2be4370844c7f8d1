"""Search and export at 10,000 and 100,000 records: python -m benchmarks.corpus_scale

The records are written straight into a state. Each is about 2 KB of paragraphs drawn from the
Python manual, so that words are as common and as rare as in real text.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import process_time

import sitesheaf
from tests.support.stored import record, write_state

from .measure import SITESHEAF, measure
from .serving import REAL_SITES, package_root

SIZES = (10_000, 100_000)
ENDINGS = ("jsonl", "jsonl.gz", "json", "csv", "xlsx", "parquet")
# The slowest kind: every word is in a large share of all chunks.
COMMON = ["the", "to be or not to be", "python object", "function module class value return type"]


def manual() -> tuple[list[str], list[str]]:
    """Its paragraphs, and the questions of its FAQ."""
    sources = package_root(REAL_SITES["python"]) / "_sources"
    text = "\n\n".join(file.read_text() for file in sorted(sources.rglob("*.txt")))
    paragraphs = [" ".join(each.split()) for each in text.split("\n\n") if 150 < len(each) < 900]
    return paragraphs, re.findall(r"^(\w.*\?)\n-{10}", text, re.M)


def records(count: int, paragraphs: list[str]) -> Iterator[sitesheaf.Record]:
    chance = random.Random(count)
    for number in range(count):
        chosen = chance.sample(paragraphs, 6)
        title = " ".join(chosen[0].split()[:5])
        yield record(f"https://site.test/{number // 1000}/{number}", "\n\n".join(chosen), title)


def milliseconds(state: Path, query: str) -> float:
    started = process_time()
    hits = sitesheaf.search(state, query)
    taken = process_time() - started
    assert hits, query
    return 1000 * taken


def run(count: int, work: Path, paragraphs: list[str], questions: list[str]) -> None:
    state = write_state(work / "state", records(count, paragraphs), chunk_size=1500)
    print(f"{count:,} records")
    print(f"  {'indexing':10}{measure(SITESHEAF, 'search', state, 'first')}", flush=True)
    sizes = (f"{file.name} {file.stat().st_size / 1e6:.0f} MB" for file in state.glob("*.sqlite"))
    print(f"  {', '.join(sizes)}")
    milliseconds(state, "first")
    times = [milliseconds(state, question) for question in questions]
    print(
        f"  {len(times)} questions: median {median(times):.0f} ms of CPU, "
        f"95% within {quantiles(times, n=20)[-1]:.0f} ms, slowest {max(times):.0f} ms; "
        f"only common words: {max(milliseconds(state, query) for query in COMMON):.0f} ms"
    )
    write_state(state, records(100, paragraphs), chunk_size=1500)
    print(f"  The first search after 100 changes: {milliseconds(state, 'first'):.0f} ms")
    outputs = {ending: ("-O", work / f"feed.{ending}") for ending in ENDINGS}
    for name, words in (outputs | {"folder": ("--folder", work / "folder")}).items():
        print(f"  {name:10}{measure(SITESHEAF, 'export', state, *words)}", flush=True)
        (work / f"feed.{name}").unlink(missing_ok=True)


if __name__ == "__main__":
    texts = manual()
    for size in SIZES:
        with TemporaryDirectory() as folder:
            run(size, Path(folder), *texts)
