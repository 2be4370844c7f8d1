"""Read the formats of an xlsb file's cells. Its parts are records with a type and a length."""

from collections.abc import Iterator
from struct import pack, unpack_from

from ...spans import SCRIPTS_BY_NUMBER, STRUCK
from ..package import OpcPart
from .number_formats import BUILT_IN
from .workbook import (
    CellFont,
    CellFormatter,
    SheetFormatters,
    negative_time,
    style_formatters,
)

_ROW, _FONT, _FORMAT, _STYLE, _SHEET = 0, 43, 44, 47, 156
_CELLS = range(2, 12)
_SHORT_NUMBER, _NUMBERS = 2, (5, 9)
_CELL_STYLES_BEGIN, _CELL_STYLES_END = 617, 618


def sheet_parts(workbook: OpcPart) -> dict[str, OpcPart]:
    parts: dict[str, OpcPart] = {}
    for kind, record in _records(workbook):
        if kind == _SHEET:
            identifier = _string(record, 8)
            if part := workbook.part(identifier):
                parts[_string(record, 12 + 2 * len(identifier))] = part
    return parts


class XlsbFormats:
    def __init__(self, workbook: OpcPart) -> None:
        styles = (each for part in workbook.related("styles") for each in _cell_styles(part))
        self._by_style, self._times = style_formatters(styles)

    def rows(self, sheet: OpcPart) -> SheetFormatters:
        row, cells = 0, list[tuple[int, CellFormatter]]()
        for kind, record in _records(sheet) if self._by_style or self._times else ():
            if kind == _ROW:
                yield from [(row, cells)] if cells else []
                row, cells = unpack_from("<I", record)[0], []
            elif kind in _CELLS:
                column, style = unpack_from("<II", record)
                style &= 0xFFFFFF
                if style in self._times and (days := _stored_number(kind, record)) < 0:
                    cells.append((column, negative_time(days)))
                elif formatter := self._by_style.get(style):
                    cells.append((column, formatter))
        yield row, cells


def _stored_number(kind: int, cell: bytes) -> float:
    if kind != _SHORT_NUMBER:
        return unpack_from("<d", cell, 8)[0] if kind in _NUMBERS else 0
    # Two bits say whether the other thirty are an integer or a float's start, and in hundredths.
    bits = unpack_from("<i", cell, 8)[0]
    number = bits >> 2 if bits & 2 else unpack_from("<d", pack("<4xi", bits & ~3))[0]
    return number / 100 if bits & 1 else number


def _cell_styles(styles: OpcPart) -> Iterator[tuple[str, CellFont]]:
    """Yield each style's number format and font."""
    codes, fonts, is_for_cells = dict(BUILT_IN), dict[int, CellFont](), False
    for kind, record in _records(styles):
        if kind == _FORMAT:
            codes[unpack_from("<H", record)[0]] = _string(record, 2)
        elif kind == _FONT:
            _, flags, _, script = unpack_from("<4H", record)
            style = STRUCK * bool(flags & 8) | SCRIPTS_BY_NUMBER.get(script, 0)
            fonts[len(fonts)] = CellFont(style, _string(record, 21))
        elif kind in (_CELL_STYLES_BEGIN, _CELL_STYLES_END):
            is_for_cells = kind == _CELL_STYLES_BEGIN
        elif kind == _STYLE and is_for_cells:
            _, code, font = unpack_from("<3H", record)
            yield codes.get(code, ""), fonts.get(font, CellFont())


def _records(part: OpcPart) -> Iterator[tuple[int, bytes]]:
    data, position = part.read(), 0
    while position < len(data):
        kind, position = _number(data, position)
        length, position = _number(data, position)
        yield kind, data[position : position + length]
        position += length


def _number(data: bytes, position: int) -> tuple[int, int]:
    """Decode a varint, seven bits to a byte. Return it and the offset after it."""
    number = 0
    for count, byte in enumerate(data[position : position + 4]):
        number |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return number, position + count + 1
    return number, position + 4


def _string(record: bytes, start: int) -> str:
    length = unpack_from("<i", record, start)[0]
    return record[start + 4 : start + 4 + 2 * max(length, 0)].decode("utf-16-le", "replace")
