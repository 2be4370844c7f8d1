"""Read the cells of a table whose columns only white space parts."""

from bisect import bisect_left
from itertools import pairwise

from ..geometry import Box, bounds, level_rows
from ..phrases import Phrase
from ..sheet import Rule
from .columns import Column, Row, columns_of, place_of, split_at_gaps, touched, with_cells_apart
from .rows import TableLine, rows_of
from .table import Cells

_TALLEST_HEADER = 8


def unruled_cells(phrases: list[Phrase], rules: list[Rule]) -> tuple[Cells, list[Column]]:
    """`rules` are the page's horizontal ones, and the edges of its shaded rows."""
    rows = [with_cells_apart(row) for row in level_rows(phrases)]
    box = Box(*bounds(phrases))
    rules = [rule for rule in rules if box.top < rule.at < box.bottom and _share(rule, box) > 0]
    middles = [row[0].middle_y for row in rows]
    breaks = {bisect_left(middles, rule.at) for rule in rules if _share(rule, box) > 0.85}
    breaks = sorted(breaks - {0, len(rows)})
    columns = columns_of(rows)
    if len(columns) < 2:
        return [], columns
    rows = [[piece for phrase in row for piece in split_at_gaps(phrase, columns)] for row in rows]
    lines = [_line(row, columns) for row in rows]
    height = _header_height(lines, breaks)
    cells = _header(rows[:height], columns, rules)
    bands = [
        lines[a:b] for a, b in pairwise([height, *(b for b in breaks if b > height), len(lines)])
    ]
    is_each_row_ruled = len(bands) > 1 and not any(
        _holds_several_rows(band, columns) for band in bands
    )
    for band in filter(None, bands):
        for row in [band] if is_each_row_ruled else rows_of(band, columns):
            places = range(len(columns))
            cells.append([[p for line in row for p in line.cells.get(at, ())] for at in places])
    return cells, columns


def _share(rule: Rule, box: Box) -> float:
    return (min(rule.end, box.right) - max(rule.start, box.left)) / (box.width or 1)


def _line(row: Row, columns: list[Column]) -> TableLine:
    line = TableLine({}, row[0].bottom, row[0].size)
    for phrase in row:
        line.cells.setdefault(place_of(columns, phrase), []).append(phrase)
    return line


def _holds_several_rows(band: list[TableLine], columns: list[Column]) -> bool:
    if len(band) < 2:
        return False
    rows = rows_of(band, columns)
    return sum(any(0 in line.cells for line in row) and len(row[0].cells) > 1 for row in rows) > 1


def _header_height(lines: list[TableLine], breaks: list[int]) -> int:
    """How many lines stand above the rule under the header, or else above the first label."""
    heights = [
        place
        for place in breaks[:2]
        if place <= _TALLEST_HEADER and sum(line.is_record for line in lines[:place]) < 2
    ]
    if heights:
        first, next_tier = lines[0], lines[heights[0]]
        is_spanning = 0 not in first.cells or len(first.cells) == 1
        is_subdivided = not next_tier.is_record and len(next_tier.cells) > len(first.cells)
        return heights[-1] if is_spanning and is_subdivided else heights[0]
    for place, line in enumerate(lines[:_TALLEST_HEADER]):
        if 0 in line.cells and not (line.is_bold and lines[0].is_bold and not line.is_record):
            is_last_of_header = place > 0 and not line.is_record and not lines[0].is_bold
            return place + 1 if is_last_of_header and len(line.cells) > 1 else place
    return 0


def _header(rows: list[Row], columns: list[Column], rules: list[Rule]) -> Cells:
    """Titles over several columns get rows of their own, above the one row of all others."""
    tiers: Cells = []
    last: list[list[Phrase]] = [[] for _ in columns]
    for index, row in enumerate(rows):
        tier: list[list[Phrase]] = [[] for _ in columns]
        below = rows[index + 1 :]
        for phrase in row:
            places = _spanned(phrase, row, below, columns, rules)
            if len(places) > 1 and below:
                # The lines above it, which were narrower, are its own first lines.
                own = [p for at in places for p in last[at] if p.overlaps_across(phrase)]
                last = [[p for p in cell if p not in own] for cell in last]
                tier[places.start] += [*own, phrase]
            else:
                last[place_of(columns, phrase)].append(phrase)
        if any(tier):
            tiers.append(tier)
    return [*tiers, last] if rows else []


def _spanned(
    phrase: Phrase, row: Row, below: list[Row], columns: list[Column], rules: list[Rule]
) -> range:
    """The columns of the rule that underlines it alone, or else those that it reaches."""
    places = touched(columns, phrase)
    floor = below[0][0].middle_y if below else phrase.bottom
    for rule in rules:
        if phrase.middle_y < rule.at < floor and rule.start < phrase.middle_x < rule.end:
            under = [
                at
                for at, column in enumerate(columns)
                if rule.start < (column.left + column.right) / 2 < rule.end
            ]
            sharing = [other for other in row if rule.start < other.middle_x < rule.end]
            if len(under) > len(sharing):
                nearest = [
                    at
                    for at in under
                    if min(sharing, key=lambda p: abs(p.middle_x - columns[at].left)) is phrase
                ]
                if len(nearest) > 1:
                    return range(nearest[0], nearest[-1] + 1)
    if not places and 0 < places.start < len(columns):
        return range(places.start - 1, places.start + 1)
    return places
