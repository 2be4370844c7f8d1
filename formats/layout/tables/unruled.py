"""Read the cells of a table that has no vertical rules: its header, its columns and its rows."""

from bisect import bisect_left
from functools import partial
from itertools import pairwise

from .. import tolerances as tol
from ..geometry import Box, bounds
from ..sheet import Rule
from .columns import (
    Column,
    Row,
    column_of,
    columns_of,
    split_at_gaps,
    titled_columns,
    with_neighbours_apart,
)
from .header import header_height, read_header
from .rows import TableLine, cells_of, rows_of, table_line
from .table import Cells


def unruled_cells(
    rows: list[Row], rules: list[Rule], known: list[Column] | None, height: int
) -> tuple[Cells, list[Column], int]:
    """Return the cells, the columns, and the number of rows of titles.

    `rules` are the horizontal ones, and the edges of shaded rows. For a table that goes on from the
    page before, `known` may give its columns, and `height` counts its repeated lines of titles.
    """
    box = Box(*bounds([phrase for row in rows for phrase in row]))
    rules = [rule for rule in rules if box.top < rule.at < box.bottom and _share(rule, box) > 0]
    middles = [row[0].middle_y for row in rows]
    crossing = (rule for rule in rules if _share(rule, box) > tol.FULL_RULE)
    breaks = sorted({bisect_left(middles, rule.at) for rule in crossing} - {0, len(rows)})
    rows = with_neighbours_apart(rows)
    columns = columns_of(rows)
    cells: Cells = []
    if known:
        columns = [column for column, _ in titled_columns(known, columns_of(rows[height:]))]
    if len(columns) < 2:
        return [], columns, 0
    rows = [split_at_gaps(row, columns) for row in rows]
    if not (known or height):
        height = header_height(_lines(rows[: 2 * tol.TALLEST_HEADER], columns), columns, breaks)
    if height:
        columns = columns if known else columns_of(rows[height:])
        titles = [split_at_gaps(row, columns) for row in rows[:height]]
        cells, columns = read_header(titles, columns, rules)
    body = _body_rows(
        _lines(rows[height:], columns), columns, [at - height for at in breaks if at > height]
    )
    return cells + [cells_of(row, len(columns)) for row in body], columns, len(cells)


def _lines(rows: list[Row], columns: list[Column]) -> list[TableLine]:
    return [table_line(row, partial(column_of, columns)) for row in rows]


def _body_rows(
    lines: list[TableLine], columns: list[Column], breaks: list[int]
) -> list[list[TableLine]]:
    """Group the lines into rows: by the rules if those part every row, or else by themselves."""
    rows = rows_of(lines, columns, set(breaks)) if lines else []
    bands = [lines[start:end] for start, end in pairwise([0, *breaks, len(lines)])]
    whole = {id(row[0]) for row in rows if _is_whole(row)}
    crowded = sum(sum(id(line) in whole for line in band) > 1 for band in bands)
    return (
        bands
        if breaks and crowded <= tol.OFTEN * len(bands) and not _holds_records(bands)
        else rows
    )


def _is_whole(row: list[TableLine]) -> bool:
    filled = {at for line in row for at in line.cells}
    return len(filled) > 1 and (0 in filled or any(line.is_record for line in row))


def _holds_records(bands: list[list[TableLine]]) -> bool:
    return any(
        upper.is_record
        and len(upper.numbers & lower.numbers) + (0 in lower.cells) > 1
        and upper.numbers & lower.numbers
        for band in bands
        for upper, lower in pairwise(band)
    )


def _share(rule: Rule, box: Box) -> float:
    return (min(rule.end, box.right) - max(rule.start, box.left)) / (box.width or 1)
