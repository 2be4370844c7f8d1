"""Find a table's columns in the gaps that run down between its phrases."""

from bisect import bisect_right, insort
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter

from ..phrases import Phrase, cut, phrase_of
from ..sheet import Word
from ..wording import is_marker, is_number

Row = list[Phrase]
_RIGHT = attrgetter("right")
_CURRENCIES = ("$", "€", "£", "¥")


@dataclass(slots=True)
class Column:
    """As wide as the phrases that lie in it alone."""

    left: float
    right: float


def touched(columns: list[Column], phrase: Phrase) -> range:
    """The columns that the phrase reaches into. If none, it starts at the next one."""
    first = last = bisect_right(columns, phrase.left + 0.5, key=_RIGHT)
    while last < len(columns) and columns[last].left < phrase.right - 0.5:
        last += 1
    return range(first, last)


def place_of(columns: list[Column], phrase: Phrase) -> int:
    places = touched(columns, phrase)
    return min(places.start, len(columns) - 1)


def with_cells_apart(row: Row) -> Row:
    """Numbers in a tight table are barely more than a space apart, and a $ may stand far off."""
    cells: Row = []
    for phrase in row:
        for piece in cut(phrase, _are_separate_numbers):
            if cells and cells[-1].text in _CURRENCIES and is_number(piece.text):
                piece = phrase_of(cells.pop().words + piece.words, piece.order)
            cells.append(piece)
    return cells


def _are_separate_numbers(before: Word, word: Word) -> bool:
    if not _is_over_a_space(before, word):
        return False
    return is_number(before.text) and (is_number(word.text) or word.text in _CURRENCIES)


def _is_over_a_space(before: Word, word: Word) -> bool:
    return word.left - before.right > (0.7 if word.font.is_monospaced else 0.42) * word.font.size


def columns_of(rows: list[Row]) -> list[Column]:
    """The fullest rows set the columns; the others widen them, or add any that they lack."""
    columns: list[Column] = []
    for row in sorted(rows, key=lambda row: (-len(row), sum(phrase.width for phrase in row))):
        for phrase in row:
            places = touched(columns, phrase)
            if not places and (len(row) > 1 or not _lies_between(columns, places.start)):
                insort(columns, Column(phrase.left, phrase.right), key=lambda column: column.left)
            elif len(places) == 1:
                column = columns[places.start]
                column.left = min(column.left, phrase.left)
                column.right = max(column.right, phrase.right)
    return _without_false_gaps(columns, rows)


def _lies_between(columns: list[Column], place: int) -> bool:
    return 0 < place < len(columns)


def _without_false_gaps(columns: list[Column], rows: list[Row]) -> list[Column]:
    """Join neighbours that no row fills both of, or that more rows cross than part."""
    while len(columns) > 1:
        filled = [0] * len(columns)
        parted, crossed = filled.copy(), filled.copy()
        for row in rows:
            places = [touched(columns, phrase) for phrase in row]
            starts = {place.start for place in places if place}
            for place in places:
                if len(place) == 1:
                    filled[place.start] += 1
                if place and place.stop in starts:
                    parted[place.stop - 1] += 1
                is_label = len(row) == 1 and place.start == 0 and len(columns) > 2
                for index in () if is_label else place[:-1]:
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


def clear_columns(rows: list[Row]) -> list[Column]:
    """Only those that most rows show: between two rules, a gap is seldom a further column."""
    columns = columns_of(rows)
    kept = columns[:1]
    for index, column in enumerate(columns[1:], start=1):
        pairs = [
            (first, second)
            for row in rows
            for first, second in pairwise(row)
            if place_of(columns, first) < index <= place_of(columns, second)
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
    """Part the cells that stand only a space apart, where each lines up with its column."""
    places = touched(columns, phrase)

    def starts_cell(before: Word, word: Word) -> bool:
        for last, column in pairwise(columns[places.start : places.stop]):
            is_across_gap = before.right < column.left + 1 and last.right - 1 < word.left
            is_in_line = abs(word.left - column.left) < 0.3 and not word.text[0].islower()
            if is_in_line or (is_across_gap and _is_over_a_space(before, word)):
                return not word.is_attached
        return False

    return cut(phrase, starts_cell) if len(places) > 1 else [phrase]
