"""Read an Excel workbook: each sheet's name, its rows, and the text that floats over them."""

import re
import warnings
from collections.abc import Iterator, Sequence
from functools import cache
from html import unescape
from io import BytesIO
from typing import NamedTuple

from ..containers.archives import is_ole, is_zip
from ..model import Block, Paragraph, Reading
from ..source import Options, Source
from .binary.ole import ole_properties
from .drawing import drawing_blocks
from .package import OpcPackage, OpcPart, R
from .passwords import unlocked
from .sheets import xlsb, xlsx
from .sheets.workbook import (
    SheetFormatters,
    Values,
    Worksheet,
    sheet_blocks,
    sheets,
    window_blocks,
)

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
    has_negative_time: bool


class _FormattedSheet(NamedTuple):
    cells: Worksheet
    formats: SheetFormatters
    # The text that floats over the cells, or is printed around them.
    floating: Sequence[Block] = ()


def read(source: Source, options: Options) -> Reading:
    data = unlocked(source.data, options.password)
    if not is_zip(data) and not is_ole(data):
        from .flat import is_flat_opc, opc_package, root_of
        from .sheets.spreadsheetml import read_workbook

        if not is_flat_opc(root := root_of(source)):
            return read_workbook(root)
        data = opc_package(root)
    if is_zip(data):
        package = OpcPackage(data)
        reading = Reading([], package.properties, package.warnings)
        sheets_of = _xlsx_sheets if package.main.name.endswith(".xml") else _xlsb_sheets
        found = sheets_of(package.main, data, reading.warnings)
    else:
        reading = Reading([], ole_properties(data))
        found = _xls_sheets(data, reading.warnings)
    for sheet in found:
        reading.blocks += [*sheet_blocks(sheet.cells, sheet.formats), *sheet.floating]
    return reading


def shown_blocks(data: bytes) -> list[Block]:
    """Return what a workbook shows where it is embedded: a window on its active sheet."""
    if not is_zip(data):
        from .sheets.xls import shown_part

        (active, window), found = shown_part(data), _xls_sheets(data, [])
    elif (main := OpcPackage(data).main).name.endswith(".xml"):
        (active, window), found = xlsx.shown_part(main), _xlsx_sheets(main, data, [])
    else:
        # Which cells an xlsb file shows is not read, and the others may be private.
        return []
    # A chart's sheet has no cells, and those that it draws on are not shown.
    sheet = next((sheet for sheet in found if sheet.cells.position == active), None)
    return window_blocks(sheet.cells, sheet.formats, window) if sheet and sheet.cells.values else []


def _xlsx_sheets(main: OpcPart, data: bytes, warnings: list[str]) -> Iterator[_FormattedSheet]:
    parts = {
        sheet.get("name", ""): part
        for sheet in main.xml.iterfind("{*}sheets/{*}sheet")
        if (part := main.part(sheet.get(R + "id")))
    }
    formats = xlsx.XlsxFormats(main)
    sparse = [name for name in parts if _is_sparse(parts[name])]
    for sheet in sheets(data, warnings, sparse):
        if sheet.values is None:
            sheet = sheet._replace(values=_streamed(data, sheet.name))
        if (part := parts.get(sheet.name)) is None:
            yield _FormattedSheet(sheet, iter(()))
            continue
        scan = _scan(part, formats)
        rows = formats.rows(part, scan.has_rich_text, scan.has_negative_time)
        yield _FormattedSheet(sheet, rows, [*_shapes(part), *scan.edges])
        if scan.is_uncalculated:
            warnings.append(
                f"Formulas in {sheet.name} have no stored value. Open and save it in a spreadsheet."
            )


def _xlsb_sheets(main: OpcPart, data: bytes, warnings: list[str]) -> Iterator[_FormattedSheet]:
    parts, formats = xlsb.sheet_parts(main), xlsb.XlsbFormats(main)
    for sheet in sheets(data, warnings):
        part = parts.get(sheet.name)
        yield (
            _FormattedSheet(sheet, formats.rows(part), _shapes(part))
            if part
            else _FormattedSheet(sheet, iter(()))
        )


def _xls_sheets(data: bytes, warnings: list[str]) -> Iterator[_FormattedSheet]:
    from .sheets.xls import XlsFormats

    formats = cache(lambda: XlsFormats(data))

    def rows(name: str) -> SheetFormatters:
        try:
            yield from formats().rows(name)
        except Exception:
            # xlrd refuses some files that calamine reads.
            warnings.append(f"The formats of {name} were not read, so % and $ are missing.")

    return (_FormattedSheet(sheet, rows(sheet.name)) for sheet in sheets(data, warnings))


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


def _scan(sheet: OpcPart, formats: xlsx.XlsxFormats) -> _Scan:
    tail, is_uncalculated, has_rich_text, has_negative_time = b"", False, False, False
    with sheet.open() as stream:
        while piece := stream.read(1_000_000):
            is_uncalculated = is_uncalculated or _lacks_values(piece)
            tail = tail[-200_000:] + piece
            has_rich_text = has_rich_text or xlsx.has_meaningful_fonts(tail)
            has_negative_time = has_negative_time or formats.has_negative_time(tail)
    edges = (unescape(edge.decode("utf-8", "replace")) for edge in _PRINTED_EDGE.findall(tail))
    texts = (_EDGE_CODE.sub(lambda c: c[1] or "\n" * bool(c[2]), edge).strip() for edge in edges)
    worded = (text for text in texts if not re.fullmatch(r"(?:Page)?\W*(?:of)?\W*", text))
    return _Scan(
        [*map(Paragraph, dict.fromkeys(worded))], is_uncalculated, has_rich_text, has_negative_time
    )


def _lacks_values(piece: bytes) -> bool:
    # t="str" with no value is a formula that was calculated and gave empty text.
    cells = (piece[max(0, m.start() - 2000) : m.start()] for m in _UNCALCULATED.finditer(piece))
    return any(b't="str"' not in cell.rpartition(b"<c ")[2] for cell in cells)
