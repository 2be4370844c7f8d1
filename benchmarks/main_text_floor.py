"""Fail if the shipped model and its features have come apart.

    python -m benchmarks.main_text_floor DATA

The model was trained on these pages, so this is an alarm and no measure of quality.
"""

import gzip
import json
import re
import sys
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from training.examples import web_pages

from .main_text import predict, text_scores

FLOORS = {"wcxb": 0.87, "aeb": 0.95}
EVERY = 4


def main(data: Path, work: Path) -> None:
    # The scorer counts a page without a prediction as empty, so it gets the sample's truth alone.
    with (
        gzip.open(data / "truth.jsonl.gz") as lines,
        gzip.open(work / "truth.jsonl.gz", "wb") as sample,
    ):
        sample.writelines(islice(lines, 0, None, EVERY))
    (work / "score.py").symlink_to(data.resolve() / "score.py")
    rows = map(predict, islice(web_pages(data), 0, None, EVERY))
    (work / "found").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    scores = dict(re.findall(r"(\w+) +\(all\).* (\S+)\n", text_scores(work, work / "found")))
    for dataset, floor in FLOORS.items():
        if float(scores[dataset]) < floor:
            sys.exit(f"Main text on {dataset} is {scores[dataset]}, below the floor of {floor}.")
    print("Main text is above its floors.")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
