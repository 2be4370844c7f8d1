"""Find a page's tables, by the surest sign first: tags, grids, rules, then gaps alone.

Candidates that are really lists, contents, formulas, charts or prose are rejected.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, groupby, pairwise

from ..geometry import Box, bounds, level_rows
from ..lines import line_of
from ..phrases import Phrase, phrase_of
from ..prose import page_columns, running_text
from ..sheet import Drawing, Rule, merged_rules
from ..wording import BULLETS, is_marker, is_number, is_page_number, starts_in_mid_sentence
from .ruled import RuledTable, grids_of, shaded_bands
from .table import Cells, Column, PageTable, column_of, columns_of, table_of
from .unruled import between_rules, ruled_stacks, unruled_cells, where_gaps_line_up

_LONGEST_CELL = 1500
_MOST_SHADES = 150
_KIND = re.compile(r"\[[A-Za-z ]{4,}\]")


class TableFinder:
    """Finds a page's tables. After `find`, `phrases` and `turned` hold what lies in none."""

    def __init__(self, phrases: list[Phrase], turned: list[Phrase], drawing: Drawing) -> None:
        self.phrases, self.turned = phrases, turned
        self._drawing = drawing
        self._tables: list[PageTable] = []

    def find(self) -> list[PageTable]:
        grids = grids_of(self._drawing)
        for members, cells, columns in _tagged_tables(self.phrases):
            # Prefer the rules: a spreadsheet tags a whole sheet as one table, titles and all.
            is_ruled = any(
                sum(map(grid.holds_middle_of, members)) > len(members) / 2 for grid in grids
            )
            if not is_ruled and len(cells) > 1 and _is_filled_grid(cells, members[0], Drawing()):
                self._take(members, cells, columns)
        for grid in grids:
            inside = [p for p in self.phrases + self.turned if grid.holds_middle_of(p)]
            if len(inside) < 2 or any(map(grid.holds_middle_of, self._tables)):
                continue
            table = RuledTable(grid, inside)
            cells, columns = table.cells()
            if _is_filled_grid(cells, grid, self._drawing):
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
        if not _is_unruled_table(cells, self._drawing, has_rules):
            return None
        return self._take(members, cells, columns)

    def _take(self, members: list[Phrase], cells: Cells, columns: list[Column]) -> PageTable:
        taken = set(members)
        self.phrases = [phrase for phrase in self.phrases if phrase not in taken]
        self.turned = [phrase for phrase in self.turned if phrase not in taken]
        self._tables.append(table_of(cells, columns))
        return self._tables[-1]


def _is_monospaced(phrases: list[Phrase]) -> bool:
    """True if most rows are monospaced. Code may have comments and signs in another font."""
    rows = level_rows(phrases)
    return sum(line_of(row).font.is_monospaced for row in rows) > 0.7 * len(rows) and (
        rows[0][0].words[0].font.is_monospaced
    )


def _with_shaded_rows(drawing: Drawing) -> list[Rule]:
    """Return the horizontal rules, and the edges of shaded rows that are in no larger shade."""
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
    columns = columns_of([[whole for whole, _ in row] for row in rows])
    cells: Cells = [[[] for _ in columns] for _ in rows]
    for placed, row in zip(cells, rows, strict=True):
        for index, (whole, cell) in enumerate(row):
            placed[index if len(row) == len(columns) else column_of(columns, whole)] += cell
    return cells, columns


def _is_one_cell(phrases: list[Phrase]) -> bool:
    """False if two tagged cells fell into one column, as when rows do not share their columns."""
    return len({word.tag.cell for phrase in phrases for word in phrase.words if word.tag}) < 2


def _whole(cell: list[Phrase]) -> Phrase:
    box, first = Box(*bounds(cell)), cell[0]
    return Phrase(
        box.left, box.right, box.top, box.bottom, first.words, "", first.size, first.order
    )


def _is_filled_grid(cells: Cells, area: Box, drawing: Drawing) -> bool:
    """True if ruled cells are a table, and not a chart's grid or the frames of a page."""
    rows = [row for row in cells if any(row)]
    if not rows or len(rows[0]) < 2 or not any(sum(map(bool, row)) > 1 for row in rows):
        return False
    lengths = [sum(len(phrase.text) for phrase in cell) for row in rows for cell in row]
    if max(lengths) > (_LONGEST_CELL if len(rows) < 4 else 3 * _LONGEST_CELL):
        return False
    has_full_header = all(rows[0][1:]) and len(rows) > 1
    filled = sum(map(bool, lengths)) / len(lengths)
    if len(rows) == 1:
        return len(rows[0]) > 2 and area.height < 120 and not _is_chart(area, rows, drawing)
    return (filled > 0.3 or has_full_header) and not _is_chart(area, rows, drawing)


def _is_chart(area: Box, rows: Cells, drawing: Drawing) -> bool:
    phrases = [phrase for row in rows for cell in row for phrase in cell]
    for shape in drawing.shapes:
        is_large = max(shape.width, shape.height) > 3.5 * phrases[0].size
        if is_large and area.holds_middle_of(shape) and shape.width < 1.6 * area.width:
            return True
    lettered = sum(any(map(str.isalpha, phrase.text)) for phrase in phrases)
    filled = sum(bool(cell) for row in rows for cell in row) / (len(rows) * len(rows[0]))
    if lettered > 0.6 * len(phrases) or (
        filled > 0.75 and lettered >= min(len(rows), len(rows[0]))
    ):
        return False
    near = list(filter(area.overlaps, drawing.shades))[:_MOST_SHADES]
    # Word shades the padding of a cell as strips of their own.
    shades = [shade for shade in near if min(shade.width, shade.height) > 6.5]
    if _are_bars([(shade.width, shade.height, shade.left) for shade in shades]):
        return True
    # Highlighted words are also alike in height and not in length.
    bare = [
        shade
        for shade in shades
        if not any(p.width > 0.5 * shade.width and shade.holds_middle_of(p) for p in phrases)
    ]
    return _are_bars([(shade.height, shade.width, shade.top) for shade in bare])


def _are_bars(boxes: list[tuple[float, float, float]]) -> bool:
    """True for a chart's bars, which differ in length. Each box is (thickness, length, offset)."""
    by_thickness: dict[int, set[tuple[int, int]]] = defaultdict(set)
    for thickness, length, position in boxes:
        by_thickness[round(thickness)].add((round(length), round(position)))
    for bars in by_thickness.values():
        lengths, positions = map(set, zip(*bars, strict=True))
        if len(positions) > 2 and len(lengths) >= max(3, 0.55 * len(bars)):
            return True
    return False


def _is_unruled_table(cells: Cells, drawing: Drawing, has_rules: bool) -> bool:
    rows = [row for row in cells if any(row)]
    full = [row for row in rows if sum(map(bool, row)) > 1]
    if not full or len(rows) < 2:
        return False
    phrases = [phrase for row in rows for cell in row for phrase in cell]
    if _is_contents(full) or _is_list(full) or _is_chart(Box(*bounds(phrases)), rows, drawing):
        return False
    if has_rules:
        return (len(full) > 1 or len(rows) > 2) and not (_is_prose(rows) or _is_program(full))
    width = len(rows[0])
    if len(full) < (2 if width > 2 else 3) or len(full) < 0.5 * len(rows):
        return False
    filled = sum(bool(cell) for row in full for cell in row) / (width * len(full))
    columns = [[row[at][0] for row in full if row[at]] for at in range(width)]
    aligned = sum(map(_is_aligned, columns))
    return (
        filled > (0.55 if len(full) > 2 else 0.75)
        and aligned >= max(2, 0.7 * width)
        and not _is_formula(phrases)
        and not _is_program(full)
        and not _are_text_boxes(rows)
        and not _is_prose(rows)
    )


def _is_aligned(column: list[Phrase]) -> bool:
    if len(column) < 2:
        return False
    tolerance = 0.3 * column[0].size
    in_line = sum(
        abs(upper.left - lower.left) < tolerance
        or abs(upper.right - lower.right) < tolerance
        or abs(upper.middle_x - lower.middle_x) < tolerance
        for upper, lower in pairwise(column)
    )
    return in_line >= 0.5 * (len(column) - 1)


def _is_contents(rows: Cells) -> bool:
    """True for a table of contents: titles, perhaps numbered, with rising page numbers."""
    texts = [[cell[-1].text for cell in row if cell] for row in rows]
    entries = [row for row in texts if is_page_number(row[-1]) and not is_number(row[-2])]
    has_leaders = any(phrase.has_leader for row in rows for cell in row for phrase in cell)
    least = max(2, (0.4 if has_leaders else 0.7) * len(texts))
    if len(entries) < least or (not has_leaders and any(len(row) > 3 for row in entries)):
        return False
    pages = [int(row[-1]) for row in entries if row[-1].isdecimal()]
    is_rising = sum(a <= b for a, b in pairwise(pages)) >= 0.9 * (len(pages) - 1)
    is_titled = sum(len(row[-2]) for row in entries) > 12 * len(entries)
    has_header = texts[0] is not entries[0] and texts[0][-1].casefold() != "page"
    return is_rising and (has_leaders or (is_titled and not has_header))


def _is_list(rows: Cells) -> bool:
    """True if the rows are list items or notes: a marker or a number, and one text."""
    texts = [[cell[0].text for cell in row if cell] for row in rows]
    items = [
        row
        for row in texts
        if len(row) == 2 and (is_marker(row[0]) or (row[0].isdecimal() and len(row[0]) < 4))
    ]
    has_header = (
        texts[0] not in items and len(texts) > 3 and len(rows[0]) == 2 and len(texts[0][0]) > 2
    )
    is_numeric = sum(is_number(row[1]) for row in items) > len(items) / 2
    return len(items) > 0.6 * len(texts) and not is_numeric and not has_header


def _is_formula(phrases: list[Phrase]) -> bool:
    count = sum(
        any(word.font.is_mathematical for word in phrase.words) or "=" in phrase.text
        for phrase in phrases
    )
    return count > 0.4 * len(phrases)


def _is_program(rows: Cells) -> bool:
    """True for code in a proportional font, or definitions with their kinds, such as [Function]."""
    ends = [[cell[-1].text for cell in row if cell][-1] for row in rows]
    count = sum(end[-1] in "{};" or bool(_KIND.fullmatch(end)) for end in ends)
    return count > 0.4 * len(rows)


def _are_text_boxes(rows: Cells) -> bool:
    """True for lists or texts side by side, each drawn from top to bottom before the next."""
    orders = [
        [phrase.order for row in rows for phrase in row[at]] or [0] for at in range(len(rows[0]))
    ]
    starts = [cell[0].text[0] for row in rows for cell in row if cell]
    is_running = sum(start.islower() or start in BULLETS for start in starts) > 0.25 * len(starts)
    is_numeric = sum(start.isdigit() for start in starts) > 0.25 * len(starts)
    is_wordy = sum(" " in cell[0].text for row in rows for cell in row if cell) > len(starts) / 2
    return (
        is_running
        and is_wordy
        and not is_numeric
        and all(max(a) < min(b) for a, b in pairwise(orders))
    )


def _is_prose(rows: Cells) -> bool:
    """True if the cells are really the page's own columns of text."""
    columns = [[phrase for row in rows for phrase in row[at]] for at in range(len(rows[0]))]
    starts = [cell[0].text for row in rows for cell in row if cell]
    is_wordy = all(sum(len(p.text) for p in column) > 24 * len(column) for column in columns)
    is_broken = sum(map(starts_in_mid_sentence, starts)) > 0.25 * len(starts)
    return is_wordy and (is_broken or len(rows) < 3 or all(text[0] in "•-–" for text in starts))
