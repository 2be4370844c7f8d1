"""Turn HTML into blocks: paragraphs, headings, lists, code, tables, pictures and MathML."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from typing import Any

from turbohtml import Element, Node, Text

from ..assembly import cell_text
from ..model import QUOTE, Block, Code, Container, Heading, Nesting, Paragraph, Table
from ..numbering import spell_number
from ..spans import (
    BOLD,
    CODE,
    IMAGE,
    ITALIC,
    NOTATION,
    STRUCK,
    SUBSCRIPT,
    SUPERSCRIPT,
    Inline,
    Span,
    check_box,
)
from ..text.tex.mathml import MAX_DEPTH, TOKENS, MathNode, mathml_tex
from ..text.tex.source import Formula, formula_span, split_formulas
from .anchors import heading_anchor
from .outline import Outline
from .page import Page
from .rewrite.marks import CHECK_BOX, picture_labels
from .spacing import BREAK, OWN_LINE, Run, are_apart, collapsed
from .tables import cell_grid, is_data_table
from .tree import PERMALINK_MARKS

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
_MATH = frozenset({"math", "m:math", "mml:math"})
# Text in these styles is set apart by its own marks, or must stay as it is.
_NEVER_SPACED = CODE | IMAGE | NOTATION | SUPERSCRIPT | SUBSCRIPT
_MAX_NESTING = 20

# The level of the heading that the text is in, or 0, and the lists and quotations around it.
_Context = tuple[int, Nesting]

_LIST_NUMBER = re.compile(r"\s*([-+]?[0-9]{1,9})")
_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush: ?|sourceCode (?:numberSource )?)"
    r"([\w+#.-]+)"
)
_NO_LANGUAGE = frozenset({"none", "default", "text", "plaintext"})

_LAZY_SOURCES = "data-src data-lazy-src data-original data-lazy data-lazyload data-echo".split()
# Some sites put "true" there, or a pattern for a script to fill in.
_IMAGE_URL = re.compile(r"(?!data:)(?=[^./]*+[./])[^{}]+")
_SRCSETS = ("data-srcset", "data-lazy-srcset", "srcset")
_PLACEHOLDER_IMAGE = re.compile(r"blank|spacer|pixel|placeholder|transparent|lazy|loading|1x1")
_SRCSET_ENTRY = re.compile(r"([^\s,]\S*?)(?:\s+([\d.]+)[wx]\s*(?:,|$)|,?(?:\s|$))")
_MATH_ATTRIBUTES = "encoding mathvariant linethickness width notation open close separators".split()


def html_blocks(roots: Iterable[Node], page: Page, outline: Outline | None = None) -> list[Block]:
    """Return the blocks under these nodes, and fill in `outline` if one is given."""
    builder = _BlockBuilder(page, outline)
    for root in roots:
        builder.walk((root,), (0, ()))
    return builder.blocks


class _BlockBuilder:
    def __init__(self, page: Page, outline: Outline | None = None, in_cell: bool = False) -> None:
        self.page = page
        self.outline = outline
        self.in_cell = in_cell
        self.blocks: list[Block] = []
        self._runs: list[Run] = []
        self._markers = _ListMarkers()
        self._may_hold_tex = False
        self._anchor: str | None = None
        self._anchors_used: set[str | None] = set()

    def walk(self, nodes: Iterable[Node], context: _Context, style: int = 0) -> None:
        """Add the nodes' blocks. This loop is most of a harvest's work, so it avoids calls."""
        outline, runs = self.outline, self._runs
        # A stack of our own, because pages nest deeper than Python recurses.
        stack: list[tuple[Iterator[Any], str, int, str, _Context]] = []
        children: Iterator[Any] = iter(nodes)
        node: Any
        tag = url = ""
        while True:
            for node in children:
                name = node.tag if type(node) is Element else None
                # For speed, skip a span that only wraps one node within a line, as most do.
                while name == "span" and runs and len(node) == 1:
                    node = node[0]
                    name = node.tag if type(node) is Element else None
                if name is None:
                    if type(node) is not Text:
                        continue
                    text = node.data
                    if not runs:
                        if text.isspace():
                            continue
                    elif text and text[0].isalnum() and runs[-1][0][-1:].isalnum():
                        self._keep_apart(node, style, url)
                    if "$" in text or "\\" in text:
                        self._may_hold_tex = True
                    runs.append((text, style, url))
                    continue
                outer = children, tag, style, url, context
                if name in _BLOCK_TAGS:
                    if runs:
                        self._flush(context)
                    if outline:
                        outline.enter(node, name)
                    if name in _SPECIAL_BLOCKS:
                        if (inner := self._enter_block(node, name, context, style)) is None:
                            if outline:
                                outline.leave()
                            continue
                        context = inner
                else:
                    if outline and not runs:
                        outline.note_opener(node, name)
                    if name in _STYLES:
                        style |= _STYLES[name]
                    elif name != "a":
                        node = self._enter_inline(node, name, style, url, context[0])
                    elif (href := node.attr("href")) is not None:
                        if "#" in href and node.text.strip() in PERMALINK_MARKS:
                            continue
                        if not (context[0] and href.startswith("#")):
                            url = self.page.absolute(href)
                stack.append(outer)
                children, tag = iter(node), name
                break
            else:
                if not stack or tag in _BLOCK_TAGS:
                    if runs:
                        self._flush(context)
                    if not stack:
                        return
                    if outline:
                        outline.leave()
                elif tag in _BOXED and runs:
                    runs.append((" ", style, url))
                children, tag, style, url, context = stack.pop()

    def _enter_inline(
        self, element: Element, tag: str, style: int, url: str, heading: int
    ) -> Iterable[Node]:
        """Add what the element itself displays, and return the children still to be walked."""
        runs = self._runs
        if tag == "img":
            description = " ".join((element.attr("alt") or "").split())
            if description and not (self.in_cell or url or heading):
                runs.append((description, IMAGE, self.page.absolute(_picture_address(element))))
        elif tag == "br" or tag in _BOXED:
            if runs:
                runs.append((BREAK if tag == "br" else " ", style, url))
        elif tag in _MATH:
            runs += _formula_runs(_math_span(element).text, style, url)
            return ()
        elif tag == CHECK_BOX:
            runs.append((check_box(element.attr("checked") is not None).text, NOTATION, ""))
        elif tag == "svg" and not element.text.strip():
            return ()
        elif tag == "q":
            return [Text("“"), *element, Text("”")]
        return element

    def _keep_apart(self, node: Text, style: int, url: str) -> None:
        before, style_before, url_before = self._runs[-1]
        if not (style | style_before) & _NEVER_SPACED and are_apart(before, node):
            self._runs.append((" ", style & style_before, url if url == url_before else ""))

    def _enter_block(
        self, element: Element, tag: str, context: _Context, style: int
    ) -> _Context | None:
        """Return the context of the element's children, or None if they need no walk."""
        heading, nesting = context
        if tag in _HEADINGS:
            self._anchor = heading_anchor(element)
            return _HEADINGS[tag], nesting
        if tag in _PREFORMATTED:
            self._add(Code(_code_text(element), _code_language(element), nesting))
            return None
        if tag == "table":
            return self._table(element, context, style) if is_data_table(element) else context
        if len(nesting) < _MAX_NESTING:
            marker = self._markers.of(element) if tag == "li" else QUOTE
            return heading, (*nesting, Container(marker))
        return context

    def _table(self, table: Element, context: _Context, style: int) -> None:
        self.walk([child for child in table if getattr(child, "tag", "") == "caption"], context)
        cells = _BlockBuilder(self.page, in_cell=True)
        struck = style & STRUCK
        rows = [
            [cells._cell(cell, struck) if cell else "" for cell in row] for row in cell_grid(table)
        ]
        self._add(Table(rows, context[1]))

    def _cell(self, cell: Element, style: int) -> Inline:
        self.blocks = blocks = []
        self.walk(cell, (0, ()), style)
        is_simple = len(blocks) == 1 and type(blocks[0]) is Paragraph
        text = blocks[0].text if is_simple else cell_text(blocks)
        if not text and len(cell) and (labels := picture_labels(cell)):
            return [Span(labels, style)]
        return text

    def _flush(self, context: _Context) -> None:
        runs, (heading, nesting) = self._runs, context
        if self._may_hold_tex:
            runs, self._may_hold_tex = _with_formulas(runs, self.page.typesets_tex), False
        text = collapsed(runs)
        self._runs.clear()
        if not heading:
            self._add(Paragraph(text, nesting))
            return
        # An id that the page repeats leads only to the first heading that has it.
        anchor = None if self._anchor in self._anchors_used else self._anchor
        if text:
            self._anchors_used.add(anchor)
        self._add(Heading(text, heading, nesting, anchor))

    def _add(self, block: Block) -> None:
        self.blocks.append(block)
        if self.outline:
            self.outline.add_block()


def _with_formulas(runs: list[Run], is_typeset: bool) -> list[Run]:
    """Find the TeX that the author left in the text for a script to typeset."""
    found: list[Run] = []
    for (style, url), group in groupby(runs, lambda run: run[1:]):
        if style & (CODE | IMAGE | NOTATION):
            found += group
            continue
        for piece in split_formulas("".join(run[0] for run in group), is_typeset):
            if isinstance(piece, Formula):
                span = formula_span(piece.tex.replace(BREAK, "\n"), piece.is_display)
                found += _formula_runs(span.text, style, url)
            else:
                found.append((piece, style, url))
    return found


def _formula_runs(written: str, style: int, url: str) -> list[Run]:
    formula = (written, NOTATION | style & (STRUCK | BOLD | ITALIC), url)
    # A displayed formula has a line to itself.
    edge = (OWN_LINE, 0, "")
    return [edge, formula, edge] if written.startswith("$$") else [formula]


class _ListMarkers:
    """Numbers list items as a browser does, by `start`, `value`, `type` and `reversed`."""

    def __init__(self) -> None:
        self._next_number: dict[Node, int] = {}

    def of(self, item: Element) -> str:
        parent = item.parent
        if not isinstance(parent, Element) or parent.tag != "ol":
            return "-"
        sample = item.attr("type") or parent.attr("type") or ""
        is_reversed = parent.attr("reversed") is not None
        number = _list_number(item.attr("value"))
        if number is None:
            number = self._next_number.get(parent)
        if number is None:
            number = _list_number(parent.attr("start"))
        if number is None:
            items = (child for child in parent if isinstance(child, Element) and child.tag == "li")
            number = sum(1 for _ in items) if is_reversed else 1
        self._next_number[parent] = number + (-1 if is_reversed else 1)
        return f"{spell_number(number, sample, repeats_letters=False)}."


def _list_number(stated: str | None) -> int | None:
    found = _LIST_NUMBER.match(stated) if stated else None
    return int(found[1]) if found else None


def _code_text(block: Element) -> str:
    block.remove("button")
    for line_break in block.select("br"):
        line_break.replace_with(Text("\n"))
    # Highlighters that draw each line as a block leave no line ends in the text.
    for line in block.select("div + div, p + p, li + li"):
        above = line.previous_sibling
        if isinstance(above, Element) and not above.text.endswith("\n"):
            line.insert_before(Text("\n"))
    return block.text.replace("\xa0", " ").rstrip().lstrip("\n")


def _code_language(block: Element) -> str:
    for element in chain(block.select("code")[:1], [block], islice(block.ancestors, 2)):
        if isinstance(element, Element):
            stated = element.attr("data-language") or element.attr("data-lang")
            names = f"lang-{stated}" if stated else element.attr("class") or ""
            if (match := _LANGUAGE.search(names)) and match[1] not in _NO_LANGUAGE:
                return match[1]
    return ""


def _picture_address(picture: Element) -> str | None:
    """Return the picture's URL, even if a script loads it only when it comes into view."""
    for name in _LAZY_SOURCES:
        if (address := picture.attr(name)) and _IMAGE_URL.fullmatch(address := address.strip()):
            return address
    stated = (picture.attr("src") or "").strip()
    is_address = stated and not stated.startswith(("data:", "about:"))
    if is_address and not _PLACEHOLDER_IMAGE.search(stated, stated.rfind("/") + 1):
        return stated
    holder = picture.closest("picture")
    for element in (picture, *(holder.select("source") if holder else ())):
        for name in _SRCSETS:
            if largest := _largest_in_srcset(element.attr(name) or ""):
                return largest
    return stated or None


def _largest_in_srcset(candidates: str) -> str:
    found = [] if "data:" in candidates else _SRCSET_ENTRY.findall(candidates[:10_000])
    return max(found, key=lambda each: (len(each[1]), each[1]))[0] if found else ""


def _math_span(math: Element) -> Span:
    is_display = math.attr("display") == "block" or math.attr("mode") == "display"
    annotation = math.select_one('semantics:only-child > annotation[encoding$="tex" i]')
    if annotation and annotation.parent and annotation.parent.parent == math:
        return formula_span(annotation.text, is_display)
    # Some publishers put a spoken description, or just "formula", where others put TeX.
    stated = math.attr("alttext") or ""
    is_tex = not math.text.strip() or any(sign in stated for sign in "\\^_")
    return formula_span((is_tex and stated) or mathml_tex(_math_node(math, 0)), is_display)


def _math_node(element: Element, depth: int) -> MathNode:
    name = element.tag.rpartition(":")[2]
    stated = {key: value for key in _MATH_ATTRIBUTES if (value := element.attr(key)) is not None}
    if name in TOKENS or depth > MAX_DEPTH:
        return MathNode(name if name in TOKENS else "mtext", (), element.text, stated)
    children = [
        _math_node(child, depth + 1)
        if isinstance(child, Element)
        else MathNode("mo", (), child.text)
        for child in element
        if isinstance(child, Element) or (isinstance(child, Text) and child.data.strip())
    ]
    return MathNode(name, children, "", stated)
