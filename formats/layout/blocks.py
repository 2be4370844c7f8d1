"""Turn passages and tables into the blocks of the document model."""

from collections.abc import Collection
from itertools import pairwise
from statistics import median

from ..model import Block, Code, Container, Heading, Inline, Nesting, Paragraph, Span, Table
from .lines import Line, joined
from .paragraphs import Passage, marker_of
from .tables.table import PageTable
from .wording import BULLETS

_DEEPEST_LIST = 8
_WIDEST_INDENT = 200


class BlockWriter:
    """It follows the lists that are open, so it is given a document's passages in order."""

    def __init__(self, compounds: Collection[str]) -> None:
        self._compounds = compounds
        # For each open item, where its marker and its text start.
        self._items: list[tuple[float, float, Container]] = []

    def block(self, item: Passage | PageTable) -> Block:
        if isinstance(item, PageTable):
            self._items = []
            return self.table(item)
        if item.heading_level:
            self._items = []
            return Heading(joined(item.lines, (), self._compounds), item.heading_level)
        if item.is_code:
            return Code(_code(item.lines), nesting=self._nesting_of(item))
        text = self.text(item)
        marker = item.marker
        label = marker.rstrip()
        # "A. Smith" is a name, and "[1]" a reference.
        is_own_text = label[:1] == "[" or (label[:1].isupper() and len(item.lines[0].pieces) == 1)
        if not marker or is_own_text or item.lines[0].is_contents_entry:
            return Paragraph(text, self._nesting_of(item))
        self._open_item(item.lines[0], label if len(label) > 1 else "-")
        return Paragraph(_without_start(text, len(marker)), self._nesting)

    def table(self, table: PageTable) -> Table:
        return Table([[self._cell(cell) for cell in row] for row in table.rows])

    def text(self, passage: Passage) -> Inline:
        return joined(passage.lines, passage.breaks, self._compounds)

    @property
    def _nesting(self) -> Nesting:
        return tuple(container for _, _, container in self._items)

    def _open_item(self, line: Line, marker: str) -> None:
        size = line.font.size
        # An item far to the right is in the page's next column.
        while self._items and not 0.6 * size < line.left - self._items[-1][0] < 8 * size:
            self._items.pop()
        del self._items[_DEEPEST_LIST:]
        self._items.append((line.left, line.hanging_left, Container(marker)))

    def _nesting_of(self, passage: Passage) -> Nesting:
        """A further paragraph of an item starts where the item's text does."""
        left, size = min(line.left for line in passage.lines), passage.font.size
        while self._items and not -0.3 * size < left - self._items[-1][1] < 4 * size:
            self._items.pop()
        return self._nesting

    def _cell(self, lines: list[Line]) -> Inline:
        if len(lines) < 2:
            return (lines[0].spans or lines[0].text) if lines else ""
        breaks = {index for index, line in enumerate(lines) if marker_of(line)[:1] in set(BULLETS)}
        return joined(lines, breaks, self._compounds)


def _without_start(text: Inline, length: int) -> Inline:
    if isinstance(text, str):
        return text[length:]
    spans: list[Span] = []
    for span in text:
        spans += [span._replace(text=span.text[length:])] if len(span.text) > length else []
        length = max(0, length - len(span.text))
    return spans


def _code(lines: list[Line]) -> str:
    pitch = median(line.width / len(line.code or line.text) for line in lines) or 1
    left = min(line.left for line in lines)
    step = min((b.bottom - a.bottom for a, b in pairwise(lines)), default=0)
    rows = []
    for above, line in zip([lines[0], *lines], lines, strict=False):
        indent = min(round((line.left - left) / pitch), _WIDEST_INDENT)
        if line.bottom - above.bottom > max(
            1.5 * min(step, 1.5 * line.font.size), 1.6 * line.font.size
        ):
            rows.append("")
        rows.append(" " * indent + (line.code or line.text))
    return "\n".join(rows)
