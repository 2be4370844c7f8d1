"""Read the formats and fonts of an xls file's cells, through xlrd."""

from collections.abc import Iterator
from io import BytesIO, StringIO
from itertools import pairwise
from struct import unpack_from
from typing import Any

import olefile
import xlrd

from ...spans import SCRIPTS_BY_NUMBER, STRUCK
from .number_formats import BUILT_IN, is_time
from .workbook import (
    CellFont,
    CellFormatter,
    SheetFormatters,
    Window,
    cell_formatter,
    negative_time,
    rich_text_formatter,
)

_END, _WINDOW, _COLUMNS, _SHEET, _OLE_SIZE, _ROW = 0x0A, 0x3D, 0x7D, 0x85, 0xDE, 0x208
_ROW_IS_HIDDEN, _COLUMNS_ARE_HIDDEN = 0x20, 0x01


def shown_part(data: bytes) -> tuple[int, Window]:
    """Return the index of the active sheet, and the cells of it that show where it is embedded."""
    file = olefile.OleFileIO(BytesIO(data))
    stream = file.openstream("Workbook" if file.exists("Workbook") else "Book").read()
    active, window, starts = 0, Window(), list[int]()
    for kind, body in _records(stream, 0):
        if kind == _WINDOW:
            active = unpack_from("<H", body, 10)[0]
        elif kind == _OLE_SIZE:
            top, bottom, left, right = unpack_from("<2x2H2B", body)
            window = Window(range(top, bottom + 1), range(left, right + 1))
        elif kind == _SHEET:
            starts += unpack_from("<I", body)
    rows, columns = set[int](), set[int]()
    for kind, body in _records(stream, starts[active]) if active < len(starts) else ():
        if kind == _ROW and body[12] & _ROW_IS_HIDDEN:
            rows.update(unpack_from("<H", body))
        elif kind == _COLUMNS and body[8] & _COLUMNS_ARE_HIDDEN:
            first, last = unpack_from("<2H", body)
            columns.update(range(first, min(last + 1, window.columns.stop)))
    return active, window._replace(hidden_rows=rows, hidden_columns=columns)


def _records(stream: bytes, position: int) -> Iterator[tuple[int, bytes]]:
    """Yield the kind and body of the workbook's own records, or of a sheet's."""
    kind = 0
    while kind != _END and position + 4 <= len(stream):
        kind, length = unpack_from("<HH", stream, position)
        position += 4 + length
        yield kind, stream[position - length : position]


class XlsFormats:
    def __init__(self, data: bytes) -> None:
        self._book: Any = xlrd.open_workbook(
            file_contents=data,
            logfile=StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
        )
        self._fonts = {
            font.font_index: CellFont(
                STRUCK * font.struck_out | SCRIPTS_BY_NUMBER.get(font.escapement, 0), font.name
            )
            for font in self._book.font_list
        }
        stated = {key: each.format_str for key, each in self._book.format_map.items()}
        codes = BUILT_IN | {key: code for key, code in stated.items() if code}
        self._by_style = {
            xf.xf_index: formatter
            for xf in self._book.xf_list
            if not xf.is_style
            and (
                formatter := cell_formatter(codes.get(xf.format_key, ""), self._font(xf.font_index))
            )
        }
        # Excel shows a time below zero only in a workbook whose dates count from 1904.
        styles = self._book.xf_list if self._book.datemode else ()
        self._times = {xf.xf_index for xf in styles if is_time(codes.get(xf.format_key, ""))}

    def rows(self, name: str) -> SheetFormatters:
        has_fonts = any(font.changes_meaning for font in self._fonts.values())
        if not (self._by_style or self._times or has_fonts):
            return
        sheet = self._book.sheet_by_name(name)
        for row in range(sheet.nrows):
            formatters = (
                (column, self._formatter(sheet, row, column))
                for column in range(sheet.row_len(row))
            )
            yield row, [(column, formatter) for column, formatter in formatters if formatter]
        self._book.unload_sheet(name)

    def _font(self, index: int) -> CellFont:
        return self._fonts.get(index, CellFont())

    def _formatter(self, sheet: Any, row: int, column: int) -> CellFormatter | None:
        style = sheet.cell_xf_index(row, column)
        if (
            style in self._times
            and type(days := sheet.cell_value(row, column)) is float
            and days < 0
        ):
            return negative_time(days)
        changes = sheet.rich_text_runlist_map.get((row, column))
        if not changes:
            return self._by_style.get(style)
        text = sheet.cell_value(row, column)
        starts = [(0, self._book.xf_list[style].font_index), *changes, (len(text), 0)]
        runs = [(text[start:end], self._font(font)) for (start, font), (end, _) in pairwise(starts)]
        return rich_text_formatter(runs)
