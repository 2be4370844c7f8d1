"""Read an Excel workbook: each sheet's name, its rows, and the text that floats over them."""

import re
import warnings
from collections.abc import Sequence
from functools import cache
from html import unescape
from io import BytesIO
from typing import NamedTuple

from ..containers.archives import is_zip
from ..model import Block, Paragraph, Reading
from ..source import Options, Source
from .drawing import drawing_blocks
from .legacy import ole_properties
from .package import OpcPackage, OpcPart, R
from .sheets import xlsb, xlsx
from .sheets.workbook import SheetFormatters, Values, Worksheet, sheet_blocks, sheets

# calamine holds a sheet's whole rectangle in memory, however little of it is filled.
_LARGEST_RECTANGLE = 20_000_000
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_PRINTED_EDGE = re.compile(rb"<(?:\w+:)?(?:odd|even|first)(?:Header|Footer)[^>]*>([^<]+)")
_EDGE_CODE = re.compile(r'&(?:(&)|([LCR])|"[^"]*"|K[\w+-]{6}|\d+|[A-Z])')


class _Scan(NamedTuple):
    # The printed header and footer.
    edges: list[Block]
    # Whether any formula was saved without its value.
    is_uncalculated: bool
    has_rich_text: bool


def read(source: Source, options: Options) -> Reading:
    if not is_zip(source.data):
        return _read_xls(source.data)
    package = OpcPackage(source.data)
    reading = Reading([], package.properties, package.warnings)
    main = package.main
    (_add_xlsx if main.name.endswith(".xml") else _add_xlsb)(reading, main, source.data)
    return reading


def _add_xlsx(reading: Reading, main: OpcPart, data: bytes) -> None:
    parts = {
        sheet.get("name", ""): part
        for sheet in main.xml.iterfind("{*}sheets/{*}sheet")
        if (part := main.part(sheet.get(R + "id")))
    }
    formats = xlsx.XlsxFormats(main)
    sparse = [name for name in parts if _is_sparse(parts[name])]
    for name, values in sheets(data, reading.warnings, sparse):
        sheet = Worksheet(name, _streamed(data, name) if values is None else values)
        if name not in parts:
            reading.blocks += sheet_blocks(sheet, iter(()))
            continue
        scan = _scan(parts[name])
        reading.blocks += sheet_blocks(sheet, formats.rows(parts[name], scan.has_rich_text))
        reading.blocks += [*_shapes(parts[name]), *scan.edges]
        if scan.is_uncalculated:
            reading.warnings.append(
                f"Formulas in {name} have no stored value. Open and save it in a spreadsheet."
            )


def _add_xlsb(reading: Reading, main: OpcPart, data: bytes) -> None:
    parts, formats = xlsb.sheet_parts(main), xlsb.XlsbFormats(main)
    for sheet in sheets(data, reading.warnings):
        part = parts.get(sheet.name)
        reading.blocks += sheet_blocks(sheet, formats.rows(part) if part else iter(()))
        reading.blocks += _shapes(part) if part else []


def _read_xls(data: bytes) -> Reading:
    from .sheets.xls import XlsFormats

    reading = Reading([], ole_properties(data))
    formats = cache(lambda: XlsFormats(data))

    def rows(name: str) -> SheetFormatters:
        try:
            yield from formats().rows(name)
        except Exception:
            # xlrd refuses some files that calamine reads.
            reading.warnings.append(f"The formats of {name} were not read, so % and $ are missing.")

    for sheet in sheets(data, reading.warnings):
        reading.blocks += sheet_blocks(sheet, rows(sheet.name))
    return reading


def _is_sparse(sheet: OpcPart) -> bool:
    corner = _DIMENSION.search(sheet.open().read(4096))
    width = xlsx.column_index(corner[1].decode()) + 1 if corner else 0
    return bool(corner) and width * int(corner[2]) > _LARGEST_RECTANGLE


def _streamed(data: bytes, name: str) -> Values:
    """Read a sparse sheet with openpyxl: ten times slower, but it holds only the filled cells."""
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):
        sheet = load_workbook(BytesIO(data), read_only=True, data_only=True)[name]
        sheet.reset_dimensions()  # pyright: ignore[reportAttributeAccessIssue]
        rows = enumerate(sheet.values)
        return [(index, _trimmed(row)) for index, row in rows if row.count(None) < len(row)]


def _trimmed(row: Sequence[object]) -> list[object]:
    cells = ["" if value is None else value for value in row]
    while cells and cells[-1] == "":
        cells.pop()
    return cells


def _shapes(sheet: OpcPart) -> list[Block]:
    # A chart's figures are already in the cells.
    drawings = sheet.related("drawing")
    return [block for part in drawings for block in drawing_blocks(part.xml, part, False)]


def _scan(sheet: OpcPart) -> _Scan:
    tail, is_uncalculated, has_rich_text = b"", False, False
    with sheet.open() as stream:
        while piece := stream.read(1_000_000):
            is_uncalculated = is_uncalculated or _lacks_values(piece)
            tail = tail[-200_000:] + piece
            has_rich_text = has_rich_text or xlsx.has_meaningful_fonts(tail)
    edges = (unescape(edge.decode("utf-8", "replace")) for edge in _PRINTED_EDGE.findall(tail))
    texts = (_EDGE_CODE.sub(lambda c: c[1] or "\n" * bool(c[2]), edge).strip() for edge in edges)
    worded = (text for text in texts if not re.fullmatch(r"(?:Page)?\W*(?:of)?\W*", text))
    return _Scan([*map(Paragraph, dict.fromkeys(worded))], is_uncalculated, has_rich_text)


def _lacks_values(piece: bytes) -> bool:
    # t="str" with no value is a formula that was calculated and gave empty text.
    cells = (piece[max(0, m.start() - 2000) : m.start()] for m in _UNCALCULATED.finditer(piece))
    return any(b't="str"' not in cell.rpartition(b"<c ")[2] for cell in cells)
