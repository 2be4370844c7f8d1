"""Search's recall, and the anchors and stability of chunks.

    python -m benchmarks.retrieval [--questions FOLDER] [--model NAME]

FOLDER holds `corpora/`, `questions.jsonl` and `score.py`.
"""

import argparse
import json
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from html import unescape
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote, urlsplit

import sitesheaf
from sitesheaf.corpus.chunks.chunker import Chunker

from .serving import REAL_SITES, package_root, served

SIZE = 1500
EDITS = 500
QUIET = {"LOG_ENABLED": False}
SENTENCE = "This sentence is new, and is about as long as those that an editor would add."
CHANGES: dict[str, Callable[[str], str]] = {
    "a word changed": lambda text: f"Now {text.partition(' ')[2]}",
    "a sentence added": lambda text: f"{text} {SENTENCE}",
    "a paragraph inserted": lambda text: f"{text}\n\n{' '.join([SENTENCE] * 4)}",
}


def recall(folder: Path, work: Path, model: str | None) -> None:
    questions = folder / "questions.jsonl"
    for format in ("text", "markdown"):
        state = work / format
        list(sitesheaf.files(folder / "corpora", state=state, format=format, settings=QUIET))
        for way in ("words", "meaning"):
            if way == "meaning":
                sitesheaf.index(state, model)
            with (work / "hits.jsonl").open("w") as file:
                for question in map(json.loads, questions.read_text().splitlines()):
                    hits = sitesheaf.search(state, question["question"])
                    print(json.dumps([hit["text"] for hit in hits]), file=file)
            scorer = [sys.executable, folder / "score.py", questions, file.name]
            score = subprocess.check_output(scorer, text=True).strip()
            print(f"Recall in five hits, as {format}, by {way}: {score}", flush=True)


def anchors(pages: list[sitesheaf.Record], root: Path) -> None:
    counts: Counter[str] = Counter()
    for page in pages:
        markup = (root / (urlsplit(page.source).path[1:] or "index.html")).read_text()
        ids = set(map(unescape, re.findall(r'\s(?:id|name)="([^"]*)"', markup, re.I)))
        for chunk in page.chunks:
            anchor = unquote(urlsplit(chunk["url"]).fragment)
            counts["none" if not anchor else "in its page" if anchor in ids else "missing"] += 1
    print(
        f"  Anchors of {counts.total():,} chunks:", dict(counts), f"({counts['missing']} missing)"
    )


def stability(pages: list[sitesheaf.Record]) -> None:
    paragraphs = [
        (page, found)
        for page in pages
        for found in re.finditer(r"(?<=\n\n)[A-Z].{60,}\.(?=\n\n)", page.content)
    ]
    sample = random.Random(1).sample(paragraphs, EDITS)
    for name, change in CHANGES.items():
        counts = []
        for page, found in sample:
            new_text = change(found[0])
            shift = len(new_text) - len(found[0])
            sections = [
                section | {"start": section["start"] + shift * (section["start"] > found.start())}
                for section in page.sections
            ]
            content = page.content[: found.start()] + new_text + page.content[found.end() :]
            chunks = Chunker(SIZE, True).chunks(replace(page, content=content, sections=sections))
            old, new = ({chunk["id"] for chunk in each} for each in (page.chunks, chunks))
            counts.append(max(len(new - old), len(old - new)))
        few, one = (sum(count <= most for count in counts) / EDITS for most in (3, 1))
        print(f"  With {name}, at most three ids change in {few:.1%} of cases, one in {one:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=Path)
    parser.add_argument("--model")
    if folder := (options := parser.parse_args()).questions:
        with TemporaryDirectory() as work:
            recall(folder, Path(work), options.model)
    for site, package in REAL_SITES.items():
        with served(root := package_root(package)) as server:
            run = sitesheaf.harvest(server.url, format="markdown", chunk_size=SIZE, settings=QUIET)
            pages = sorted((each for each in run if each.type == "html"), key=lambda r: r.source)
        print(site)
        anchors(pages, root)
        stability(pages)


if __name__ == "__main__":
    main()
