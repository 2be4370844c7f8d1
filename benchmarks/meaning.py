"""Search by meaning at 100,000 chunks: python -m benchmarks.meaning [--model NAME]

The chunks are paragraphs drawn from the Python manual, in five states. `index` downloads the model.
"""

import argparse
import random
import sys
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter

import sitesheaf
from tests.support.stored import record, write_state

from .corpus_scale import manual
from .measure import SITESHEAF, measure

STATES, CHUNKS = 5, 100_000
MOST_MILLISECONDS = 150


def write_states(corpus: Path, paragraphs: list[str]) -> None:
    dice = random.Random(0)
    for state in range(STATES):
        # A text of this length is one chunk.
        texts = ("\n\n".join(dice.sample(paragraphs, 2))[:900] for _ in range(CHUNKS // STATES))
        records = (record(f"https://site{state}.test/{n}", text) for n, text in enumerate(texts))
        write_state(corpus / str(state), records, chunk_size=3000)


def milliseconds(corpus: Path, query: str) -> float:
    started = perf_counter()
    hits = sitesheaf.search(corpus, query)
    assert hits, query
    return 1000 * (perf_counter() - started)


def main(corpus: Path, model: list[str]) -> None:
    paragraphs, questions = manual()
    write_states(corpus, paragraphs)
    print(f"index           {measure(SITESHEAF, 'index', corpus, *model)}", flush=True)
    print(f"index again     {measure(SITESHEAF, 'index', corpus)}")
    print(f"search, command {measure(SITESHEAF, 'search', corpus, questions[0])}")
    for name in ("search.sqlite", "vectors.sqlite"):
        print(f"{name} {sum(file.stat().st_size for file in corpus.rglob(name)) / 1e6:.0f} MB")
    milliseconds(corpus, "first")
    times = [milliseconds(corpus, question) for question in questions]
    usual = quantiles(times, n=20)[-1]
    print(
        f"{len(times)} questions on {sitesheaf.index(corpus).chunks:,} chunks: median "
        f"{median(times):.0f} ms, 95% within {usual:.0f} ms, slowest {max(times):.0f} ms"
    )
    if usual > MOST_MILLISECONDS:
        sys.exit(f"That is more than {MOST_MILLISECONDS} ms.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    name = parser.parse_args().model
    with TemporaryDirectory() as folder:
        main(Path(folder), ["--model", name] if name else [])
