"""Find the grids that a page's rules make."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass

from ..geometry import Box, clustered
from ..sheet import Drawing, Rule

# Rules that come this near each other, in points, meet.
_REACH = 3.0
# More rules than this are a plan or a map.
_MOST_RULES = 2500


@dataclass(slots=True, eq=False)
class Grid(Box):
    horizontal: list[Rule]
    vertical: list[Rule]

    @property
    def xs(self) -> list[float]:
        return clustered([self.left, self.right, *(rule.at for rule in self.vertical)], 4)


def grids_of(drawing: Drawing) -> list[Grid]:
    """Those with a vertical rule inside them, smallest first."""
    horizontal, vertical = drawing.horizontal, drawing.vertical
    if not vertical or len(horizontal) + len(vertical) > _MOST_RULES:
        return []
    bands = shaded_bands(drawing.shades)
    grids = [_grid(*rules, bands) for rules in _connected(horizontal, vertical)]
    return sorted((grid for grid in grids if len(grid.xs) > 2), key=lambda g: g.width * g.height)


def _connected(horizontal: list[Rule], vertical: list[Rule]) -> list[tuple[list[Rule], list[Rule]]]:
    leaders = list(range(len(vertical)))

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = leaders[leaders[index]]
            index = leaders[index]
        return index

    places = [rule.at for rule in vertical]
    attached: list[tuple[Rule, int]] = []
    for rule in horizontal:
        near = range(
            bisect_left(places, rule.start - _REACH), bisect_right(places, rule.end + _REACH)
        )
        met = [i for i in near if vertical[i].start - _REACH <= rule.at <= vertical[i].end + _REACH]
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
        is_as_wide = abs(band.left - grid.left) < 4 and abs(band.right - grid.right) < 4
        if is_as_wide and abs(band.bottom - grid.top) < _REACH and band.height < grid.height:
            grid.horizontal = [Rule(grid.top, grid.left, grid.right), *horizontal]
            grid.top = band.top
            break
    return grid


def shaded_bands(shades: list[Box]) -> list[Box]:
    """The shaded cells of each row as one box."""
    bands: list[Box] = []
    for shade in sorted(
        shades, key=lambda shade: (round(shade.top), round(shade.bottom), shade.left)
    ):
        last = bands[-1] if bands else None
        is_level = last and abs(last.top - shade.top) < 1 and abs(last.bottom - shade.bottom) < 1
        if last and is_level and shade.left < last.right + 4:
            last.right = max(last.right, shade.right)
        else:
            bands.append(Box(shade.left, shade.right, shade.top, shade.bottom))
    return bands
