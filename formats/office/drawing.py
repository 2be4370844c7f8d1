"""DrawingML, which all three programs use: shapes' text, tables, SmartArt and charts."""

from collections import defaultdict
from collections.abc import Iterator

from ..assembly import Lists, table_blocks
from ..model import BOLD, ITALIC, Block, Paragraph, Span
from .equations import equation_text
from .package import ALTERNATIVES, A, Element, M, Part, R, integer, local_name


def drawing_blocks(element: Element, part: Part, with_chart_data: bool = True) -> list[Block]:
    """All the text at or under the element."""
    name = local_name(element)
    if name == "txBody":
        return text_blocks(element, part)
    if name == "tbl":
        cells = [row.findall(A + "tc") for row in element.findall(A + "tr")]
        return table_blocks([[_cell(cell, part) for cell in row] for row in cells])
    if name == "relIds" and (diagram := part.part(element.get(R + "dm"))):
        return list(_diagram(diagram))
    if name == "chart" and (chart := part.part(element.get(R + "id"))):
        from .charts import chart_blocks

        return chart_blocks(chart, with_chart_data)
    children = element[:1] if element.tag == ALTERNATIVES else element
    return [block for child in children for block in drawing_blocks(child, part, with_chart_data)]


def text_blocks(body: Element, part: Part, is_bulleted: bool = False) -> list[Block]:
    """`is_bulleted` is what the paragraphs are unless they say otherwise."""
    blocks: list[Block] = []
    lists = Lists()
    counts: dict[int, int] = {}
    for paragraph in body.iterfind(A + "p"):
        spans = list(_spans(paragraph, part))
        if not any(span.text.strip() for span in spans):
            continue
        settings = {local_name(child): child for child in paragraph.iterfind(f"{A}pPr/*")}
        level = integer(next((own.get("lvl") for own in paragraph.iterfind(A + "pPr")), None))
        counts = {depth: count for depth, count in counts.items() if depth <= level}
        if (numbered := settings.get("buAutoNum")) is not None:
            counts[level] = counts.get(level, integer(numbered.get("startAt"), 1) - 1) + 1
            blocks.append(lists.item(spans, level, f"{counts[level]}."))
        elif "buChar" in settings or (is_bulleted and "buNone" not in settings):
            blocks.append(lists.item(spans, level))
        else:
            lists.end()
            blocks.append(Paragraph(spans))
    return blocks


def _spans(element: Element, part: Part) -> Iterator[Span]:
    for child in element[:1] if element.tag == ALTERNATIVES else element:
        if child.tag in (A + "r", A + "fld"):
            own = child.find(A + "rPr")
            settings = {} if own is None else own.attrib
            style = BOLD * (settings.get("b") == "1") | ITALIC * (settings.get("i") == "1")
            links = (part.url(link.get(R + "id")) for link in child.iterfind(f"*/{A}hlinkClick"))
            yield Span(child.findtext(A + "t") or "", style, next(links, ""))
        elif child.tag == A + "br":
            yield Span("\n")
        elif child.tag == M + "oMath":
            yield Span(equation_text(child))
        elif child.tag != A + "pPr":
            yield from _spans(child, part)


def _cell(cell: Element, part: Part) -> list[Block]:
    is_covered = {cell.get("hMerge"), cell.get("vMerge")} & {"1", "true"}
    return [] if is_covered else drawing_blocks(cell, part)


def _diagram(diagram: Part) -> Iterator[Block]:
    """SmartArt stores its points in the order of editing; their connections give the outline."""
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
