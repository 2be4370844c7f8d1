"""Read an OpenDocument spreadsheet: each sheet's name, its rows, and the text that floats on it.

calamine gives the values. Where a format adds meaning, the cell's displayed text is used instead.
"""

import re
from collections.abc import Iterator
from html import unescape
from io import BytesIO

from lxml import etree

from ...model import Block, Reading
from ...source import Options, Source
from ...spans import BOLD, ITALIC
from ...xml_elements import Element, natural
from ..sheets.workbook import (
    MOST_COLUMNS,
    CellFont,
    CellFormatter,
    RowFormatters,
    SheetFormatters,
    Window,
    Worksheet,
    cell_formatter,
    constant_formatter,
    rich_text_formatter,
    sheet_blocks,
    sheets,
    window_blocks,
)
from .content import OdfStyles, OdfWalker, TextFormat, styles_of
from .package import OdfPackage, outermost

_SHAPES = ("text-box", "custom-shape", "rect", "ellipse", "caption")
# calamine leaves a time past 24 hours as it is stored.
_DURATION = re.compile(r"^(-?)PT(\d+)H(\d\d)M(\d\d)[.\d]*S$")
_MEANINGFUL_STYLE = re.compile(
    rb"<number:number-style[^>]*(?<!/)>(?:(?!</number:number-style).){0,1000}?<number:text[ >]"
    rb'|min-integer-digits="(?![01]")|embedded-text|display-factor'
    rb'|text-position="(?!0)|line-through-style="(?!none)|font-name="(?:Symbol|W\w+dings)',
    re.S,
)
_ACTIVE_SHEET = re.compile(r'name="ActiveTable"[^>]*>([^<]+)')
_HAS_SHAPES = re.compile(f"<draw:(?:{'|'.join(_SHAPES)})".encode())
_TABLE, _OFFICE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office", "text")
)
_NUMBERS = ("float", "percentage", "currency")
# Digits that are only rounded or grouped, a fraction, or the dash that stands for zero.
_PLAIN_NUMBER = re.compile(r"[\s(+\-−]*(?:(?!0\d)[\d\s.,'’/]*(?:[Ee][+-]?\d+)?|#+)[\s)]*")


def read(source: Source, options: Options) -> Reading:
    package = OdfPackage(source)
    content = package.read("content.xml")
    # A large sheet's tree takes much memory, so it is built only if there are shapes.
    floating = _floating(package) if _HAS_SHAPES.search(content) else {}
    reading = Reading([], package.properties, package.warnings)
    for sheet, formats in _sheets(package, content, reading.warnings):
        reading.blocks += [*sheet_blocks(sheet, formats), *floating.get(sheet.name, [])]
    return reading


def shown_blocks(data: bytes) -> list[Block]:
    """Return what a spreadsheet shows where it is embedded: its active sheet."""
    package = OdfPackage(Source(data))
    stated = _ACTIVE_SHEET.search(package.read("settings.xml").decode("utf-8", "replace"))
    active = unescape(stated[1]) if stated else None
    found = list(_sheets(package, package.read("content.xml"), []))
    chosen = [each for each in found if each[0].name == active] or found
    return window_blocks(*chosen[0], Window()) if chosen else []


def _sheets(
    package: OdfPackage, content: bytes, warnings: list[str]
) -> Iterator[tuple[Worksheet, SheetFormatters]]:
    has_durations = b"time-value=" in content
    formats = _sheet_formatters(package, content) if _may_mean_more(package, content) else {}
    for sheet in sheets(package.data, warnings):
        if has_durations and sheet.values is not None:
            values = ((index, list(map(_with_clock, row))) for index, row in sheet.values)
            sheet = sheet._replace(values=values)
        yield sheet, formats.get(sheet.name, iter(()))


def _may_mean_more(package: OdfPackage, content: bytes) -> bool:
    """True if any cell may show more than its value. Finding out which ones do is slow."""
    if b'="percentage"' in content or b'="currency"' in content:
        return True
    head = content[: content.find(b"<office:body")]
    shared = package.read("styles.xml")
    return any(_MEANINGFUL_STYLE.search(styles) for styles in (head, shared))


def _styles(package: OdfPackage, content: bytes) -> OdfStyles:
    # The cells are left out, since a large sheet's tree takes much memory.
    head, _, _ = content.partition(b"<office:body")
    own = package.load(
        "content.xml", head + b"</office:document-content>" if head != content else None
    )
    return styles_of(own, package.load("styles.xml"))


def _with_clock(value: object) -> object:
    return _DURATION.sub(_clock, value) if type(value) is str else value


def _clock(duration: re.Match[str]) -> str:
    return f"{duration[1]}{int(duration[2])}:{duration[3]}:{duration[4]}"


def _floating(package: OdfPackage) -> dict[str, list[Block]]:
    walker = OdfWalker(package, OdfStyles())
    return {
        sheet.attributes.get("name", ""): [
            block for shape in outermost(sheet, *_SHAPES) for block in walker.blocks(shape)
        ]
        for sheet in outermost(package.load("content.xml").body, "table")
    }


def _sheet_formatters(package: OdfPackage, content: bytes) -> dict[str, SheetFormatters]:
    styles = _styles(package, content)
    found: dict[str, SheetFormatters] = {}
    rows: list[tuple[range, RowFormatters]] = []
    column_styles: list[str | None] = []
    index = 0
    tags = [_TABLE + name for name in ("table", "table-column", "table-row")]
    for _, element in etree.iterparse(
        BytesIO(content), tag=tags, resolve_entities=False, huge_tree=True
    ):
        if element.tag == _TABLE + "table-column":
            repeats = min(_repeats(element, "columns"), MOST_COLUMNS - len(column_styles))
            column_styles += [element.get(_TABLE + "default-cell-style-name")] * repeats
        elif element.tag == _TABLE + "table-row":
            repeats = _repeats(element, "rows")
            if cells := list(_cells(element, column_styles, styles)):
                rows.append((range(index, index + repeats), cells))
            index += repeats
        else:
            found[element.get(_TABLE + "name", "")] = _repeated(rows)
            rows, column_styles, index = [], [], 0
        element.clear()
    return found


def _repeated(rows: list[tuple[range, RowFormatters]]) -> SheetFormatters:
    return ((index, cells) for indexes, cells in rows for index in indexes)


def _repeats(element: Element, of: str) -> int:
    return natural(element.get(f"{_TABLE}number-{of}-repeated"), 1)


def _cells(
    row: Element, column_styles: list[str | None], styles: OdfStyles
) -> Iterator[tuple[int, CellFormatter]]:
    column = 0
    for cell in row:
        repeats = _repeats(cell, "columns")
        if len(cell):
            inherited = column_styles[column] if column < len(column_styles) else None
            fmt = styles.text_format(TextFormat(), cell.get(_TABLE + "style-name", inherited))
            if formatter := _formatter(cell, fmt, styles):
                end = min(column + repeats, MOST_COLUMNS)
                yield from ((each, formatter) for each in range(column, end))
        column += repeats


def _formatter(cell: Element, fmt: TextFormat, styles: OdfStyles) -> CellFormatter | None:
    kind, font = cell.get(_OFFICE + "value-type"), _font(fmt)
    paragraphs = cell.findall(_TEXT + "p")
    if kind == "string" and (font.changes_meaning or any(map(len, paragraphs))):
        runs = [
            run for line in paragraphs for run in (("\n", CellFont()), *_runs(line, fmt, styles))
        ]
        return rich_text_formatter(runs[1:])
    if kind in _NUMBERS and paragraphs:
        shown = "".join(text for text, _ in _runs(paragraphs[0], fmt, styles)).strip()
        if not _PLAIN_NUMBER.fullmatch(shown):
            return rich_text_formatter([(shown, font)]) or constant_formatter(shown)
    return cell_formatter("", font) if font.changes_meaning else None


def _runs(parent: Element, fmt: TextFormat, styles: OdfStyles) -> Iterator[tuple[str, CellFont]]:
    font = _font(fmt)
    yield parent.text or "", font
    for child in parent:
        if child.tag in (_TEXT + "s", _TEXT + "tab", _TEXT + "line-break"):
            yield " ", font
        else:
            yield from _runs(
                child, styles.text_format(fmt, child.get(_TEXT + "style-name")), styles
            )
        yield child.tail or "", font


def _font(fmt: TextFormat) -> CellFont:
    return CellFont(fmt.style & ~(BOLD | ITALIC), fmt.font)
