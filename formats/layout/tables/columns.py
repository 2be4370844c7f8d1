"""Find a table's columns from where its phrases stand, and from its row of titles."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter

from .. import tolerances as tol
from ..geometry import Box
from ..phrases import Phrase, cut, phrase_of
from ..sheet import Word
from ..wording import is_number

_RIGHT = attrgetter("right")
_CURRENCIES = ("$", "€", "£", "¥")

# The phrases of one printed line, from left to right.
Row = list[Phrase]


@dataclass(slots=True, eq=False)
class Column:
    """A column's edges, as far apart as the phrases that lie in it alone."""

    left: float
    right: float
    # Those phrases, by the baseline of their row.
    members: dict[float, Phrase] = field(default_factory=dict)

    def absorb(self, other: "Column") -> None:
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)
        self.members |= other.members

    def is_parted_from(self, other: "Column") -> bool:
        """True if some row fills both."""
        return not self.members.keys().isdisjoint(other.members.keys())

    @property
    def is_flush_right(self) -> bool:
        """True if its cells end alike and start unevenly, or are sums."""
        cells = self.members.values()
        if any(cell.left > self.left + tol.TOUCH for cell in cells):
            return all(cell.right > self.right - tol.TOUCH for cell in cells)
        return all(is_number(cell.text) and not cell.text.isdecimal() for cell in cells)

    @property
    def holds_figures(self) -> bool:
        return sum(is_number(each.text) for each in self.members.values()) > len(self.members) / 2


def touched(columns: list[Column], box: Box | Column) -> range:
    """Return the columns that the box reaches into. An empty range starts at the next column."""
    first = last = bisect_right(columns, box.left + tol.TOUCH, key=_RIGHT)
    while last < len(columns) and columns[last].left < box.right - tol.TOUCH:
        last += 1
    return range(first, last)


def column_of(columns: list[Column], phrase: Phrase) -> int:
    return min(touched(columns, phrase).start, len(columns) - 1)


def are_aligned(one: Box | Column, other: Box | Column, tolerance: float) -> bool:
    """True if they share their left edge, their right edge or their middle."""
    left, right = one.left - other.left, one.right - other.right
    return min(abs(left), abs(right), abs(left + right) / 2) < tolerance


def with_cells_apart(row: Row) -> Row:
    """Split numbers that are barely more than a space apart, and join a far-off $ to its number."""
    cells: Row = []
    for phrase in row:
        for piece in cut(phrase, _are_separate_numbers) if phrase.words[1:] else [phrase]:
            if cells and cells[-1].text in _CURRENCIES and is_number(piece.text):
                piece = phrase_of(cells.pop().words + piece.words, piece.order)
            cells.append(piece)
    return cells


def split_at_gaps(row: Row, columns: list[Column]) -> Row:
    """Split cells that stand only a space apart, where each lines up with its column."""
    return [piece for phrase in row for piece in _split(phrase, columns)]


def crosses_gutter(phrase: Phrase, columns: list[Column]) -> bool:
    """True if it runs across white space that parts two cells of some row."""
    reach = touched(columns, phrase)
    return len(reach) > 1 and any(
        columns[at].is_parted_from(other) for at in reach for other in columns[at + 1 : reach.stop]
    )


def add_row(columns: list[Column], row: Row) -> int:
    """Widen, join and add columns to hold the row. Return how many of its phrases span several."""
    spanning = 0
    for phrase in row:
        reach = touched(columns, phrase)
        if len(reach) == 1:
            column = columns[reach.start]
            column.left, column.right = (
                min(column.left, phrase.left),
                max(column.right, phrase.right),
            )
            column.members[row[0].bottom] = phrase
        elif reach and (len(row) == 1 or crosses_gutter(phrase, columns)):
            spanning += 1
        # A title for the rows below may stand anywhere between the columns.
        elif len(row) > 1 or not 0 < reach.start < len(columns) or is_number(phrase.text):
            add_column(columns, phrase, row)
    return spanning


def add_column(columns: list[Column], phrase: Phrase, row: Row) -> None:
    """Add a column for a phrase of the row, joined with all those that it reaches into."""
    reach = touched(columns, phrase)
    column = Column(phrase.left, phrase.right, {row[0].bottom: phrase})
    for other in columns[reach.start : reach.stop]:
        column.absorb(other)
    columns[reach.start : reach.stop] = [column]


def columns_of(rows: list[Row]) -> list[Column]:
    """Find the columns: the fullest rows set them, and the others widen them or add more."""
    columns: list[Column] = []
    ordered = sorted(rows, key=lambda row: (-len(row), sum([phrase.width for phrase in row])))
    if sum([add_row(columns, row) for row in ordered]):
        _join_where_crossed(columns, rows)
    return columns


def titled_columns(heads: list[Column], columns: list[Column]) -> list[tuple[Column, Column]]:
    """Pair the body's columns with the titles', so that each title has one, however empty.

    A title need not touch its column: it may be centred over text that is flush left, or flush
    left over figures that are flush right.
    """
    groups: list[list[Column]] = [[] for _ in heads]
    loose: list[Column] = []
    for column in columns:
        reach = touched(heads, column)
        nearest = max(reach, key=lambda at: _overlap(heads[at], column), default=None)
        (loose if nearest is None else groups[nearest]).append(column)
    are_flush_left = (
        abs(heads[0].left - columns[0].left) < tol.COLUMN_EDGE if heads and columns else False
    )
    untitled: list[Column] = []
    for column in loose:
        free = (at for at in _titles_beside(column, heads, are_flush_left) if not groups[at])
        if (at := next(free, None)) is None or _lies_between(column, heads[at], columns):
            untitled.append(column)
        else:
            groups[at].append(column)
    pairs = [(column, column) for column in untitled]
    for head, group in zip(heads, groups, strict=True):
        joined = _joined_unless_parted(group)
        if len(joined) > 1:
            pairs += zip(joined, joined, strict=True)
        elif joined or not touched(columns, head):
            pairs.append((joined[0] if joined else head, head))
    return sorted(pairs, key=lambda pair: pair[0].left)


def with_neighbours_apart(rows: list[Row]) -> list[Row]:
    """Split cells that meet, as figures flush right do with text flush left in the next column.

    They part where figures end in other rows too, if a title or a cell stands over the text.
    Otherwise the text is the figure's unit, as in "130.00 CR".
    """
    ends = Counter(round(p.right) for row in rows for p in row[1:] if is_number(p.text))
    meetings = {
        round(before.right): word
        for row in rows
        for phrase in row
        for before, word in pairwise(phrase.words[:2])
        if ends[round(before.right)] > 1 and is_number(before.text) and word.text[0].isalpha()
    }
    edges = {edge for edge, word in meetings.items() if _has_column(word, rows)}

    def is_edge(before: Word, word: Word) -> bool:
        return round(before.right) in edges and not word.is_attached

    return (
        [[piece for phrase in row for piece in cut(phrase, is_edge)] for row in rows]
        if edges
        else rows
    )


def _has_column(word: Word, rows: list[Row]) -> bool:
    """True if a phrase starts over or under the word, or the next title starts in line with it."""
    size = word.font.size
    return any(
        word.left - tol.TOUCH < phrase.left < word.right + size
        or (
            not is_number(phrase.words[0].text)
            and any(abs(other.left - word.left) < tol.TOUCH for other in phrase.words)
        )
        for row in rows
        for phrase in row
    )


def _titles_beside(column: Column, heads: list[Column], are_flush_left: bool) -> list[int]:
    """Return the titles that a column which touches none may belong to, the likelier first."""
    after = touched(heads, column).start
    if after == len(heads):
        return [after - 1] if heads else []
    # A title to the right of its column is centred, so as much room lies beyond it.
    head = heads[after]
    if not after:
        beyond = heads[1].left - head.right if heads[1:] else float("inf")
        return [0] if head.left - column.left < 2 * beyond else []
    if are_flush_left:
        return [after - 1]
    before = heads[after - 1]
    is_nearer = (
        head.left + head.right - 2 * column.right < 2 * column.left - before.left - before.right
    )
    return [after, after - 1] if is_nearer and not column.is_flush_right else [after - 1, after]


def _overlap(one: Column, other: Column) -> float:
    return min(one.right, other.right) - max(one.left, other.left)


def _lies_between(column: Column, head: Column, columns: list[Column]) -> bool:
    """True if another column parts the column from the title."""
    gap = Column(min(column.right, head.right), max(column.left, head.left))
    return any(gap.left <= other.left and other.right <= gap.right for other in columns)


def _joined_unless_parted(columns: Iterable[Column]) -> list[Column]:
    joined: list[Column] = []
    for column in sorted(columns, key=_RIGHT):
        if joined and not joined[-1].is_parted_from(column):
            joined[-1] = Column(joined[-1].left, joined[-1].right, dict(joined[-1].members))
            joined[-1].absorb(column)
        else:
            joined.append(column)
    return joined


def _join_where_crossed(columns: list[Column], rows: list[Row]) -> None:
    """Join the neighbours that more rows cross than part, as wide spaces in a cell's text are."""
    while len(columns) > 1:
        balance = [0] * (len(columns) - 1)
        for row in rows:
            reaches = [touched(columns, phrase) for phrase in split_at_gaps(row, columns)]
            is_label = len(reaches) == 1 and reaches[0].start == 0 and len(columns) > 2
            for before, reach in pairwise(reaches):
                for at in range(max(before.stop - 1, 0), min(reach.start, len(balance))):
                    balance[at] += 1
            for at in (at for reach in reaches for at in reach[:-1] if not is_label):
                balance[at] -= 1
        if min(balance) >= 0:
            break
        at = balance.index(min(balance))
        columns[at].absorb(columns.pop(at + 1))


def _split(phrase: Phrase, columns: list[Column]) -> list[Phrase]:
    if len(phrase.words) == 1 or len(reach := touched(columns, phrase)) < 2:
        return [phrase]

    def starts_cell(before: Word, word: Word) -> bool:
        for last, column in pairwise(columns[reach.start : reach.stop]):
            is_across_gap = (
                before.right < column.left + tol.TOUCH and last.right - tol.TOUCH < word.left
            )
            # A space may also part a figure's thousands.
            is_start = not (word.text[0].islower() or (before.text[-1] + word.text[:3]).isdecimal())
            is_in_line = abs(word.left - column.left) < tol.TOUCH and is_start
            is_in_line &= len(column.members) > 1 or _is_over_a_space(before, word)
            if is_in_line or (is_across_gap and _is_over_a_space(before, word)):
                return not word.is_attached
        return False

    return cut(phrase, starts_cell)


def _are_separate_numbers(before: Word, word: Word) -> bool:
    if not _is_over_a_space(before, word):
        return False
    return is_number(before.text) and (is_number(word.text) or word.text in _CURRENCIES)


def _is_over_a_space(before: Word, word: Word) -> bool:
    space = tol.MONOSPACED_CELL_GAP if word.font.is_monospaced else tol.CELL_GAP
    return word.left - before.right > space * word.font.size
