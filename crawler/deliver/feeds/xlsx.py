"""XLSX feeds. Text too long for a cell continues in further columns: content_2, content_3…"""

import pickle
import re
from collections import Counter
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import BadZipFile

from ....corpus.errors import RunError
from .rows import Cell, RowExporter

CELL_LIMIT = 32_767
ROW_LIMIT = 1_048_576

_SHEET = "items"
# XML cannot hold these characters, so Excel spells them _x0001_; text that looks so is escaped.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_WIDTH = {"source": 60, "url": 60, "content": 80, "properties.title": 40, "error.message": 40}


class XlsxExporter(RowExporter):
    """Writes XLSX. Rows wait on disk until the end, as the header depends on the longest text."""

    def start_exporting(self) -> None:
        self._spool = TemporaryFile()  # noqa: SIM115 - open for as long as the feed is
        self._continuations: Counter[int] = Counter()
        self._row_count = 0

    def export_item(self, item: Any) -> None:
        for row in self.rows(item):
            pieces = [split_text(cell) if isinstance(cell, str) else [cell] for cell in row]
            for column, cell in enumerate(pieces):
                self._continuations[column] = max(self._continuations[column], len(cell) - 1)
            pickle.dump(pieces, self._spool)
            self._row_count += 1

    def finish_exporting(self) -> None:
        from openpyxl import Workbook

        workbook = Workbook(write_only=True)
        sheet = self._new_sheet(workbook)
        for number, row in enumerate(self._spooled_rows(), start=1):
            sheet.append([_text_cell(sheet, value) for value in row.values()])
            if number % (ROW_LIMIT - 1) == 0 and number < self._row_count:
                sheet = self._new_sheet(workbook)
        workbook.save(self.file)

    def check_appendable(self, old: IO[bytes]) -> None:
        sheet = _last_sheet(_open(old, read_only=True))
        self.check_header(list(next(sheet.values, ())))

    def append(self, old: IO[bytes], new: IO[bytes], merged: IO[bytes]) -> None:
        # The whole workbook is loaded, so that what colleagues added to it stays.
        workbook = _open(old, read_only=False)
        sheet = _last_sheet(workbook)
        if sheet.max_row + self._row_count > ROW_LIMIT:
            raise RunError("its sheet would have more rows than Excel allows. Use another name")
        titles = [cell.value for cell in sheet[1]]
        for title in self._full_header():
            if title not in titles:
                titles.append(title)
                sheet.cell(1, len(titles), title)
        for row in self._spooled_rows():
            sheet.append([_text_cell(sheet, row.get(title)) for title in titles])
        sheet.auto_filter.ref = sheet.dimensions
        workbook.save(merged)

    def _full_header(self) -> list[str]:
        return self.header + [title for title, _, _ in self._continuation_columns()]

    def _continuation_columns(self) -> list[tuple[str, int, int]]:
        """Return each extra column's title, the column that it continues, and its piece's index."""
        return [
            (f"{self.header[column]}_{piece + 1}", column, piece)
            for column in reversed(range(len(self.header)))
            for piece in range(1, self._continuations[column] + 1)
        ]

    def _spooled_rows(self) -> Iterator[dict[str, Cell]]:
        continuations = self._continuation_columns()
        self._spool.seek(0)
        for _ in range(self._row_count):
            pieces = pickle.load(self._spool)
            row = {title: cell[0] for title, cell in zip(self.header, pieces, strict=True)}
            for title, column, piece in continuations:
                row[title] = pieces[column][piece] if piece < len(pieces[column]) else None
            yield row

    def _new_sheet(self, workbook: Any) -> Any:
        from openpyxl.styles import Font
        from openpyxl.utils import get_column_letter

        sheet = workbook.create_sheet(_SHEET)
        header = [_text_cell(sheet, title) for title in self._full_header()]
        for number, cell in enumerate(header, start=1):
            cell.font = Font(bold=True)
            width = _WIDTH.get(cell.value, len(cell.value) + 4)
            sheet.column_dimensions[get_column_letter(number)].width = width
        sheet.freeze_panes = "A2"
        last_row = min(self._row_count + 1, ROW_LIMIT)
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(header) or 1)}{last_row}"
        sheet.append(header)
        return sheet


def split_text(text: str, limit: int = CELL_LIMIT) -> list[Cell]:
    """Split text into pieces that each fit a cell. Excel counts a character past U+FFFF twice."""
    pieces: list[Cell] = []
    start = 0
    while start < len(text) or not pieces:
        size = limit
        while True:
            piece = _UNWRITABLE.sub(lambda c: f"_x{ord(c[0]):04X}_", text[start : start + size])
            units = len(piece.encode("utf-16-le")) // 2
            if units <= limit:
                break
            size = min(size, len(text) - start) * limit // units
        pieces.append(piece)
        start += size
    return pieces


def _text_cell(sheet: Any, value: Cell) -> Any:
    """Return a cell that stays text. openpyxl would take "=1+1" for a formula."""
    from openpyxl.cell import WriteOnlyCell

    if not isinstance(value, str) or not value:
        return None if value == "" else value
    cell = WriteOnlyCell(sheet, value)
    cell.data_type = "s"
    return cell


def _open(file: IO[bytes], read_only: bool) -> Any:
    from openpyxl import load_workbook

    try:
        return load_workbook(file, read_only=read_only)
    except (BadZipFile, KeyError, ValueError) as error:
        raise RunError("it is not a workbook. Use -O to replace it") from error


def _last_sheet(workbook: Any) -> Any:
    ours = [sheet for sheet in workbook if re.fullmatch(rf"{_SHEET}\d*", sheet.title)]
    return ours[-1] if ours else workbook.worksheets[0]
