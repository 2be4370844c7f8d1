"""Find a page's tables, by the surest sign first: tags, grids, rules, then gaps alone.

Candidates that are really lists, contents, formulas, charts or prose are rejected.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, groupby, takewhile

from .. import tolerances as tol
from ..geometry import bounds, level_rows
from ..lines import line_of
from ..phrases import Phrase, is_bold, phrase_of
from ..prose import page_columns, running_text
from ..sheet import Drawing, Rule, merged_rules
from ..wording import ends_in_sum
from .areas import between_rules, ruled_stacks, where_gaps_line_up
from .columns import Column, Row, are_aligned, column_of, columns_of, titled_columns, touched
from .header import read_header
from .lookalikes import is_filled_grid, is_unruled_table
from .ruled import RuledTable, grids_of, shaded_bands, with_row_labels, with_titles
from .table import Cells, PageTable, table_of
from .unruled import unruled_cells


class TableFinder:
    """Finds a page's tables. After `find`, `phrases` and `turned` hold what lies in none."""

    def __init__(
        self,
        phrases: list[Phrase],
        turned: list[Phrase],
        drawing: Drawing,
        previous: PageTable | None,
    ) -> None:
        """`previous` is the table that the page before ends with, if any."""
        self.phrases, self.turned = phrases, turned
        self._drawing, self._previous = drawing, previous
        self._tables: list[PageTable] = []

    def find(self) -> list[PageTable]:
        grids = grids_of(self._drawing)
        for members, cells, columns in _tagged_tables(self.phrases):
            # Prefer the rules: a spreadsheet tags a whole sheet as one table, titles and all.
            is_ruled = any(
                sum(map(grid.holds_middle_of, members)) > len(members) / 2 for grid in grids
            )
            if (
                not (is_ruled or self._lacks_titles(members))
                and len(cells) > 1
                and is_filled_grid(cells, members[0], Drawing())
            ):
                self._take(members, cells, columns)
        for grid in grids:
            if not any(other.right < grid.left and other.is_level_with(grid) for other in grids):
                grid = with_row_labels(grid, self.phrases)
            grid = with_titles(grid, self.phrases)
            inside = [p for p in self.phrases + self.turned if grid.holds_middle_of(p)]
            if len(inside) < 2 or any(map(grid.holds_middle_of, self._tables)):
                continue
            table = RuledTable(grid, inside)
            cells, columns = table.cells()
            if is_filled_grid(cells, grid, self._drawing):
                self._take(table.phrases, cells, columns)
        self._find_unruled()
        return self._tables

    def _lacks_titles(self, members: list[Phrase]) -> bool:
        """True if the last page's titles are repeated here, which tags leave out of the table."""
        titles = self._previous.title_lines if self._previous else ()
        others = level_rows(set(self.phrases).difference(members)) if titles else ()
        return any(len(row) > 1 and _text_of(row) in titles for row in others)

    def _find_unruled(self) -> None:
        rules = _with_shaded_rows(self._drawing)
        prose = running_text(self.phrases)
        for stack in ruled_stacks(rules):
            for rows in between_rules(stack, self.phrases, prose):
                if not _is_monospaced(rows) or _is_set_as_table(rows, self._drawing.horizontal):
                    self._try_unruled(rows, rules, has_rules=True)
        flows = page_columns(self.phrases, prose)
        for rows in [area for flow in flows for area in where_gaps_line_up(flow, prose)]:
            self._try_unruled(rows, rules, has_rules=False)

    def _try_unruled(self, rows: list[Row], rules: list[Rule], has_rules: bool) -> None:
        if len(rows) < 2 and not self._previous:
            return
        words = {word for row in rows for phrase in row for word in phrase.words}
        members = [phrase for phrase in self.phrases if phrase.words[0] in words]
        if sum([len(phrase.words) for phrase in members]) != len(words):
            return
        earlier = self._previous.title_lines if self._previous else ()
        height = len(list(takewhile(lambda row: _text_of(row) in earlier, rows[:-1])))
        known = self._continued_columns(rows[height:], height)
        if len(rows) < 2 and not known:
            return
        cells, columns, titles = unruled_cells(rows, rules, known, height)
        goes_on = known or (height and len(columns) > 1)
        if not (goes_on or is_unruled_table(cells, titles, self._drawing, has_rules)):
            return
        table = self._take(members, cells, columns)
        # Its titles hold for the next page too.
        table.title_lines = list(earlier) if goes_on else _lines_of(cells[:titles])
        if (
            not (goes_on or has_rules)
            and _is_monospaced(rows)
            and not _is_set_as_table(rows, self._drawing.horizontal)
        ):
            table.as_code = list(map(line_of, rows))

    def _continued_columns(self, rows: list[Row], titles: int) -> list[Column] | None:
        """Return the columns of the last page's table if the rows go on in them."""
        if not (previous := self._previous):
            return None
        above = level_rows(phrase for phrase in self.phrases if phrase.bottom < rows[0][0].top)
        if len(above) - titles > tol.MOST_MARGIN_ROWS or any(
            table.top < rows[0][0].top for table in self._tables
        ):
            return None
        columns = previous.columns
        if len(titled_columns(columns, columns_of(rows))) != len(columns):
            return None
        phrases = [phrase for row in rows for phrase in row]
        aligned = sum(
            any(
                are_aligned(phrase, other, tol.COLUMN_EDGE)
                for other in columns[at].members.values()
            )
            for phrase in phrases
            for at in touched(columns, phrase)[:1]
        )
        return columns if aligned >= max(2, tol.MOSTLY * len(phrases)) else None

    def _take(self, members: list[Phrase], cells: Cells, columns: list[Column]) -> PageTable:
        taken = set(members)
        self.phrases = [phrase for phrase in self.phrases if phrase not in taken]
        self.turned = [phrase for phrase in self.turned if phrase not in taken]
        self._tables.append(table_of(cells, columns))
        self._tables[-1].title_lines = _lines_of(cells[:1])
        return self._tables[-1]


def _text_of(row: Row) -> str:
    return " ".join([phrase.text for phrase in row])


def _lines_of(cells: Cells) -> list[str]:
    return list(map(_text_of, level_rows(p for row in cells for cell in row for p in cell)))


def _is_set_as_table(rows: list[Row], rules: list[Rule]) -> bool:
    """True if monospaced lines have bold or underlined titles, or sums, as code seldom has."""
    are_bold = list(map(is_bold, rows))
    with_sums = sum(any(ends_in_sum(phrase.text) for phrase in row[1:]) for row in rows)
    is_underlined = len(rows) > 2 and any(
        rows[0][0].middle_y < rule.at < rows[1][0].middle_y for rule in rules
    )
    return (
        ((are_bold[0] and not all(are_bold)) or is_underlined) and len(rows[0]) > 1
    ) or with_sums > len(rows) / 2


def _is_monospaced(rows: list[Row]) -> bool:
    """True if most rows are monospaced. Code may have comments and signs in another font."""
    return sum(line_of(row).font.is_monospaced for row in rows) > tol.MOSTLY * len(rows) and (
        rows[0][0].words[0].font.is_monospaced
    )


def _with_shaded_rows(drawing: Drawing) -> list[Rule]:
    """Return the horizontal rules, and the edges of shaded rows that are in no larger shade."""
    bands = shaded_bands(drawing.shades)[: tol.MOST_RULES]
    bands = [
        band for band in bands if band.width > tol.SHORTEST_RULE and band.height < tol.TALLEST_ROW
    ]
    outer = [
        band
        for band in bands
        if not any(
            o.height > band.height + tol.RULE_REACH and o.holds_middle_of(band) for o in bands
        )
    ]
    edges = [Rule(y, band.left, band.right) for band in outer for y in (band.top, band.bottom)]
    return merged_rules(drawing.horizontal + edges) if edges else drawing.horizontal


def _tagged_tables(phrases: list[Phrase]) -> Iterator[tuple[list[Phrase], Cells, list[Column]]]:
    """Yield the tables of a tagged PDF, except those that hold headings and only lay a page out."""
    by_table: dict[int, list[Phrase]] = defaultdict(list)
    for phrase in phrases:
        if (tag := phrase.words[-1].tag) and tag.row and tag.cell:
            by_table[tag.table].append(phrase)
    for members in by_table.values():
        tags = [word.tag for phrase in members for word in phrase.words if word.tag]
        if not any(tag.heading_level for tag in tags):
            cells, columns = _tagged_cells(members)
            if all(map(_is_one_cell, chain(*cells))):
                yield members, cells, columns


def _tagged_cells(phrases: list[Phrase]) -> tuple[Cells, list[Column]]:
    """Assign cells to columns by position: a cell may span several, and empty ones are untagged."""
    by_row: dict[int, dict[int, list[Phrase]]] = defaultdict(lambda: defaultdict(list))
    for phrase in phrases:
        own = phrase.words[-1].tag
        for tag, words in groupby(phrase.words, lambda word, own=own: word.tag or own):
            if tag:
                by_row[tag.row][tag.cell].append(phrase_of(list(words), phrase.order))
    rows = [
        sorted(((_whole(cell), cell) for cell in row.values()), key=lambda pair: pair[0].left)
        for row in by_row.values()
    ]
    rows.sort(key=lambda row: min(whole.bottom for whole, _ in row))
    wholes = [[whole for whole, _ in row] for row in rows]
    fullest = max(wholes[: tol.TALLEST_HEADER], key=len)
    height = wholes.index(fullest) + 1
    columns, titles = columns_of(wholes), []
    # Titles that are not aligned as their columns are would make columns of their own.
    if len(columns) > max(map(len, wholes)) and height < len(wholes):
        titles, columns = read_header(wholes[:height], columns_of(wholes[height:]), [])
    parts = {whole: cell for row in rows for whole, cell in row}
    cells = [[[p for whole in cell for p in parts[whole]] for cell in row] for row in titles]
    for row in wholes[height if titles else 0 :]:
        cells.append([[] for _ in columns])
        for index, whole in enumerate(row):
            at = index if len(row) == len(columns) else column_of(columns, whole)
            cells[-1][at] += parts[whole]
    return cells, columns


def _is_one_cell(phrases: list[Phrase]) -> bool:
    """False if two tagged cells fell into one column, as when rows do not share their columns."""
    return len({word.tag.cell for phrase in phrases for word in phrase.words if word.tag}) < 2


def _whole(cell: list[Phrase]) -> Phrase:
    """Return one phrase that covers the cell, to place it by."""
    return Phrase(*bounds(cell), cell[0].words, "", cell[0].size, cell[0].order)
