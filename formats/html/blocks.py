"""Walk HTML elements into the document model."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from turbohtml import Element, Node, Text

from ..assembly import cell_text
from ..model import (
    BOLD,
    CODE,
    IMAGE,
    ITALIC,
    QUOTE,
    Block,
    Code,
    Container,
    Heading,
    Inline,
    Nesting,
    Paragraph,
    Span,
    Table,
)
from .code import code_language, code_text
from .outline import Outline, label_of
from .page import Page
from .tables import cell_grid, is_data_table

_BLOCK_TAGS = frozenset(
    """address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu
    nav ol p plaintext pre section summary table tbody td textarea tfoot th thead tr ul xmp
    """.split()
)
_STYLES = {"b": BOLD, "strong": BOLD, "i": ITALIC, "em": ITALIC} | dict.fromkeys(
    ("code", "kbd", "samp", "tt"), CODE
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_PREFORMATTED = frozenset({"pre", "listing", "plaintext", "xmp"})
# Inline, but drawn in a box of their own, so their words never join their neighbours'.
_BOXED = frozenset({"button", "label", "input", "text", "option"})
_PERMALINK_MARKS = frozenset({"¶", "#", "§", "🔗", "⚓", "⚓︎", "\u200b", "\uf0c1"})
_SPACE = re.compile(r"[ \t\n\r\f\xa0]+")
_SPACED_BREAK = re.compile(r" ?\u2028 ?")
# Stands for <br> until the white space of the source has been collapsed.
_BREAK = "\u2028"
_MAX_NESTING = 20


class _Context(NamedTuple):
    style: int = 0
    url: str = ""
    heading: int = 0
    nesting: Nesting = ()


def html_blocks(roots: Iterable[Node], page: Page, outline: Outline | None = None) -> list[Block]:
    """`outline`, if given, is filled in."""
    walker = _Walker(page, outline)
    for root in roots:
        walker.walk((root,), _Context())
    return walker.blocks


class _Walker:
    def __init__(self, page: Page, outline: Outline | None = None, in_cell: bool = False) -> None:
        self.page = page
        self.outline = outline
        self.in_cell = in_cell
        self.blocks: list[Block] = []
        self._runs: list[tuple[_Context, list[str]]] = []
        self._next_number: dict[Node | None, int] = {}

    def walk(self, nodes: Iterable[Node], outer: _Context) -> None:
        # A stack of our own, because pages nest deeper than Python recurses.
        stack: list[tuple[Iterator[Node], _Context, str]] = [(iter(nodes), outer, "")]
        outline = self.outline
        while stack:
            children, context, tag = stack[-1]
            for node in children:
                if type(node) is Text:
                    self._write(node.data, context)
                elif type(node) is Element:
                    name = node.tag
                    if outline and not self._runs and name not in _BLOCK_TAGS:
                        _note_opener(outline, node, name)
                    inner = context if name == "span" else self._enter(node, name, context)
                    if inner is not None:
                        shown = node.flattened_children if "-" in name or name == "slot" else node
                        stack.append((iter(shown), inner, name))
                        break
            else:
                stack.pop()
                if tag in _BLOCK_TAGS or not tag:
                    self._flush(context)
                    if outline and tag:
                        outline.leave()
                elif tag in _BOXED:
                    self._write(" ", context)

    def _enter(self, element: Element, tag: str, context: _Context) -> _Context | None:
        """The context of the element's children, or None if it has been dealt with whole."""
        if tag in _BLOCK_TAGS:
            self._flush(context)
            if self.outline:
                self.outline.enter(element, tag)
            inner = self._enter_block(element, tag, context)
            if self.outline and inner is None:
                self.outline.leave()
            return inner
        if tag in _STYLES:
            return _Context(context.style | _STYLES[tag], *context[1:])
        if tag == "a" and (href := element.attr("href")) is not None:
            if "#" in href and element.text.strip() in _PERMALINK_MARKS:
                return None
            if context.heading and href.startswith("#"):
                return context
            return _Context(context.style, self.page.absolute(href), *context[2:])
        if tag == "br":
            self._write(_BREAK, context)
        elif tag == "img":
            self._image(element, context)
        elif tag in _BOXED:
            self._write(" ", context)
        elif tag == "sup" and self._follows_digit() and re.fullmatch(r"[-−]?\d+", element.text):
            self._write("^", context)
        return context

    def _enter_block(self, element: Element, tag: str, context: _Context) -> _Context | None:
        if tag in _HEADINGS:
            return context._replace(heading=_HEADINGS[tag])
        if tag in _PREFORMATTED:
            self._add(Code(code_text(element), code_language(element), context.nesting))
            return None
        if tag == "table" and is_data_table(element):
            self._table(element, context)
            return None
        if tag in ("li", "blockquote") and len(context.nesting) < _MAX_NESTING:
            marker = self._marker(element) if tag == "li" else QUOTE
            return context._replace(nesting=(*context.nesting, Container(marker)))
        return context

    def _add(self, block: Block) -> None:
        self.blocks.append(block)
        if self.outline:
            self.outline.add_block()

    def _marker(self, item: Element) -> str:
        parent = item.parent
        if not isinstance(parent, Element) or parent.tag != "ol":
            return "-"
        stated = item.attr("value") or (parent not in self._next_number and parent.attr("start"))
        is_number = stated and re.fullmatch("[0-9]{1,9}", stated)
        number = int(stated) if stated and is_number else self._next_number.get(parent, 1)
        self._next_number[parent] = number + 1
        return f"{number}."

    def _table(self, table: Element, context: _Context) -> None:
        self.walk(table.select("caption"), context)
        rows = [[self._cell(cell) if cell else "" for cell in row] for row in cell_grid(table)]
        self._add(Table(rows, context.nesting))

    def _cell(self, cell: Element) -> Inline:
        walker = _Walker(self.page, in_cell=True)
        walker.walk(cell, _Context())
        return cell_text(walker.blocks)

    def _image(self, image: Element, context: _Context) -> None:
        description = " ".join((image.attr("alt") or "").split())
        if description and not (self.in_cell or context.heading or context.url):
            url = self.page.absolute(image.attr("src"))
            self._runs.append((context._replace(style=IMAGE, url=url), [description]))

    def _follows_digit(self) -> bool:
        return bool(self._runs) and self._runs[-1][1][-1][-1:].isdigit()

    def _write(self, text: str, context: _Context) -> None:
        if self._runs and self._runs[-1][0] is context:
            self._runs[-1][1].append(text)
        elif self._runs or not text.isspace():
            self._runs.append((context, [text]))

    def _flush(self, context: _Context) -> None:
        if not self._runs:
            return
        text = _collapse(self._runs)
        self._runs = []
        if context.heading:
            self._add(Heading(text, context.heading, context.nesting))
        else:
            self._add(Paragraph(text, context.nesting))


def _note_opener(outline: Outline, element: Element, tag: str) -> None:
    if tag == "img":
        outline.picture_count += 1
    elif tag == "input":
        outline.field_count += 1
    elif tag not in ("svg", "path", "br", "source", "picture"):
        outline.opener = label_of(element, tag)


def _collapse(runs: list[tuple[_Context, list[str]]]) -> list[Span]:
    """Collapse white space as a browser does, also where it spans two styles."""
    spans: list[Span] = []
    after_space = True
    for context, pieces in runs:
        text = _SPACE.sub(" ", "".join(pieces))
        if _BREAK in text:
            text = _SPACED_BREAK.sub("\n", text)
        if after_space:
            text = text.lstrip(" ")
        if text:
            spans.append(Span(text, context.style, context.url))
            if not context.style & IMAGE:
                after_space = text[-1] in " \n"
    if spans and after_space:
        spans[-1] = spans[-1]._replace(text=spans[-1].text.rstrip())
    return spans
