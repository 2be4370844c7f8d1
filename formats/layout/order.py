"""Put a page's lines in reading order: the order of drawing, unless their positions refute it."""

from bisect import bisect_left

from . import tolerances as tol
from .geometry import Box, bounds, level_rows
from .lines import Line, grouped_as_drawn, line_of
from .phrases import Phrase
from .prose import is_prose
from .tables.table import PageTable
from .wording import is_right_to_left

# Lines that lie one under another, or a table.
Run = list[Line] | PageTable


def in_reading_order(phrases: list[Phrase], tables: list[PageTable], is_form: bool) -> list[Run]:
    """Return the page's runs in order. A form is read by rows, to keep values beside labels."""
    groups = level_rows(phrases) if is_form else grouped_as_drawn(phrases)
    runs = _runs([line_of(group) for group in _columns_apart(groups)], tables)
    if not 1 < len(runs) <= tol.MOST_RUNS:
        return runs
    boxes = [Box(*bounds(run if isinstance(run, list) else [run])) for run in runs]
    if sum(is_right_to_left(phrase.text) for phrase in phrases) > len(phrases) / 2:
        boxes = [Box(-box.right, -box.left, box.top, box.bottom) for box in boxes]
    is_text = [isinstance(run, list) and is_prose(run) for run in runs]
    sizes = [(run[0] if isinstance(run, list) else run).font.size for run in runs]

    def is_before(first: int, second: int) -> bool:
        one, other = boxes[first], boxes[second]
        if _is_above(one, other):
            return True
        if is_text[first] and is_text[second] and _is_earlier_column(one, other, boxes):
            return True
        is_title = sizes[first] > tol.TITLE_SIZE * sizes[second]
        return is_title and _is_side_heading(one, other, sizes[first])

    indexes = range(len(runs))
    earlier = {index: {other for other in indexes if is_before(other, index)} for index in indexes}
    ordered = []
    while earlier:
        index = min(earlier, key=lambda run: (not earlier[run].isdisjoint(earlier), run))
        del earlier[index]
        ordered.append(runs[index])
    return ordered


def _is_above(upper: Box, lower: Box) -> bool:
    is_higher = upper.top < lower.top and upper.bottom <= lower.top + tol.TOUCH
    return is_higher and upper.overlaps_across(lower)


def _is_earlier_column(first: Box, second: Box, boxes: list[Box]) -> bool:
    if first.right > second.left:
        return False
    upper, lower = min(first.bottom, second.bottom), max(first.top, second.top)
    return not any(
        upper <= box.top <= lower and box.overlaps_across(first) and box.overlaps_across(second)
        for box in boxes
    )


def _is_side_heading(title: Box, text: Box, size: float) -> bool:
    return title.right < text.left and abs(title.top - text.top) < tol.RUN_GAP * size


def _runs(lines: list[Line], tables: list[PageTable]) -> list[Run]:
    runs: list[Run] = []
    waiting = sorted(tables, key=lambda table: -table.order)
    for line in lines:
        while waiting and waiting[-1].order < line.order:
            runs.append(waiting.pop())
        if runs and isinstance(run := runs[-1], list) and _is_next_below(run[-1], line, lines):
            run.append(line)
        else:
            runs.append([line])
    return runs + waiting[::-1]


def _is_next_below(last: Line, line: Line, lines: list[Line]) -> bool:
    size, gap = min(line.font.size, last.font.size), line.top - last.bottom
    if line.top <= last.top or gap > tol.RUN_GAP * size or not line.overlaps_across(last):
        return False
    if gap < size or len(lines) > tol.MOST_LINES:
        return True
    # A line that was drawn earlier or later may lie between the two.
    between = Box(line.left, line.right, last.bottom, line.top)
    return not any(map(between.holds_middle_of, lines))


def _columns_apart(lines: list[list[Phrase]]) -> list[list[Phrase]]:
    """Split lines that were drawn right across several columns of prose, as some programs do."""
    result: list[list[Phrase]] = []
    start = 0
    while start < len(lines):
        end, columns = _stretch_in_columns(lines, start)
        if all(is_prose(column) for column in columns):
            result += [line for column in columns for line in grouped_as_drawn(column)]
        else:
            result += lines[start:end]
        start = end
    return result


def _stretch_in_columns(lines: list[list[Phrase]], start: int) -> tuple[int, list[list[Phrase]]]:
    """Return the index where the gaps of line `start` end, and the phrases of each column."""
    first = sorted(lines[start], key=lambda phrase: phrase.left)
    if len(first) == 1:
        return start + 1, [[]]
    # Each column's first line may be indented, so later ones may start further left.
    indent = tol.FIRST_LINE_INDENT * first[0].size
    edges = [phrase.left for phrase in first[1:]]
    columns: list[list[Phrase]] = [[] for _ in first]
    for end in range(start, len(lines)):
        line = lines[end]
        starts = [bisect_left(edges, phrase.left + indent) for phrase in line]
        ends = [bisect_left(edges, phrase.right) for phrase in line]
        is_above = line[0].top < lines[end - 1][0].top
        if end > start and (is_above or any(map(int.__lt__, starts, ends))):
            return end, columns
        for index, phrase in zip(starts, line, strict=True):
            columns[index].append(phrase)
    return len(lines), columns
