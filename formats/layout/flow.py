"""Turn the passages and tables of all pages into one sequence of blocks.

A paragraph, table or block of code that continues in the next column or page is joined to its
start. Footnotes and footers are held back until it ends.
"""

import re
from collections.abc import Collection
from itertools import pairwise

from ..assembly import spans_of
from ..model import (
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
)
from ..text.scripts import join_lines
from . import tolerances as tol
from .code import code_text, shared_left
from .lines import Line, joined
from .page import PageLayout
from .paragraphs import Item, PagePassage, marker_of
from .tables.columns import touched
from .tables.table import PageTable
from .wording import (
    BULLETS,
    CAPTION,
    ends_in_sum,
    ends_sentence,
    is_figure,
    is_number,
    is_right_to_left,
    starts_in_mid_sentence,
)

_CONTINUED = re.compile(r"(?i:\bcont(?:inued|'d|\.)|\bsuite\b|fortsetzung)")
_CODE_CONTINUED = re.compile(r"\((?i:contin|suite|fortsetzung)[^()]*\)")


class PageJoiner:
    def __init__(self, compounds: Collection[str]) -> None:
        self._compounds = compounds
        self._writer = _BlockWriter(compounds)
        self._blocks: list[Block] = []
        self._waiting: list[Block] = []
        # The source of the last block, while that block may still be continued.
        self._last: Item | None = None
        self._table_header: list[list[str]] = []
        # The parts so far of code that crosses pages, and the edge that their indents count from.
        self._code: list[tuple[Code, list[Line]]] = []
        self._code_left = 0.0

    def add_page(self, label: str, page: PageLayout, items: list[Item]) -> None:
        above, body, below = _around_the_text(items)
        body = _with_rest_first(self._last, body)
        headers = [*map(Paragraph, page.headers), *map(self._aside, above)]
        if body and self._continue_on_page(label, body[0]):
            self._waiting += headers
            body = body[1:]
        else:
            self._end_block()
            self._blocks += [PartStart(label), *headers, *page.blocks]
        for item in body:
            self._add(item)
        self._waiting += [*map(Paragraph, page.labels), *map(self._aside, below)]
        self._waiting += map(Paragraph, page.footers)
        if isinstance(self._last, PageTable) and self._last.bottom < tol.TABLE_BREAK * page.height:
            self._last = None

    def finished(self) -> list[Block]:
        self._end_block()
        return self._blocks

    def _aside(self, passage: PagePassage) -> Block:
        return Paragraph(self._writer.text(passage))

    def _end_block(self) -> None:
        self._blocks += self._waiting
        self._waiting, self._last = [], None

    def _add(self, item: Item) -> None:
        if isinstance(item, PagePassage) and item.starts_run and (first := self._broken_off(item)):
            joiner = self._close(first, item)
            first.text = [*spans_of(first.text), Span(joiner), *spans_of(self._writer.text(item))]
        else:
            self._end_block()
            self._blocks.append(self._writer.block(item))
            if isinstance(item, PageTable):
                self._table_header = item.texts[: tol.MOST_REPEATED_ROWS]
        self._last = item

    def _continue_on_page(self, label: str, item: Item) -> bool:
        if isinstance(item, PagePassage) and (first := self._broken_off(item)):
            start = PartStart(label, joiner=self._close(first, item))
            self._blocks += [start, Paragraph(self._writer.text(item), first.nesting)]
        elif isinstance(item, PagePassage) and (code := self._rest_of_code(item)):
            self._blocks += [PartStart(label, joiner="\n"), code]
        elif isinstance(item, PageTable) and isinstance(self._last, PageTable):
            repeated = _rest_of_table(self._last, self._table_header, item)
            if repeated is None:
                return False
            rows = self._writer.table(item).rows[repeated:]
            self._blocks += [PartStart(label, joiner="\n"), Table(rows)]
        else:
            return False
        self._last = item
        return True

    def _rest_of_code(self, rest: PagePassage) -> Code | None:
        """Return the block for `rest` if it continues the last block, with the same indents."""
        first = self._last
        if not isinstance(first, PagePassage) or not _is_rest_of_code(first, rest):
            return None
        block = self._blocks[-1]
        if isinstance(block, Code) and (not self._code or self._code[-1][0] is not block):
            self._code, self._code_left = [(block, first.lines)], first.box.left
        left = shared_left(self._code_left, rest.lines)
        if left is None:
            self._code, left = [], rest.box.left
        elif left < self._code_left:
            for part, lines in self._code:
                part.text = code_text(lines, left)
        self._code.append((Code(code_text(rest.lines, left), nesting=block.nesting), rest.lines))
        self._code_left = left
        return self._code[-1][0]

    def _broken_off(self, rest: PagePassage) -> Paragraph | None:
        """Return the last block if it is a paragraph that `rest` continues."""
        if isinstance(self._last, PagePassage) and _is_rest_of_paragraph(self._last, rest):
            block = self._blocks[-1]
            return block if isinstance(block, Paragraph) else None
        return None

    def _close(self, first: Paragraph, rest: PagePassage) -> str:
        """Remove a hyphen that only broke a word, and return what joins the halves: " " or ""."""
        *spans, last = spans_of(first.text)
        following = rest.lines[0].text
        ending = join_lines([last.text, following], self._compounds).removesuffix(following)
        first.text = [*spans, last._replace(text=ending.rstrip())]
        return " " if ending.endswith(" ") else ""


class _BlockWriter:
    """Makes the block for a passage or table. Call it in reading order: it tracks open lists."""

    def __init__(self, compounds: Collection[str]) -> None:
        self._compounds = compounds
        # For each open list item: the x of its marker, the x of its text, and its container.
        self._items: list[tuple[float, float, Container]] = []

    def block(self, item: PagePassage | PageTable) -> Block:
        if isinstance(item, PageTable):
            self._items = []
            return self.table(item)
        if item.heading_level:
            self._items = []
            return Heading(joined(item.lines, (), self._compounds), item.heading_level)
        if item.is_code:
            return Code(code_text(item.lines), nesting=self._nesting_of(item))
        text = self.text(item)
        marker = item.marker
        label = marker.rstrip()
        # Not list markers: "A. Smith" is a name, and "[1]" a reference.
        is_own_text = label[:1] == "[" or label[:1].isupper()
        if not marker or is_own_text or item.lines[0].is_contents_entry:
            return Paragraph(text, self._nesting_of(item))
        self._open_item(item.lines[0], label if len(label) > 1 else "-")
        return Paragraph(_without_start(text, len(marker)), self._nesting)

    def table(self, table: PageTable) -> Table:
        return Table([[self._cell(cell) for cell in row] for row in table.rows])

    def text(self, passage: PagePassage) -> Inline:
        return joined(passage.lines, passage.breaks, self._compounds)

    @property
    def _nesting(self) -> Nesting:
        return tuple(container for _, _, container in self._items)

    def _open_item(self, line: Line, marker: str) -> None:
        least, most = tol.LEAST_INDENT * line.font.size, tol.WIDEST_LIST_STEP * line.font.size
        # An item far to the right is in the page's next column.
        while self._items and not least < line.left - self._items[-1][0] < most:
            self._items.pop()
        del self._items[tol.DEEPEST_LIST :]
        self._items.append((line.left, line.hanging_left, Container(marker)))

    def _nesting_of(self, passage: PagePassage) -> Nesting:
        """Return the list items that the passage is indented under, and close the others."""
        left, size = min(line.left for line in passage.lines), passage.font.size
        least, most = -tol.ALIGNMENT * size, tol.DEEPEST_INDENT * size
        while self._items and not least < left - self._items[-1][1] < most:
            self._items.pop()
        return self._nesting

    def _cell(self, lines: list[Line]) -> Inline:
        if len(lines) < 2:
            return (lines[0].spans or lines[0].text) if lines else ""
        breaks = {index for index, line in enumerate(lines) if marker_of(line)[:1] in set(BULLETS)}
        return joined(lines, breaks, self._compounds)


def _around_the_text(items: list[Item]) -> tuple[list[PagePassage], list[Item], list[PagePassage]]:
    """Split a page's items into the top margin, the body, and the notes with the bottom margin."""
    above: list[PagePassage] = []
    for item, following in pairwise(items):
        if isinstance(item, PagePassage) and (_is_marginal(item) or _is_continued(item, following)):
            above.append(item)
        else:
            break
    body = items[len(above) :]
    below: list[PagePassage] = []
    while len(body) > 1 and isinstance(last := body[-1], PagePassage):
        if not (_is_marginal(last) or _is_continued(last, body[-2])):
            break
        below.insert(0, last)
        body.pop()
    notes = _footnotes(body)
    return above, [item for item in body if item not in notes], [*notes, *below]


def _footnotes(items: list[Item]) -> dict[PagePassage, None]:
    """Return the small print that has text above it in its column, and nothing larger below."""
    passages = [item for item in items if isinstance(item, PagePassage)]
    paragraphs = (p for p in passages if len(p.text) > tol.PARAGRAPH_LENGTH and not p.is_code)
    size = max((p.font.size for p in paragraphs), default=0)
    plain = (p for p in passages if not (p.is_code or p.heading_level))
    small = {p for p in plain if p.font.size < tol.SMALL_PRINT * size}
    larger = [
        item.box if isinstance(item, PagePassage) else item for item in items if item not in small
    ]
    notes: dict[PagePassage, None] = {}
    is_caption = False
    for passage in passages if len(small) * len(larger) < tol.MOST_NOTE_COMPARISONS else ():
        continues_caption = is_caption and passage.space_above < tol.CAPTION_GAP
        is_caption = continues_caption or bool(CAPTION.match(passage.text))
        if passage in small and not is_caption and passage.text[0] not in BULLETS:
            box = passage.box
            column = [other for other in larger if other.overlaps_across(box)]
            if column and all(other.top < box.top for other in column):
                notes[passage] = None
    return notes


def _with_rest_first(last: Item | None, items: list[Item]) -> list[Item]:
    """Move the rest of the paragraph `last` ahead of any table or figure that interrupts it."""
    if not isinstance(last, PagePassage):
        return items
    for index, item in enumerate(items):
        if isinstance(item, PageTable):
            continue
        if item.text[0].islower() and _is_rest_of_paragraph(last, item):
            return [item, *items[:index], *items[index + 1 :]]
        if item.font.size > tol.SMALL_PRINT * last.font.size and not CAPTION.match(item.text):
            break
    return items


def _is_marginal(passage: PagePassage) -> bool:
    is_plain = not (passage.heading_level or passage.is_code or passage.marker)
    return passage.lines[0].is_in_margin and is_plain and not passage.text[0].islower()


def _is_continued(passage: PagePassage, neighbour: Item) -> bool:
    """True for a table's "Continued on the next page" or "Table 2, continued", or code's."""
    if isinstance(neighbour, PagePassage):
        return neighbour.is_code and bool(_CODE_CONTINUED.fullmatch(passage.text))
    return len(passage.text) < tol.LONGEST_HEADING and bool(_CONTINUED.search(passage.text))


def _without_start(text: Inline, length: int) -> Inline:
    if isinstance(text, str):
        return text[length:]
    spans: list[Span] = []
    for span in text:
        spans += [span._replace(text=span.text[length:])] if len(span.text) > length else []
        length = max(0, length - len(span.text))
    return spans


def _is_rest_of_code(first: PagePassage, rest: PagePassage) -> bool:
    return first.is_code and rest.is_code and first.font.size == rest.font.size


def _is_rest_of_paragraph(first: PagePassage, rest: PagePassage) -> bool:
    last, line = first.lines[-1], rest.lines[0]
    if first.heading_level or rest.heading_level or first.is_code or rest.is_code or rest.marker:
        return False
    if abs(last.font.size - line.font.size) > tol.SIZE_CHANGE * line.font.size:
        return False
    is_label = len(first.text) < tol.RUNNING_TEXT_LENGTH or CAPTION.match(first.text)
    if is_label or ends_sentence(last.text):
        return False
    if line.text[0].islower():
        return True
    room = last.left - first.left if is_right_to_left(last.text) else first.right - last.right
    is_full = len(first.lines) > 1 and room < line.first_word_width + line.font.size
    is_flush = line.left - rest.left < tol.LEAST_INDENT * line.font.size
    is_text = len(rest.lines) > 1 or ends_sentence(line.text)
    return is_full and (starts_in_mid_sentence(line.text) or (is_flush and is_text))


def _rest_of_table(first: PageTable, header: list[list[str]], rest: PageTable) -> int | None:
    """Return how many rows of `rest` repeat `header`, or None if it does not continue `first`."""
    _add_empty_columns(rest, first, header)
    if len(first.columns) != len(rest.columns):
        return None
    texts = rest.texts
    repeated = 0
    while repeated < min(len(header), len(texts) - 1) and texts[repeated] == header[repeated]:
        # A record may by chance be the same as the table's first. Titles may be "0-30" or "Q1".
        row = texts[repeated]
        if any(map(is_figure, row if repeated else row[:1])) or any(map(ends_in_sum, row)):
            break
        repeated += 1
    if repeated:
        return repeated
    # Left and right pages may have different margins.
    shifts = (0, rest.columns[0].left - first.columns[0].left)
    is_aligned = any(
        all(
            old.left + shift < new.right and new.left < old.right + shift
            for old, new in zip(first.columns, rest.columns, strict=True)
        )
        for shift in shifts
    )
    return 0 if is_aligned and not _has_own_header(rest, first) else None


def _add_empty_columns(rest: PageTable, first: PageTable, header: list[list[str]]) -> None:
    """Give `rest` the columns of `first` that were not found because they are empty on its page."""
    indexes = [at for at, title in enumerate(header[0]) if title]
    if [header[0][at] for at in indexes] != rest.texts[0]:
        reaches = [touched(first.columns, column) for column in rest.columns]
        are_own = all(len(reach) == 1 for reach in reaches) and not _has_own_header(rest, first)
        indexes = [reach.start for reach in reaches] if are_own else []
    if len(set(indexes)) == len(indexes) == len(rest.columns) < len(first.columns):
        filled = [dict(zip(indexes, row, strict=True)) for row in rest.rows]
        rest.rows = [[row.get(at, []) for at in range(len(first.columns))] for row in filled]
        rest.columns = first.columns


def _has_own_header(table: PageTable, earlier: PageTable) -> bool:
    def is_bold(table: PageTable, row: int) -> bool:
        return all(line.font.is_bold for cell in table.rows[row] for line in cell)

    if is_bold(table, 0) and not is_bold(earlier, -1) and sum(map(bool, table.rows[0])) > 1:
        return True
    texts = table.texts
    numbers = [sum(map(is_number, row)) for row in (texts[0], texts[-1], earlier.texts[-1])]
    return all(texts[0][1:]) and not numbers[0] and min(numbers[1:]) > 0
