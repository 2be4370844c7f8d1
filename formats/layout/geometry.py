"""Boxes on a page, in points from its top left corner, with the text upright."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar


@dataclass(slots=True, eq=False)
class Box:
    left: float
    right: float
    top: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle_x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def middle_y(self) -> float:
        return (self.top + self.bottom) / 2

    def overlaps_across(self, other: "Box") -> bool:
        return self.left < other.right and other.left < self.right

    def overlaps(self, other: "Box") -> bool:
        return self.top < other.bottom and other.top < self.bottom and self.overlaps_across(other)

    def is_level_with(self, other: "Box") -> bool:
        """True if the vertical middle of either box lies between the other's top and bottom."""
        return (
            self.top < (other.top + other.bottom) / 2 < self.bottom
            or other.top < (self.top + self.bottom) / 2 < other.bottom
        )

    def holds_middle_of(self, other: "Box") -> bool:
        return (
            self.top <= (other.top + other.bottom) / 2 <= self.bottom
            and self.left <= (other.left + other.right) / 2 <= self.right
        )

    def within(self, other: "Box") -> "Box":
        left, right = max(self.left, other.left), min(self.right, other.right)
        return Box(left, right, max(self.top, other.top), min(self.bottom, other.bottom))

    def grown(self, margin: float) -> "Box":
        return Box(self.left - margin, self.right + margin, self.top - margin, self.bottom + margin)


AnyBox = TypeVar("AnyBox", bound=Box)


def bounds(boxes: Sequence[Box]) -> tuple[float, float, float, float]:
    if len(boxes) == 1:
        return boxes[0].left, boxes[0].right, boxes[0].top, boxes[0].bottom
    return (
        min([box.left for box in boxes]),
        max([box.right for box in boxes]),
        min([box.top for box in boxes]),
        max([box.bottom for box in boxes]),
    )


def gap_between(first: Box, second: Box) -> float:
    """Return the horizontal gap, whichever box is on the left."""
    return max(second.left - first.right, first.left - second.right)


def level_rows(boxes: Iterable[AnyBox]) -> list[list[AnyBox]]:
    """Group the boxes that lie side by side into rows, top to bottom and left to right."""
    rows: list[list[AnyBox]] = []
    for box in sorted(boxes, key=lambda box: box.top + box.bottom):
        if rows and rows[-1][0].is_level_with(box) and rows[-1][-1].is_level_with(box):
            rows[-1].append(box)
        else:
            rows.append([box])
    for row in rows:
        row.sort(key=lambda box: box.left)
    return rows


def clustered(values: Iterable[float], tolerance: float) -> list[float]:
    """Return one value, in ascending order, for each group of values that lie close together."""
    groups: list[list[float]] = []
    for value in sorted(values):
        if groups and value - groups[-1][-1] <= tolerance:
            groups[-1].append(value)
        else:
            groups.append([value])
    return [(group[0] + group[-1]) / 2 for group in groups]
