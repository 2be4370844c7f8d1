"""Find a page's tables, by the surest sign first: grids, tags, rules, then gaps alone."""

from ..geometry import level_rows
from ..lines import line_of
from ..phrases import Phrase
from ..prose import page_columns, running_text
from ..sheet import Drawing, Rule, merged_rules
from .aligned import where_gaps_line_up
from .bands import between_rules, ruled_stacks
from .columns import Column
from .grids import grids_of, shaded_bands
from .lookalikes import is_filled_grid, is_unruled_table
from .ruled import RuledTable
from .table import Cells, PageTable, table_of
from .tagged import tagged_tables
from .unruled import unruled_cells


class TableFinder:
    """After `find`, `phrases` and `turned` hold what lies in no table."""

    def __init__(self, phrases: list[Phrase], turned: list[Phrase], drawing: Drawing) -> None:
        self.phrases, self.turned = phrases, turned
        self._drawing = drawing
        self._tables: list[PageTable] = []

    def find(self) -> list[PageTable]:
        grids = grids_of(self._drawing)
        for members, cells, columns in tagged_tables(self.phrases):
            # A spreadsheet tags a whole sheet as one table, titles and all. Its rules know better.
            is_ruled = any(
                sum(map(grid.holds_middle_of, members)) > len(members) / 2 for grid in grids
            )
            if not is_ruled and len(cells) > 1 and is_filled_grid(cells, members[0], Drawing()):
                self._take(members, cells, columns)
        for grid in grids:
            inside = [p for p in self.phrases + self.turned if grid.holds_middle_of(p)]
            if len(inside) < 2 or any(map(grid.holds_middle_of, self._tables)):
                continue
            table = RuledTable(grid, inside)
            cells, columns = table.cells()
            if is_filled_grid(cells, grid, self._drawing):
                self._take(table.phrases, cells, columns)
        self._find_unruled()
        return self._tables

    def _find_unruled(self) -> None:
        rules = _with_shaded_rows(self._drawing)
        prose = running_text(self.phrases)
        for stack in ruled_stacks(rules):
            for members in list(between_rules(stack, self.phrases, prose)):
                self._try_unruled(members, rules, has_rules=True)
        flows = page_columns(self.phrases, prose)
        for members in [area for flow in flows for area in where_gaps_line_up(flow, prose)]:
            table = self._try_unruled(members, rules, has_rules=False)
            if table and _is_monospaced(members):
                table.as_code = [line_of(row) for row in level_rows(members)]

    def _try_unruled(
        self, members: list[Phrase], rules: list[Rule], has_rules: bool
    ) -> PageTable | None:
        if not set(self.phrases).issuperset(members):
            return None
        if has_rules and _is_monospaced(members):
            return None
        cells, columns = unruled_cells(members, rules)
        if not is_unruled_table(cells, self._drawing, has_rules):
            return None
        return self._take(members, cells, columns)

    def _take(self, members: list[Phrase], cells: Cells, columns: list[Column]) -> PageTable:
        taken = set(members)
        self.phrases = [phrase for phrase in self.phrases if phrase not in taken]
        self.turned = [phrase for phrase in self.turned if phrase not in taken]
        self._tables.append(table_of(cells, columns))
        return self._tables[-1]


def _is_monospaced(phrases: list[Phrase]) -> bool:
    """Comments and signs in another font do not keep it from being code."""
    rows = level_rows(phrases)
    return sum(line_of(row).font.is_monospaced for row in rows) > 0.7 * len(rows) and (
        rows[0][0].words[0].font.is_monospaced
    )


def _with_shaded_rows(drawing: Drawing) -> list[Rule]:
    """The horizontal rules, and the edges of shaded rows that are not part of a larger shade."""
    bands = [
        band for band in shaded_bands(drawing.shades) if band.width > 100 and band.height < 150
    ]
    outer = [
        band
        for band in bands[:300]
        if not any(o.height > band.height + 1 and o.holds_middle_of(band) for o in bands[:300])
    ]
    edges = [Rule(y, band.left, band.right) for band in outer for y in (band.top, band.bottom)]
    return merged_rules(drawing.horizontal + edges) if edges else drawing.horizontal
