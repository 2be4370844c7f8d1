"""Read Excel 2003 XML, which many web applications export under the name of an xls file."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time, timedelta

from ...model import Reading
from ...spans import SCRIPTS_BY_NAME, STRUCK, SUBSCRIPT, SUPERSCRIPT, Inline
from ...xml_elements import Element, first_child, local_name, natural
from .number_formats import cell_value, is_time
from .workbook import (
    MOST_COLUMNS,
    CellFont,
    Worksheet,
    cell_formatter,
    left_out,
    rich_text_formatter,
    sheet_blocks,
)

_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
_NAMED_FORMATS = {
    "Percent": "0.00%",
    "Currency": "$#,##0.00;($#,##0.00)",
    "Euro Currency": "[$€]#,##0.00;([$€]#,##0.00)",
    "Yes/No": '"Yes";"Yes";"No"',
    "True/False": '"True";"True";"False"',
    "On/Off": '"On";"On";"Off"',
    **dict.fromkeys(("Short Time", "Medium Time", "Long Time"), "h:mm:ss"),
    **dict.fromkeys(("General Number", "Fixed", "Standard", "Scientific"), ""),
}
_STYLES = SCRIPTS_BY_NAME | {"sup": SUPERSCRIPT, "sub": SUBSCRIPT, "s": STRUCK}
_PROPERTIES = {
    "Title": "title",
    "Author": "author",
    "Subject": "abstract",
    "Description": "abstract",
    "Keywords": "keywords",
    "Created": "date",
    "LastSaved": "modified_at",
}
# A time of day, or a duration, is stored as a moment on or after this day.
_DAY_ZERO = datetime(1899, 12, 31)

# A number format's code, and a font.
_Style = tuple[str, CellFont]


def read_workbook(root: Element) -> Reading:
    if local_name(root) != "Workbook":
        raise ValueError("it is not a workbook")
    stated = {name: root.findtext(f"{{*}}DocumentProperties/{{*}}{name}") for name in _PROPERTIES}
    reading = Reading([], {_PROPERTIES[name]: text for name, text in stated.items() if text})
    styles = _styles(root)
    for sheet in root.iterfind("{*}Worksheet"):
        name = _attribute(sheet, "Name")
        if sheet.findtext("{*}WorksheetOptions/{*}Visible") == "SheetVeryHidden":
            reading.warnings.append(left_out(name))
            continue
        rows = (row for table in sheet.iterfind("{*}Table") for row in _rows(table, styles))
        reading.blocks += sheet_blocks(Worksheet(name, rows), iter(()))
    return reading


def _attribute(element: Element | None, name: str) -> str:
    return "" if element is None else element.get(_SS + name) or element.get(name, "")


def _count(element: Element, name: str) -> int:
    return natural(_attribute(element, name))


def _placed(parent: Element, tag: str, span: str) -> Iterator[tuple[int, Element]]:
    """Yield the rows, columns or cells, each with its index. One after a gap states its own."""
    index = 0
    for element in parent.iterchildren(f"{{*}}{tag}"):
        index = max(_count(element, "Index") - 1, index)
        yield index, element
        index += 1 + _count(element, span)


def _styles(root: Element) -> dict[str, _Style]:
    styles: dict[str, _Style] = {}
    for style in root.iterfind("{*}Styles/{*}Style"):
        code, font = styles.get(_attribute(style, "Parent"), ("", CellFont()))
        if (stated := style.find("{*}NumberFormat")) is not None:
            code = _attribute(stated, "Format")
        if (stated := style.find("{*}Font")) is not None:
            marks = _STYLES.get(_attribute(stated, "VerticalAlign").lower(), 0)
            marks |= STRUCK * (_attribute(stated, "StrikeThrough") == "1")
            font = CellFont(marks, _attribute(stated, "FontName"))
        styles[_attribute(style, "ID")] = _NAMED_FORMATS.get(code, code), font
    return styles


def _rows(table: Element, styles: dict[str, _Style]) -> Iterator[tuple[int, list[Inline]]]:
    column_styles = {
        each: _attribute(column, "StyleID")
        for first, column in _placed(table, "Column", "Span")
        for each in range(first, min(first + 1 + _count(column, "Span"), MOST_COLUMNS))
    }
    for index, row in _placed(table, "Row", "Span"):
        cells: list[Inline] = []
        for column, cell in _placed(row, "Cell", "MergeAcross"):
            data = first_child(cell, "{*}Data")
            if data is not None and column < MOST_COLUMNS:
                own = _attribute(cell, "StyleID") or _attribute(row, "StyleID")
                style = styles.get(own or column_styles.get(column, ""), ("", CellFont()))
                cells += [*[""] * (column - len(cells)), _cell(data, *style)]
        if any(cells):
            yield index, cells


def _cell(data: Element, code: str, font: CellFont) -> Inline:
    if len(data) and (formatter := rich_text_formatter(list(_runs(data, font)))):
        return formatter("")
    value = _value(_attribute(data, "Type"), "".join(data.itertext()), code)
    return (cell_formatter(code, font) or cell_value)(value)


def _value(kind: str, text: str, code: str) -> object:
    with suppress(ValueError, OverflowError):
        if kind == "Number":
            return timedelta(float(text)) if is_time(code) else float(text)
        if kind == "Boolean":
            return text.strip().lower() in ("1", "true")
        if kind == "DateTime":
            moment = datetime.fromisoformat(text.strip()).replace(tzinfo=None)
            if "[h" in code.lower():
                return moment - _DAY_ZERO
            return time.fromisoformat(f"{moment:%T.%f}") if moment.year < 1900 else moment
    return text


def _runs(parent: Element, font: CellFont) -> Iterator[tuple[str, CellFont]]:
    """Yield the pieces of a text that is marked up as HTML."""
    yield parent.text or "", font
    for child in parent:
        style = font.style | _STYLES.get(local_name(child).lower(), 0)
        faces = (face for name, face in child.items() if str(name).endswith("Face"))
        yield from _runs(child, CellFont(style, next(faces, font.name)))
        yield child.tail or "", font
