"""Read the formats and fonts of an xls file's cells, through xlrd."""

from io import StringIO
from itertools import pairwise
from typing import Any

import xlrd

from ...spans import STRUCK, SUBSCRIPT, SUPERSCRIPT
from .number_formats import BUILT_IN
from .workbook import CellFont, CellFormatter, SheetFormatters, cell_formatter, rich_text_formatter

_SCRIPTS = {1: SUPERSCRIPT, 2: SUBSCRIPT}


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
                STRUCK * font.struck_out | _SCRIPTS.get(font.escapement, 0), font.name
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

    def rows(self, name: str) -> SheetFormatters:
        if not self._by_style and not any(font.changes_meaning for font in self._fonts.values()):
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
        changes = sheet.rich_text_runlist_map.get((row, column))
        if not changes:
            return self._by_style.get(style)
        text = sheet.cell_value(row, column)
        starts = [(0, self._book.xf_list[style].font_index), *changes, (len(text), 0)]
        runs = [(text[start:end], self._font(font)) for (start, font), (end, _) in pairwise(starts)]
        return rich_text_formatter(runs)
