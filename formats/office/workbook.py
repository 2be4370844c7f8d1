"""The cells of any workbook, through calamine."""

from collections.abc import Collection, Iterator, Mapping
from io import BytesIO

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum

from ..errors import ExtractionError, encrypted
from ..model import Block, Heading, PartStart, Table
from .cells import cell_value

Rows = list[list[str]]


def sheets(data: bytes, skipped: Collection[str] = ()) -> Iterator[tuple[str, Rows | None]]:
    """Each sheet's name and filled rows; None for one that is skipped or spread too far."""
    try:
        workbook = CalamineWorkbook.from_filelike(BytesIO(data))
    except PasswordError:
        raise encrypted() from None
    for index, about in enumerate(workbook.sheets_metadata):
        if about.typ != SheetTypeEnum.WorkSheet:
            yield about.name, []
        else:
            yield about.name, None if about.name in skipped else _rows(workbook, index)


def workbook_blocks(data: bytes, floating: Mapping[str, list[Block]] | None = None) -> list[Block]:
    """`floating` is what each sheet has besides cells."""
    blocks: list[Block] = []
    for name, rows in sheets(data):
        if rows is None:
            message = f"The cells of {name} are spread too far. Save it as xlsx."
            raise ExtractionError("too_large", message)
        blocks += [*sheet_blocks(name, rows), *(floating or {}).get(name, ())]
    return blocks


def sheet_blocks(name: str, rows: Rows) -> list[Block]:
    return [PartStart(name), Heading(name, 2), Table(rows)]


def _rows(workbook: CalamineWorkbook, index: int) -> Rows | None:
    try:
        sheet = workbook.get_sheet_by_index(index, load_merged_cells=False)
    except CalamineError as error:
        if "limit exceeded" in str(error):
            return None
        raise
    if sheet.start is None:
        return []
    rows = (
        [value if type(value) is str else cell_value(value) for value in row]
        for row in sheet.iter_rows(preserve_errors=True)
        if row.count("") < len(row)
    )
    margin = [""] * sheet.start[1]
    return [margin + row if margin else row for row in rows]
