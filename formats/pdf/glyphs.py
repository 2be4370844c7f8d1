"""Ask PDFium how a page's glyphs are set: their font, direction, baseline, width and clipping."""

import ctypes
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import repeat
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from ..layout.sheet import Font, Tag
from . import lowlevel as fast
from . import tolerances as tol
from .fonts import as_painted, named_font
from .lowlevel import Frame


@dataclass(slots=True, eq=False)
class Face:
    """A font at one size and angle, in one colour."""

    font: Font
    frame: Frame
    # The address of PDFium's font, and the size in points along the line.
    address: int | None
    scale: float
    # False for a scan's text layer, which is stretched to fit, and for slanted glyphs' boxes.
    is_measurable: bool
    # The widths of the characters and the words that have been met, in points.
    advances: dict[str, float] = field(default_factory=dict)
    widths: dict[str, float] = field(default_factory=dict)
    # The font does not say which letters it draws, so its characters are only its codes.
    is_unmapped: bool = False


class Setting(NamedTuple):
    """What all the characters of one text object share."""

    face: Face
    baseline: float
    tag: Tag | None


class Glyphs:
    """The glyphs of a page, by their indexes in PDFium's text."""

    def __init__(
        self,
        page: pdfium.PdfPage,
        tags: Mapping[int, Tag],
        page_box: tuple[float, float, float, float],
    ) -> None:
        self._page_box = page_box
        self._page = page.get_textpage()
        self.handle = self._page.raw
        self._tags = tags
        self._rectangle, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._colour = (ctypes.c_uint * 4)()
        self._into_rectangle, self._into_matrix = map(ctypes.byref, (self._rectangle, self._matrix))
        self._into_origin = ctypes.byref(self._x), ctypes.byref(self._y)
        step = ctypes.sizeof(ctypes.c_uint)
        self._into_colour = [ctypes.byref(self._colour, step * channel) for channel in range(4)]
        self._ink, step = (ctypes.c_double * 4)(), ctypes.sizeof(ctypes.c_double)
        self._into_ink = [ctypes.byref(self._ink, step * edge) for edge in range(4)]
        self._settings: dict[int | None, Setting] = {}
        self._frames: dict[int, Frame] = {}
        self._fonts: dict[tuple[object, ...], Font] = {}
        # By how PDFium states them, and by how they look.
        self._faces: dict[tuple[object, ...], Face] = {}
        self.faces: dict[tuple[object, ...], Face] = {}
        count = self._page.count_chars()
        self.text = self._page.get_text_range() if count > 0 else ""
        if len(self.text) != count:
            self.text = "".join([self._character(index) for index in range(count)])

    def frame(self, degrees: int) -> Frame:
        if degrees not in self._frames:
            self._frames[degrees] = Frame(self._page_box, degrees)
        return self._frames[degrees]

    def setting(self, index: int) -> Setting:
        """Return the glyph's setting, which is the same object throughout one text object."""
        address = fast.text_object_at(self.handle, index)
        setting = self._settings.get(address)
        if not setting:
            setting = self._settings[address] = self._read_setting(index, address)
        return setting

    def settings(self, indexes: list[int]) -> list[Setting]:
        """Return the setting of each of these glyphs. It is quicker than one at a time."""
        known, addresses = self._settings, map(fast.text_object_at, repeat(self.handle), indexes)
        return [
            known.get(address) or known.setdefault(address, self._read_setting(index, address))
            for index, address in zip(indexes, addresses, strict=True)
        ]

    def box(self, index: int) -> tuple[float, float, float, float]:
        """Return the left, bottom, right and top of the glyph's width and ink, unturned."""
        box = self._rectangle
        fast.loose_box(self.handle, index, self._into_rectangle)
        return box.left, box.bottom, box.right, box.top

    def ink(self, index: int) -> tuple[float, float, float, float]:
        fast.ink_box(self.handle, index, *self._into_ink)
        left, right, bottom, top = self._ink
        return left, bottom, right, top

    def edges(self, index: int, frame: Frame) -> tuple[float, float]:
        """Return the glyph's left and right, with any ink that hangs over, as an italic f's."""
        if frame.degrees:
            box = frame.box(*self.box(index))
            return box.left, box.right
        fast.loose_box(self.handle, index, self._into_rectangle)
        return self._rectangle.left - frame.left, self._rectangle.right - frame.left

    def origin(self, index: int, frame: Frame) -> tuple[float, float]:
        fast.origin_of(self.handle, index, *self._into_origin)
        return frame.point(self._x.value, self._y.value)

    def width(self, start: int, end: int, face: Face) -> float:
        """Return how far these characters move the pen, before any spacing."""
        text, advances = self.text[start:end], face.advances
        width = 0.0
        for character in text:
            if character not in advances:
                advances[character] = self._advance(start + text.index(character), face)
            width += advances[character]
        face.widths[text] = width
        return width

    def _advance(self, index: int, face: Face) -> float:
        left, right = self.edges(index, face.frame)
        character = self.text[index]
        # Other glyphs have no ink beyond their width, and a box of their own.
        if not face.font.is_italic and character not in "fijl":
            return right - left
        stated, font = ctypes.c_float(), ctypes.c_void_p(face.address)
        fast.glyph_width(font, ord(character), ctypes.c_float(face.scale), ctypes.byref(stated))
        return stated.value if 0 < stated.value < right - left else right - left

    def clip_edge(self, index: int, frame: Frame) -> float:
        """Return the x beyond which the glyph's text object is not shown."""
        clip = fast.clip_of(ctypes.c_void_p(fast.text_object_at(self.handle, index)))
        edge = math.inf
        for path in range(fast.count_clip_paths(clip) if clip else 0):
            x, y, xs = ctypes.c_float(), ctypes.c_float(), []
            count = raw.FPDFClipPath_CountPathSegments(clip, path)
            # Only a rectangle is a cell.
            for at in range(count if count <= tol.RECTANGLE_SEGMENTS else 0):
                segment = raw.FPDFClipPath_GetPathSegment(clip, path, at)
                fast.segment_point(segment, ctypes.byref(x), ctypes.byref(y))
                xs.append(frame.point(x.value, y.value)[0])
            edge = min(edge, max(xs, default=edge))
        return edge

    def _read_setting(self, index: int, address: int | None) -> Setting:
        handle, matrix, item = self.handle, self._matrix, ctypes.c_void_p(address)
        fast.matrix_at(handle, index, self._into_matrix)
        fast.colour_at(handle, index, *self._into_colour)
        key = (
            fast.font_of(item),
            fast.size_at(handle, index),
            fast.render_mode(item),
            bytes(matrix)[:16],
            bytes(self._colour),
        )
        face = self._faces.get(key)
        if not face:
            face = self._faces[key] = self._face(index, *key[:3])
        if fast.is_unmapped(handle, index) == 1:
            face.is_unmapped = True
        tag = self._tags.get(fast.marked_content(item)) if self._tags else None
        return Setting(face, round(10 * self.origin(index, face.frame)[1]) / 10, tag)

    def _face(self, index: int, address: int | None, stated_size: float, mode: int) -> Face:
        matrix, colour = self._matrix, tuple(self._colour)
        a, b = matrix.a, matrix.b
        size = abs(stated_size * (a * matrix.d - b * matrix.c)) / (math.hypot(a, b) or 1)
        degrees = _snapped(math.degrees(math.atan2(b, a)) + 180 * (stated_size < 0))
        scale = abs(stated_size) * math.hypot(a, b)
        key = (address, round(size, 1), colour, mode)
        if key not in self._fonts:
            self._fonts[key] = as_painted(self._font(index, size), colour, mode)
        font = self._fonts[key]
        is_measurable = not (font.is_invisible or degrees % 90)
        face = Face(font, self.frame(degrees), address, scale, is_measurable)
        return self.faces.setdefault((key, degrees, round(scale, 1)), face)

    def _font(self, index: int, size: float) -> Font:
        name, flags = ctypes.create_string_buffer(128), ctypes.c_int()
        raw.FPDFText_GetFontInfo(self.handle, index, name, len(name), flags)
        weight = raw.FPDFText_GetFontWeight(self.handle, index)
        if size < tol.SMALLEST_STATED_SIZE:
            size = max(size, self._measured_size(index))
        font = named_font(name.value.decode("latin-1"), flags.value, weight)
        return font._replace(size=round(size, 1) or 0.1)

    def _measured_size(self, index: int) -> float:
        """Estimate a size from the glyphs. PDFium does not report a Type 3 font's own scale."""
        font = fast.font_of(raw.FPDFText_GetTextObject(self.handle, index))
        heights = []
        for other in range(index, min(index + tol.MEASURED_GLYPHS, len(self.text))):
            is_same = fast.font_of(raw.FPDFText_GetTextObject(self.handle, other)) == font
            if is_same and not self.text[other].isspace():
                left, bottom, right, top = self.ink(other)
                heights.append(max(top - bottom, right - left))
        tall = int(tol.SHORTER_GLYPHS * len(heights))
        return tol.SIZE_PER_HEIGHT * sorted(heights)[tall] if heights else 0

    def _character(self, index: int) -> str:
        code = fast.code_at(self.handle, index)
        return "\ufffe" if code == 2 else chr(min(code, 0x10FFFF))


def _snapped(degrees: float) -> int:
    quarter = round(degrees / 90) * 90
    return (quarter if abs(degrees - quarter) <= tol.MOST_SKEW else round(degrees)) % 360
