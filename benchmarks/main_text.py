"""Main text and properties on labelled pages, beside trafilatura.

    python -m benchmarks.main_text DATA

Each page is read by a model that saw no page of its host, so this trains five, which takes about
ten minutes on two cores and needs the `training` extra.
"""

import gzip
import json
import re
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from unittest.mock import patch

from sitesheaf.formats.dates import find_date, parse_date
from sitesheaf.formats.html.main import choice
from sitesheaf.formats.loading import read
from sitesheaf.formats.source import Options
from training.examples import FOLDS, LabelledPage, web_pages


def predict(page: LabelledPage) -> dict[str, str]:
    document = read(page.source, Options(keep="main"))
    found = document.properties
    date = found["publish_at"] and datetime.fromtimestamp(found["publish_at"], UTC).isoformat()
    stated = {"title": found["title"], "author": found["author"], "date": date or ""}
    return {"id": page.id, "text": document.content, **stated}


def text_scores(data: Path, predictions: Path) -> str:
    command = [sys.executable, data / "score.py", data, predictions]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def property_scores(data: Path, predictions: Path) -> dict[str, float]:
    """`publish_at` is an instant, so dates are compared by their day in UTC."""

    def normal(name: str, value: str | None) -> object:
        date = name == "date" and value and (parse_date(value) or find_date(value))
        return date.date() if date else re.findall(r"\w+", (value or "").lower())

    found = {row["id"]: row for row in map(json.loads, predictions.read_text().splitlines())}
    with gzip.open(data / "truth.jsonl.gz", "rt") as lines:
        truth = list(map(json.loads, lines))
    scores = {}
    for name in ("title", "author", "date"):
        pairs = [(row[name], found[row["id"]][name]) for row in truth if row.get(name)]
        scores[name] = round(
            sum(normal(name, a) == normal(name, b) for a, b in pairs) / len(pairs), 3
        )
    return scores


def main(data: Path, work: Path) -> None:
    from training.train import trained_models

    from .peers import peer

    pages, seconds = list(web_pages(data)), {"sitesheaf": 0.0}
    with (work / "sitesheaf").open("w") as predictions:
        for fold, stored in enumerate(trained_models(pages, range(FOLDS))):
            with patch.object(choice, "shipped_model", lambda model=choice.Model(stored): model):  # noqa: B008
                started = process_time()
                rows = [predict(page) for page in pages if page.fold == fold]
                seconds["sitesheaf"] += process_time() - started
            predictions.writelines(f"{json.dumps(row)}\n" for row in rows)
    command = [*peer("trafilatura", "trafilatura_pages.py"), data, work / "trafilatura"]
    seconds["trafilatura"] = float(subprocess.check_output(command))
    for name, spent in seconds.items():
        print(f"\n{name}: {1000 * spent / len(pages):.1f} ms of CPU a page")
        print(text_scores(data, work / name), property_scores(data, work / name))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
