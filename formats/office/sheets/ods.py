"""What an ods file's cells show. Each holds its displayed text beside its value."""

import re
from collections.abc import Iterator
from io import BytesIO

from lxml import etree

from ...spans import BOLD, ITALIC
from ..odf.styles import Look, Styles
from .looks import Font, RowLooks, Show, cell_show, constant_show, runs_show

Element = etree._Element

_TABLE, _OFFICE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office", "text")
)
_NUMBERS = ("float", "percentage", "currency")
# Digits that are only rounded or grouped, a fraction, or the dash that stands for zero.
_PLAIN_NUMBER = re.compile(r"[\s(+\-−]*(?:(?!0\d)[\d\s.,'’/]*(?:[Ee][+-]?\d+)?|#+)[\s)]*")
_MOST_COLUMNS = 16384


def sheet_looks(content: bytes, styles: Styles) -> dict[str, RowLooks]:
    found: dict[str, RowLooks] = {}
    rows: list[tuple[range, list[tuple[int, Show]]]] = []
    column_styles: list[str | None] = []
    index = 0
    tags = [_TABLE + name for name in ("table", "table-column", "table-row")]
    for _, element in etree.iterparse(
        BytesIO(content), tag=tags, resolve_entities=False, huge_tree=True
    ):
        if element.tag == _TABLE + "table-column":
            repeats = min(_repeats(element, "columns"), _MOST_COLUMNS - len(column_styles))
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


def _repeated(rows: list[tuple[range, list[tuple[int, Show]]]]) -> RowLooks:
    return ((index, cells) for indexes, cells in rows for index in indexes)


def _repeats(element: Element, of: str) -> int:
    stated = element.get(f"{_TABLE}number-{of}-repeated")
    return int(stated) if stated and stated.isdecimal() and len(stated) < 10 else 1


def _cells(
    row: Element, column_styles: list[str | None], styles: Styles
) -> Iterator[tuple[int, Show]]:
    column = 0
    for cell in row:
        repeats = _repeats(cell, "columns")
        if len(cell):
            inherited = column_styles[column] if column < len(column_styles) else None
            look = styles.look(Look(), cell.get(_TABLE + "style-name", inherited))
            if show := _show(cell, look, styles):
                yield from (
                    (each, show) for each in range(column, min(column + repeats, _MOST_COLUMNS))
                )
        column += repeats


def _show(cell: Element, look: Look, styles: Styles) -> Show | None:
    kind, font = cell.get(_OFFICE + "value-type"), _font(look)
    paragraphs = cell.findall(_TEXT + "p")
    if kind == "string" and (font.changes_meaning or any(map(len, paragraphs))):
        runs = [run for line in paragraphs for run in (("\n", Font()), *_runs(line, look, styles))]
        return runs_show(runs[1:])
    if kind in _NUMBERS and paragraphs:
        shown = "".join(text for text, _ in _runs(paragraphs[0], look, styles)).strip()
        if not _PLAIN_NUMBER.fullmatch(shown):
            return runs_show([(shown, font)]) or constant_show(shown)
    return cell_show("", font) if font.changes_meaning else None


def _runs(parent: Element, look: Look, styles: Styles) -> Iterator[tuple[str, Font]]:
    font = _font(look)
    yield parent.text or "", font
    for child in parent:
        if child.tag in (_TEXT + "s", _TEXT + "tab", _TEXT + "line-break"):
            yield " ", font
        else:
            yield from _runs(child, styles.look(look, child.get(_TEXT + "style-name")), styles)
        yield child.tail or "", font


def _font(look: Look) -> Font:
    return Font(look.style & ~(BOLD | ITALIC), look.font)
