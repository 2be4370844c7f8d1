"""Walk OpenDocument content into the document model."""

import re
from collections.abc import Iterator

from ..assembly import (
    MAX_SPAN,
    Lists,
    labelled,
    note_blocks,
    spans_of,
    table_blocks,
    with_code_joined,
)
from ..model import Block, Code, Heading, Paragraph, Span, plain
from .package import Node, children, count, name_of, outermost
from .styles import Styles

_UNSEEN = frozenset(
    """tracked-changes annotation title desc binary-data forms notes ruby-text page-number
    page-count number hidden-text script event-listeners""".split()
)
_SPACE = re.compile(r"[ \t\r\n]+")
_LONGEST_RUN_OF_SPACES = 1000
_MOST_REPEATED_ROWS = 10_000


class Walker:
    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self.notes: list[Block] = []
        self._note_count = 0
        self._chapter: list[int] = []
        self._last_numbers: dict[str, int] = {}

    def blocks(self, node: Node) -> list[Block]:
        return with_code_joined(block for child in node.childNodes for block in self._block(child))

    def _block(self, node: Node) -> Iterator[Block]:
        name = name_of(node)
        if name in ("p", "h"):
            yield from self._paragraph(node)
        elif name == "list":
            yield from self._list(node, Lists(), "", [])
        elif name == "table":
            yield from table_blocks(list(self._rows(node)))
        elif name and not _is_unseen(node):
            yield from self.blocks(node)

    def _paragraph(self, node: Node) -> list[Block]:
        spans: list[Span] = []
        floating: list[Block] = []
        self._inline(node, spans, floating, 0, "")
        lineage = self._styles.lineage(node)
        if name_of(node) == "h" and plain(spans).strip():
            level = min(max(count(node, "outline-level"), 1), 10)
            self._chapter = [*self._chapter, *[0] * level][:level]
            self._chapter[-1] += 1
            return [
                Heading(labelled(self._styles.label(None, self._chapter), spans), level),
                *floating,
            ]
        if "Preformatted_20_Text" in lineage:
            return [Code(plain(spans)), *floating]
        return [Heading(spans, 1) if "Title" in lineage else Paragraph(spans), *floating]

    def _inline(
        self, parent: Node, spans: list[Span], floating: list[Block], style: int, url: str
    ) -> None:
        for node in parent.childNodes:
            name = name_of(node)
            if not name:
                spans.append(Span(_SPACE.sub(" ", node.data), style, url))
            elif name == "s":
                spans.append(Span(" " * min(count(node, "c"), _LONGEST_RUN_OF_SPACES), style, url))
            elif name in ("tab", "tab-stop", "line-break"):
                spans.append(Span("\n" if name == "line-break" else "\t"))
            elif name in ("note", "footnote", "endnote"):
                spans.append(Span(self._note(node)))
            elif "drawing" in node.qname[0]:
                floating += self._block(node)
            elif not _is_unseen(node):
                target = node.attributes.get("href", "") if name == "a" else url
                self._inline(node, spans, floating, style | self._styles.emphasis(node), target)

    def _note(self, note: Node) -> str:
        self._note_count += 1
        mark = f"[{self._note_count}]"
        self.notes += note_blocks(mark, self.blocks(note))
        return mark

    def _list(self, node: Node, lists: Lists, style: str, outer: list[int]) -> Iterator[Block]:
        style = node.attributes.get("style-name", style)
        number = self._styles.first_number(style, len(outer) + 1) - 1
        if not outer and node.attributes.get("continue-numbering") == "true":
            number = self._last_numbers.get(style, number)
        for item in children(node, "list-item", "list-header"):
            parts = [part for part in item.childNodes if name_of(part)]
            is_counted = name_of(item) == "list-item" and parts and name_of(parts[0]) != "list"
            number = count(item, "start-value", number + bool(is_counted))
            for index, part in enumerate(parts):
                if name_of(part) == "list":
                    yield from self._list(part, lists, style, [*outer, number])
                    continue
                blocks = list(self._block(part))
                if is_counted and not index and blocks and isinstance(blocks[0], Paragraph):
                    label = self._styles.label(style, [*outer, number])
                    blocks[0] = lists.item(spans_of(blocks[0].text), len(outer), label)
                yield from blocks
        if not outer:
            self._last_numbers[style] = number

    def _rows(self, table: Node) -> Iterator[list[list[Block]]]:
        for row in outermost(table, "table-row"):
            cells: list[list[Block]] = []
            for cell in children(row, "table-cell", "covered-table-cell"):
                blocks = self.blocks(cell) if name_of(cell) == "table-cell" else []
                cells += [blocks] * min(count(cell, "number-columns-repeated"), MAX_SPAN)
            if any(cells):
                yield from [cells] * min(count(row, "number-rows-repeated"), _MOST_REPEATED_ROWS)


def _is_unseen(node: Node) -> bool:
    name = name_of(node)
    # `title` is a picture's tooltip in one namespace, and a field in another.
    if name == "title" and ":text:" in node.qname[0]:
        return False
    is_off = node.attributes.get("display") in ("none", "false")
    return name in _UNSEEN or is_off or name.endswith(("-source", "-decls"))
