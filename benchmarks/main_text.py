"""Main text and properties on labelled pages, beside trafilatura.

    python -m benchmarks.main_text DATA...

Each page is read by a model that saw no page of its host, so this trains five, which takes about
twenty minutes of CPU and needs the `training` extra. A DATA without `score.py` is only trained on.
"""

import gc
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

from sitesheaf.formats.html.main import choice
from sitesheaf.formats.loading import read
from sitesheaf.formats.source import Options
from sitesheaf.formats.text.dates import find_date, parse_date
from training.pages import FOLDS, LabelledPage, web_pages


def predict(page: LabelledPage) -> dict[str, str]:
    document = read(page.source, Options(keep="main"))
    found = document.properties
    date = found["publish_at"] and datetime.fromtimestamp(found["publish_at"], UTC).isoformat()
    stated = {"title": found["title"], "author": found["author"], "date": date or ""}
    stated["date or change"] = date or document.modified_at or ""
    return {"id": page.id, "text": document.content, **stated}


def text_scores(data: Path, predictions: Path) -> str:
    command = [sys.executable, data / "score.py", data, predictions]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def property_scores(data: Path, predictions: Path) -> dict[str, float]:
    """`publish_at` is an instant, so dates are compared by their day in UTC."""

    def normal(name: str, value: str | None) -> object:
        date = name.startswith("date") and value and (parse_date(value) or find_date(value))
        return date.date() if date else re.findall(r"\w+", (value or "").lower())

    found = {row["id"]: row for row in map(json.loads, predictions.read_text().splitlines())}
    with gzip.open(data / "truth.jsonl.gz", "rt") as lines:
        truth = list(map(json.loads, lines))
    scores = {}
    for name in ("title", "author", "date", "date or change"):
        # The labels have one date, which for some pages is that of the last change.
        field = name.split()[0]
        pairs = [(row[field], found[row["id"]]) for row in truth if row.get(field)]
        hits = [normal(name, a) == normal(name, b.get(name, b[field])) for a, b in pairs]
        if hits:
            scores[name] = round(sum(hits) / len(hits), 3)
    return scores


def main(folders: list[Path], work: Path) -> None:
    from training.train import trained_models

    from .peers import peer

    pages = {folder: list(web_pages(folder)) for folder in folders}
    stored = trained_models([page for some in pages.values() for page in some], range(FOLDS))
    models = list(map(choice.MainTextModel, stored))
    # Or the collector's passes over the training examples would count as time spent reading.
    gc.freeze()
    for data in (folder for folder in folders if (folder / "score.py").exists()):
        rows, started = [], process_time()
        for fold, model in enumerate(models):
            with patch.object(choice, "shipped_model", lambda model=model: model):
                rows += [predict(page) for page in pages[data] if page.fold == fold]
        seconds = {"sitesheaf": process_time() - started}
        (work / "sitesheaf").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        command = [*peer("trafilatura", "trafilatura_pages.py"), data, work / "trafilatura"]
        seconds["trafilatura"] = float(subprocess.check_output(command))
        for name, spent in seconds.items():
            print(f"\n{name} on {data.name}: {1000 * spent / len(rows):.1f} ms of CPU a page")
            print(text_scores(data, work / name), property_scores(data, work / name) or "")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(list(map(Path, sys.argv[1:])), Path(folder))
