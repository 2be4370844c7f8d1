"""A table on its page."""

from dataclasses import dataclass, field
from statistics import median_high

from .. import tolerances as tol
from ..geometry import Box, bounds, level_rows
from ..lines import Line, line_of
from ..phrases import Phrase
from ..sheet import Font
from ..wording import is_right_to_left
from .columns import Column

Cells = list[list[list[Phrase]]]


@dataclass(slots=True, eq=False)
class PageTable(Box):
    # The lines of each cell of each row.
    rows: list[list[list[Line]]]
    columns: list[Column]
    order: int
    font: Font
    # Its lines, if it has no rules and is monospaced, and so may be code after all.
    as_code: list[Line] = field(default_factory=list)
    title_lines: list[str] = field(default_factory=list)

    @property
    def texts(self) -> list[list[str]]:
        return [[" ".join(line.text for line in cell) for cell in row] for row in self.rows]

    @property
    def pieces(self) -> tuple[str, ...]:
        """Return all its text as one piece, to compare as a line's pieces are."""
        return (" ".join(text for row in self.texts for text in row if text),)


def table_of(cells: Cells, columns: list[Column]) -> PageTable:
    phrases = [phrase for row in cells for cell in row for phrase in cell]
    rows = [[_cell_lines(cell) for cell in row] for row in cells if any(row)]
    lettered = [phrase.text for phrase in phrases if any(map(str.isalpha, phrase.text))]
    if sum(map(is_right_to_left, lettered)) > tol.LEFTWARD_CELLS * len(lettered):
        rows = [row[::-1] for row in rows]
    order = median_high(phrase.order for phrase in phrases)
    font = sorted(phrase.words[0].font for phrase in phrases)[len(phrases) // 2]
    return PageTable(*bounds(phrases), rows, columns, order, font)


def _cell_lines(phrases: list[Phrase]) -> list[Line]:
    if len(phrases) < 2:
        return [line_of(phrases)] if phrases else []
    return [line_of(sorted(row, key=lambda phrase: phrase.order)) for row in level_rows(phrases)]
