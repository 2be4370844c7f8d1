"""A table on its page, and how its phrases are sorted into columns and rows."""

from bisect import bisect_right, insort
from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter

from ..geometry import Box, bounds, level_rows
from ..lines import Line, line_of
from ..phrases import Phrase, cut, phrase_of
from ..sheet import Font, Word
from ..wording import BULLETS, is_marker, is_number, is_right_to_left

_RIGHT = attrgetter("right")
_CURRENCIES = ("$", "€", "£", "¥")

Row = list[Phrase]
Cells = list[list[list[Phrase]]]


@dataclass(slots=True)
class Column:
    """A column's edges, as far apart as the phrases that lie in it alone."""

    left: float
    right: float


@dataclass(slots=True, eq=False)
class PageTable(Box):
    # The lines of each cell of each row.
    rows: list[list[list[Line]]]
    columns: list[Column]
    order: int
    font: Font
    # Its lines, if it has no rules and is monospaced, and so may be code after all.
    as_code: list[Line] = field(default_factory=list)

    @property
    def texts(self) -> list[list[str]]:
        return [[" ".join(line.text for line in cell) for cell in row] for row in self.rows]

    @property
    def pieces(self) -> tuple[str, ...]:
        """Return all its text as one piece, to compare as a line's pieces are."""
        return (" ".join(text for row in self.texts for text in row if text),)


@dataclass(slots=True)
class TableLine:
    """The phrases of one printed line, by column."""

    cells: dict[int, list[Phrase]]
    bottom: float
    size: float

    def text(self, column: int) -> str:
        return " ".join([phrase.text for phrase in self.cells[column]])

    @property
    def numbers(self) -> set[int]:
        return {column for column in self.cells if is_number(self.text(column))}

    @property
    def is_record(self) -> bool:
        """True if it has a label and, further on, a number."""
        return 0 in self.cells and bool(self.numbers - {0})

    @property
    def is_bold(self) -> bool:
        return all(phrases[0].words[0].font.is_bold for phrases in self.cells.values())


def table_of(cells: Cells, columns: list[Column]) -> PageTable:
    phrases = [phrase for row in cells for cell in row for phrase in cell]
    rows = [[_cell_lines(cell) for cell in row] for row in cells if any(row)]
    if sum(is_right_to_left(phrase.text) for phrase in phrases) > 0.6 * sum(
        any(map(str.isalpha, phrase.text)) for phrase in phrases
    ):
        rows = [row[::-1] for row in rows]
    order = sorted(phrase.order for phrase in phrases)[len(phrases) // 2]
    font = sorted(phrase.words[0].font for phrase in phrases)[len(phrases) // 2]
    return PageTable(*bounds(phrases), rows, columns, order, font)


def touched(columns: list[Column], phrase: Phrase) -> range:
    """Return the columns that the phrase reaches into. An empty range starts at the next column."""
    first = last = bisect_right(columns, phrase.left + 0.5, key=_RIGHT)
    while last < len(columns) and columns[last].left < phrase.right - 0.5:
        last += 1
    return range(first, last)


def column_of(columns: list[Column], phrase: Phrase) -> int:
    reach = touched(columns, phrase)
    return min(reach.start, len(columns) - 1)


def with_cells_apart(row: Row) -> Row:
    """Split numbers that are barely more than a space apart, and join a far-off $ to its number."""
    cells: Row = []
    for phrase in row:
        for piece in cut(phrase, _are_separate_numbers):
            if cells and cells[-1].text in _CURRENCIES and is_number(piece.text):
                piece = phrase_of(cells.pop().words + piece.words, piece.order)
            cells.append(piece)
    return cells


def columns_of(rows: list[Row]) -> list[Column]:
    """Find the columns: the fullest rows set them, and the others widen them or add more."""
    columns: list[Column] = []
    for row in sorted(rows, key=lambda row: (-len(row), sum(phrase.width for phrase in row))):
        for phrase in row:
            reach = touched(columns, phrase)
            if not reach and (len(row) > 1 or not _lies_between(columns, reach.start)):
                insort(columns, Column(phrase.left, phrase.right), key=lambda column: column.left)
            elif len(reach) == 1:
                column = columns[reach.start]
                column.left = min(column.left, phrase.left)
                column.right = max(column.right, phrase.right)
    return _without_false_gaps(columns, rows)


def clear_columns(rows: list[Row]) -> list[Column]:
    """Return only the columns that most rows show. Between two rules, a gap is seldom a column."""
    columns = columns_of(rows)
    kept = columns[:1]
    for index, column in enumerate(columns[1:], start=1):
        pairs = [
            (first, second)
            for row in rows
            for first, second in pairwise(row)
            if column_of(columns, first) < index <= column_of(columns, second)
            and first.right < column.left
        ]
        is_list = all(
            is_marker(first.text) and not is_number(second.text) for first, second in pairs
        )
        if len(pairs) >= max(3, len(rows) / 2) and not is_list:
            kept.append(column)
        else:
            kept[-1].right = column.right
    return kept


def split_at_gaps(phrase: Phrase, columns: list[Column]) -> list[Phrase]:
    """Split cells that stand only a space apart, where each lines up with its column."""
    reach = touched(columns, phrase)

    def starts_cell(before: Word, word: Word) -> bool:
        for last, column in pairwise(columns[reach.start : reach.stop]):
            is_across_gap = before.right < column.left + 1 and last.right - 1 < word.left
            is_in_line = abs(word.left - column.left) < 0.3 and not word.text[0].islower()
            if is_in_line or (is_across_gap and _is_over_a_space(before, word)):
                return not word.is_attached
        return False

    return cut(phrase, starts_cell) if len(reach) > 1 else [phrase]


def rows_of(lines: list[TableLine], columns: list[Column]) -> list[list[TableLine]]:
    """Group into rows the lines that no rule separates."""
    steps = [below.bottom - line.bottom for line, below in pairwise(lines)]
    row_step = _least_row_step(lines, steps)
    rows = [lines[:1]]
    for step, line in zip(steps, lines[1:], strict=True):
        if _carries_on(rows[-1], line, step, row_step, columns):
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def _cell_lines(phrases: list[Phrase]) -> list[Line]:
    if len(phrases) < 2:
        return [line_of(phrases)] if phrases else []
    return [line_of(sorted(row, key=lambda phrase: phrase.order)) for row in level_rows(phrases)]


def _are_separate_numbers(before: Word, word: Word) -> bool:
    if not _is_over_a_space(before, word):
        return False
    return is_number(before.text) and (is_number(word.text) or word.text in _CURRENCIES)


def _is_over_a_space(before: Word, word: Word) -> bool:
    return word.left - before.right > (0.7 if word.font.is_monospaced else 0.42) * word.font.size


def _lies_between(columns: list[Column], index: int) -> bool:
    return 0 < index < len(columns)


def _without_false_gaps(columns: list[Column], rows: list[Row]) -> list[Column]:
    """Join neighbours that no row fills both of, or that more rows cross than part."""
    while len(columns) > 1:
        filled = [0] * len(columns)
        parted, crossed = filled.copy(), filled.copy()
        for row in rows:
            reaches = [touched(columns, phrase) for phrase in row]
            starts = {reach.start for reach in reaches if reach}
            for reach in reaches:
                if len(reach) == 1:
                    filled[reach.start] += 1
                if reach and reach.stop in starts:
                    parted[reach.stop - 1] += 1
                is_label = len(row) == 1 and reach.start == 0 and len(columns) > 2
                for index in () if is_label else reach[:-1]:
                    crossed[index] += 1
        false = [
            index
            for index in range(len(columns) - 1)
            if (not parted[index] and min(filled[index : index + 2]) <= max(2, len(rows) / 5))
            or crossed[index] > parted[index]
        ]
        if not false:
            break
        index = min(false, key=lambda index: columns[index + 1].left - columns[index].right)
        columns[index : index + 2] = [Column(columns[index].left, columns[index + 1].right)]
    return columns


def _least_row_step(lines: list[TableLine], steps: list[float]) -> float:
    """Return the spacing that separates rows from the wrapped lines of a cell, or else 0."""
    size = sorted(line.size for line in lines)[len(lines) // 2]
    usual = sorted(step for step in steps if step > 0.85 * size)
    if not usual or usual[0] > 1.6 * size:
        return 0.0
    for tight, loose in pairwise(usual):
        if loose - tight > 0.12 * size:
            least = (tight + loose) / 2
            # With rows among the tight lines too, the wider steps only set groups apart.
            tight_rows = sum(
                step < least and _is_plainly_new(above, line)
                for step, (above, line) in zip(steps, pairwise(lines), strict=True)
            )
            return least if tight_rows <= sum(step > least for step in steps) / 4 else 0.0
    return 0.0


def _is_plainly_new(above: TableLine, line: TableLine) -> bool:
    if above.numbers & line.numbers:
        return True
    shared = above.cells.keys() & line.cells.keys()
    return len(shared) > 1 and any(
        " " not in above.text(column) and line.text(column)[0].isupper() for column in shared
    )


def _carries_on(
    row: list[TableLine], line: TableLine, step: float, row_step: float, columns: list[Column]
) -> bool:
    latest = {column: earlier for earlier in row for column in earlier.cells}
    shared = [column for column in line.cells if column in latest]
    if any(is_number(latest[column].text(column)) for column in line.numbers if column in latest):
        return False
    # A cell that is centred beside a taller one lies between that one's lines.
    if step < 0.8 * line.size:
        return True
    if step > (row_step or 1.7 * line.size):
        return False
    if any(_is_bold(latest[column], column) != _is_bold(line, column) for column in shared):
        return bool(row_step) and 0 not in line.cells
    wrapped = [_wraps(latest[column], line, column, columns) for column in shared]
    if row_step:
        return not _is_plainly_new(row[-1], line) or (all(wrapped) and 0 not in line.cells)
    if 0 not in line.cells:
        is_filling = len(line.cells) >= max(2, len(columns) - 1)
        starts = [line.text(column)[0] for column in shared]
        return len(shared) == len(line.cells) and (
            all(start.islower() for start in starts)
            or (all(wrapped) and not is_filling)
            or all(start in BULLETS for start in starts)
        )
    if 0 not in latest:
        return False
    label, rest = latest[0].text(0), line.text(0)
    is_partial = len(line.cells) < len(latest) or len(latest) == 1
    opening = row[0].text(min(row[0].cells))
    is_run_on = (rest[0].islower() or rest[0] == "(") and not opening[0].islower()
    return all(wrapped) and (is_run_on or (is_partial and label.endswith((",", "-", "&", "/"))))


def _is_bold(line: TableLine, column: int) -> bool:
    return all(word.font.is_bold for word in line.cells[column][0].words)


def _wraps(above: TableLine, line: TableLine, column: int, columns: list[Column]) -> bool:
    """True if the first word below would not have fitted on the line above."""
    upper, lower = above.cells[column], line.cells[column][0]
    if is_number(above.text(column)):
        return False
    needed = upper[-1].right - upper[0].left + lower.words[0].width + 2 * lower.size
    return needed > columns[column].right - columns[column].left
