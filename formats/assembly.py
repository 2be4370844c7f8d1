"""Helpers that several readers use to build lists, tables, notes, code blocks and warnings."""

from collections.abc import Iterable, Sequence

from .model import (
    CODE,
    QUOTE,
    Block,
    Code,
    Container,
    Heading,
    Inline,
    Nesting,
    Paragraph,
    PartStart,
    Span,
    Table,
    Verbatim,
    plain,
)
from .spans import check_box
from .text.characters import one_line

# Word's own limit; a file may claim any number.
MAX_SPAN = 64
_MAX_LEVEL = 9
_MOST_WARNINGS = 20
_CHECK_BOXES = {"☐": False, "☑": True, "☒": True}


class Lists:
    """Nest the paragraphs of formats that give each a level instead of holding it in a list."""

    def __init__(self) -> None:
        self._open: list[tuple[int, Container]] = []

    def item(self, text: list[Span], level: int, label: str = "") -> Paragraph:
        """Return a list item. `label` is its displayed number, or "" for a bullet."""
        level = min(level, _MAX_LEVEL)
        if label in _CHECK_BOXES:
            text, label = [check_box(_CHECK_BOXES[label]), *text], ""
        self._open = [(depth, item) for depth, item in self._open if depth < level]
        # A label must not be taken for the marker of a quotation.
        self._open.append((level, Container("-" if label in ("", QUOTE) else one_line(label))))
        nesting: Nesting = tuple(item for _, item in self._open)
        return Paragraph(text, nesting)

    def end(self) -> None:
        self._open = []


def labelled(label: str, text: list[Span]) -> list[Span]:
    return [Span(f"{label} "), *text] if label else text


def spans_of(text: Inline) -> list[Span]:
    return [Span(text)] if isinstance(text, str) else text


def cell_text(blocks: Iterable[Block]) -> list[Span]:
    """Flatten blocks into spans, one line each, since a cell cannot hold blocks."""
    spans: list[Span] = []
    numbered: set[Container] = set()
    for block in blocks:
        if isinstance(block, Code | Verbatim):
            spans += [Span("\n"), Span(block.text, CODE)]
        elif isinstance(block, Table):
            spans += _inner_table(block)
        elif isinstance(block, Paragraph | Heading) and plain(block.text).strip():
            marker = block.nesting[-1].marker if block.nesting else "-"
            is_numbered = marker not in ("-", QUOTE) and block.nesting[-1] not in numbered
            numbered.update(block.nesting)
            spans += [Span("\n"), *labelled(marker if is_numbered else "", spans_of(block.text))]
    return spans[1:]


def _inner_table(table: Table) -> list[Span]:
    """Flatten a table inside a cell, with bars between cells and semicolons between rows."""
    spans: list[Span] = []
    for row in table.rows:
        filled = [column for column, cell in enumerate(row) if plain(cell).strip()]
        if filled:
            spans.append(Span(";\n" if spans and len(row) > 1 else "\n"))
            for column, cell in enumerate(row[: filled[-1] + 1]):
                spans += [Span(" | "), *spans_of(cell)] if column else spans_of(cell)
    return spans


def table_blocks(rows: Sequence[Sequence[list[Block]]]) -> list[Block]:
    """Return a table, or only the content if it has one cell and so is just a frame."""
    if len(rows) == 1 and len(rows[0]) == 1:
        return rows[0][0]
    return [Table([[cell_text(cell) for cell in row] for row in rows])]


def note_blocks(mark: str, blocks: list[Block]) -> list[Block]:
    """Return a footnote or endnote, led by the mark that stands for it in the text."""
    if blocks and isinstance(first := blocks[0], Paragraph):
        spans = spans_of(first.text)
        spans = [span._replace(text=span.text.lstrip()) for span in spans[:1]] + spans[1:]
        return [Paragraph(labelled(mark, spans)), *blocks[1:]]
    return [Paragraph(mark), *blocks]


def distinct(groups: Iterable[list[Block]]) -> list[Block]:
    """Return the blocks of each distinct group once. Sections repeat their headers and footers."""
    by_text = {plain(cell_text(group)): group for group in groups}
    return [block for group in by_text.values() for block in group]


def with_code_joined(blocks: Iterable[Block]) -> list[Block]:
    """Join consecutive code blocks. Word processors hold each line in a paragraph of its own."""
    joined: list[Block] = []
    lines: list[str] = []
    for block in (*blocks, PartStart("")):
        if isinstance(block, Code):
            lines.append(block.text)
            continue
        joined += [Code("\n".join(lines)), block] if lines else [block]
        lines = []
    return joined[:-1]


def add_warning(warnings: list[str], warning: str) -> None:
    """Add a warning, unless it is there already or there are many."""
    if warning not in warnings and len(warnings) < _MOST_WARNINGS:
        warnings.append(warning)


def unread_equations(count: int) -> list[str]:
    warning = (
        f"Equations that are embedded objects were not read ({count}). "
        "Convert them in Word, and save it as docx."
    )
    return [warning] if count else []
