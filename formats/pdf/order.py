"""Put a page's lines in reading order. The order of drawing stands unless the layout refutes it."""

from statistics import median

from .geometry import Box, Cell, Line, bounds, line_of
from .words import RIGHT_TO_LEFT

# Past this, the page is a map or a diagram, with no order to find.
_MOST_RUNS = 120
_SHORTEST_PROSE = 22


def in_reading_order(lines: list[Line], is_form: bool) -> list[list[Line]]:
    """Runs of lines that lie one under another."""
    rows = _by_rows(lines)
    runs = _runs(_columns_apart(rows if is_form or _is_scattered_table(lines, rows) else lines))
    if not 1 < len(runs) <= _MOST_RUNS:
        return runs
    boxes = [Box(*bounds(run)) for run in runs]
    if sum(bool(RIGHT_TO_LEFT.search(line.text)) for line in lines) > len(lines) / 2:
        boxes = [Box(-box.right, -box.left, box.top, box.bottom) for box in boxes]
    is_prose = [len(run) > 2 and _is_prose([line.cells[0] for line in run]) for run in runs]
    earlier = {
        index: {
            other
            for other, rival in enumerate(boxes)
            if (rival.bottom <= box.top and rival.overlaps_across(box))
            or (is_prose[index] and is_prose[other] and _is_earlier_column(rival, box, boxes))
        }
        for index, box in enumerate(boxes)
    }
    ordered = []
    while earlier:
        index = min(earlier, key=lambda run: (not earlier[run].isdisjoint(earlier), run))
        del earlier[index]
        ordered.append(runs[index])
    return ordered


def _is_scattered_table(lines: list[Line], rows: list[Line]) -> bool:
    """Whether the page is a table whose cells were not drawn row by row."""
    wide = [row for row in rows if len(row.cells) > 3]
    if len(lines) < 1.5 * len(rows) or len(wide) < max(3, len(rows) / 2):
        return False
    return median(len(cell.text) for row in wide for cell in row.cells) < _SHORTEST_PROSE


def _by_rows(lines: list[Line]) -> list[Line]:
    """Top to bottom and left to right, which puts a form's values beside their labels."""
    rows: list[Line] = []
    for line in sorted(lines, key=lambda line: line.top + line.bottom):
        if rows and rows[-1].is_level_with(line):
            cells = sorted(rows[-1].cells + line.cells, key=lambda cell: cell.left)
            rows[-1] = line_of(cells, rows[-1])
        else:
            rows.append(line)
    return rows


def _is_earlier_column(first: Box, second: Box, boxes: list[Box]) -> bool:
    if first.right > second.left:
        return False
    upper, lower = min(first.bottom, second.bottom), max(first.top, second.top)
    return not any(
        upper <= box.top <= lower and box.overlaps_across(first) and box.overlaps_across(second)
        for box in boxes
    )


def _runs(lines: list[Line]) -> list[list[Line]]:
    runs: list[list[Line]] = []
    for line in lines:
        last = runs[-1][-1] if runs else None
        is_below = last and last.top < line.top < last.bottom + 2 * min(line.size, last.size)
        # The rows of a table may fill different columns.
        if last and is_below and (line.overlaps_across(last) or len(last.cells + line.cells) > 2):
            runs[-1].append(line)
        else:
            runs.append([line])
    return runs


def _columns_apart(lines: list[Line]) -> list[Line]:
    """Some programs draw each line of the page right across its columns."""
    result: list[Line] = []
    start = 0
    while start < len(lines):
        end, columns = _stretch_in_columns(lines, start)
        if end - start > 3 and all(_is_prose([cell for cell, _ in column]) for column in columns):
            result += [line_of([cell], line) for column in columns for cell, line in column]
        else:
            result += lines[start:end]
        start = end
    return result


def _stretch_in_columns(lines: list[Line], start: int) -> tuple[int, list[list[tuple[Cell, Line]]]]:
    """How far the gaps in the first line run down the page, and the cells between them."""
    cells = sorted(lines[start].cells, key=lambda cell: cell.left)
    if not 1 < len(cells) < 5:
        return start + 1, [[]]
    edges = [cell.left - 2 * lines[start].size for cell in cells[1:]]
    columns: list[list[tuple[Cell, Line]]] = [[] for _ in cells]
    for end, line in enumerate(lines[start:], start):
        places = [sum(cell.left > edge for edge in edges) for cell in line.cells]
        ends = [sum(cell.right > edge + 2 * line.size for edge in edges) for cell in line.cells]
        if end > start and (line.top < lines[end - 1].top or any(map(int.__lt__, places, ends))):
            return end, columns
        for place, cell in zip(places, line.cells, strict=True):
            columns[place].append((cell, line))
    return len(lines), columns


def _is_prose(cells: list[Cell]) -> bool:
    """Whether these are the lines of running text: long, alike in width, and not each a phrase."""
    if len(cells) < 3 or median(len(cell.text) for cell in cells) < _SHORTEST_PROSE:
        return False
    widths = [cell.right - cell.left for cell in cells]
    continuing = sum(cell.text[:1].isalpha() and not cell.text[0].isupper() for cell in cells)
    return median(widths) > 0.8 * max(widths) and continuing > 0.3 * len(cells)
