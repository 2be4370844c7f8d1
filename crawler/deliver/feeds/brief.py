"""A record in six columns, for people who read a spreadsheet."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import PurePosixPath
from urllib.parse import unquote

from ....corpus.markdown import without_links
from ....corpus.records import (
    CHANGED,
    NEW,
    REMOVED,
    STALE,
    UNCHANGED,
    Record,
    has_markdown,
    has_text,
)
from ....corpus.report.wording import problem_of
from ....corpus.store.observations import GONE_STATUSES
from ....formats.text.characters import one_line

WEB_ADDRESS = re.compile(r"https?://[^/\s]", re.I)

_STATUSES = {
    NEW: "New",
    CHANGED: "Changed",
    UNCHANGED: "Unchanged",
    REMOVED: "Removed",
    STALE: "May be out of date",
}
# Markdown's marks: a fence, a heading's, the rule under a table's titles, bold, and an escape.
# The groups are what stays, so that code is left as it is.
_MARKDOWN = re.compile(
    r"^(?P<fence>```+).*\n(?P<code>(?s:.*?))(?:^(?P=fence)$|\Z)|(?P<span>`[^`\n]+`)"
    r"|^#{1,6} |^\|(?: --- \|)+$|\*\*|\\(?P<escaped>[^\w\s]|_)",
    re.M,
)
_BLANK_LINES = re.compile(r"\n\s*\n")


@dataclass
class BriefRow:
    title: str
    # A URL or a path. For a member, its outermost container's.
    link: str
    type: str
    # In ISO 8601.
    date: str
    status: str
    text: str


BRIEF_COLUMNS = tuple(BriefRow.__annotations__)


def brief_row(record: Record, is_markdown: bool) -> BriefRow:
    """Return a record's row. One without text has the reason in its place."""
    title = one_line(str(record.properties.get("title") or "")) or _name(record)
    text = _text(record, is_markdown) if has_text(record) else problem_of(record)
    return BriefRow(title, _link(record), record.type or "", _date(record), _status(record), text)


def _name(record: Record) -> str:
    name = str(record.source).rstrip("/").rpartition("/")[2]
    return unquote(name) if WEB_ADDRESS.match(record.source) else name


def _link(record: Record) -> str:
    if record.file_path and PurePosixPath(record.file_path).is_absolute():
        return record.file_path
    if record.container and record.url:
        return record.url.partition("#")[0]
    # A request that failed may have ended anywhere, such as on a sign-in page.
    return record.url if record.url and has_text(record) else record.source


def _date(record: Record) -> str:
    """Return the day on which it says that it changed, or else was published, or else was read."""
    # A pipeline may have put anything into these fields.
    with suppress(TypeError, ValueError):
        return date.fromisoformat((record.modified_at or "")[:10]).isoformat()
    with suppress(TypeError, ValueError, OverflowError, OSError):
        if published := record.properties.get("publish_at"):
            return datetime.fromtimestamp(published, UTC).date().isoformat()
    return str(record.fetched_at or "")[:10]


def _status(record: Record) -> str:
    if has_text(record) or record.change == REMOVED:
        return _STATUSES[record.change]
    return "Broken link" if record.status in GONE_STATUSES else "Could not be read"


def _text(record: Record, is_markdown: bool) -> str:
    text = record.content
    if has_markdown(record, is_markdown):
        text = _MARKDOWN.sub(
            r"\g<code>\g<span>\g<escaped>", without_links(text).replace("<br>", " ")
        )
    return _BLANK_LINES.sub("\n", text).strip()
