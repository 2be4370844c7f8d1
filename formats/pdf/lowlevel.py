"""Low-level access to a PDFium page: fast calls, and its coordinates turned into the layout's."""

import ctypes
import math
from typing import Any

from pypdfium2 import PdfMatrix, raw
from pypdfium2.raw import FS_MATRIX

from ..layout.geometry import Box


def _unchecked(function: Any, result: Any = ctypes.c_int) -> Any:
    """Return the function without checks. It keeps the interpreter's lock, since it is so short."""
    copy = ctypes.PYFUNCTYPE(result)(ctypes.cast(function, ctypes.c_void_p).value or 0)
    copy.argtypes = None  # pyright: ignore[reportAttributeAccessIssue]
    return copy


# These are called for each word or point, where ctypes' argument checks cost more than the calls.
# Pass them only ints, ctypes values and `byref` results. The first two return addresses, which can
# be compared and hashed, unlike pointers.
text_object_at = _unchecked(raw.FPDFText_GetTextObject, ctypes.c_void_p)
font_of = _unchecked(raw.FPDFTextObj_GetFont, ctypes.c_void_p)
loose_box = _unchecked(raw.FPDFText_GetLooseCharBox)
ink_box = _unchecked(raw.FPDFText_GetCharBox)
origin_of = _unchecked(raw.FPDFText_GetCharOrigin)
matrix_at = _unchecked(raw.FPDFText_GetMatrix)
colour_at = _unchecked(raw.FPDFText_GetFillColor)
size_at = _unchecked(raw.FPDFText_GetFontSize, ctypes.c_double)
code_at = _unchecked(raw.FPDFText_GetUnicode, ctypes.c_uint)
is_unmapped = _unchecked(raw.FPDFText_HasUnicodeMapError)
render_mode = _unchecked(raw.FPDFTextObj_GetTextRenderMode)
marked_content = _unchecked(raw.FPDFPageObj_GetMarkedContentID)
glyph_width = _unchecked(raw.FPDFFont_GetGlyphWidth)
clip_of = _unchecked(raw.FPDFPageObj_GetClipPath, raw.FPDF_CLIPPATH)
count_clip_paths = _unchecked(raw.FPDFClipPath_CountPaths)
object_at = _unchecked(raw.FPDFPage_GetObject, raw.FPDF_PAGEOBJECT)
object_type = _unchecked(raw.FPDFPageObj_GetType)
count_marks = _unchecked(raw.FPDFPageObj_CountMarks)
bounds_of = _unchecked(raw.FPDFPageObj_GetBounds)
count_segments = _unchecked(raw.FPDFPath_CountSegments)
segment_at = _unchecked(raw.FPDFPath_GetPathSegment, raw.FPDF_PATHSEGMENT)
segment_type = _unchecked(raw.FPDFPathSegment_GetType)
segment_point = _unchecked(raw.FPDFPathSegment_GetPoint)
count_children = _unchecked(raw.FPDF_StructElement_CountChildren)
child_at = _unchecked(raw.FPDF_StructElement_GetChildAtIndex, raw.FPDF_STRUCTELEMENT)
child_content = _unchecked(raw.FPDF_StructElement_GetChildMarkedContentID)
element_type = _unchecked(raw.FPDF_StructElement_GetType, ctypes.c_ulong)
mark_at = _unchecked(raw.FPDFPageObj_GetMark, raw.FPDF_PAGEOBJECTMARK)
mark_name = _unchecked(raw.FPDFPageObjMark_GetName)


class Frame:
    def __init__(self, page_box: tuple[float, float, float, float], degrees: int) -> None:
        """Map a page (left, bottom, right, top) so that text rising at `degrees` is upright."""
        self.degrees = degrees
        self._cos = round(math.cos(math.radians(degrees)), 9)
        self._sin = round(math.sin(math.radians(degrees)), 9)
        self.left = self.top = 0.0
        page = self.box(*page_box)
        self.left, self.top = page.left, page.top
        self.width, self.height = page.width, page.height

    def point(self, x: float, y: float) -> tuple[float, float]:
        return (
            x * self._cos + y * self._sin - self.left,
            x * self._sin - y * self._cos - self.top,
        )

    def after(self, matrix: PdfMatrix) -> PdfMatrix:
        """Return a matrix that applies `matrix` and then does what `point` does."""
        cos, sin = self._cos, self._sin
        own = FS_MATRIX(cos, sin, sin, -cos, -self.left, -self.top)
        return matrix.multiply(PdfMatrix.from_raw(own))

    def box(self, left: float, bottom: float, right: float, top: float) -> Box:
        if not self.degrees:
            return Box(left - self.left, right - self.left, -top - self.top, -bottom - self.top)
        (x0, y0), (x1, y1) = self.point(left, bottom), self.point(right, top)
        return Box(min(x0, x1), max(x0, x1), min(y0, y1), max(y0, y1))

    def in_pdf(self, box: Box) -> tuple[float, float, float, float]:
        """Return the box's left, bottom, right and top in the PDF's own coordinates."""
        corners = [(box.left, box.top), (box.right, box.bottom)]
        placed = [(x + self.left, y + self.top) for x, y in corners]
        xs = [x * self._cos + y * self._sin for x, y in placed]
        ys = [x * self._sin - y * self._cos for x, y in placed]
        return min(xs), min(ys), max(xs), max(ys)
