"""What the report shows of one record: its text, its properties and its versions."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import Any

from ..records import NEW, Record
from ..store.history import Change
from .diff import SAME, EditedPassage, Piece, passages
from .entries import ReportEntry
from .wording import quoted, shown_time

# The other properties repeat the address, or say nothing about the document.
_SHOWN_PROPERTIES = ("author", "language", "keywords", "abstract", "publish_at")
_LABELS = {"publish_at": "Published", "abstract": "Description", "url": "Own address"}
# A pipeline may put a whole embedding into `extra`.
_LONGEST_VALUE = 200
_NUMBERED_PART = re.compile(r"(?:Page|Slide) \d+")


def fair_share(lengths: Iterable[int], total: int) -> float:
    """Return the length to cut the longest texts to, so that all of them fit in `total`."""
    ordered = sorted(lengths)
    for at, length in enumerate(ordered):
        if length > (share := total // (len(ordered) - at)):
            return share
        total -= length
    return math.inf


def details(entry: ReportEntry, record: Record, most_text: float) -> dict[str, Any]:
    facts = {
        "Inside": record.container,
        "Redirects to": ""
        if record.container or record.url in (entry.key, entry.source)
        else record.url,
        "Last read": shown_time(entry.seen_at) if entry.has_content and entry.seen_at else "",
        "Failing since": shown_time(entry.failing_since) if entry.failing_since else "",
        **{_label(name): _value(name, record.properties.get(name)) for name in _SHOWN_PROPERTIES},
    }
    return {
        **_excerpt(record.content if entry.has_content else "", most_text),
        "detail": quoted(record.error["message"]) if record.error and not entry.is_held else "",
        "facts": {label: value for label, value in facts.items() if value},
        "warnings": list(map(quoted, record.warnings)),
    }


def version(change: Change, most_text: float) -> dict[str, Any]:
    """Describe one change to a record, with the text that it replaced."""
    shown: dict[str, Any] = {"isErased": change.kind != NEW and change.before is None}
    if change.before:
        shown |= _excerpt(change.before.content, most_text)
    if change.before and change.after:
        shown["changes"] = changes(change.before, change.after, 2 * most_text)
    return shown


def changes(earlier: Record, record: Record, most_text: float) -> dict[str, Any]:
    """Describe a record's edits. `edits` counts them all, even those that there is no room for."""
    shown, edits, room = [], 0, most_text
    for place, passage in located_passages(earlier, record):
        edits += passage.edit_count
        if room > 0:
            shown.append([place, list(_within(passage.pieces, room)), passage.header])
        room -= sum(len(text) for _, text in passage.pieces)
    return {
        "properties": list(changed_properties(earlier, record)),
        "passages": shown,
        "edits": edits,
        "isCut": room < 0,
    }


def located_passages(earlier: Record, record: Record) -> Iterator[tuple[str, EditedPassage]]:
    """Yield each edited passage, with words for where it is."""
    line, counted_to = 1, 0
    for passage in passages(earlier.content, record.content):
        line += record.content.count("\n", counted_to, passage.offset)
        counted_to = passage.offset
        place = _location(record, passage.offset, line)
        yield f"{place} · {passage.remark}" if passage.remark else place, passage


def _excerpt(text: str, most_text: float) -> dict[str, Any]:
    return {"text": text[: int(min(most_text, len(text)))], "cut": max(0, len(text) - most_text)}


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
    names = [name.lower() if _NUMBERED_PART.fullmatch(name) else name for name in names]
    if section:
        names.append(record.sections[section - 1]["title"][:80])
    return " · ".join(dict.fromkeys([*names, f"line {line:,}"]))


def changed_properties(earlier: Record, record: Record) -> Iterator[tuple[str, str, str]]:
    """Yield the label, the old value and the new value of each changed property."""
    addresses = earlier.url or "", record.url or ""
    if addresses[0] != addresses[1]:
        yield "Leads to", *addresses
    for name in dict.fromkeys((*record.properties, *earlier.properties)):
        old, new = (_value(name, each.properties.get(name)) for each in (earlier, record))
        if old != new and (old, new) != addresses:
            yield _label(name), old, new
    for name in dict.fromkeys((*record.extra, *earlier.extra)):
        old, new = (str(each.extra.get(name, ""))[:_LONGEST_VALUE] for each in (earlier, record))
        if earlier.extra.get(name) != record.extra.get(name):
            yield name, old, new


def _label(name: str) -> str:
    return _LABELS.get(name, name.replace("_", " ").capitalize())


def _value(name: str, value: object) -> str:
    if name == "publish_at" and isinstance(value, int) and value:
        return shown_time(value)
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value or "")
