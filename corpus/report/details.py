"""What the report shows of one record: its text, its properties and its edits."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import Any

from ..records import Record
from .diff import SAME, Piece, passages
from .entries import ReportEntry, shown_time

# The other properties repeat the address, or say nothing about the document.
_SHOWN_PROPERTIES = ("author", "language", "keywords", "abstract", "publish_at")
_LABELS = {"publish_at": "Published", "abstract": "Description", "url": "Own address"}


def fair_share(lengths: Iterable[int], total: int) -> float:
    """Return the length to cut the longest texts to, so that all of them fit in `total`."""
    ordered = sorted(lengths)
    for at, length in enumerate(ordered):
        if length > (share := total // (len(ordered) - at)):
            return share
        total -= length
    return math.inf


def details(entry: ReportEntry, record: Record, most_text: float) -> dict[str, Any]:
    text = record.content if entry.has_content else ""
    facts = {
        "Redirects to": record.url if record.url not in (entry.key, entry.source) else "",
        "Last read": shown_time(entry.seen_at) if entry.has_content and entry.seen_at else "",
        "Failing since": shown_time(entry.failing_since) if entry.failing_since else "",
        **{_label(name): _value(name, record.properties.get(name)) for name in _SHOWN_PROPERTIES},
    }
    return {
        "text": text[: int(min(most_text, len(text)))],
        "cut": max(0, len(text) - most_text),
        "facts": {label: value for label, value in facts.items() if value},
        "warnings": record.warnings,
    }


def changes(earlier: Record, record: Record, most_text: float) -> dict[str, Any]:
    """Describe a record's edits. `edits` counts them all, even those that there is no room for."""
    shown, edits, room = [], 0, most_text
    line, counted_to = 1, 0
    for passage in passages(earlier.content, record.content):
        edits += passage.edit_count
        line += record.content.count("\n", counted_to, passage.offset)
        counted_to = passage.offset
        if room > 0:
            shown.append(
                [_location(record, passage.offset, line), list(_within(passage.pieces, room))]
            )
        room -= sum(len(text) for _, text in passage.pieces)
    return {
        "properties": list(_changed_properties(earlier, record)),
        "passages": shown,
        "edits": edits,
        "isCut": room < 0,
    }


def _within(pieces: list[Piece], room: float) -> Iterator[Piece]:
    for mark, text in pieces:
        if len(text) > room:
            yield from ((mark, text[: int(room)]), (SAME, " …"))
            return
        room -= len(text)
        yield mark, text


def _location(record: Record, offset: int, line: int) -> str:
    part = bisect_right(record.parts, offset, key=lambda each: each["start"])
    section = bisect_right(record.sections, offset, key=lambda each: each["start"])
    names = [record.parts[part - 1]["label"]] if part else []
    if section:
        names.append(record.sections[section - 1]["title"][:80])
    return " · ".join(dict.fromkeys([*names, f"line {line:,}"]))


def _changed_properties(earlier: Record, record: Record) -> Iterator[tuple[str, str, str]]:
    """Yield the label, the old value and the new value of each changed property."""
    addresses = earlier.url or "", record.url or ""
    if addresses[0] != addresses[1]:
        yield "Leads to", *addresses
    for name in dict.fromkeys((*record.properties, *earlier.properties)):
        old, new = (_value(name, each.properties.get(name)) for each in (earlier, record))
        if old != new and (old, new) != addresses:
            yield _label(name), old, new


def _label(name: str) -> str:
    return _LABELS.get(name, name.replace("_", " ").capitalize())


def _value(name: str, value: object) -> str:
    if name == "publish_at" and isinstance(value, int) and value:
        return shown_time(value)
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value or "")
