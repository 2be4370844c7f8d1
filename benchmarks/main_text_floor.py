"""Fail if the shipped model and its features have come apart.

    python -m benchmarks.main_text_floor DATA...

The model was trained on these pages, so this is an alarm and no measure of quality.
"""

import gzip
import json
import re
import sys
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from training.pages import web_pages

from .main_text import predict, text_scores

FLOORS = {"wcxb": 0.882, "aeb": 0.955, "snippets": 0.935, "zh-article": 0.87, "zh-forum": 0.775}
EVERY = 4
# A scorer's line for a whole data set, which ends with the F1.
_TOTAL = r"(?m)^([\w-]+) +(?:\(all\) +)?\d+ .* (\S+)$"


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
    scores = dict(re.findall(_TOTAL, text_scores(work, work / "found")))
    if not scores:
        sys.exit(f"The scorer in {data} gave no scores.")
    for dataset, score in scores.items():
        if float(score) < FLOORS[dataset]:
            sys.exit(f"Main text on {dataset} is {score}, below the floor of {FLOORS[dataset]}.")
    print(f"Main text is above its floors: {scores}.")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        with TemporaryDirectory() as folder:
            main(Path(argument), Path(folder))
