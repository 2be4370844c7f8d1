"""Find and read tables without vertical rules: between horizontal ones, or where gaps line up."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from ..geometry import Box, bounds, level_rows
from ..phrases import Phrase
from ..sheet import Rule
from ..wording import is_caption_or_note, is_marker, is_number
from .table import (
    Cells,
    Column,
    Row,
    TableLine,
    column_of,
    columns_of,
    rows_of,
    split_at_gaps,
    touched,
    with_cells_apart,
)

_SHORTEST_RULE = 50
_MOST_RULES = 600

# In ems.
_WIDEST_ROW_GAP = 2.6

_TALLEST_HEADER = 8


def ruled_stacks(rules: list[Rule]) -> list[list[Rule]]:
    """Group the rules that have the same two ends, widest first."""
    stacks: list[list[Rule]] = []
    long = [rule for rule in rules if rule.end - rule.start > _SHORTEST_RULE]
    for rule in long if len(long) < _MOST_RULES else ():
        for stack in stacks:
            if abs(stack[0].start - rule.start) < 6 and abs(stack[0].end - rule.end) < 6:
                # A double rule counts once.
                if rule.at - stack[-1].at > 3:
                    stack.append(rule)
                break
        else:
            stacks.append([rule])
    stacks = [stack for stack in stacks if len(stack) > 1]
    return sorted(stacks, key=lambda stack: stack[0].start - stack[0].end)


def between_rules(
    stack: list[Rule], phrases: list[Phrase], prose: set[Phrase]
) -> Iterator[list[Phrase]]:
    """Yield the phrases of each stretch of bands that hold rows and no running text."""
    span = Box(stack[0].start, stack[0].end, stack[0].at, stack[-1].at)
    near = [phrase for phrase in phrases if phrase.overlaps_across(span)]
    stretch: list[list[Row]] = []
    for upper, lower in pairwise(stack):
        rows = level_rows(phrase for phrase in near if upper.at < phrase.middle_y < lower.at)
        band = Box(span.left, span.right, upper.at, lower.at)
        if _is_tabular(rows, band, prose):
            stretch.append(rows)
        else:
            yield from _with_outer_rows(stretch, near, span, prose)
            stretch = []
    yield from _with_outer_rows(stretch, near, span, prose)


def where_gaps_line_up(phrases: list[Phrase], prose: set[Phrase]) -> Iterator[list[Phrase]]:
    """Yield the phrases of each run of rows that keep to the same columns."""
    obstacles = [phrase for phrase in phrases if phrase in prose]
    rows = level_rows(phrase for phrase in phrases if phrase not in prose)
    start = floor = 0
    while start < len(rows):
        end = _run_end(rows, start, obstacles) if len(rows[start]) > 1 else start
        if end - start < 2:
            start += 1
            continue
        columns = columns_of(rows[start:end])
        while start > floor and _is_header_line(rows[start - 1], rows[start], columns):
            start -= 1
        yield [phrase for row in rows[start:end] for phrase in row]
        start = floor = end


def unruled_cells(phrases: list[Phrase], rules: list[Rule]) -> tuple[Cells, list[Column]]:
    """Return cells and columns. `rules` are the horizontal ones, and the edges of shaded rows."""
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
            indexes = range(len(columns))
            cells.append([[p for line in row for p in line.cells.get(at, ())] for at in indexes])
    return cells, columns


def _is_tabular(rows: list[Row], band: Box, prose: set[Phrase]) -> bool:
    if not rows:
        return band.height < 30
    phrases = [phrase for row in rows for phrase in row]
    if any(p.left < band.left - 8 or p.right > band.right + 2 * p.size for p in phrases):
        return False
    if any(len(row) < 3 and is_caption_or_note(row[0].text) for row in rows):
        return False
    edges = [band.top, *(edge for row in rows for edge in (row[0].top, row[0].bottom)), band.bottom]
    spaces = [end - start for start, end in zip(edges[::2], edges[1::2], strict=True)]
    if max(spaces) > 4 * rows[0][0].size:
        return False
    wide = [row for row in rows if len(row) == 1 and _is_full_line(row[0], band)]
    running = [phrase for phrase in phrases if phrase in prose]
    is_in_columns = any(len(row) > 1 for row in rows)
    return (
        len(wide) <= len(rows) // 12
        and (len(running) < 12 or len(running) < len(phrases) / 2)
        and (is_in_columns or len(rows) < 3 or all(p.width < band.width / 2 for p in phrases))
    )


def _is_full_line(phrase: Phrase, band: Box) -> bool:
    return phrase.width > 0.7 * band.width and phrase.left < band.left + 0.1 * band.width


def _with_outer_rows(
    bands: list[list[Row]], phrases: list[Phrase], span: Box, prose: set[Phrase]
) -> Iterator[list[Phrase]]:
    """Yield the bands' phrases, with a first and a last row that may lie outside the rules."""
    bands = [band for band in bands if band]
    while bands and all(len(row) == 1 and row[0].left < span.left + 20 for row in bands[0]):
        del bands[0]
    while len(bands) > 2 and all(len(row) == 1 for row in bands[-1]):
        del bands[-1]
    rows = [row for band in bands for row in band]
    if not any(len(row) > 1 for row in rows):
        return
    inside = [phrase for row in rows for phrase in row]
    box, columns = Box(*bounds(inside)), columns_of(rows)
    others = [phrase for phrase in phrases if not box.top <= phrase.middle_y <= box.bottom]
    above = level_rows(phrase for phrase in others if phrase.middle_y < box.top)[::-1]
    below = level_rows(phrase for phrase in others if phrase.middle_y > box.bottom)
    inside += _outer_rows(above, rows[0], columns, span, prose)
    inside += _outer_rows(below, rows[-1], columns, span, prose)
    yield inside


def _outer_rows(
    rows: list[Row], last: Row, columns: list[Column], span: Box, prose: set[Phrase]
) -> list[Phrase]:
    """Return the phrases beyond `last` that keep to the columns, with their wrapped lines."""
    taken: list[Phrase] = []
    pending: list[Phrase] = []
    for row in rows:
        size, is_below = last[0].size, row[0].top > last[0].top
        gap = max(row[0].top - last[0].bottom, last[0].top - row[0].bottom) / row[0].size
        is_within = span.left - 2 < row[0].left and row[-1].right < span.right + 2
        if gap > 1.9 or not is_within or not _fits(row, columns) or prose.issuperset(row):
            break
        is_whole = len(row) > max(1, len(columns) / 2) and not is_marker(row[0].text)
        if not is_whole and (gap > 0.5 or row[0].size < 0.95 * size):
            break
        pending += row
        if is_whole or (taken and is_below):
            taken, pending = taken + pending, []
        last = row
    return taken


def _fits(row: Row, columns: list[Column]) -> bool:
    """True if the row keeps to the columns. One cell, such as a centred title, may be in a gap."""
    reaches = [touched(columns, phrase) for phrase in row]
    if any(len(reach) > 1 for reach in reaches) or is_caption_or_note(row[0].text):
        return False
    least = len(row) - 1 if len(row) > 2 else len(row)
    return len({reach.start for reach in reaches if reach}) >= least


def _run_end(rows: list[Row], start: int, obstacles: list[Phrase]) -> int:
    gaps = _gaps(rows[start])
    box = Box(*bounds(rows[start]))
    end, loose = start + 1, 0
    for index in range(start + 1, len(rows)):
        row, above = rows[index], rows[index - 1]
        size, gap = row[0].size, row[0].top - above[0].bottom
        reach = Box(box.left, box.right, above[0].bottom, row[0].top)
        if gap > _WIDEST_ROW_GAP * size or any(map(reach.overlaps, obstacles)):
            break
        if is_caption_or_note(row[0].text) or not 0.7 < size / rows[start][0].size < 1.25:
            break
        narrowed = [_left_open(gap, row) for gap in gaps]
        kept = [gap for gap in narrowed if gap[1] - gap[0] > 0.4 * size]
        if len(row) > 1:
            if len(kept) < 0.6 * len(gaps) or not _share_a_gap(kept, row):
                break
            if len(row) - 1 > len(gaps):
                gaps = _gaps(row)
            elif len(kept) == len(gaps):
                gaps = kept
            box = Box(*bounds([box, *row]))
            end, loose = index + 1, 0
        elif len(kept) == len(gaps) and gap < 0 and not row[0].overlaps_across(above[0]):
            # A cell is centred beside the lines of a taller one.
            end, loose = index + 1, 0
        elif (
            len(kept) == len(gaps)
            and end == index
            and _carries_a_cell_on(row[0], rows[max(start, index - 3) : index], gaps)
        ):
            end = index + 1
        else:
            # A label for the rows below may cross a gap; a line of running text ends the table.
            loose += row[0].left < gaps[0][0]
            is_label = len(gaps) > 1 and row[0].width < 0.6 * box.width
            if loose > 2 or not (is_label or (len(kept) == len(gaps) and gap < 2 * size)):
                break
    return end


def _gaps(row: Row) -> list[tuple[float, float]]:
    return [(first.right, second.left) for first, second in pairwise(row)]


def _left_open(gap: tuple[float, float], row: Row) -> tuple[float, float]:
    """Return the widest part of the gap that the row leaves free."""
    edges = [gap[0]]
    for phrase in row:
        if phrase.left < gap[1] and phrase.right > gap[0]:
            edges += [phrase.left, phrase.right]
    edges.append(gap[1])
    return max(zip(edges[::2], edges[1::2], strict=True), key=lambda part: part[1] - part[0])


def _share_a_gap(gaps: list[tuple[float, float]], row: Row) -> bool:
    return any(row[0].right <= left + 0.1 and right - 0.1 <= row[-1].left for left, right in gaps)


def _carries_a_cell_on(phrase: Phrase, rows: list[Row], gaps: list[tuple[float, float]]) -> bool:
    """True if the phrase continues a cell above it."""
    is_first_column = phrase.left < gaps[0][0]
    # In the first column it may be the next heading, so it must lie closer.
    widest_gap = 0.45 if is_first_column and not phrase.text[0].islower() else 0.8
    return any(
        other.overlaps_across(phrase)
        and phrase.top - other.bottom < widest_gap * phrase.size
        and abs(other.size - phrase.size) < 0.3
        and not is_number(other.text)
        for row in rows
        for other in row
    )


def _is_header_line(row: Row, below: Row, columns: list[Column]) -> bool:
    size = below[0].size
    widest_gap = (1.2 if len(row) > 1 else 0.6) * size
    if below[0].top - row[0].bottom > widest_gap or is_caption_or_note(row[0].text):
        return False
    is_within = (
        row[0].left > columns[0].left - 2 * size and row[-1].right < columns[-1].right + 4 * size
    )
    return (
        is_within and row[0].size < 1.2 * size and (len(row) > 1 or row[0].left > columns[0].right)
    )


def _share(rule: Rule, box: Box) -> float:
    return (min(rule.end, box.right) - max(rule.start, box.left)) / (box.width or 1)


def _line(row: Row, columns: list[Column]) -> TableLine:
    line = TableLine({}, row[0].bottom, row[0].size)
    for phrase in row:
        line.cells.setdefault(column_of(columns, phrase), []).append(phrase)
    return line


def _holds_several_rows(band: list[TableLine], columns: list[Column]) -> bool:
    if len(band) < 2:
        return False
    rows = rows_of(band, columns)
    return sum(any(0 in line.cells for line in row) and len(row[0].cells) > 1 for row in rows) > 1


def _header_height(lines: list[TableLine], breaks: list[int]) -> int:
    """Count the lines above the rule under the header, or else above the first label."""
    heights = [
        index
        for index in breaks[:2]
        if index <= _TALLEST_HEADER and sum(line.is_record for line in lines[:index]) < 2
    ]
    if heights:
        first, next_tier = lines[0], lines[heights[0]]
        is_spanning = 0 not in first.cells or len(first.cells) == 1
        is_subdivided = not next_tier.is_record and len(next_tier.cells) > len(first.cells)
        return heights[-1] if is_spanning and is_subdivided else heights[0]
    for index, line in enumerate(lines[:_TALLEST_HEADER]):
        if 0 in line.cells and not (line.is_bold and lines[0].is_bold and not line.is_record):
            is_last_of_header = index > 0 and not line.is_record and not lines[0].is_bold
            return index + 1 if is_last_of_header and len(line.cells) > 1 else index
    return 0


def _header(rows: list[Row], columns: list[Column], rules: list[Rule]) -> Cells:
    """Return the header: a row for each tier of spanning titles, then one for all other titles."""
    tiers: Cells = []
    last: list[list[Phrase]] = [[] for _ in columns]
    for index, row in enumerate(rows):
        tier: list[list[Phrase]] = [[] for _ in columns]
        below = rows[index + 1 :]
        for phrase in row:
            indexes = _spanned(phrase, row, below, columns, rules)
            if len(indexes) > 1 and below:
                # The lines above it, which were narrower, are its own first lines.
                own = [p for at in indexes for p in last[at] if p.overlaps_across(phrase)]
                last = [[p for p in cell if p not in own] for cell in last]
                tier[indexes.start] += [*own, phrase]
            else:
                last[column_of(columns, phrase)].append(phrase)
        if any(tier):
            tiers.append(tier)
    return [*tiers, last] if rows else []


def _spanned(
    phrase: Phrase, row: Row, below: list[Row], columns: list[Column], rules: list[Rule]
) -> range:
    """Return the columns of the rule that underlines it alone, or else those that it reaches."""
    indexes = touched(columns, phrase)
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
    if not indexes and 0 < indexes.start < len(columns):
        return range(indexes.start - 1, indexes.start + 1)
    return indexes
