"""The document model: every reader yields these few blocks, and two renderers serve them all."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypedDict

from .containers.members import Member
from .hints import CrawlHints
from .properties import Properties
from .spans import BOLD as BOLD
from .spans import CODE as CODE
from .spans import IMAGE as IMAGE
from .spans import ITALIC as ITALIC
from .spans import STRUCK as STRUCK
from .spans import SUBSCRIPT as SUBSCRIPT
from .spans import SUPERSCRIPT as SUPERSCRIPT
from .spans import Inline as Inline
from .spans import Span as Span
from .spans import plain as plain


@dataclass(frozen=True, slots=True, eq=False)
class Container:
    """A list item or a quotation. Blocks that hold the same object lie in the same one."""

    # "-", QUOTE, or the number that a reader sees, such as "3.", "b)" or "1.2".
    marker: str


QUOTE = ">"
Nesting = tuple[Container, ...]


@dataclass(slots=True)
class Heading:
    text: Inline
    level: int
    nesting: Nesting = ()
    # The id that the page has for this heading; never made up.
    anchor: str | None = None


@dataclass(slots=True)
class Paragraph:
    """Running text. Nested in a list's container, it is a list item."""

    text: Inline
    nesting: Nesting = ()


@dataclass(slots=True)
class Code:
    text: str
    language: str = ""
    nesting: Nesting = ()


@dataclass(slots=True)
class Table:
    """Rows of cells. A merged cell's text stands in its first cell; the rest are empty."""

    rows: Sequence[Sequence[Inline]]
    nesting: Nesting = ()


@dataclass(slots=True)
class Verbatim:
    """Text that both renderers pass through."""

    text: str
    nesting: Nesting = ()
    # The headings in it, with their offsets counted from its start.
    sections: Sequence["Section"] = ()


@dataclass(slots=True)
class PartStart:
    """Marks where a page, slide, sheet or chapter begins."""

    label: str
    nesting: Nesting = ()
    # Set when the next block is the rest of the last one: what stands between the two halves.
    joiner: str | None = None


Block = Heading | Paragraph | Code | Table | Verbatim | PartStart


@dataclass(slots=True)
class Reading:
    """What a reader found, before rendering. `properties` holds only what the file states."""

    blocks: list[Block]
    properties: dict[str, object] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    is_partial: bool = False
    hints: CrawlHints = field(default_factory=CrawlHints)
    attachments: list[Member] = field(default_factory=list)
    # The names of an archive's members, which are too many to hold in memory.
    members: list[str] = field(default_factory=list)


class Part(TypedDict):
    label: str
    start: int


class Section(TypedDict):
    title: str
    level: int
    anchor: str | None
    start: int


@dataclass(slots=True)
class Document:
    type: str
    content: str
    parts: list[Part]
    properties: Properties
    warnings: list[str]
    links: list[str]
    # Some pages were left unread for want of a program, so reading it again may give more.
    is_partial: bool = False
    sections: list[Section] = field(default_factory=list)
    # When the document says that it last changed, in ISO 8601.
    modified_at: str | None = None
    hints: CrawlHints = field(default_factory=CrawlHints)
    # The names of its attachments, or of the files in an archive.
    members: list[str] = field(default_factory=list)
    attachments: list[Member] = field(default_factory=list, repr=False)
