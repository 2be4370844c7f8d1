"""Check a long PDF against its own bookmarks and links, and against its HTML edition.

    python -m benchmarks.pdf_manual [FOLDER] [--floor 0.9]

FOLDER holds Debian's reference manual, as the package `debian-reference-en` installs it.
"""

import argparse
import re
import sys
from itertools import pairwise
from pathlib import Path

import lxml.html
import pypdfium2
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import dict_value, list_value, resolve1

from sitesheaf.formats import load
from sitesheaf.formats.model import Document

Count = tuple[int, int]
_RUNNING_HEADER = re.compile(r"(?m)^Debian Reference(?: [ivx]+)?$|\b\d+ / 233\b")
_TABLE_NUMBER = re.compile(r"Table\s(\w+\.\d+)[.:]")


def letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.casefold()))


def bookmarked_headings(path: Path, document: Document) -> Count:
    """Count the bookmarks that are a heading of the same level, on the page that they open."""
    starts = [*(part["start"] for part in document.parts), len(document.content)]
    outline = list(pypdfium2.PdfDocument(path).get_toc())
    found = 0
    for bookmark in outline:
        page = bookmark.get_dest().get_index()
        found += any(
            starts[page] <= section["start"] < starts[min(page + 2, len(starts) - 1)]
            and section["level"] == bookmark.level + 1
            and letters(section["title"]).endswith(letters(bookmark.get_title()))
            for section in document.sections
        )
    return found, len(outline)


def links(path: Path, document: Document) -> Count:
    with path.open("rb") as file:
        actions = [
            dict_value(dict_value(annotation).get("A"))
            for page in PDFPage.get_pages(file)
            for annotation in list_value(page.annots or [])
        ]
        stated = {resolve1(action["URI"]).decode() for action in actions if "URI" in action}
    stated = {url for url in stated if url.startswith(("http", "mailto:", "ftp:"))}
    content = _with_brackets(document.content.replace("\\", ""))
    return sum(_with_brackets(url).rstrip("/") in content for url in stated), len(stated)


def _with_brackets(text: str) -> str:
    return text.replace("%28", "(").replace("%29", ")")


def captioned_tables(folder: Path, document: Document) -> Count:
    """Count the tables that are whole above their caption, with the HTML's rows and columns."""
    shapes = {}
    for page in folder.glob("*.en.html"):
        for table in lxml.html.parse(page).iterfind(".//div[@class='table']"):
            rows = table.findall(".//tr")
            shapes[_TABLE_NUMBER.search(table.text_content())[1]] = len(rows), len(rows[0])
    right = set()
    for block, caption in pairwise(document.content.split("\n\n")):
        rows = block.splitlines()
        number = _TABLE_NUMBER.match(caption)
        if number and rows[1:] and shapes.get(number[1]) == (len(rows) - 1, rows[1].count("---")):
            right.add(number[1])
    return len(right), len(shapes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path("/usr/share/debian-reference"))
    parser.add_argument("--floor", type=float, help="fail below this share, or on a running header")
    arguments = parser.parse_args()
    path = arguments.folder / "debian-reference.en.pdf"
    document = load(path, format="markdown")
    headers = len(_RUNNING_HEADER.findall(document.content))
    counts = {
        "bookmarks as headings": bookmarked_headings(path, document),
        "links": links(path, document),
        "captioned tables": captioned_tables(arguments.folder, document),
    }
    print(f"running headers {headers}")
    for name, (found, total) in counts.items():
        print(f"{name} {found}/{total}")
    floor = arguments.floor
    is_short = (not total or found < floor * total for found, total in counts.values())
    if floor and (headers or any(is_short)):
        sys.exit(f"It has a running header, or a share below the floor of {floor}.")


if __name__ == "__main__":
    main()
