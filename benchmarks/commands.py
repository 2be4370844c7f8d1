"""What each command costs beside `sitesheaf --version`: python -m benchmarks.commands

The state has 1,000 records of about 2 KB, and is indexed by words.
"""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.stored import write_state

from .corpus_scale import manual, records
from .measure import SITESHEAF, measure, medians

RECORDS, ROUNDS = 1000, 9
QUESTION = "How do I copy a file?"


def commands(state: Path, work: Path) -> dict[str, list[object]]:
    call = f"import sitesheaf; sitesheaf.search({str(state)!r}, {QUESTION!r})"
    return {
        "--version": [SITESHEAF, "--version"],
        "--help": [SITESHEAF, "--help"],
        "search": [SITESHEAF, "search", state, QUESTION],
        "search --help": [SITESHEAF, "search", "--help"],
        "sitesheaf.search()": [sys.executable, "-c", call],
        "diff": [SITESHEAF, "diff", state],
        "export": [SITESHEAF, "export", state, "-O", work / "feed.jsonl"],
        "harvest --help": [SITESHEAF, "harvest", "--help"],
    }


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        state = write_state(Path(folder, "state"), records(RECORDS, manual()[0]))
        measure(SITESHEAF, "search", state, QUESTION)
        lines = commands(state, Path(folder))
        costs = medians({name: partial(measure, *line) for name, line in lines.items()}, ROUNDS)
    for name, cost in costs.items():
        print(f"{name:20}{cost.cpu:5.2f} s CPU {cost.cpu / costs['--version'].cpu:5.1f} times")
