"""Find where tables without vertical rules may lie: between rules, or where gaps line up."""

from collections.abc import Iterator
from itertools import pairwise
from operator import sub

from ..geometry import Box, bounds, level_rows
from ..phrases import Phrase
from ..sheet import Rule
from ..wording import CAPTION, SOURCE_NOTE, is_marker, is_number
from .columns import Column, Row, columns_of, touched

_SHORTEST_RULE = 50
_MOST_RULES = 600
# In sizes of the type.
_WIDEST_ROW_GAP = 2.6


def ruled_stacks(rules: list[Rule]) -> list[list[Rule]]:
    """Groups of rules with the same two ends, widest first."""
    stacks: list[list[Rule]] = []
    long = [rule for rule in rules if rule.end - rule.start > _SHORTEST_RULE]
    for rule in long if len(long) < _MOST_RULES else ():
        for stack in stacks:
            if abs(stack[0].start - rule.start) < 6 and abs(stack[0].end - rule.end) < 6:
                stack += [rule] if rule.at - stack[-1].at > 3 else []
                break
        else:
            stacks.append([rule])
    stacks = [stack for stack in stacks if len(stack) > 1]
    return sorted(stacks, key=lambda stack: stack[0].start - stack[0].end)


def between_rules(
    stack: list[Rule], phrases: list[Phrase], prose: set[Phrase]
) -> Iterator[list[Phrase]]:
    """The phrases of each stretch of bands that hold rows and no running text."""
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


def _is_tabular(rows: list[Row], band: Box, prose: set[Phrase]) -> bool:
    if not rows:
        return band.height < 30
    phrases = [phrase for row in rows for phrase in row]
    if any(p.left < band.left - 8 or p.right > band.right + 2 * p.size for p in phrases):
        return False
    if any(len(row) < 3 and _is_caption(row[0]) for row in rows):
        return False
    edges = [band.top, *(edge for row in rows for edge in (row[0].top, row[0].bottom)), band.bottom]
    if max(map(sub, edges[1::2], edges[::2])) > 4 * rows[0][0].size:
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


def _is_caption(phrase: Phrase) -> bool:
    return bool(CAPTION.match(phrase.text) or SOURCE_NOTE.match(phrase.text))


def _with_outer_rows(
    bands: list[list[Row]], phrases: list[Phrase], span: Box, prose: set[Phrase]
) -> Iterator[list[Phrase]]:
    """Rules may stand only between the rows, with the first and the last row outside them."""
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
    for outer, last in ((above, rows[0]), (below, rows[-1])):
        taken: list[Phrase] = []
        for row in outer:
            gap = max(row[0].top - last[0].bottom, last[0].top - row[0].bottom) / row[0].size
            is_within = span.left - 2 < row[0].left and row[-1].right < span.right + 2
            if gap > 1.9 or not is_within or not _fits(row, columns) or prose.issuperset(row):
                break
            is_whole = len(row) > max(1, len(columns) / 2) and not is_marker(row[0].text)
            if not is_whole and (gap > 0.5 or not inside[0].size * 0.95 < row[0].size):
                break
            taken += row
            if is_whole or (outer is below and inside[-1] in last and last is not rows[-1]):
                inside, taken = inside + taken, []
            last = row
    yield inside


def _fits(row: Row, columns: list[Column]) -> bool:
    places = [touched(columns, phrase) for phrase in row]
    is_one_each = all(len(place) < 2 for place in places)
    return (
        is_one_each
        and not _is_caption(row[0])
        and len({p.start for p in places if p}) >= len(row) - (len(row) > 2)
    )


def where_gaps_line_up(phrases: list[Phrase], prose: set[Phrase]) -> Iterator[list[Phrase]]:
    """The phrases of each run of rows that keep to the same columns."""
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
        if _is_caption(row[0]) or not 0.7 < size / rows[start][0].size < 1.25:
            break
        narrowed = [_left_open(gap, row) for gap in gaps]
        kept = [gap for gap in narrowed if gap[1] - gap[0] > 0.4 * size]
        if len(row) > 1:
            if len(kept) < 0.6 * len(gaps) or not _share_a_gap(kept, row):
                break
            gaps = (
                _gaps(row) if len(row) - 1 > len(gaps) else kept if len(kept) == len(gaps) else gaps
            )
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
    """The widest part of the gap that the row leaves free."""
    edges = [gap[0]]
    for phrase in row:
        if phrase.left < gap[1] and phrase.right > gap[0]:
            edges += [phrase.left, phrase.right]
    edges.append(gap[1])
    return max(zip(edges[::2], edges[1::2], strict=True), key=lambda part: part[1] - part[0])


def _share_a_gap(gaps: list[tuple[float, float]], row: Row) -> bool:
    return any(row[0].right <= left + 0.1 and right - 0.1 <= row[-1].left for left, right in gaps)


def _carries_a_cell_on(phrase: Phrase, rows: list[Row], gaps: list[tuple[float, float]]) -> bool:
    """In the first column, it could as well be the heading that follows the table."""
    is_first_column = phrase.left < gaps[0][0]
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
    if below[0].top - row[0].bottom > (1.2 if len(row) > 1 else 0.6) * size or _is_caption(row[0]):
        return False
    is_within = (
        row[0].left > columns[0].left - 2 * size and row[-1].right < columns[-1].right + 4 * size
    )
    return (
        is_within and row[0].size < 1.2 * size and (len(row) > 1 or row[0].left > columns[0].right)
    )
