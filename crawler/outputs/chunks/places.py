"""Where in a record a passage lies: its headings, its part, and a URL that opens it."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from ....formats.model import Section
from ...items import Record

_PAGE = re.compile(r"Page (\d+)")


class Place(NamedTuple):
    start: int
    headings: tuple[str, ...]
    part: str | None
    url: str
    # The level of the heading that stands at `start`, or 0 if none does.
    level: int
    starts_part: bool


def find_places(record: Record) -> Iterator[Place]:
    """In order. The first starts at 0, and each lasts until the next starts."""
    address = _address(record)
    marks = sorted((*record.parts, *record.sections), key=lambda mark: mark["start"])
    if not marks or marks[0]["start"] > 0:
        yield Place(0, (), None, address, 0, False)
    above: list[Section] = []
    part = None
    for start, group in groupby(marks, key=lambda mark: max(mark["start"], 0)):
        level, starts_part = 0, False
        for mark in group:
            if "label" in mark:
                part, starts_part = mark["label"], True
                # A section runs on over pages, but not into another slide, sheet or chapter.
                above = above if _PAGE.fullmatch(part) else []
            else:
                level = mark["level"]
                above = [*(section for section in above if section["level"] < level), mark]
        url = address
        if fragment := _fragment(record.type, above, part):
            url = f"{address.partition('#')[0]}#{fragment}"
        titles = tuple(section["title"] for section in above)
        yield Place(start, titles, part, url, level, starts_part)


def _address(record: Record) -> str:
    if record.url:
        return record.url
    path = Path(record.source)
    return path.as_uri() if path.is_absolute() else record.source


def _fragment(kind: str | None, above: list[Section], part: str | None) -> str | None:
    if kind == "pdf":
        page = _PAGE.fullmatch(part or "")
        return page and f"page={page[1]}"
    anchor = next(filter(None, (section.get("anchor") for section in reversed(above))), None)
    return anchor and quote(anchor, safe="!$&'()*+,;=:@/?", errors="replace")
