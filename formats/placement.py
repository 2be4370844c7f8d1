"""Put the shapes of a slide in reading order, which is not their stacking order."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from .assembly import cell_text
from .model import Block
from .spans import plain
from .text.scripts import RIGHT_TO_LEFT

POINTS_PER_UNIT = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1, "pc": 12, "px": 0.75}
# Text seldom fills its box, so boxes may overlap a little and still stand side by side.
_MARGIN = 0.08
# Cutting takes time in the square of their number; a slide with more is a map or a chart.
_MOST_SHAPES_CUT = 300


class ShapeBox(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class _Shape(NamedTuple):
    # In the stacking order.
    order: int
    # Its extent across, then down.
    extents: tuple[tuple[float, float], tuple[float, float]]


def in_reading_order(shapes: Sequence[tuple[ShapeBox | None, list[Block]]]) -> list[Block]:
    """Return the shapes' blocks in reading order. Shapes with no box come last."""
    texts = [plain(cell_text(blocks)).strip() for _, blocks in shapes]
    whole = "".join(texts)
    is_mirrored = 2 * len(RIGHT_TO_LEFT.findall(whole)) > sum(map(str.isalpha, whole))
    boxes = list(enumerate(box for box, _ in shapes))
    placed = [_shape(index, box, is_mirrored) for index, box in boxes if box and texts[index]]
    order = [shape.order for shape in _ordered(placed)]
    order += [index for index, box in boxes if not box]
    return [block for index in order for block in shapes[index][1]]


def _shape(index: int, box: ShapeBox, is_mirrored: bool) -> _Shape:
    left = -box.left - box.width if is_mirrored else box.left
    across = (left + _MARGIN * box.width, left + (1 - _MARGIN) * box.width)
    down = (box.top + _MARGIN * box.height, box.top + (1 - _MARGIN) * box.height)
    return _Shape(index, (across, down))


def _ordered(shapes: list[_Shape]) -> list[_Shape]:
    """Cut at the widest gap that runs right through the shapes, and order each side alike."""
    columns, column_gaps = _bands(shapes, 0)
    rows, row_gaps = _bands(shapes, 1)
    if not (column_gaps or row_gaps) or len(shapes) > _MOST_SHAPES_CUT:
        return sorted(shapes, key=lambda shape: (shape.extents[1][0], shape.extents[0][0]))
    if _is_written_row_by_row(rows):
        return [shape for row in rows for shape in _ordered(row)]
    is_across = max(column_gaps, default=0) > max(row_gaps, default=0) or not row_gaps
    bands, gaps = (columns, column_gaps) if is_across else (rows, row_gaps)
    cut = gaps.index(max(gaps)) + 1
    sides = ([shape for band in side for shape in band] for side in (bands[:cut], bands[cut:]))
    return [shape for side in sides for shape in _ordered(side)]


def _bands(shapes: list[_Shape], axis: int) -> tuple[list[list[_Shape]], list[float]]:
    """Return the groups that overlap along the axis, and the gaps between them."""
    bands: list[list[_Shape]] = []
    gaps: list[float] = []
    reached = 0.0
    for shape in sorted(shapes, key=lambda shape: shape.extents[axis]):
        start, end = shape.extents[axis]
        if not bands or start > reached:
            gaps += [start - reached] if bands else []
            bands.append([])
            reached = end
        bands[-1].append(shape)
        reached = max(reached, end)
    return bands, gaps


def _is_written_row_by_row(rows: list[list[_Shape]]) -> bool:
    """True for a grid that was made row by row, such as labels beside their values."""
    indexes = [[shape.order for shape in row] for row in rows]
    is_grid = len(rows) > 2 and all(len(row) > 1 for row in rows)
    return is_grid and all(max(above) < min(below) for above, below in pairwise(indexes))
