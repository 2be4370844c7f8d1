"""Turn PDF coordinates into those of the layout, in which the text is upright."""

import math

from ..layout.geometry import Box


class Frame:
    def __init__(self, page_box: tuple[float, float, float, float], degrees: int) -> None:
        """`page_box` is left, bottom, right and top; the text rises at `degrees`."""
        self.degrees = degrees
        self._cos = round(math.cos(math.radians(degrees)), 9)
        self._sin = round(math.sin(math.radians(degrees)), 9)
        self._left = self._top = 0.0
        page = self.box(*page_box)
        self._left, self._top = page.left, page.top
        self.width, self.height = page.width, page.height

    def point(self, x: float, y: float) -> tuple[float, float]:
        return (
            x * self._cos + y * self._sin - self._left,
            x * self._sin - y * self._cos - self._top,
        )

    def box(self, left: float, bottom: float, right: float, top: float) -> Box:
        (x0, y0), (x1, y1) = self.point(left, bottom), self.point(right, top)
        return Box(min(x0, x1), max(x0, x1), min(y0, y1), max(y0, y1))

    def across(self, left: float, bottom: float, right: float, top: float) -> tuple[float, float]:
        """Only the left and right of `box`, which is asked for each word."""
        if not self.degrees:
            return left - self._left, right - self._left
        box = self.box(left, bottom, right, top)
        return box.left, box.right

    def in_pdf(self, box: Box) -> tuple[float, float, float, float]:
        """The left, bottom, right and top in the PDF's own coordinates."""
        corners = [(box.left, box.top), (box.right, box.bottom)]
        placed = [(x + self._left, y + self._top) for x, y in corners]
        xs = [x * self._cos + y * self._sin for x, y in placed]
        ys = [x * self._sin - y * self._cos for x, y in placed]
        return min(xs), min(ys), max(xs), max(ys)
