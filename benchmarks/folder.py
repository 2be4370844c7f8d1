"""Time `files` on a folder of 2,000 small files of mixed types, beside xberg.

    python -m benchmarks.folder DOCUMENT_CORPUS

The office files and PDFs are the corpus's own, taken in turn. The files of text are generated.
"""

import json
import random
import sys
from collections import defaultdict
from collections.abc import Callable
from email.message import EmailMessage
from functools import partial
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar
from zipfile import ZipFile, is_zipfile

from .measure import SITESHEAF, measure
from .peers import peer, script
from .speed import compare
from .words import made_up_words

REAL = {"docx": 400, "pdf": 300, "xlsx": 200, "pptx": 100, "odt": 80, "ods": 20, "rtf": 40}
GENERATED = {"txt": 200, "html": 200, "eml": 160, "md": 100, "csv": 100, "json": 100}
LARGEST_FILE = 100_000

T = TypeVar("T")


class Author:
    """Writes files of 1 to 10 KB. Each method is named after the ending of its files."""

    def __init__(self) -> None:
        self._dice = random.Random(0)
        self._words = made_up_words(self._dice)

    def txt(self) -> str:
        return "\n\n".join([self._phrase(5), *self._several(self._paragraph, 12)])

    def md(self) -> str:
        def section() -> str:
            link = f"[{self._phrase(2)}]({self._phrase(1)}.md)"
            items = f"- **{self._phrase(2)}** {self._phrase(6)}\n- {self._phrase(4)} {link}"
            return f"## {self._phrase(3)}\n\n{self._paragraph()}\n\n{items}"

        return "\n\n".join([f"# {self._phrase(5)}", *self._several(section, 10)])

    def html(self) -> str:
        menu = "".join(f'<li><a href="{n}.html">{self._phrase(2)}</a></li>' for n in range(8))
        sections = self._several(
            lambda: f"<h2>{self._phrase(3)}</h2><p>{self._paragraph()}</p>", 12
        )
        head = f'<head><meta charset="utf-8"><title>{self._phrase(5)}</title></head>'
        body = f"<body><nav><ul>{menu}</ul></nav><main>{''.join(sections)}</main></body>"
        return f'<!doctype html><html lang="en">{head}{body}</html>'

    def csv(self) -> str:
        rows = self._several(lambda: ",".join(map(str, self._order().values())), 150)
        return "\n".join([",".join(self._order()), *rows])

    def json(self) -> str:
        return json.dumps(self._several(self._order, 50), indent=2)

    def eml(self) -> str:
        message, paragraphs = EmailMessage(), self._several(self._paragraph, 6)
        message["From"], message["To"] = "Ada Reed <ada@example.org>", "crew@example.org"
        message["Date"], message["Subject"] = "Sat, 09 Mar 2024 10:30:00 +0100", self._phrase(5)
        message.set_content("\n\n".join(paragraphs))
        message.add_alternative(f"<html><body><p>{'<p>'.join(paragraphs)}</body></html>", "html")
        return message.as_string()

    def _order(self) -> dict[str, object]:
        day, price = self._dice.randint(10, 28), self._dice.randrange(100_000) / 100
        return {
            "day": f"2024-03-{day}",
            "item": self._phrase(3),
            "by": self._phrase(1),
            "sum": price,
        }

    def _paragraph(self) -> str:
        return " ".join(self._several(lambda: f"{self._phrase(12)}.", 8))

    def _phrase(self, length: int) -> str:
        return " ".join(self._dice.choices(self._words, k=length)).capitalize()

    def _several(self, make: Callable[[], T], most: int) -> list[T]:
        return [make() for _ in range(self._dice.randint(2, most))]


def small_documents(corpus: Path) -> dict[str, list[Path]]:
    """Return, by their endings, the corpus's small files that need no password and no OCR."""
    found = defaultdict[str, list[Path]](list)
    for entry in map(json.loads, (corpus / "manifest.jsonl").read_text().splitlines()):
        path = corpus / "files" / entry["file"]
        is_plain = entry.keys().isdisjoint(("password", "ocr_language"))
        if is_plain and path.stat().st_size <= LARGEST_FILE:
            found[path.suffix[1:]].append(path)
    return found


def write_distinct(original: Path, copy: Path) -> None:
    """Copy a file with a comment added, so that no two copies have the same bytes."""
    data, comment = original.read_bytes(), copy.name.encode()
    copy.write_bytes(data)
    if is_zipfile(copy):
        with ZipFile(copy, "a") as archive:
            archive.comment = comment
    elif copy.suffix == ".rtf":
        copy.write_bytes(data.rstrip().removesuffix(b"}") + rb"{\*\comment %b}}" % comment)
    else:
        copy.write_bytes(data.rstrip() + b"\n%%%b\n" % comment)


def write_folder(corpus: Path, folder: Path) -> list[Path]:
    """Write the files, with the types in a random order and a hundred to a subfolder."""
    endings = [ending for ending, count in (REAL | GENERATED).items() for _ in range(count)]
    random.Random(0).shuffle(endings)
    originals = {ending: cycle(paths) for ending, paths in small_documents(corpus).items()}
    author = Author()
    paths = [folder / f"{n // 100:02}" / f"{n:04}.{ending}" for n, ending in enumerate(endings)]
    for path, ending in zip(paths, endings, strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        if ending in REAL:
            write_distinct(next(originals[ending]), path)
        else:
            path.write_text(getattr(author, ending)())
    return paths


def main(corpus: str) -> None:
    with TemporaryDirectory() as work:
        folder, feed = Path(work, "drive"), Path(work, "out.jsonl")
        paths = write_folder(Path(corpus), folder)
        files: list[object] = [SITESHEAF, "files", folder, "-O", feed]
        xberg = [*peer("xberg", "read_files.py"), "xberg", *paths]
        load = [*script("read_files.py"), "ours", *paths]
        compare(f"{len(paths):,} files", {"sitesheaf": files, "xberg": xberg, "load": load}, 3)
        records = list(map(json.loads, feed.read_text().splitlines()))
        if len({record["sha256"] for record in records if record["success"]}) != len(paths):
            sys.exit("Not every file gave a record of its own.")
        night = partial(measure, *files, "--state", Path(work, "state"))
        print(f"With a state\n  First night {night()}\n  Unchanged   {night()}")


if __name__ == "__main__":
    main(*sys.argv[1:])
