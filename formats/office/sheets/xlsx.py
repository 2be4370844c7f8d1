"""Read the formats and fonts of an xlsx file's cells."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import IO

from lxml import etree

from ...spans import SCRIPTS_BY_NAME, STRUCK
from ...xml_elements import Element, integer, local_name
from ..package import OpcPart, R
from .number_formats import BUILT_IN
from .workbook import (
    CellFont,
    CellFormatter,
    RowFormatters,
    SheetFormatters,
    Window,
    negative_time,
    rich_text_formatter,
    style_formatters,
)

_MEANINGFUL_FONT = re.compile(rb"vertAlign|strike(?! val=\"(?:0|false))|Symbol|W(?:ing|eb)dings")
_ROW_START = re.compile(rb"<(?:\w+:)?row\b")
_ROW_NUMBER = re.compile(rb"[^>]*?\br=[\"'](\d{1,9})")
# How Excel and nearly all libraries write a cell. Parsing the XML would take five times as long.
_USUAL_CELL = rb'<c r="([A-Z]{1,3})[0-9]++" s="(%s)"'
_UNUSUAL_CELL = re.compile(rb'<c (?!r="[A-Z]++[0-9]++"(?: s="| t="[A-Za-z]++"/?>|/?>))')
_NEGATIVE = re.compile(r"-\d*\.?\d+(?:[Ee][+-]?\d+)?")
_NEGATIVE_CELL = (
    rb""" s=["'](?:%s)["'][^>]*+>(?:<[\w:]*f\b[^>]*+>(?:[^<]*+</[\w:]*f>)?)?<[\w:]*v>-"""
)
_REFERENCE = re.compile(r"([A-Z]{1,3})\$?(\d{1,7})")
_SHARED_STRING = re.compile(rb"<v>(\d{1,9})</v>")


class XlsxFormats:
    def __init__(self, workbook: OpcPart) -> None:
        styles = (each for part in workbook.related("styles") for each in _cell_styles(part.xml))
        self._by_style, self._times = style_formatters(styles)
        self._by_string: dict[int, CellFormatter] = {}
        times = b"|".join(b"%d" % style for style in self._times)
        self._negative_time = re.compile(_NEGATIVE_CELL % times)
        for strings in workbook.related("sharedStrings"):
            if _mentions_fonts(strings):
                formatters = enumerate(map(_rich_text, strings.xml.iterfind("{*}si")))
                self._by_string = {index: formatter for index, formatter in formatters if formatter}
        wanted = b"|".join(b"%d" % style for style in self._by_style)
        self._styled_cells = re.compile(
            _USUAL_CELL % (wanted if 0 < len(wanted) < 200 else rb"[0-9]{1,9}")
        )
        self._plan = lru_cache(maxsize=1024)(self._planned)

    def has_negative_time(self, piece: bytes) -> bool:
        return bool(self._times and b"v>-" in piece and self._negative_time.search(piece))

    def rows(self, sheet: OpcPart, has_rich_text: bool, has_times: bool) -> SheetFormatters:
        if not (self._by_style or self._by_string or has_rich_text or has_times):
            return
        number = 0
        with sheet.open() as stream:
            for row in _rows(stream):
                stated = _ROW_NUMBER.match(row)
                number = int(stated[1]) if stated else number + 1
                if (has_times and self._negative_time.search(row)) or self._needs_parsing(
                    row, has_rich_text
                ):
                    yield number - 1, self._parsed(row)
                elif cells := self._styled_cells.findall(row):
                    yield number - 1, self._plan(tuple(cells))

    def _needs_parsing(self, row: bytes, has_rich_text: bool) -> bool:
        # A cell that states no style has style 0, so the quick search would miss it.
        if 0 in self._by_style or b'<c r="' not in row or _UNUSUAL_CELL.search(row):
            return True
        if has_rich_text and has_meaningful_fonts(row):
            return True
        if not self._by_string:
            return False
        return not self._by_string.keys().isdisjoint(map(int, _SHARED_STRING.findall(row)))

    def _planned(self, cells: tuple[tuple[bytes, bytes], ...]) -> RowFormatters:
        formatters = ((column, self._by_style.get(int(style))) for column, style in cells)
        return [
            (column_index(column.decode()), formatter)
            for column, formatter in formatters
            if formatter
        ]

    def _parsed(self, row: bytes) -> RowFormatters:
        plain_tags = re.sub(rb"(</?)\w+:", rb"\1", row)
        parser = etree.XMLParser(recover=True, resolve_entities=False)
        found: list[tuple[int, CellFormatter]] = []
        column = -1
        for cell in etree.fromstring(b"<row" + plain_tags, parser).iterfind("c"):
            stated = cell.get("r")
            column = column_index(stated) if stated else column + 1
            formatter = next(map(_rich_text, cell.iterfind("is")), None)
            if cell.get("t") == "s":
                formatter = self._by_string.get(integer(cell.findtext("v"), -1))
            elif integer(cell.get("s")) in self._times and _NEGATIVE.fullmatch(
                cell.findtext("v", "")
            ):
                formatter = negative_time(float(cell.findtext("v", "")))
            if formatter := formatter or self._by_style.get(integer(cell.get("s"))):
                found.append((column, formatter))
        return found


def shown_part(workbook: OpcPart) -> tuple[int, Window]:
    """Return the index of the active sheet, and the cells of it that show where it is embedded."""
    views = workbook.xml.iterfind("{*}bookViews/{*}workbookView")
    active, window = integer(next((view.get("activeTab") for view in views), None)), Window()
    for size in workbook.xml.iterfind("{*}oleSize"):
        if corners := _REFERENCE.findall(size.get("ref", "")):
            (left, top), (right, bottom) = corners[0], corners[-1]
            columns = range(column_index(left), column_index(right) + 1)
            window = Window(range(int(top) - 1, int(bottom)), columns)
    listed = workbook.xml.findall("{*}sheets/{*}sheet")[active:][:1]
    if not listed or not (sheet := workbook.part(listed[0].get(R + "id"))):
        return active, window
    rows = {integer(row.get("r")) - 1 for row in _hidden(sheet, "row")}
    columns = {
        column
        for each in _hidden(sheet, "col")
        for column in range(
            integer(each.get("min")) - 1, min(integer(each.get("max")), window.columns.stop)
        )
    }
    return active, window._replace(hidden_rows=rows, hidden_columns=columns)


def _hidden(sheet: OpcPart, tag: str) -> Iterator[Element]:
    return (each for each in sheet.xml.iter(f"{{*}}{tag}") if each.get("hidden") in ("1", "true"))


def column_index(reference: str) -> int:
    index = 0
    for letter in reference.rstrip("0123456789")[:3].upper():
        index = 26 * index + ord(letter) - 64
    return index - 1


def has_meaningful_fonts(piece: bytes) -> bool:
    return b"rPr>" in piece and bool(_MEANINGFUL_FONT.search(piece))


def _mentions_fonts(part: OpcPart) -> bool:
    with part.open() as stream:
        tail = b""
        while piece := stream.read(1_000_000):
            if has_meaningful_fonts(tail + piece):
                return True
            tail = piece[-1000:]
    return False


def _rows(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield each row's markup, from the end of its tag's name."""
    pending: list[bytes] = []
    is_before_rows = True
    while piece := stream.read(1_000_000) + _to_end_of_tag(stream):
        first, *rows = _ROW_START.split(piece)
        pending.append(first)
        if rows:
            if not is_before_rows:
                yield b"".join(pending)
            is_before_rows, pending = False, [rows.pop()]
            yield from rows
    if not is_before_rows:
        yield re.split(rb"</(?:\w+:)?sheetData", b"".join(pending))[0]


def _to_end_of_tag(stream: IO[bytes]) -> bytes:
    """Read on to the next ">", so that a piece does not end inside a row's tag name."""
    more = b""
    while len(more) < 200 and (byte := stream.read(1)):
        more += byte
        if byte == b">":
            break
    return more


def _cell_styles(styles: Element) -> Iterator[tuple[str, CellFont]]:
    """Yield each style's number format and font."""
    stated = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = BUILT_IN | {
        integer(each.get("numFmtId")): each.get("formatCode", "") for each in stated
    }
    fonts = dict(enumerate(map(_font, styles.iterfind("{*}fonts/{*}font"))))
    for xf in styles.iterfind("{*}cellXfs/{*}xf"):
        font = fonts.get(integer(xf.get("fontId")), CellFont())
        yield codes.get(integer(xf.get("numFmtId")), ""), font


def _font(settings: Element | None) -> CellFont:
    children = () if settings is None else settings
    stated = {local_name(each): each.get("val", "1") for each in children}
    is_struck = stated.get("strike", "0") not in ("0", "false")
    style = STRUCK * is_struck | SCRIPTS_BY_NAME.get(stated.get("vertAlign", ""), 0)
    return CellFont(style, stated.get("name") or stated.get("rFont") or "")


def _rich_text(text: Element) -> CellFormatter | None:
    runs = text.iterfind("{*}r")
    return rich_text_formatter(
        [(_unescaped(run.findtext("{*}t") or ""), _font(run.find("{*}rPr"))) for run in runs]
    )


def _unescaped(text: str) -> str:
    return re.sub("_x([0-9A-F]{4})_", lambda found: chr(int(found[1], 16)), text)
