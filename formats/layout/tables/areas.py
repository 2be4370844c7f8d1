"""Find the lines that may make a table without vertical rules.

An area starts from the lines between like rules, or from the line with the most cells. It grows up
and down for as long as the lines keep to its columns, and ends above its titles.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from .. import tolerances as tol
from ..geometry import Box, level_rows
from ..phrases import Phrase, is_bold
from ..sheet import Rule
from ..wording import (
    ends_sentence,
    is_caption_or_note,
    is_figure,
    is_number,
    is_page_number,
)
from .columns import (
    Row,
    add_row,
    are_aligned,
    columns_of,
    crosses_gutter,
    split_at_gaps,
    touched,
    with_cells_apart,
)


def ruled_stacks(rules: list[Rule]) -> list[list[Rule]]:
    """Group the rules that have the same two ends, widest first."""
    stacks: list[list[Rule]] = []
    long = [rule for rule in rules if rule.end - rule.start > tol.SHORTEST_RULE]
    for rule in long if len(long) < tol.MOST_RULES else ():
        for stack in stacks:
            if (
                max(abs(stack[0].start - rule.start), abs(stack[0].end - rule.end))
                < 2 * tol.RULE_REACH
            ):
                # A double rule counts once.
                if rule.at - stack[-1].at > tol.RULE_REACH:
                    stack.append(rule)
                break
        else:
            stacks.append([rule])
    stacks = [stack for stack in stacks if len(stack) > 1]
    return sorted(stacks, key=lambda stack: stack[0].start - stack[0].end)


def between_rules(stack: list[Rule], phrases: list[Phrase], prose: set[Phrase]) -> list[list[Row]]:
    """Return the rows of each stretch of bands that hold cells and no running text, grown."""
    span = Box(stack[0].start, stack[0].end, stack[0].at, stack[-1].at)
    rows = _rows([phrase for phrase in phrases if phrase.overlaps_across(span)])
    middles = [row[0].middle_y for row in rows]
    stretches: list[list[range]] = [[]]
    for upper, lower in pairwise(stack):
        band = range(bisect_left(middles, upper.at), bisect_left(middles, lower.at))
        box = Box(span.left, span.right, upper.at, lower.at)
        if not _is_tabular(rows[band.start : band.stop], box):
            stretches.append([])
        elif band:
            stretches[-1].append(band)
    areas, floor = [], 0
    for bands in stretches:
        filled = [band for band in bands if any(len(rows[at]) > 1 for at in band)]
        if filled and filled[-1].stop > floor:
            # A numbered heading has two phrases too, but is larger.
            sizes = {at: rows[at][0].size for band in filled for at in band if len(rows[at]) > 1}
            largest = tol.HEADING_SIZE * median(sizes.values())
            first = next(at for at, size in sizes.items() if size <= largest)
            area = _Area(rows, range(max(floor, first), filled[-1].stop), prose, span)
            area.grow(floor, len(rows))
            areas += _split_at_titles(rows[area.start : area.stop])
            floor = area.stop
    return areas


def where_gaps_line_up(phrases: list[Phrase], prose: set[Phrase]) -> Iterator[list[Row]]:
    """Yield each run of rows that keep to the same columns, the widest first."""
    rows = _rows([phrase for phrase in phrases if phrase not in prose])
    is_free = [True] * len(rows)
    is_free[:1] = [not _is_running_header(rows[0], phrases)] if rows else []
    for seed in sorted(range(len(rows)), key=lambda at: -len(rows[at])):
        if len(rows[seed]) > 1 and is_free[seed]:
            floor = next((at + 1 for at in range(seed, -1, -1) if not is_free[at]), 0)
            ceiling = next((at for at in range(seed, len(rows)) if not is_free[at]), len(rows))
            area = _Area(rows, range(seed, seed + 1), prose)
            area.grow(floor, ceiling)
            if area.stop - area.start > 1:
                is_free[area.start : area.stop] = [False] * (area.stop - area.start)
            yield from _split_at_titles(rows[area.start : area.stop])


class _Area:
    """The rows from `start` to `stop`, and the columns that they keep to."""

    def __init__(
        self,
        rows: list[Row],
        seed: range,
        prose: set[Phrase],
        span: Box | None = None,
    ) -> None:
        self.start, self.stop = seed.start, seed.stop
        self._rows, self._prose, self._span = rows, prose, span
        self._columns = columns_of(rows[seed.start : seed.stop])
        self._size = rows[seed.start][0].size
        self._is_code = all(phrase.words[0].font.is_monospaced for phrase in rows[seed.start])

    def grow(self, floor: int, ceiling: int) -> None:
        self._grow_down(ceiling)
        self._grow_up(floor)

    def _grow_down(self, ceiling: int) -> None:
        for at in range(self.stop, ceiling):
            row = self._fitted(self._rows[at])
            if row is None or self._gap(at) > tol.WIDEST_ROW_GAP:
                return
            if self._has_cells(row):
                is_set_off = self._is_set_off(at) or self._count_labels(range(self.stop, at)) > 0
                if is_set_off and self._are_titles(row):
                    return
                if not self._is_in_columns(row, is_strict=is_set_off):
                    return
                self._take(range(self.stop, at + 1))
            elif at == self.stop and self._is_rest_of_cell(row[0], at):
                self._take(range(at, at + 1))
            elif not self._may_be_labels(range(self.stop, at + 1)):
                return

    def _grow_up(self, floor: int) -> None:
        """Take the rows above, up to the titles, and then the titles' own upper lines."""
        has_titles = any(map(self._are_titles, self._rows[self.start : self.stop][:2]))
        for at in range(self.start - 1, floor - 1, -1):
            row = self._fitted(self._rows[at])
            if self._gap(at + 1) > tol.WIDEST_ROW_GAP or is_caption_or_note(self._rows[at][0].text):
                return
            if has_titles or row is None:
                if at + 1 < self.start or self._is_set_off(at + 1) or not self._is_upper_title(at):
                    return
                self.start, has_titles = at, True
            elif self._has_cells(row):
                has_titles = self._are_titles(row)
                is_row = not has_titles and self._is_row_above(row, at)
                has_titles |= not is_row and self._may_be_titles(row, at)
                if not (is_row or has_titles):
                    return
                self._take(range(at, self.start))
            elif at + 1 == self.start and self._is_start_of_cell(row[0], at):
                self._take(range(at, at + 1))
            elif not self._may_be_labels(range(at, self.start)):
                return

    def _take(self, indexes: range) -> None:
        self.start, self.stop = min(self.start, indexes.start), max(self.stop, indexes.stop)
        for at in indexes:
            self._rows[at] = split_at_gaps(self._rows[at], self._columns)
            add_row(self._columns, self._rows[at])

    def _gap(self, at: int) -> float:
        """Return the white space above a row, in ems."""
        return (self._rows[at][0].top - self._rows[at - 1][0].bottom) / self._size

    def _is_set_off(self, at: int, by: float | None = None) -> bool:
        """True if the white space above a row exceeds any inside the area `by` so many ems."""
        inner = range(self.start + 1, self.stop)
        # Two lines may be only the titles, wrapped.
        widest = max([*map(self._gap, inner), tol.USUAL_ROW_GAP * (len(inner) < 2)])
        return self._gap(at) > widest + (tol.TABLE_GAP if by is None else by)

    def _fitted(self, row: Row) -> Row | None:
        """Return the row cut into its cells, or None if it cannot be one of the table's."""
        span, size = self._span, self._size
        if is_caption_or_note(row[0].text) or self._prose.issuperset(row):
            return None
        if span and row[-1].right > span.right + size:
            return None
        if not tol.SMALLEST_CELL_TEXT < row[0].size / size < tol.TITLE_SIZE:
            return None
        # Code may line up too, and a sentence beside it is none of its rows.
        if self._is_code and len(row) == 1 and not row[0].words[0].font.is_monospaced:
            return None
        row = split_at_gaps(row, self._columns)
        crossing = sum(crosses_gutter(phrase, self._columns) for phrase in row)
        return row if len(row) == 1 or crossing < len(row) / 2 or self._is_figure(row[-1]) else None

    def _has_cells(self, row: Row) -> bool:
        return len(row) > 1 or self._is_figure(row[0])

    def _is_row_above(self, row: Row, at: int) -> bool:
        """True if it is the row before the first, and not a line of an address."""
        follows_label = self._count_labels(range(at + 1, self.start)) > 0
        has_figures = any(is_figure(phrase.text) for phrase in row)
        is_apart = self._is_set_off(at + 1, None if has_figures else tol.ROW_PADDING)
        return self._is_in_columns(row, is_strict=is_apart or follows_label)

    def _may_be_titles(self, row: Row, at: int) -> bool:
        """True if it has words for every column, or is the last line of titles that wrap."""
        if at and self._gap(at) < tol.LINE_GAP and self._are_titles(self._rows[at - 1]):
            return True
        is_full = len(row) >= max(3, len(self._columns))
        return is_full and not (self._is_set_off(at + 1) or any(map(_is_amount, row)))

    def _is_figure(self, phrase: Phrase) -> bool:
        return (
            is_number(phrase.text)
            and self._is_aligned(phrase)
            and phrase.left > self._columns[0].right
        )

    def _is_aligned(self, phrase: Phrase) -> bool:
        reach = touched(self._columns, phrase)
        members = self._columns[reach.start].members.values() if len(reach) == 1 else ()
        return any(are_aligned(phrase, other, tol.ALIGNMENT * self._size) for other in members)

    def _is_in_columns(self, row: Row, is_strict: bool) -> bool:
        if is_strict:
            aligned = sum(map(self._is_aligned, row))
            return aligned >= tol.MOSTLY * len(row) or (
                self._is_figure(row[-1]) and aligned >= len(row) - 1
            )
        reaches = [touched(self._columns, phrase) for phrase in row]
        return len({(reach.start, bool(reach)) for reach in reaches}) >= min(2, len(row))

    def _are_titles(self, row: Row) -> bool:
        """True if it names most columns, and is bold, or has words where others have figures."""
        columns = self._columns
        if len(row) < max(2, len(columns) / 2 - 1):
            return False
        if is_bold(row):
            others = self._rows[self.start : self.stop]
            return not any(map(_is_amount, row[1:])) and not all(map(is_bold, others))
        return len(row) >= len(columns) - 1 and self._names_figures(row)

    def _names_figures(self, row: Row) -> bool:
        """True if it has no figure, and has words over a column of figures, or just beside it."""
        if any(is_figure(phrase.text) for phrase in row):
            return False
        reaches = (touched(self._columns, phrase) for phrase in row[1:])
        near = (
            self._columns[max(reach.start - (not reach), 0) : reach.start + 1] for reach in reaches
        )
        return any(column.holds_figures for columns in near for column in columns)

    def _is_upper_title(self, at: int) -> bool:
        """True for the first line of wrapped titles, or for titles over several columns."""
        row, below, columns, size = self._rows[at], self._rows[at + 1], self._columns, self._size
        # A first row of words may have passed for the titles.
        if len(row) > len(below) and not is_bold(below) and self._are_titles(row):
            return True
        is_inner = row[0].left > columns[0].right
        if is_inner and row[-1].right < columns[-1].right - size:
            return is_bold(row) or not is_bold(below)
        is_close = self._gap(at + 1) < (tol.LINE_GAP if len(row) > 1 or is_inner else 0)
        return is_close and is_bold(row) == is_bold(below)

    def _is_rest_of_cell(self, phrase: Phrase, at: int) -> bool:
        """True if a lone phrase is a further line of a cell above it."""
        gap = self._gap(at)
        return gap < tol.LINE_GAP and self._shares_cell(phrase, self._rows[at - 1], gap)

    def _is_start_of_cell(self, phrase: Phrase, at: int) -> bool:
        gap = self._gap(at + 1)
        is_close = gap < (0 if ends_sentence(phrase.text) else tol.LINE_GAP)
        return is_close and self._shares_cell(phrase, self._rows[at + 1], gap)

    def _shares_cell(self, phrase: Phrase, row: Row, gap: float) -> bool:
        # A larger line is a heading.
        if len(touched(self._columns, phrase)) > 1 or phrase.size > tol.HEADING_SIZE * row[0].size:
            return False
        texts = (other for other in row if not is_number(other.text))
        # A line that reaches into its neighbour belongs to a cell that is centred beside it.
        return gap < 0 or any(map(phrase.overlaps_across, texts))

    def _count_labels(self, indexes: range) -> int:
        return sum(self._rows[at][0].left < self._columns[0].right for at in indexes)

    def _may_be_labels(self, indexes: range) -> bool:
        """True if these lone lines may head some rows. One may cross a gutter, if it is short."""
        columns = self._columns
        widest = tol.WIDEST_LABEL * (columns[-1].right - columns[0].left) * (len(columns) > 2)
        lines = (self._rows[at][0] for at in indexes)
        are_short = all(len(touched(columns, line)) < 2 or line.width < widest for line in lines)
        return are_short and self._count_labels(indexes) <= tol.MOST_LABEL_LINES


def _is_running_header(row: Row, phrases: list[Phrase]) -> bool:
    """True for a title and a page number above all else, further off than a row would be."""
    if len(row) != 2 or not any(is_page_number(phrase.text) for phrase in row):
        return False
    first, *lines = level_rows(phrases)[:3]
    gaps = [lower[0].top - upper[0].bottom for upper, lower in pairwise([first, *lines])]
    return first[0] in row and len(gaps) == 2 and gaps[0] > gaps[1] + tol.TABLE_GAP * row[0].size


def _split_at_titles(rows: list[Row]) -> Iterator[list[Row]]:
    """Start another table at each row of titles that follows a line of text."""
    start = 0
    for at, (above, row) in enumerate(pairwise(rows), start=1):
        follows_text = len(above) == 1 < len(row) and above[0].left <= row[0].right
        if follows_text and _are_new_titles(row, rows[start : at - 1]):
            end = at - 1
            while len(rows[end - 1]) == 1 and rows[end - 1][0].left == above[0].left:
                end -= 1
            yield rows[start:end]
            start = at
    yield rows[start:]


def _are_new_titles(row: Row, earlier: list[Row]) -> bool:
    """True if it is bold, or has words under their figures, or does not line up with them."""
    records = [each for each in earlier if len(each) > 1 and not is_bold(each)]
    if len(records) < 2 or any(map(_is_amount, row)):
        return False
    figures = sum(is_number(each[-1].text) for each in records)
    if is_bold(row) or (figures > tol.MOSTLY * len(records) and not is_number(row[-1].text)):
        return True
    cells = [cell for each in earlier for cell in each]
    aligned = sum(any(are_aligned(p, cell, tol.COLUMN_EDGE) for cell in cells) for p in row)
    return aligned < tol.MOSTLY * len(row)


def _is_amount(phrase: Phrase) -> bool:
    return is_number(phrase.text) and not phrase.text.isalnum()


def _rows(phrases: list[Phrase]) -> list[Row]:
    return [with_cells_apart(row) if len(row) > 1 else row for row in level_rows(phrases)]


def _is_tabular(rows: list[Row], band: Box) -> bool:
    """False if the band between two rules holds a caption, running text or much white space."""
    if any(is_caption_or_note(row[0].text) for row in rows):
        return False
    edges = [band.top, *(edge for row in rows for edge in (row[0].top, row[0].bottom)), band.bottom]
    spaces = [end - start for start, end in zip(edges[::2], edges[1::2], strict=True)]
    if rows and max(spaces) > tol.TALLEST_EMPTY_BAND * rows[0][0].size:
        return False
    full_lines = sum(len(row) == 1 and row[0].width > tol.MOSTLY * band.width for row in rows)
    return full_lines <= tol.FULL_LINE_SHARE * len(rows)
