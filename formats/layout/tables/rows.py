"""Tell which printed lines of a table start a row, and which only carry on its cells."""

from dataclasses import dataclass
from itertools import pairwise

from ..phrases import Phrase
from ..wording import BULLETS, is_number
from .columns import Column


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
        """Whether it has a label and, further on, a number."""
        return 0 in self.cells and bool(self.numbers - {0})

    @property
    def is_bold(self) -> bool:
        return all(phrases[0].words[0].font.is_bold for phrases in self.cells.values())


def rows_of(lines: list[TableLine], columns: list[Column]) -> list[list[TableLine]]:
    """For lines that no rule parts."""
    steps = [below.bottom - line.bottom for line, below in pairwise(lines)]
    row_step = _least_row_step(lines, steps)
    rows = [lines[:1]]
    for step, line in zip(steps, lines[1:], strict=True):
        if _carries_on(rows[-1], line, step, row_step, columns):
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def _least_row_step(lines: list[TableLine], steps: list[float]) -> float:
    """Where rows stand further apart than the lines of a cell, the step between the two. Else 0."""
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
    """Whether the first word below would not have fitted on the line above."""
    upper, lower = above.cells[column], line.cells[column][0]
    if is_number(above.text(column)):
        return False
    needed = upper[-1].right - upper[0].left + lower.words[0].width + 2 * lower.size
    return needed > columns[column].right - columns[column].left
