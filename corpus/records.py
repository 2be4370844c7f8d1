"""The items that users get: a `Record` from `harvest` and `files`, a `Result` from an action."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, TypedDict

from ..formats.errors import ErrorCode
from ..formats.model import Part, Section
from ..formats.properties import Properties, blank_properties
from ..formats.text.characters import well_formed

# The values of a record's `change`.
NEW, CHANGED, UNCHANGED, REMOVED, STALE = "new", "changed", "unchanged", "removed", "stale"
CHANGES = (NEW, CHANGED, UNCHANGED, REMOVED, STALE)
# JSON allows these in a string, but many programs take them for a line's end.
_LINE_ENDS = "\x85\u2028\u2029"


class Problem(TypedDict):
    code: str
    message: str


def new_problem(code: ErrorCode, message: str) -> Problem:
    """Build an item's `error`. Its code is a plain string, which any exporter can write."""
    return Problem(code=str(code), message=message)


class Chunk(TypedDict):
    id: str
    text: str
    headings: list[str]
    url: str
    part: str | None


def timestamp(moment: datetime | None = None) -> str:
    """Return a time, by default the current one, in UTC and in ISO 8601."""
    return (moment or datetime.now(UTC)).astimezone(UTC).isoformat()[:19] + "Z"


@dataclass
class Result:
    """What an action found at one URL."""

    url: str
    final_url: str | None = None
    status: int | None = None
    success: bool = False
    error: Problem | None = None
    data: dict[str, Any] | None = None


@dataclass
class Record:
    """One page, linked document or local file, or a member of a container."""

    source: str
    type: str | None = None
    success: bool = False
    error: Problem | None = None
    warnings: list[str] = field(default_factory=list)
    content: str = ""
    parts: list[Part] = field(default_factory=list)
    properties: Properties = field(default_factory=blank_properties)
    url: str | None = None
    parent_url: str | None = None
    status: int | None = None
    file_path: str | None = None
    media_type: str | None = None
    size: int | None = None
    sha256: str | None = None
    fetched_at: str = field(default_factory=timestamp)
    change: str = NEW
    sections: list[Section] = field(default_factory=list)
    modified_at: str | None = None
    run: int = 1
    extra: dict[str, Any] = field(default_factory=dict)
    chunks: list[Chunk] = field(default_factory=list)
    container: str | None = None


def has_text(record: Record) -> bool:
    """True unless it failed or was removed. A failed record's content is only the `fallback`."""
    return record.error is None or record.change == STALE


def has_markdown(record: Record, is_markdown_format: bool) -> bool:
    """True if its text is Markdown. A text file is passed through as it is, whatever the format."""
    return is_markdown_format and record.type != "text"


def portable_json(encoded: str) -> str:
    """Return JSON that is valid UTF-8, and that no program splits into more lines."""
    for end in _LINE_ENDS:
        encoded = encoded.replace(end, f"\\u{ord(end):04x}")
    return well_formed(encoded)
