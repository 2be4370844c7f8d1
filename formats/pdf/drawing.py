"""Read the rules, shading, shapes and pictures of a page."""

import ctypes
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from ..layout.geometry import Box
from ..layout.sheet import Drawing, Rule, merged_rules
from ..layout.ticks import is_box_sized
from . import tolerances as tol
from .lowlevel import (
    Frame,
    bounds_of,
    count_segments,
    object_at,
    object_type,
    segment_at,
    segment_point,
    segment_type,
)

_Vertex = tuple[float, float]


def page_objects(page: pdfium.PdfPage) -> Iterator[tuple[Any, int, pdfium.PdfMatrix | None]]:
    """Yield each object that is shown, its type, and the matrix of the form that it lies in."""
    handle = page.raw
    for index in range(raw.FPDFPage_CountObjects(handle)):
        item = object_at(handle, index)
        kind = object_type(item)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            yield from _form_objects(item, pdfium.PdfMatrix())
        else:
            yield item, kind, None


def _form_objects(
    form: Any, outer: pdfium.PdfMatrix
) -> Iterator[tuple[Any, int, pdfium.PdfMatrix | None]]:
    if not _is_active(form):
        return
    matrix = _matrix_of(form).multiply(outer)
    for index in range(raw.FPDFFormObj_CountObjects(form)):
        item = raw.FPDFFormObj_GetObject(form, index)
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            yield from _form_objects(item, matrix)
        else:
            yield item, kind, matrix


def _is_active(item: Any) -> bool:
    is_active = ctypes.c_int(1)
    raw.FPDFPageObj_GetIsActive(item, is_active)
    return bool(is_active.value)


def _matrix_of(item: Any) -> pdfium.PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(item, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)


class DrawingReader:
    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._drawing = Drawing()
        self._numbers = [ctypes.c_float() for _ in range(4)]
        self._colour = [ctypes.c_uint() for _ in "rgba"]

    def read(self, page: pdfium.PdfPage) -> Drawing:
        drawing, into_numbers = self._drawing, list(map(ctypes.byref, self._numbers))
        for item, kind, form_matrix in page_objects(page):
            if kind not in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
                continue
            bounds_of(item, *into_numbers)
            edges = [number.value for number in self._numbers]
            box = self._frame.box(*(form_matrix.on_rect(*edges) if form_matrix else edges))
            if min(box.width, box.height) <= tol.THICKEST_RULE:
                self._add_rule(box)
                # It may be a bullet, or a narrow letter in outlines.
                is_square = (
                    box.width > tol.SMALLEST_SQUARE and abs(box.width - box.height) < tol.SQUARENESS
                )
                is_tall = tol.SHORTEST_THIN_LETTER < box.height < tol.TALLEST_THIN_LETTER
                if is_square or (is_tall and count_segments(item) > tol.RECTANGLE_SEGMENTS):
                    drawing.shapes.append(box)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                drawing.pictures.append(box)
            else:
                self._add_path(item, box, form_matrix)
        drawing.dashes = [
            rule
            for rule in drawing.horizontal
            if tol.SHORTEST_DASH < rule.end - rule.start < tol.LONGEST_DASH
        ]
        drawing.horizontal = merged_rules(drawing.horizontal)
        drawing.vertical = merged_rules(drawing.vertical)
        return drawing

    def _add_rule(self, box: Box) -> None:
        """Add a thin box as a rule. A dot is added both ways, since it may be in a dotted line."""
        if box.height <= tol.THICKEST_RULE:
            self._drawing.horizontal.append(Rule(box.middle_y, box.left, box.right))
        if box.width <= tol.THICKEST_RULE:
            self._drawing.vertical.append(Rule(box.middle_x, box.top, box.bottom))

    def _add_path(self, item: Any, box: Box, form_matrix: pdfium.PdfMatrix | None) -> None:
        count = count_segments(item)
        is_sign = count > tol.PLAIN_SEGMENTS and max(box.width, box.height) < tol.LARGEST_SIGN
        is_round = count > tol.PLAIN_SEGMENTS and is_box_sized(box)
        if (is_sign and not is_round) or count > tol.MOST_SEGMENTS:
            self._drawing.shapes.append(box)
            return
        fill_mode, is_stroked = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(item, fill_mode, is_stroked)
        raw.FPDFPageObj_GetFillColor(item, *self._colour)
        *colour, opacity = [channel.value for channel in self._colour]
        is_coloured = bool(fill_mode.value) and opacity > 0 and min(colour) < tol.WHITE_FILL
        if is_round and is_stroked.value and not is_coloured:
            self._drawing.rings.append(box)
        if is_sign:
            self._drawing.shapes.append(box)
            return
        matrix = _matrix_of(item).multiply(form_matrix) if form_matrix else _matrix_of(item)
        for points, curves in self._subpaths(item, matrix):
            self._add_subpath(points, curves, bool(is_stroked.value), is_coloured)

    def _add_subpath(
        self, points: list[_Vertex], curves: set[int], is_stroked: bool, is_coloured: bool
    ) -> None:
        xs, ys = [x for x, _ in points], [y for _, y in points]
        box = Box(min(xs), max(xs), min(ys), max(ys))
        if min(box.width, box.height) <= tol.THICKEST_RULE:
            if not curves or max(box.width, box.height) > tol.LONGEST_THIN_CURVE:
                self._add_rule(box)
            return
        sides, bent = [], 0.0
        for index, ((x0, y0), (x1, y1)) in enumerate(pairwise(points), start=1):
            if index not in curves and min(abs(x1 - x0), abs(y1 - y0)) < tol.STRAIGHT_DRIFT:
                sides.append(Box(min(x0, x1), max(x0, x1), min(y0, y1), max(y0, y1)))
            else:
                bent += abs(x1 - x0) + abs(y1 - y0)
        # A box with rounded corners is still a box.
        if bent > tol.ROUNDED_SHARE * (box.width + box.height):
            if is_stroked or is_coloured:
                self._drawing.shapes.append(box)
            return
        if is_stroked:
            for side in sides:
                self._add_rule(side)
        if is_coloured:
            self._drawing.shades.append(box)

    def _subpaths(
        self, item: Any, matrix: pdfium.PdfMatrix
    ) -> Iterator[tuple[list[_Vertex], set[int]]]:
        """Yield the points of each subpath, and the indexes of those that a curve leads to."""
        x, y = self._numbers[:2]
        into_x, into_y = ctypes.byref(x), ctypes.byref(y)
        a, b, c, d, e, f = self._frame.after(matrix).get()
        points: list[_Vertex] = []
        curves: set[int] = set()
        for index in range(count_segments(item)):
            segment = segment_at(item, index)
            kind = segment_type(segment)
            if kind == raw.FPDF_SEGMENT_MOVETO and points:
                yield points, curves
                points, curves = [], set()
            elif kind == raw.FPDF_SEGMENT_BEZIERTO:
                curves.add(len(points))
            segment_point(segment, into_x, into_y)
            points.append((a * x.value + c * y.value + e, b * x.value + d * y.value + f))
        if points:
            yield points, curves
