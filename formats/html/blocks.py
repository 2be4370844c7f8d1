"""Walk HTML elements into the document model."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from turbohtml import Element, Node, Text

from ..assembly import cell_text
from ..model import (
    BOLD,
    CODE,
    IMAGE,
    ITALIC,
    QUOTE,
    STRUCK,
    SUBSCRIPT,
    SUPERSCRIPT,
    Block,
    Code,
    Container,
    Heading,
    Inline,
    Nesting,
    Paragraph,
    Table,
)
from .code import code_language, code_text
from .outline import Outline
from .page import Page
from .spacing import BREAK, Run, collapsed
from .tables import cell_grid, is_data_table

_BLOCK_TAGS = frozenset(
    """address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu
    nav ol p plaintext pre section summary table tbody td textarea tfoot th thead tr ul xmp
    """.split()
)
_STYLES = {
    **{"span": 0, "b": BOLD, "strong": BOLD, "i": ITALIC, "em": ITALIC},
    **{"sup": SUPERSCRIPT, "sub": SUBSCRIPT, "del": STRUCK, "s": STRUCK, "strike": STRUCK},
    **dict.fromkeys(("code", "kbd", "samp", "tt"), CODE),
}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_PREFORMATTED = frozenset({"pre", "listing", "plaintext", "xmp"})
_SPECIAL_BLOCKS = _PREFORMATTED | {"table", "li", "blockquote", *_HEADINGS}
# Inline, but drawn in a box of their own, so their words never join their neighbours'.
_BOXED = frozenset({"button", "label", "input", "text", "option"})
_PERMALINK_MARKS = frozenset({"¶", "#", "§", "🔗", "⚓", "⚓︎", "◆", "\u200b", "\uf0c1"})
_MAX_NESTING = 20

# The level of the heading that the text is in, or 0, and the lists and quotations around it.
_Place = tuple[int, Nesting]


def html_blocks(roots: Iterable[Node], page: Page, outline: Outline | None = None) -> list[Block]:
    """`outline`, if given, is filled in."""
    walker = _Walker(page, outline)
    for root in roots:
        walker.walk((root,), (0, ()))
    return walker.blocks


class _Walker:
    def __init__(self, page: Page, outline: Outline | None = None, in_cell: bool = False) -> None:
        self.page = page
        self.outline = outline
        self.in_cell = in_cell
        self.blocks: list[Block] = []
        self._runs: list[Run] = []
        self._next_number: dict[Node | None, int] = {}

    def walk(self, nodes: Iterable[Node], place: _Place) -> None:
        """This loop is most of a harvest's work, so it calls out only for what is rare."""
        outline, runs = self.outline, self._runs
        # A stack of our own, because pages nest deeper than Python recurses.
        stack: list[tuple[Iterator[Any], str, int, str, _Place]] = []
        children: Iterator[Any] = iter(nodes)
        tag, style, url = "", 0, ""
        while True:
            for node in children:
                if type(node) is Text:
                    text = node.data
                    if runs or not text.isspace():
                        runs.append((text, style, url))
                    continue
                if type(node) is not Element:
                    continue
                name = node.tag
                outer = children, tag, style, url, place
                if name in _BLOCK_TAGS:
                    if runs:
                        self._flush(place)
                    if outline:
                        outline.enter(node)
                    if name in _SPECIAL_BLOCKS:
                        if (inner := self._enter_block(node, name, place)) is None:
                            if outline:
                                outline.leave()
                            continue
                        place = inner
                else:
                    if outline and not runs:
                        outline.note_opener(node, name)
                    if name in _STYLES:
                        style |= _STYLES[name]
                    elif name != "a":
                        node = self._enter_inline(node, name, style, url, place[0])
                    elif (href := node.attr("href")) is not None:
                        if "#" in href and node.text.strip() in _PERMALINK_MARKS:
                            continue
                        if not (place[0] and href.startswith("#")):
                            url = self.page.absolute(href)
                stack.append(outer)
                children, tag = iter(node), name
                break
            else:
                if not stack or tag in _BLOCK_TAGS:
                    if runs:
                        self._flush(place)
                    if not stack:
                        return
                    if outline:
                        outline.leave()
                elif tag in _BOXED and runs:
                    runs.append((" ", style, url))
                children, tag, style, url, place = stack.pop()

    def _enter_inline(
        self, element: Element, tag: str, style: int, url: str, heading: int
    ) -> Iterable[Node]:
        """What it displays."""
        runs = self._runs
        if tag == "img":
            description = " ".join((element.attr("alt") or "").split())
            if description and not (self.in_cell or url or heading):
                runs.append((description, IMAGE, self.page.absolute(element.attr("src"))))
        elif runs and (tag == "br" or tag in _BOXED):
            runs.append((BREAK if tag == "br" else " ", style, url))
        return element.flattened_children if "-" in tag or tag == "slot" else element

    def _enter_block(self, element: Element, tag: str, place: _Place) -> _Place | None:
        """The place of the element's children, or None if it has been dealt with whole."""
        heading, nesting = place
        if tag in _HEADINGS:
            return _HEADINGS[tag], nesting
        if tag in _PREFORMATTED:
            self._add(Code(code_text(element), code_language(element), nesting))
            return None
        if tag == "table":
            return self._table(element, place) if is_data_table(element) else place
        if len(nesting) < _MAX_NESTING:
            return heading, (*nesting, Container(self._marker(element) if tag == "li" else QUOTE))
        return place

    def _marker(self, item: Element) -> str:
        parent = item.parent
        if not isinstance(parent, Element) or parent.tag != "ol":
            return "-"
        stated = item.attr("value") or (parent not in self._next_number and parent.attr("start"))
        is_number = stated and re.fullmatch("[0-9]{1,9}", stated)
        number = int(stated) if stated and is_number else self._next_number.get(parent, 1)
        self._next_number[parent] = number + 1
        return f"{number}."

    def _table(self, table: Element, place: _Place) -> None:
        self.walk(table.select("caption"), place)
        cells = _Walker(self.page, in_cell=True)
        rows = [[cells._cell(cell) if cell else "" for cell in row] for row in cell_grid(table)]
        self._add(Table(rows, place[1]))

    def _cell(self, cell: Element) -> Inline:
        self.blocks = blocks = []
        self.walk(cell, (0, ()))
        is_simple = len(blocks) == 1 and type(blocks[0]) is Paragraph
        return blocks[0].text if is_simple else cell_text(blocks)

    def _flush(self, place: _Place) -> None:
        text, (heading, nesting) = collapsed(self._runs), place
        self._runs.clear()
        self._add(Heading(text, heading, nesting) if heading else Paragraph(text, nesting))

    def _add(self, block: Block) -> None:
        self.blocks.append(block)
        if self.outline:
            self.outline.add_block()
