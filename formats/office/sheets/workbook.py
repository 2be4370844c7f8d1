"""Read the cells of any workbook through calamine, and apply the formats and fonts it omits."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import timedelta
from io import BytesIO
from typing import Any, NamedTuple

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ...containers.archives import is_zip, open_zip
from ...errors import ErrorCode, ExtractionError, encrypted
from ...model import Block, Heading, PartStart
from ...spans import Inline, Span
from ...text.symbols import from_symbol_font, is_symbol_font
from .number_formats import cell_value, is_time, number_format
from .titles import titled_table

MOST_COLUMNS = 16384

# Each filled row's index, and its stored values from the first column on.
Values = Iterable[tuple[int, list[Any]]]

# Returns a cell's text, given its stored value.
CellFormatter = Callable[[object], Inline]
# The cells of a row that need a formatter, each with its column.
RowFormatters = Sequence[tuple[int, CellFormatter]]
# The rows that have such cells, in order, each with its index.
SheetFormatters = Iterator[tuple[int, RowFormatters]]


class Worksheet(NamedTuple):
    name: str
    # None if it is skipped, or spread too far for calamine.
    values: Values | None
    position: int = 0


class Window(NamedTuple):
    """The cells that an embedded sheet shows."""

    rows: range = range(1 << 20)
    columns: range = range(MOST_COLUMNS)
    hidden_rows: Collection[int] = ()
    hidden_columns: Collection[int] = ()


class CellFont(NamedTuple):
    style: int = 0
    name: str = ""

    @property
    def changes_meaning(self) -> bool:
        return bool(self.style) or is_symbol_font(self.name)


def sheets(data: bytes, warnings: list[str], skipped: Collection[str] = ()) -> Iterator[Worksheet]:
    """Yield the sheets that a user can open, including hidden ones."""
    workbook = _opened(data)
    for index, about in enumerate(workbook.sheets_metadata):
        if about.visible == SheetVisibleEnum.VeryHidden:
            warnings.append(left_out(about.name))
        elif about.typ != SheetTypeEnum.WorkSheet:
            yield Worksheet(about.name, [], index)
        else:
            values = None if about.name in skipped else _values(workbook, index)
            yield Worksheet(about.name, values, index)


def left_out(name: str) -> str:
    return f"The sheet {name} is left out: only a macro can show it."


def sheet_blocks(sheet: Worksheet, formats: SheetFormatters) -> list[Block]:
    if sheet.values is None:
        message = f"The cells of {sheet.name} are spread too far. Save it as xlsx."
        raise ExtractionError(ErrorCode.TOO_LARGE, message)
    return [
        PartStart(sheet.name),
        Heading(sheet.name, 2),
        *titled_table(*_shown(sheet.values, formats)),
    ]


def window_blocks(sheet: Worksheet, formats: SheetFormatters, window: Window) -> list[Block]:
    """Return the cells that an embedded sheet shows."""
    columns = [column for column in window.columns if column not in window.hidden_columns]
    kept: dict[int, list[Inline]] = {}
    for row, number in zip(*_shown(sheet.values or (), formats), strict=True):
        if number in window.rows and number not in window.hidden_rows:
            cells = [row[column] for column in columns[: bisect_left(columns, len(row))]]
            kept |= {number: cells} if any(cells) else {}
    return titled_table(list(kept.values()), list(kept))


def cell_formatter(code: str, font: CellFont) -> CellFormatter | None:
    """Return a formatter for a number format and a font, or None if neither adds meaning."""
    write = number_format(code)

    def formatted(value: object) -> str:
        if write and (type(value) is float or type(value) is int):
            return write(value)
        return cell_value(value)

    if font.changes_meaning:
        return lambda value: _spans([(formatted(value), font)])
    return formatted if write else None


def style_formatters(
    styles: Iterable[tuple[str, CellFont]],
) -> tuple[dict[int, CellFormatter], set[int]]:
    """Return the formatters of the styles that add meaning, and the styles that show a time.

    A style is a number format's code and a font, and goes by its index.
    """
    formatters: dict[int, CellFormatter] = {}
    times: set[int] = set()
    for index, (code, font) in enumerate(styles):
        if formatter := cell_formatter(code, font):
            formatters[index] = formatter
        if is_time(code):
            times.add(index)
    return formatters, times


def rich_text_formatter(runs: Sequence[tuple[str, CellFont]]) -> CellFormatter | None:
    """Return a formatter for a text in several fonts, or None if no font adds meaning."""
    if not any(font.changes_meaning for _, font in runs):
        return None
    return constant_formatter(_spans(runs))


def constant_formatter(text: Inline) -> CellFormatter:
    return lambda _: text


def negative_time(days: float) -> CellFormatter:
    """Return a formatter for a time below zero, which calamine gives as one on the day before."""
    return constant_formatter(cell_value(timedelta(max(days, timedelta.min.days))))


def _opened(data: bytes) -> CalamineWorkbook:
    try:
        return CalamineWorkbook.from_filelike(BytesIO(data))
    except PasswordError:
        raise encrypted() from None
    except CalamineError:
        if not is_zip(data):
            raise
    from ..flat import zipped

    # Excel, like Python, overlooks faults in a zip's directory for which calamine refuses it.
    archive = open_zip(data)
    names = (name for name in archive.namelist() if "/media/" not in name)
    members = {name.replace("\\", "/").lstrip("/"): archive.read(name) for name in names}
    return CalamineWorkbook.from_filelike(BytesIO(zipped(members)))


def _shown(values: Values, formats: SheetFormatters) -> tuple[list[list[Inline]], list[int]]:
    """Return the filled rows, and their indexes."""
    rows: list[list[Inline]] = []
    numbers: list[int] = []
    reached: float = -1
    formatters: RowFormatters = ()
    for index, row in values:
        while reached < index:
            reached, formatters = next(formats, (float("inf"), ()))
        for column, formatter in formatters if reached == index else ():
            if column < len(row) and row[column] != "":
                row[column] = formatter(row[column])
        rows.append(
            [cell if type(cell) is str or type(cell) is list else cell_value(cell) for cell in row]
        )
        numbers.append(index)
    return rows, numbers


def _values(workbook: CalamineWorkbook, index: int) -> Values | None:
    try:
        sheet = workbook.get_sheet_by_index(index, load_merged_cells=False)
    except CalamineError as error:
        if "limit exceeded" in str(error):
            return None
        raise
    if sheet.start is None:
        return []
    margin: list[Any] = [""] * sheet.start[1]
    return (
        (number, margin + row if margin else row)
        for number, row in enumerate(sheet.iter_rows(preserve_errors=True))
        if row.count("") < len(row)
    )


def _spans(runs: Iterable[tuple[str, CellFont]]) -> list[Span]:
    return [Span(from_symbol_font(text, font.name), font.style) for text, font in runs]
