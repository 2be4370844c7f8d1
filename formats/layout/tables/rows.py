"""Group a table's printed lines into rows.

Each pair of neighbouring lines gets the best reason there is to join it. They are then joined,
the best reasons first, unless that would put two cells into one.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import pairwise

from .. import tolerances as tol
from ..phrases import Phrase, is_bold
from ..wording import BULLETS, is_figure, is_number, starts_in_mid_sentence
from .columns import Column, Row


@dataclass(slots=True)
class TableLine:
    """The phrases of one printed line, by column."""

    cells: dict[int, list[Phrase]]
    bottom: float
    size: float
    # The columns in which it has a number and nothing else.
    numbers: set[int] = field(init=False)

    def __post_init__(self) -> None:
        self.numbers = {column for column in self.cells if is_number(self.text(column))}

    def text(self, column: int) -> str:
        return " ".join([phrase.text for phrase in self.cells[column]])

    @property
    def is_record(self) -> bool:
        """True if it has a figure after its first column. A year may be a column's title."""
        return any(at and is_figure(self.text(at)) for at in self.numbers)

    @property
    def is_bold(self) -> bool:
        return is_bold(phrases[0] for phrases in self.cells.values())


class _Bond(IntEnum):
    NONE = 0
    # The lower line's first word would not have fitted on the upper.
    FULL_LINE = 1
    # It goes on in mid-sentence too.
    RUNS_ON = 2
    # They are closer than the table's rows.
    CLOSE = 3
    # They overlap, or were drawn as the cells of one row.
    CERTAIN = 4


def table_line(row: Row, column: Callable[[Phrase], int]) -> TableLine:
    """Return the row with each phrase in the column that `column` gives for it."""
    cells: dict[int, list[Phrase]] = {}
    for phrase in row:
        cells.setdefault(column(phrase), []).append(phrase)
    return TableLine(cells, min([phrase.bottom for phrase in row]), row[0].size)


def cells_of(row: list[TableLine], width: int) -> list[list[Phrase]]:
    return [[p for line in row for p in line.cells.get(at, ())] for at in range(width)]


def rows_of(
    lines: list[TableLine], columns: list[Column], breaks: Collection[int] = ()
) -> list[list[TableLine]]:
    """Group the lines into rows. A rule runs above each line whose index is in `breaks`."""
    bonds = _bonds(lines, columns, breaks)
    # For the first and the last line of each row so far, the index of its other end.
    other_end = list(range(len(lines)))
    for at in sorted(filter(bonds.__getitem__, range(len(bonds))), key=lambda at: -bonds[at]):
        first, last = other_end[at], other_end[at + 1]
        if _are_one_row(lines[first : at + 1], lines[at + 1 : last + 1], bonds[at]):
            other_end[first], other_end[last] = last, first
    rows, first = [], 0
    while first < len(lines):
        rows.append(lines[first : other_end[first] + 1])
        first = other_end[first] + 1
    return rows


def _bonds(lines: list[TableLine], columns: list[Column], breaks: Collection[int]) -> list[_Bond]:
    """Return the bond between each line and the next."""
    pairs = list(pairwise(lines))
    have_figures = [bool(upper.numbers & lower.numbers) for upper, lower in pairs]
    if all(have_figures):
        return []
    steps = [(lower.bottom - upper.bottom) / lower.size for upper, lower in pairs]
    are_apart = [_are_plainly_apart(*pair, columns) for pair in pairs]
    row_step = _row_step(steps, have_figures if any(have_figures) else are_apart)
    leading = min((step for step in steps if step > tol.LEAST_LINE_STEP), default=0)
    # Where some lines are closer than the rows, all the lines of a cell are.
    widest = min(row_step - tol.ROW_PADDING, leading + tol.LEADING_SPREAD)
    is_padded, together = leading < widest, _drawn_together(lines)

    def bond(at: int) -> _Bond:
        upper, lower = pairs[at]
        if at + 1 in breaks or have_figures[at]:
            return _Bond.NONE
        if steps[at] < tol.LEAST_LINE_STEP or at in together:
            return _Bond.CERTAIN
        if steps[at] > (widest if is_padded else tol.WIDEST_LINE_STEP):
            return _Bond.NONE
        wrapping = _wrapping(upper, lower, columns)
        # Browsers round each line's place, so a slight difference needs a second witness.
        is_clear = wrapping or steps[at] < row_step - tol.LEADING_SPREAD
        is_alike = upper.is_bold == lower.is_bold and not are_apart[at]
        return _Bond.CLOSE if is_padded and is_clear and is_alike else wrapping

    return list(map(bond, range(len(pairs))))


def _row_step(steps: list[float], are_apart: list[bool]) -> float:
    """Return the usual step from one row to the next, in ems, or 0 if nothing shows it."""
    if known := [step for step, is_apart in zip(steps, are_apart, strict=True) if is_apart]:
        return min(known)
    # Each row has a wrapped cell, so the steps fall into two classes.
    usual = sorted(step for step in steps if step > tol.LEAST_LINE_STEP)
    wider = [step for step in usual if step > usual[0] + tol.ROW_PADDING]
    return wider[0] if wider else 0


def _drawn_together(lines: list[TableLine]) -> set[int]:
    """Return each line that is in one row with the next, as the drawing goes back up from there.

    Most programs draw a table cell by cell, so they climb only to reach the same row's next cell.
    """
    drawn = sorted(
        (phrase.order, at, column)
        for at, line in enumerate(lines)
        for column, phrases in line.cells.items()
        for phrase in phrases
    )
    together: set[int] = set()
    if all(a[2] <= b[2] for a, b in pairwise(drawn)) and _are_several_rows(lines):
        return together
    for (_, lower, before), (_, upper, column) in pairwise(drawn):
        if upper < lower and column > before:
            span = lines[upper : lower + 1]
            if _are_several_rows(span) or any(a.numbers & b.numbers for a, b in pairwise(span)):
                # It is drawn column by column.
                return set()
            together.update(range(upper, lower))
    return together


def _are_several_rows(lines: list[TableLine]) -> bool:
    return sum(0 in line.cells and len(line.cells) > 1 for line in lines) > 2


def _are_plainly_apart(upper: TableLine, lower: TableLine, columns: list[Column]) -> bool:
    """True if each has its own label or figure, and not all of the lower can have wrapped."""
    shared = upper.cells.keys() & lower.cells.keys()
    are_records = upper.is_record and lower.is_record
    are_labelled = 0 in shared and min(len(upper.cells), len(lower.cells)) > 1
    if are_records and are_labelled:
        return True
    return (are_records or are_labelled) and not all(
        _wraps(upper, lower, at, columns) for at in shared
    )


def _wrapping(upper: TableLine, lower: TableLine, columns: list[Column]) -> _Bond:
    shared = upper.cells.keys() & lower.cells.keys()
    if not shared or any(_is_bold(upper, at) != _is_bold(lower, at) for at in shared):
        return _Bond.NONE
    if all(lower.text(at)[0] in BULLETS for at in lower.cells):
        return _Bond.RUNS_ON
    if not all(_wraps(upper, lower, at, columns) for at in shared):
        return _Bond.NONE
    # A line that fills most columns, one of them under a single word, is a row of its own.
    if len(shared) >= max(3, len(columns) - 1) and any(" " not in upper.text(at) for at in shared):
        return _Bond.NONE
    runs_on = all(
        starts_in_mid_sentence(lower.text(at)) or upper.text(at)[-1] in ",-&/" for at in shared
    )
    return _Bond.RUNS_ON if runs_on else _Bond.FULL_LINE


def _are_one_row(upper: list[TableLine], lower: list[TableLine], bond: _Bond) -> bool:
    """False if the two runs of lines each have a cell of their own in some column."""
    above = {at: line for line in upper for at in line.cells}
    below = {at: line for line in reversed(lower) for at in line.cells}
    for at in above.keys() & below.keys():
        one, other = above[at], below[at]
        if at in one.numbers and at in other.numbers:
            return False
        is_interrupted = one is not upper[-1] or other is not lower[0]
        if is_interrupted and bond < _Bond.CERTAIN:
            return False
    if bond >= _Bond.CLOSE:
        return True
    # A small first letter shows a wrapped line only where the cells start with capitals.
    if bond is _Bond.RUNS_ON and not starts_in_mid_sentence(upper[0].text(min(upper[0].cells))):
        return True
    # Otherwise one of the two must be only the rest, or the start, of some of the other's cells.
    is_rest = below.keys() < above.keys() and (0 not in below or len(below) == 1)
    return is_rest or (len(above) == 1 and bond is _Bond.RUNS_ON)


def _is_bold(line: TableLine, column: int) -> bool:
    return all(word.font.is_bold for word in line.cells[column][0].words)


def _wraps(above: TableLine, line: TableLine, column: int, columns: list[Column]) -> bool:
    """True if the first word below would not have fitted on the line above."""
    upper, lower = above.cells[column], line.cells[column][0]
    if column in above.numbers:
        return False
    needed = upper[-1].right - upper[0].left + lower.words[0].width + tol.WRAP_SLACK * lower.size
    own = columns[column]
    room = own.right - own.left
    # The longest of a few short texts says little about the width, so count the white space too.
    if sum([len(phrase.words) for phrase in upper]) <= 2 and upper[0].text.isascii():
        neighbours = (*columns[:column][-1:], *columns[column + 1 :][:1])
        room += (
            min(max(own.left - other.right, other.left - own.right) for other in neighbours)
            if neighbours
            else 0
        )
    return needed > room
