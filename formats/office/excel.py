"""Excel workbooks: each sheet's name, its rows, and the text that floats over them."""

import re
import warnings
from html import unescape
from io import BytesIO

from ..containers import is_zip
from ..model import Block, Paragraph, Reading
from ..source import Options, Source
from .cells import cell_value
from .drawing import drawing_blocks
from .legacy import ole_properties
from .package import Package, Part, R
from .workbook import Rows, sheet_blocks, sheets, workbook_blocks

# calamine holds a sheet's whole rectangle in memory, however little of it is filled.
_LARGEST_RECTANGLE = 20_000_000
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_PRINTED_EDGE = re.compile(rb"<(?:\w+:)?(?:odd|even|first)(?:Header|Footer)[^>]*>([^<]+)")
_EDGE_CODE = re.compile(r'&(?:(&)|([LCR])|"[^"]*"|K[\w+-]{6}|\d+|[A-Z])')


def read(source: Source, options: Options) -> Reading:
    if not is_zip(source.data):
        return Reading(workbook_blocks(source.data), ole_properties(source.data))
    package = Package(source.data)
    main, reading = package.main, Reading([], package.properties)
    if not main.name.endswith(".xml"):
        reading.blocks = workbook_blocks(source.data)
        reading.blocks += [block for part in main.related("worksheet") for block in _shapes(part)]
        return reading
    parts = {
        sheet.get("name", ""): part
        for sheet in main.xml.iterfind("{*}sheets/{*}sheet")
        if (part := main.part(sheet.get(R + "id")))
    }
    for name, rows in sheets(source.data, [name for name in parts if _is_sparse(parts[name])]):
        reading.blocks += sheet_blocks(name, _streamed(source.data, name) if rows is None else rows)
        if name in parts:
            edges, is_uncalculated = _scan(parts[name])
            reading.blocks += [*_shapes(parts[name]), *edges]
            if is_uncalculated:
                reading.warnings.append(
                    f"Formulas in {name} have no stored value. Open and save it in a spreadsheet."
                )
    return reading


def _is_sparse(sheet: Part) -> bool:
    corner = _DIMENSION.search(sheet.open().read(4096))
    width = sum((letter - 64) * 26**i for i, letter in enumerate(corner[1][::-1])) if corner else 0
    return bool(corner) and width * int(corner[2]) > _LARGEST_RECTANGLE


def _streamed(data: bytes, name: str) -> Rows:
    """Ten times slower than calamine, but it holds only the cells that there are."""
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):
        sheet = load_workbook(BytesIO(data), read_only=True, data_only=True)[name]
        sheet.reset_dimensions()  # pyright: ignore[reportAttributeAccessIssue]
        filled = (row for row in sheet.values if row.count(None) < len(row))
        return [_trimmed(list(map(cell_value, row))) for row in filled]


def _trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _shapes(sheet: Part) -> list[Block]:
    # A chart's figures are already in the cells.
    drawings = sheet.related("drawing")
    return [block for part in drawings for block in drawing_blocks(part.xml, part, False)]


def _scan(sheet: Part) -> tuple[list[Block], bool]:
    """The printed header and footer, and whether any formula was saved without its value."""
    tail, is_uncalculated = b"", False
    with sheet.open() as stream:
        while piece := stream.read(1_000_000):
            is_uncalculated = is_uncalculated or _lacks_values(piece)
            tail = tail[-200_000:] + piece
    edges = (unescape(edge.decode("utf-8", "replace")) for edge in _PRINTED_EDGE.findall(tail))
    texts = (_EDGE_CODE.sub(lambda c: c[1] or "\n" * bool(c[2]), edge).strip() for edge in edges)
    worded = (text for text in texts if not re.fullmatch(r"(?:Page)?\W*(?:of)?\W*", text))
    return [Paragraph(text) for text in dict.fromkeys(worded)], is_uncalculated


def _lacks_values(piece: bytes) -> bool:
    # A formula whose result is empty text says so with its type.
    cells = (piece[max(0, m.start() - 2000) : m.start()] for m in _UNCALCULATED.finditer(piece))
    return any(b't="str"' not in cell.rpartition(b"<c ")[2] for cell in cells)
