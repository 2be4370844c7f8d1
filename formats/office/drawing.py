"""Read DrawingML, which Word, Excel and PowerPoint share: shapes, tables, SmartArt and charts."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest
from typing import Any

from lxml import etree

from ..assembly import Lists, table_blocks
from ..model import Block, Paragraph, Table
from ..numbering import spell_number
from ..spans import BOLD, ITALIC, STRUCK, SUBSCRIPT, SUPERSCRIPT, Span
from ..text.symbols import from_symbol_font
from ..text.tex.omml import M, equation_span
from ..xml_elements import Element, first_child, integer, local_name
from .package import ALTERNATIVES, A, OpcPart, R
from .sheets.number_formats import cell_value, number_format

_TEXT_HOLDERS = ("{*}txBody", "{*}tbl", "{*}relIds", "{*}chart")
_PRIVATE_USE = re.compile("[\uf020-\uf0ff]+")
_NUMBER_SAMPLES = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I", "circleN": "①"}
_NUMBER_PATTERNS = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}


def drawing_blocks(element: Element, part: OpcPart, with_chart_data: bool = True) -> list[Block]:
    """Return all the text at or under the element."""
    if next(element.iter(*_TEXT_HOLDERS), None) is None:
        return []
    name = local_name(element)
    if name == "txBody":
        return text_blocks(element, part)
    if name == "tbl":
        cells = [row.findall(A + "tc") for row in element.findall(A + "tr")]
        return table_blocks([[_cell(cell, part) for cell in row] for row in cells])
    if name == "relIds" and (diagram := part.part(element.get(R + "dm"))):
        return list(_diagram(diagram))
    if name == "chart" and (chart := part.part(element.get(R + "id"))):
        return _chart_blocks(chart, with_chart_data)
    children = element[:1] if element.tag == ALTERNATIVES else element
    return [block for child in children for block in drawing_blocks(child, part, with_chart_data)]


class ShapeLists:
    """Nests and numbers the paragraphs of one shape."""

    def __init__(self) -> None:
        self._lists = Lists()
        # How each level is numbered, and the number that it has reached.
        self._counts: dict[int, tuple[tuple[str, int], int]] = {}

    def paragraph(
        self, spans: list[Span], level: int, has_bullet: bool, numbering: tuple[str, int] | None
    ) -> Paragraph:
        """Return the next paragraph. `numbering` is a scheme's name and its first number."""
        previous = self._counts.get(level)
        self._counts = {depth: count for depth, count in self._counts.items() if depth < level}
        if numbering:
            scheme, first = numbering
            number = previous[1] + 1 if previous and previous[0] == numbering else first
            self._counts[level] = numbering, number
            return self._lists.item(spans, level, _label(number, scheme))
        if has_bullet:
            return self._lists.item(spans, level)
        self._lists.end()
        return Paragraph(spans)


def text_blocks(body: Element, part: OpcPart, is_bulleted: bool = False) -> list[Block]:
    """Return a shape's paragraphs. `is_bulleted` applies to those that state no bullet."""
    blocks: list[Block] = []
    lists = ShapeLists()
    for paragraph in body.iterchildren(A + "p"):
        spans = list(_spans(paragraph, part))
        if not any(span.text.strip() for span in spans):
            continue
        own = first_child(paragraph, A + "pPr")
        settings = {} if own is None else {local_name(child): child for child in own}
        level = 0 if own is None else integer(own.get("lvl"))
        numbering = None
        if (numbered := settings.get("buAutoNum")) is not None:
            numbering = numbered.get("type", ""), integer(numbered.get("startAt"), 1)
        has_bullet = "buChar" in settings or (is_bulleted and "buNone" not in settings)
        blocks.append(lists.paragraph(spans, level, has_bullet, numbering))
    return blocks


def with_symbols(text: str, font: str) -> str:
    """Apply a run's font for symbols, which draws only the characters in the private use area."""
    return _PRIVATE_USE.sub(lambda signs: from_symbol_font(signs[0], font), text)


def _label(number: int, scheme: str) -> str:
    """Format a list number. A scheme names the numerals, then the marks: alphaLcParenR is "a)"."""
    patterns = (pattern for ending, pattern in _NUMBER_PATTERNS.items() if scheme.endswith(ending))
    return next(patterns, "{}.").format(spell_number(number, _NUMBER_SAMPLES.get(scheme[:7], "1")))


def _run(run: Element, part: OpcPart) -> Span:
    text, settings = run.findtext(A + "t") or "", first_child(run, A + "rPr")
    if settings is None:
        return Span(text)
    baseline = integer(settings.get("baseline", "").removesuffix("%"))
    style = (
        BOLD * (settings.get("b") == "1")
        | ITALIC * (settings.get("i") == "1")
        | STRUCK * (settings.get("strike", "noStrike") != "noStrike")
        | SUPERSCRIPT * (baseline > 0)
        | SUBSCRIPT * (baseline < 0)
    )
    for font in settings.iterchildren(A + "sym"):
        text = with_symbols(text, font.get("typeface", ""))
    for font in settings.iterchildren(A + "latin"):
        text = from_symbol_font(text, font.get("typeface", ""))
    links = (part.url(link.get(R + "id")) for link in settings.iterchildren(A + "hlinkClick"))
    return Span(text, style, next(links, ""))


def _spans(element: Element, part: OpcPart) -> Iterator[Span]:
    for child in element[:1] if element.tag == ALTERNATIVES else element:
        if child.tag in (A + "r", A + "fld"):
            yield _run(child, part)
        elif child.tag == A + "br":
            yield Span("\n")
        elif child.tag == M + "oMath":
            yield equation_span(child)
        elif child.tag != A + "pPr":
            yield from _spans(child, part)


def _cell(cell: Element, part: OpcPart) -> list[Block]:
    is_covered = {cell.get("hMerge"), cell.get("vMerge")} & {"1", "true"}
    return [] if is_covered else drawing_blocks(cell, part)


def _diagram(diagram: OpcPart) -> Iterator[Block]:
    """Yield SmartArt's text in the order of its connections. It is stored in order of editing."""
    points = {point.get("modelId"): point for point in diagram.xml.iterfind("{*}ptLst/{*}pt")}
    children: defaultdict[str | None, list[str | None]] = defaultdict(list)
    links = diagram.xml.iterfind("{*}cxnLst/{*}cxn")
    for link in sorted(links, key=lambda link: integer(link.get("srcOrd"))):
        if link.get("type", "parOf") == "parOf":
            children[link.get("srcId")].append(link.get("destId"))
    pending = sorted(points, key=lambda key: points[key].get("type") != "doc")[::-1]
    while pending:
        key = pending.pop()
        if (point := points.pop(key, None)) is not None:
            for body in point.iterfind("{*}t"):
                yield from text_blocks(body, diagram)
            pending += reversed(children[key])


def _chart_blocks(chart: OpcPart, with_data: bool) -> list[Block]:
    blocks: list[Block] = [
        Paragraph("".join(text.text or "" for text in line.iter("{*}t", "{*}v")))
        for title in chart.xml.iter("{*}title")
        for line in title.findall(".//{*}rich/{*}p") or [title]
    ]
    if with_data:
        # python-pptx knows the common kinds of chart; the others keep their titles.
        with suppress(Exception):
            blocks += map(_chart_table, _plots(chart))
    return blocks


def _plots(chart: OpcPart) -> Any:
    from pptx.chart.chart import Chart
    from pptx.oxml import parse_xml

    return Chart(parse_xml(etree.tostring(chart.xml)), None).plots


def _chart_table(plot: Any) -> Table:
    columns = [[series.name, *_figures(series)] for series in plot.series]
    categories = ["", *(" ".join(labels) for labels in plot.categories.flattened_labels)]
    return Table(list(zip_longest(categories, *columns, fillvalue="")))


def _figures(series: Any) -> list[str]:
    write = number_format(series._element.findtext("{*}val//{*}formatCode") or "") or cell_value
    return ["" if value is None else write(value) for value in series.values]
