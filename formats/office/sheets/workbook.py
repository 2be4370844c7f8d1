"""The cells of any workbook, through calamine."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from io import BytesIO
from typing import Any, NamedTuple

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ...errors import ErrorCode, ExtractionError, encrypted
from ...model import Block, Heading, PartStart, Table
from ...spans import Inline
from .looks import RowLooks, Show
from .values import cell_value

# Each filled row's index, and its stored values from the first column on.
Values = Iterable[tuple[int, list[Any]]]


class Sheet(NamedTuple):
    name: str
    # None if it is skipped, or spread too far for calamine.
    values: Values | None


def sheets(data: bytes, warnings: list[str], skipped: Collection[str] = ()) -> Iterator[Sheet]:
    """The sheets that a reader can open, hidden ones too."""
    try:
        workbook = CalamineWorkbook.from_filelike(BytesIO(data))
    except PasswordError:
        raise encrypted() from None
    for index, about in enumerate(workbook.sheets_metadata):
        if about.visible == SheetVisibleEnum.VeryHidden:
            warnings.append(f"The sheet {about.name} is left out: only a macro can show it.")
        elif about.typ != SheetTypeEnum.WorkSheet:
            yield Sheet(about.name, [])
        else:
            yield Sheet(about.name, None if about.name in skipped else _values(workbook, index))


def sheet_blocks(sheet: Sheet, looks: RowLooks) -> list[Block]:
    if sheet.values is None:
        message = f"The cells of {sheet.name} are spread too far. Save it as xlsx."
        raise ExtractionError(ErrorCode.TOO_LARGE, message)
    return [PartStart(sheet.name), Heading(sheet.name, 2), Table(_shown(sheet.values, looks))]


def _shown(values: Values, looks: RowLooks) -> list[list[Inline]]:
    rows: list[list[Inline]] = []
    reached: float = -1
    shows: Sequence[tuple[int, Show]] = ()
    for index, row in values:
        while reached < index:
            reached, shows = next(looks, (float("inf"), ()))
        for column, show in shows if reached == index else ():
            if column < len(row) and row[column] != "":
                row[column] = show(row[column])
        rows.append(
            [cell if type(cell) is str or type(cell) is list else cell_value(cell) for cell in row]
        )
    return rows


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
