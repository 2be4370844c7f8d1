"""Set a sheet's title apart from its table, so that the table's first row is its header."""

import re
from collections.abc import Sequence

from ...assembly import spans_of
from ...model import Block, Paragraph, Table
from ...spans import Inline, Span, plain

_MOST_TITLE_ROWS = 10
# A column's name has a letter, or is a year or a date.
_NAME = re.compile(r"[^\W\d]|^(?:19|20)\d\d(?:$|[-/]\d)")


def titled_table(rows: Sequence[Sequence[Inline]], numbers: Sequence[int]) -> list[Block]:
    """Return the lines above a table, and the table.

    `rows` are the filled rows, and `numbers` their places, which show where blank ones were.
    """
    opening = [_filled(row) for row in rows[: _MOST_TITLE_ROWS + 2]]
    count = _title_count(opening, numbers)
    lines = [Paragraph(_line(list(cells.values()))) for cells in opening[:count]]
    return [*lines, Table(rows[count:] if count else rows)]


def _filled(row: Sequence[Inline]) -> dict[int, Inline]:
    return {column: cell for column, cell in enumerate(row) if plain(cell).strip()}


def _title_count(rows: list[dict[int, Inline]], numbers: Sequence[int]) -> int:
    # The last row cannot be a header, since nothing stands under it.
    for index in range(1, len(rows) - 1):
        above, row = rows[:index], rows[index]
        widest = max(map(len, above))
        if widest > 2:
            break
        if len(row) <= widest or len(row) < 2:
            continue
        # Some exports leave a blank row after every row.
        is_apart = numbers[index] - numbers[index - 1] > numbers[index + 1] - numbers[index]
        is_header = all(_NAME.search(plain(cell)) for cell in row.values())
        # Right above the second of two columns, a lone cell is that column's name.
        names_column = len(row) == 2 and max(row) in above[-1]
        if widest == 2:
            # Facts such as "Exported | 2024-03-09" are set apart only by a blank row.
            is_titled = is_apart and is_header
        else:
            is_titled = is_apart or (is_header and not names_column)
        if is_titled:
            return index
    return 0


def _line(cells: list[Inline]) -> list[Span]:
    return [span for cell in cells for span in (Span("\t"), *spans_of(cell))][1:]
