"""Find where a table without rules may lie: in rows whose gaps line up."""

from collections.abc import Iterator
from itertools import pairwise

from ..geometry import Box, bounds, level_rows
from ..phrases import Phrase
from ..wording import is_caption_or_note, is_number
from .columns import Column, Row, columns_of

# In sizes of the type.
_WIDEST_ROW_GAP = 2.6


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
    if below[0].top - row[0].bottom > (1.2 if len(row) > 1 else 0.6) * size or is_caption_or_note(
        row[0].text
    ):
        return False
    is_within = (
        row[0].left > columns[0].left - 2 * size and row[-1].right < columns[-1].right + 4 * size
    )
    return (
        is_within and row[0].size < 1.2 * size and (len(row) > 1 or row[0].left > columns[0].right)
    )
