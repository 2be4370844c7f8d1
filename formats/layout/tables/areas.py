"""Find the lines that may make a table without vertical rules.

An area starts from the lines between like rules, or from the line with the most cells. It grows up
and down for as long as the lines keep to its columns, and ends above its titles.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from .. import tolerances as tol
from ..geometry import Box, level_rows
from ..phrases import Phrase
from ..sheet import Rule
from ..wording import is_caption_or_note, is_figure, is_number, starts_in_mid_sentence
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

_SHORTEST_RULE = 50
_MOST_RULES = 600


def ruled_stacks(rules: list[Rule]) -> list[list[Rule]]:
    """Group the rules that have the same two ends, widest first."""
    stacks: list[list[Rule]] = []
    long = [rule for rule in rules if rule.end - rule.start > _SHORTEST_RULE]
    for rule in long if len(long) < _MOST_RULES else ():
        for stack in stacks:
            if abs(stack[0].start - rule.start) < 6 and abs(stack[0].end - rule.end) < 6:
                # A double rule counts once.
                if rule.at - stack[-1].at > 3:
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
        if not _is_tabular(rows[band.start : band.stop], box, prose):
            stretches.append([])
        elif band:
            stretches[-1].append(band)
    areas, floor = [], 0
    for bands in stretches:
        filled = [band for band in bands if any(len(rows[at]) > 1 for at in band)]
        if filled and filled[-1].stop > floor:
            first = next(at for at in filled[0] if len(rows[at]) > 1)
            area = _Area(rows, range(max(floor, first), filled[-1].stop), prose, span)
            area.grow(floor, len(rows))
            areas += _split_at_titles(rows[area.start : area.stop])
            floor = area.stop
    return areas


def where_gaps_line_up(phrases: list[Phrase], prose: set[Phrase]) -> Iterator[list[Row]]:
    """Yield each run of rows that keep to the same columns, the widest first."""
    obstacles = [phrase for phrase in phrases if phrase in prose]
    rows = _rows([phrase for phrase in phrases if phrase not in prose])
    is_free = [True] * len(rows)
    for seed in sorted(range(len(rows)), key=lambda at: -len(rows[at])):
        if len(rows[seed]) > 1 and is_free[seed]:
            floor = next((at + 1 for at in range(seed, -1, -1) if not is_free[at]), 0)
            ceiling = next((at for at in range(seed, len(rows)) if not is_free[at]), len(rows))
            area = _Area(rows, range(seed, seed + 1), prose, obstacles=obstacles)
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
        obstacles: list[Phrase] | None = None,
    ) -> None:
        self.start, self.stop = seed.start, seed.stop
        self._rows, self._prose, self._span, self._obstacles = rows, prose, span, obstacles or []
        self._columns = columns_of(rows[seed.start : seed.stop])
        self._size = rows[seed.start][0].size

    def grow(self, floor: int, ceiling: int) -> None:
        self._grow_down(ceiling)
        self._grow_up(floor)

    def _grow_down(self, ceiling: int) -> None:
        rows, labels = self._rows, 0
        for at in range(self.stop, ceiling):
            row, gap = self._fitted(rows[at]), self._gap(at)
            if row is None or not self._is_near(at):
                break
            if len(row) > 1 or self._is_figure(row[0]):
                is_set_off = labels or gap > self._usual_gap() + tol.TABLE_GAP
                if not self._is_in_columns(row, is_strict=bool(is_set_off)) or (
                    is_set_off and (self._are_titles(row) or self._names_figures(row))
                ):
                    break
                self._take(at, range(self.stop, at + 1))
                labels = 0
            elif at == self.stop and self._is_part_of_cell(row[0], at, at - 1):
                self._take(at, range(at, at + 1))
            elif (
                labels := labels + (row[0].left < self._columns[0].right)
            ) > tol.MOST_LABEL_LINES or not self._may_be_label(row[0]):
                break

    def _grow_up(self, floor: int) -> None:
        rows, labels = self._rows, 0
        has_titles = any(map(self._are_titles, rows[self.start : min(self.stop, self.start + 2)]))
        for at in range(self.start - 1, floor - 1, -1):
            if not self._is_near(at + 1) or is_caption_or_note(rows[at][0].text):
                break
            row, gap = self._fitted(rows[at]), self._gap(at + 1)
            is_set_off = gap > self._usual_gap() + tol.TABLE_GAP
            # A first row of words may have passed for the titles.
            is_fuller = (
                row is not None and len(row) > len(rows[at + 1]) and not _is_bold(rows[at + 1])
            )
            if has_titles and is_fuller and row and not is_set_off and self._are_titles(row):
                self._take(at, range(at, self.start))
            elif has_titles or row is None:
                if labels or is_set_off or not self._is_upper_title(rows[at], at):
                    break
                self.start, has_titles = at, True
            elif len(row) > 1 or self._is_figure(row[0]):
                has_titles = self._are_titles(row)
                is_apart = gap > self._usual_gap() + tol.ROW_PADDING and not any(
                    is_figure(p.text) for p in row
                )
                if not (
                    has_titles or self._is_in_columns(row, is_set_off or is_apart or labels > 0)
                ):
                    has_titles = len(row) >= max(3, len(self._columns)) and not (
                        is_set_off or any(map(_is_amount, row))
                    )
                    # It may be the last line of titles that wrap.
                    has_titles |= (
                        at > floor
                        and self._gap(at) < tol.LINE_GAP
                        and self._are_titles(rows[at - 1])
                    )
                    if not has_titles:
                        break
                self._take(at, range(at, self.start))
                labels = 0
            elif at + 1 == self.start and self._is_part_of_cell(row[0], at + 1, at + 1):
                self._take(at, range(at, at + 1))
            elif (
                labels := labels + (row[0].left < self._columns[0].right)
            ) > tol.MOST_LABEL_LINES or not self._may_be_label(row[0]):
                break

    def _take(self, at: int, indexes: range) -> None:
        self.start, self.stop = min(self.start, at), max(self.stop, at + 1)
        for index in indexes:
            self._rows[index] = split_at_gaps(self._rows[index], self._columns)
            add_row(self._columns, self._rows[index])

    def _gap(self, at: int) -> float:
        """Return the white space above a row, in ems."""
        return (self._rows[at][0].top - self._rows[at - 1][0].bottom) / self._size

    def _usual_gap(self) -> float:
        near = range(max(self.start + 1, self.stop - 20), self.stop)
        return max(map(self._gap, near), default=tol.USUAL_ROW_GAP)

    def _is_near(self, at: int) -> bool:
        """True if neither much white space nor running text parts a row from the one above."""
        upper, lower, columns = self._rows[at - 1][0], self._rows[at][0], self._columns
        between = Box(columns[0].left, columns[-1].right, upper.bottom, lower.top)
        return self._gap(at) < tol.WIDEST_ROW_GAP and not any(
            map(between.overlaps, self._obstacles)
        )

    def _fitted(self, row: Row) -> Row | None:
        """Return the row cut into its cells, or None if it cannot be one of the table's."""
        span, columns = self._span, self._columns
        if (is_caption_or_note(row[0].text) and len(row) < 3) or self._prose.issuperset(row):
            return None
        if span and not (
            span.left - self._size < row[0].left and row[-1].right < span.right + self._size
        ):
            return None
        if not tol.SMALLEST_CELL_TEXT < row[0].size / self._size < tol.TITLE_SIZE:
            return None
        row = split_at_gaps(row, columns)
        crossing = sum(crosses_gutter(phrase, columns) for phrase in row)
        return (
            row
            if len(row) == 1
            or not crossing
            or crossing <= (len(row) - 1) // 2
            or self._is_figure(row[-1])
            else None
        )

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
        """True if it names most columns, and is bold, or has words where the others have figures."""
        columns = self._columns
        if len(row) < max(2, len(columns) / 2 - 1) or self.stop - self.start < 2:
            return False
        if _is_bold(row):
            others = self._rows[self.start : self.stop]
            return not any(map(_is_amount, row[1:])) and not all(map(_is_bold, others))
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

    def _is_upper_title(self, row: Row, at: int) -> bool:
        """True for the first line of wrapped titles, or for titles over several columns."""
        columns, size = self._columns, self._size
        is_within = (
            row[0].left > columns[0].left - 2 * size
            and row[-1].right < columns[-1].right + 4 * size
        )
        if not is_within or row[0].size > tol.HEADING_SIZE * size or self._prose.issuperset(row):
            return False
        if row[0].left > columns[0].right and row[-1].right < columns[-1].right - size:
            return _is_bold(row) or not _is_bold(self._rows[at + 1]) or len(row) > 1
        if _is_bold(row) != _is_bold(self._rows[at + 1]):
            return False
        return (
            self._gap(at + 1) < tol.LINE_GAP
            and not crosses_gutter(row[0], columns)
            and (len(row) > 1 or self._gap(at + 1) < 0 or row[0].left > columns[0].right)
        )

    def _is_part_of_cell(self, phrase: Phrase, lower: int, neighbour: int) -> bool:
        """True if a lone phrase is a line of a cell in the neighbouring row."""
        if len(touched(self._columns, phrase)) > 1:
            return False
        # In the first column it may be the next heading, so it must lie closer.
        is_label = phrase.left < self._columns[0].right and not starts_in_mid_sentence(phrase.text)
        if self._gap(lower) > (tol.LINE_GAP if is_label else tol.WIDE_GAP):
            return False
        return self._gap(lower) < 0 or any(
            other.overlaps_across(phrase)
            and other.words[0].font.size == phrase.words[0].font.size
            and not is_number(other.text)
            for other in self._rows[neighbour]
        )

    def _may_be_label(self, phrase: Phrase) -> bool:
        """True if it may head the rows below. It may cross a gutter, as running text does."""
        width = self._columns[-1].right - self._columns[0].left
        return len(touched(self._columns, phrase)) < 2 or (
            len(self._columns) > 2 and phrase.width < tol.WIDEST_LABEL * width
        )


def _split_at_titles(rows: list[Row]) -> Iterator[list[Row]]:
    """Start another table at each row of bold titles that follows a line of text."""
    start = 0
    for at, (above, row) in enumerate(pairwise(rows), start=1):
        is_titles = len(row) > 1 and not any(map(_is_amount, row))
        is_titles = is_titles and len(above) == 1 and above[0].left <= row[0].right
        if is_titles and not _is_bold(row):
            ends = [each[-1].text for each in (*rows[start:at], *rows[at + 1 :]) if len(each) > 1]
            is_titles = not is_number(row[-1].text) and sum(
                map(is_number, ends)
            ) > tol.MOSTLY * len(ends)
            earlier = [phrase for each in rows[start:at] for phrase in each]
            is_titles |= sum(
                any(are_aligned(p, o, tol.COLUMN_EDGE) for o in earlier) for p in row
            ) < tol.MOSTLY * len(row)
        if is_titles:
            end = at - 1
            while (
                end > start
                and len(rows[end - 1]) == 1
                and rows[end][0].top - rows[end - 1][0].bottom < tol.LINE_GAP * above[0].size
            ):
                end -= 1
            if sum(len(each) > 1 and not _is_bold(each) for each in rows[start:end]) > 1:
                yield rows[start:end]
                start = at
    yield rows[start:]


def _is_amount(phrase: Phrase) -> bool:
    return is_number(phrase.text) and not phrase.text.isalnum()


def _is_bold(row: Row) -> bool:
    return all(phrase.words[0].font.is_bold for phrase in row)


def _rows(phrases: list[Phrase]) -> list[Row]:
    return [with_cells_apart(row) if len(row) > 1 else row for row in level_rows(phrases)]


def _is_tabular(rows: list[Row], band: Box, prose: set[Phrase]) -> bool:
    if not rows:
        return band.height < 30
    phrases = [phrase for row in rows for phrase in row]
    if any(p.left < band.left - 8 or p.right > band.right + 2 * p.size for p in phrases):
        return False
    if any(len(row) < 3 and is_caption_or_note(row[0].text) for row in rows):
        return False
    edges = [band.top, *(edge for row in rows for edge in (row[0].top, row[0].bottom)), band.bottom]
    spaces = [end - start for start, end in zip(edges[::2], edges[1::2], strict=True)]
    if max(spaces) > 4 * rows[0][0].size:
        return False
    wide = [row for row in rows if len(row) == 1 and _is_full_line(row[0], band)]
    running = [phrase for phrase in phrases if phrase in prose]
    is_in_columns = any(len(row) > 1 for row in rows)
    return (
        len(wide) <= len(rows) // 12
        and (len(running) < 12 or len(running) < len(phrases) / 2)
        and (is_in_columns or len(rows) < 3 or all(p.width < band.width / 2 for p in phrases))
    )


def _is_full_line(phrase: Phrase, band: Box) -> bool:
    return phrase.width > 0.7 * band.width and phrase.left < band.left + 0.1 * band.width
