"""Lines of text with their place on a page. Down the page is up the `y` axis."""

from dataclasses import dataclass


@dataclass(slots=True)
class Box:
    left: float
    right: float
    top: float
    bottom: float

    def overlaps_across(self, other: "Box") -> bool:
        return self.left < other.right and other.left < self.right

    def is_level_with(self, other: "Box") -> bool:
        shared = min(self.bottom, other.bottom) - max(self.top, other.top)
        return shared > 0.45 * min(self.bottom - self.top, other.bottom - other.top)


@dataclass(slots=True)
class Cell(Box):
    """Words with no wide gap between them."""

    text: str


@dataclass(slots=True)
class Line(Box):
    cells: list[Cell]
    size: float
    is_monospaced: bool = False

    @property
    def text(self) -> str:
        return " ".join([cell.text for cell in self.cells])


def bounds(boxes: "list[Cell] | list[Line]") -> tuple[float, float, float, float]:
    if len(boxes) == 1:
        return boxes[0].left, boxes[0].right, boxes[0].top, boxes[0].bottom
    return (
        min([box.left for box in boxes]),
        max([box.right for box in boxes]),
        min([box.top for box in boxes]),
        max([box.bottom for box in boxes]),
    )


def line_of(cells: list[Cell], like: Line) -> Line:
    return Line(*bounds(cells), cells, like.size, like.is_monospaced)
