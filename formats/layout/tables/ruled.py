"""Find the grids that a page's rules make, and read the cells of the tables in them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise, takewhile

from .. import tolerances as tol
from ..geometry import Box, clustered, level_rows
from ..phrases import Phrase, is_bold
from ..prose import is_prose
from ..sheet import Drawing, Rule
from ..wording import ends_in_sum, is_caption_or_note, is_figure, is_marker, is_number
from .columns import Column, Row, column_of, columns_of, split_at_gaps, touched, with_cells_apart
from .rows import TableLine, cells_of, rows_of, table_line
from .table import Cells

_BoxKey = tuple[int, int]


@dataclass(slots=True, eq=False)
class Grid(Box):
    horizontal: list[Rule]
    vertical: list[Rule]

    @property
    def xs(self) -> list[float]:
        return clustered(
            [self.left, self.right, *(rule.at for rule in self.vertical)], tol.RULE_REACH
        )

    @property
    def ys(self) -> list[float]:
        return clustered(
            [self.top, self.bottom, *(rule.at for rule in self.horizontal)], tol.RULE_REACH
        )


def grids_of(drawing: Drawing) -> list[Grid]:
    """Return the grids that have a vertical rule inside them, smallest first."""
    horizontal, vertical = drawing.horizontal, drawing.vertical
    if not vertical or max(len(horizontal), len(vertical)) > tol.MOST_RULES:
        return []
    bands = shaded_bands(drawing.shades)
    grids = [_grid(*rules, bands) for rules in _connected(horizontal, vertical)]
    divided = (grid for grid in grids if len(grid.xs) > 2 and len(grid.ys) > 1)
    return sorted(divided, key=lambda grid: grid.width * grid.height)


def with_row_labels(grid: Grid, phrases: list[Phrase]) -> Grid:
    """Return the grid with a lane for the labels that stand to the left of its rules, if any do."""
    ys = clustered([rule.at for rule in grid.horizontal], tol.RULE_REACH)
    left = [p for p in phrases if grid.top < p.middle_y < grid.bottom and p.right < grid.left]
    rows = level_rows(left)
    level = {round(p.bottom) for p in phrases if grid.holds_middle_of(p)}
    centres = {round((upper + lower) / 2) for upper, lower in pairwise(ys)}
    is_labelled = (
        len(rows) > 1
        and all(len(row) == 1 for row in rows)
        and sum(round(p.bottom) in level or round(p.middle_y) in centres for p in left)
        > tol.MOSTLY * len(left)
        and not any(
            p.top + tol.COLUMN_EDGE < y < p.bottom - tol.COLUMN_EDGE for p in left for y in ys
        )
        and not is_prose(left)
    )
    if not is_labelled:
        return grid
    edge = min(phrase.left for phrase in left) - tol.RULE_REACH
    horizontal = [
        Rule(at, edge if start < grid.left + tol.RULE_REACH else start, end)
        for at, start, end in grid.horizontal
    ]
    vertical = [Rule(grid.left, grid.top, grid.bottom), *grid.vertical]
    return Grid(edge, grid.right, grid.top, grid.bottom, horizontal, vertical)


def with_titles(grid: Grid, phrases: list[Phrase]) -> Grid:
    """Return the grid with a band for the titles that stand above its rules, if any do."""
    xs, ys = grid.xs, grid.ys
    above = level_rows(p for p in phrases if p.middle_y < grid.top and p.overlaps_across(grid))
    first = [p for p in phrases if p.middle_y < ys[1] and grid.holds_middle_of(p)]
    if not above or not first:
        return grid
    titles = above[-1]
    lanes = [{bisect_right(xs, x) for x in (p.left + tol.RULE_REACH, p.right)} for p in titles]
    is_one_a_lane = len(set().union(*lanes)) == len(titles) >= max(2, len(xs) - 2)
    is_near = grid.top - titles[0].bottom < tol.USUAL_ROW_GAP * titles[0].size
    is_untitled = any(ends_in_sum(p.text) for p in first) or (
        is_bold(titles) and not is_bold(first)
    )
    if not (is_one_a_lane and is_near and is_untitled) or any(is_figure(p.text) for p in titles):
        return grid
    top = min(title.top for title in titles) - tol.RULE_REACH
    vertical = [*grid.vertical, *(Rule(x, top, grid.top) for x in xs)]
    horizontal = [*grid.horizontal, Rule(grid.top, grid.left, grid.right)]
    return Grid(grid.left, grid.right, top, grid.bottom, horizontal, vertical)


def shaded_bands(shades: list[Box]) -> list[Box]:
    """Join the shaded cells of each row into one box."""
    bands: list[Box] = []
    for shade in sorted(
        shades, key=lambda shade: (round(shade.top), round(shade.bottom), shade.left)
    ):
        last = bands[-1] if bands else None
        is_level = (
            last
            and abs(last.top - shade.top) < tol.COLUMN_EDGE
            and abs(last.bottom - shade.bottom) < tol.COLUMN_EDGE
        )
        if last and is_level and shade.left < last.right + tol.RULE_REACH:
            last.right = max(last.right, shade.right)
        else:
            bands.append(Box(shade.left, shade.right, shade.top, shade.bottom))
    return bands


class RuledTable:
    """A grid's cells. A band lies between two horizontal rules, a lane between two vertical."""

    def __init__(self, grid: Grid, phrases: list[Phrase]) -> None:
        self._xs, self._ys = grid.xs, grid.ys
        self._walls = _by_edge(grid.vertical, self._xs)
        self._floors = _by_edge(grid.horizontal, self._ys)
        self._boxes: dict[_BoxKey, list[Phrase]] = defaultdict(list)
        for phrase in phrases:
            self._boxes[self._box_key(phrase)].append(phrase)
        self._leave_out_captions()
        self.phrases = [phrase for box in self._boxes.values() for phrase in box]

    def cells(self) -> tuple[Cells, list[Column]]:
        self._merge_across()
        columns, bands = self._columns_and_bands()
        lines = {
            band: [table_line(row, placed.__getitem__) for row in level_rows(placed)]
            for band, placed in sorted(bands.items())
        }
        total = sum(map(len, lines.values()))
        cells: Cells = []
        first_rows: dict[int, int] = {}
        for band, own in lines.items():
            first_rows[band] = len(cells)
            for row in _rows(own, columns, total, is_first=not cells):
                cells.append(cells_of(row, len(columns)))
        self._merge_down(cells, columns, first_rows)
        return cells, columns

    def _box_key(self, phrase: Phrase) -> _BoxKey:
        # Text that is too long for its cell runs over the rule to its right.
        x = min(phrase.middle_x, phrase.left + phrase.size)
        band = bisect_right(self._ys, phrase.middle_y, 1, len(self._ys) - 1) - 1
        return band, bisect_right(self._xs, x, 1, len(self._xs) - 1) - 1

    def _has_wall(self, band: int, lane: int) -> bool:
        """True if a vertical rule runs along the left of the lane in this band."""
        y = (self._ys[band] + self._ys[band + 1]) / 2
        return any(rule.start <= y <= rule.end for rule in self._walls[lane])

    def _leave_out_captions(self) -> None:
        """Drop the undivided outer bands that hold a title or notes, which a frame may enclose."""
        bands = sorted({band for band, _ in self._boxes})
        for from_edge in (bands, bands[::-1]):
            outer = list(takewhile(self._is_undivided, from_edge))
            captions = [index for index, band in enumerate(outer) if self._is_caption(band)]
            for band in outer[: captions[-1] + 1] if captions else ():
                for lane in range(len(self._xs)):
                    self._boxes.pop((band, lane), None)

    def _is_undivided(self, band: int) -> bool:
        return not any(self._has_wall(band, lane) for lane in range(1, len(self._xs) - 1))

    def _is_caption(self, band: int) -> bool:
        boxes = (self._boxes.get((band, lane), ()) for lane in range(len(self._xs)))
        rows = level_rows(phrase for box in boxes for phrase in box)
        text = " ".join(phrase.text for row in rows for phrase in row)
        is_prose = len(text) > tol.LONGEST_SPANNING_CELL and all(len(row) < 3 for row in rows)
        return is_prose or is_caption_or_note(text)

    def _merge_across(self) -> None:
        """Move the text of a cell that spans lanes to the first. Texts side by side stay apart."""
        for band in {band for band, _ in self._boxes}:
            edges = [lane for lane in range(1, len(self._xs) - 1) if self._has_wall(band, lane)]
            for first, stop in pairwise([0, *edges, len(self._xs) - 1]):
                keys = [(band, lane) for lane in range(first, stop) if (band, lane) in self._boxes]
                phrases = [phrase for key in keys for phrase in self._boxes[key]]
                is_spanning = stop - first > 1 and phrases
                if is_spanning and all(len(row) == 1 for row in level_rows(phrases)):
                    for key in keys:
                        del self._boxes[key]
                    self._boxes[band, first] = phrases

    def _columns_and_bands(self) -> tuple[list[Column], dict[int, dict[Phrase, int]]]:
        """Return the columns, and the column of each band's phrases. A lane may hold several."""
        columns: list[Column] = []
        bands: dict[int, dict[Phrase, int]] = defaultdict(dict)
        for lane in sorted({lane for _, lane in self._boxes}):
            rows = [
                (band, row)
                for (band, other), phrases in self._boxes.items()
                if other == lane
                for row in level_rows(phrases)
            ]
            parted = [(band, with_cells_apart(row)) for band, row in rows]
            inner = []
            if sum(len(row) > 1 for _, row in parted) > 2:
                inner = _clear_columns([row for _, row in parted])
            if len(inner) < 2:
                inner, parted = (
                    [Column(self._xs[lane] + tol.RULE_REACH, self._xs[lane + 1] - tol.RULE_REACH)],
                    rows,
                )
            for band, row in parted:
                pieces = split_at_gaps(row, inner)
                bands[band] |= {piece: len(columns) + column_of(inner, piece) for piece in pieces}
            columns += inner
        return columns, bands

    def _merge_down(self, cells: Cells, columns: list[Column], first_rows: dict[int, int]) -> None:
        """Move the text of a cell that spans bands to the first."""
        starts = {row: band for band, row in first_rows.items()}
        for index, column in enumerate(columns):
            x = (column.left + column.right) / 2
            edges = [
                row
                for row in range(1, len(cells))
                if row not in starts or self._has_floor(starts[row], first_rows, x)
            ]
            for first, stop in pairwise([0, *edges, len(cells)]):
                parts = [cells[row][index] for row in range(first, stop) if cells[row][index]]
                if stop - first > 1 and all(map(_runs_on, parts, parts[1:])):
                    for row in range(first, stop):
                        cells[row][index] = []
                    cells[first][index] = [phrase for part in parts for phrase in part]

    def _has_floor(self, band: int, filled_bands: dict[int, int], x: float) -> bool:
        """True if a rule lies between this band and the filled band above it."""
        while not any(rule.start <= x <= rule.end for rule in self._floors[band]):
            band -= 1
            if band in filled_bands:
                return False
        return True


def _clear_columns(rows: list[Row]) -> list[Column]:
    """Return only the columns that most rows show. Between two rules, a gap is seldom a column."""
    columns = columns_of(rows)
    kept = columns[:1]
    for index, column in enumerate(columns[1:], start=1):
        pairs = [
            (first, second)
            for row in rows
            for first, second in pairwise(row)
            if column_of(columns, first) < index <= column_of(columns, second)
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


def _connected(horizontal: list[Rule], vertical: list[Rule]) -> list[tuple[list[Rule], list[Rule]]]:
    leaders = list(range(len(vertical)))

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = leaders[leaders[index]]
            index = leaders[index]
        return index

    xs = [rule.at for rule in vertical]
    attached: list[tuple[Rule, int]] = []
    for rule in horizontal:
        near = range(
            bisect_left(xs, rule.start - tol.RULE_REACH),
            bisect_right(xs, rule.end + tol.RULE_REACH),
        )
        met = [
            i
            for i in near
            if vertical[i].start - tol.RULE_REACH <= rule.at <= vertical[i].end + tol.RULE_REACH
        ]
        for index in met[1:]:
            leaders[leader(index)] = leader(met[0])
        if met:
            attached.append((rule, met[0]))
    groups: dict[int, tuple[list[Rule], list[Rule]]] = defaultdict(lambda: ([], []))
    for rule, index in attached:
        groups[leader(index)][0].append(rule)
    for index, rule in enumerate(vertical):
        if leader(index) in groups:
            groups[leader(index)][1].append(rule)
    return list(groups.values())


def _grid(horizontal: list[Rule], vertical: list[Rule], bands: list[Box]) -> Grid:
    xs = [*(end for rule in horizontal for end in rule[1:]), *(rule.at for rule in vertical)]
    ys = [*(end for rule in vertical for end in rule[1:]), *(rule.at for rule in horizontal)]
    grid = Grid(min(xs), max(xs), min(ys), max(ys), horizontal, vertical)
    # A coloured header often does without rules.
    for band in bands:
        is_as_wide = (
            abs(band.left - grid.left) < tol.RULE_REACH
            and abs(band.right - grid.right) < tol.RULE_REACH
        )
        if (
            is_as_wide
            and abs(band.bottom - grid.top) < tol.RULE_REACH
            and band.height < grid.height
        ):
            grid.horizontal = [Rule(grid.top, grid.left, grid.right), *horizontal]
            grid.top = band.top
            break
    return grid


def _by_edge(rules: list[Rule], edges: list[float]) -> dict[int, list[Rule]]:
    middles = [(first + second) / 2 for first, second in pairwise(edges)]
    by_edge: dict[int, list[Rule]] = defaultdict(list)
    for rule in rules:
        by_edge[bisect_right(middles, rule.at)].append(rule)
    return by_edge


def _rows(
    lines: list[TableLine], columns: list[Column], total: int, is_first: bool
) -> list[list[TableLine]]:
    """Split a band's lines into rows. It is one row unless it plainly holds several."""
    if len(lines) < 2:
        return [lines]
    if is_first and _has_spanning_titles(lines, columns):
        return [lines[:1], *_rows(lines[1:], columns, total, is_first)]
    if _holds_records(lines, is_first):
        return rows_of(lines, columns)
    full_lines = sum(len(line.cells) == len(columns) > 2 for line in lines)
    is_body = len(lines) > max(2 * is_first + 1, total / 2)
    is_full = full_lines > max(tol.TALLEST_HEADER / 2, tol.MOSTLY * len(lines))
    if not (is_body or is_full) or _is_drawn_lane_by_lane(lines, len(columns)):
        return [lines]
    rows = rows_of(lines, columns)
    whole = sum(any(len(line.cells) > 1 for line in row) for row in rows)
    return rows if whole > max(1 + is_first, tol.MOSTLY * len(rows)) else [lines]


def _has_spanning_titles(lines: list[TableLine], columns: list[Column]) -> bool:
    """True if a phrase of the first line stands over several cells of the last."""
    # A title may overhang its own cell a little.
    titles = (phrase.grown(-tol.RULE_REACH) for cell in lines[0].cells.values() for phrase in cell)
    return any(len(lines[-1].cells.keys() & touched(columns, title)) > 1 for title in titles)


def _holds_records(lines: list[TableLine], is_first: bool) -> bool:
    """True for three lines with figures. Two could be a value and its margin, or a title."""
    records = [line for line in lines if line.is_record]
    if len(records) != 2:
        return len(records) > 2
    are_labelled = all(0 in record.cells for record in records)
    return len(records[0].numbers & records[1].numbers) + are_labelled > 1 + is_first


def _is_drawn_lane_by_lane(lines: list[TableLine], width: int) -> bool:
    """True if each lane was drawn to its end before the next, as the cells of one row are."""
    orders = [[phrase.order for phrase in cell] for cell in cells_of(lines, width) if cell]
    return all(max(before) < min(after) for before, after in pairwise(orders))


def _runs_on(upper: list[Phrase], lower: list[Phrase]) -> bool:
    last, first = max(upper, key=lambda p: p.bottom), min(lower, key=lambda p: p.bottom)
    return first.top - last.bottom < tol.LINE_GAP * first.size and not is_number(first.text)
