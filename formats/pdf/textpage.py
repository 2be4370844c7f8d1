"""The words of a page as PDFium finds them, in the order in which they are drawn."""

import ctypes
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from ..layout.sheet import ASCENT, Font, Tag, Word
from ..lines import UNSPACED
from .fonts import named_font
from .frame import Frame
from .glyphs import normal_letters

# PDFium puts U+FFFE for a hyphen at the end of a line, and no line end after it. A row of dots
# and a bullet are words of their own.
_WORD = re.compile(r"[.…]{4,}|[•●▪■◦]|(?:[^\s\ufffe.…\x00]+|[.…](?![.…]{3}))+\ufffe?|\ufffe")
_LAM_ALEF = re.compile("[اأإآ]ل")
_UPRIGHT_RUN = re.compile(f"{UNSPACED}{{4}}")
# The text layer of a scan follows its lines, which may be this many degrees off.
_MOST_SKEW = 5


def _giving_address(function: Any) -> Any:
    """The same function, with an address for its result: those compare, and pointers do not."""
    copy = type(function)(ctypes.cast(function, ctypes.c_void_p).value)
    copy.restype = ctypes.c_void_p
    return copy


_text_object_at = _giving_address(raw.FPDFText_GetTextObject)
_font_of = _giving_address(raw.FPDFTextObj_GetFont)


class _Setting(NamedTuple):
    """What all the characters of one text object share."""

    font: Font
    degrees: int
    baseline: float
    tag: Tag | None


class TextPage:
    def __init__(self, page: pdfium.PdfPage, tags: Mapping[int, Tag]) -> None:
        self._page_box = page.get_bbox()
        self._page = page.get_textpage()
        self._handle = self._page.raw
        self._tags = tags
        self._rectangle, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._origin = ctypes.c_double(), ctypes.c_double()
        self._colour = [ctypes.c_uint() for _ in "rgba"]
        self._settings: dict[int | None, _Setting] = {}
        self._fonts: dict[tuple[object, ...], Font] = {}
        self._frames: dict[int, Frame] = {}
        count = self._page.count_chars()
        self.text = self._page.get_text_range() if count > 0 else ""
        if len(self.text) != count:
            self.text = "".join([self._character(index) for index in range(count)])

    @property
    def is_vertical(self) -> bool:
        """Whether it is written downwards with upright letters, as Japanese often is."""
        starts = (
            [] if self.text.isascii() else [m.start() for m in _UPRIGHT_RUN.finditer(self.text)]
        )
        downward = 0
        for start in starts[:50]:
            frame = self.frame(self._setting(start).degrees)
            first, second = frame.box(*self._box(start)), frame.box(*self._box(start + 1))
            downward += abs(first.top - second.top) > abs(first.left - second.left)
        return downward > len(starts[:50]) / 2

    def frame(self, degrees: int) -> Frame:
        if degrees not in self._frames:
            self._frames[degrees] = Frame(self._page_box, degrees)
        return self._frames[degrees]

    def words(self) -> dict[int, list[Word]]:
        """By the angle at which they run, each in the frame of that angle."""
        words: dict[int, list[Word]] = defaultdict(list)
        text = _LAM_ALEF.sub(self._ligature_in_order, self.text)
        last, last_end = None, -1
        for found in _WORD.finditer(text):
            for start, end, setting in self._pieces(found):
                for word in self._words(text, start, end, setting):
                    # PDFium also breaks a line where an index is raised or lowered.
                    if last and text[last_end:start] in ("", "\r\n"):
                        gap = (word.left - last.right) / max(word.font.size, last.font.size)
                        word.is_attached = -0.7 < gap < (0.25 if last_end == start else 0.12)
                    words[setting.degrees].append(word)
                    last = word
                last_end = end
        return words

    def _pieces(self, found: re.Match[str]) -> Iterator[tuple[int, int, _Setting]]:
        """A word, cut where its font or its baseline changes."""
        start, end = found.span()
        first, last = self._setting(start), self._setting(end - 1)
        if first is last or (first == last and found[0].isalpha()):
            cut = self._superior_figures(found, first) if found[0][-1].isdigit() else end
            yield start, cut, first
            if cut < end:
                size = first.font.size
                font = first.font._replace(size=round(0.7 * size, 1))
                yield cut, end, first._replace(font=font, baseline=first.baseline - 0.35 * size)
            return
        for setting, indexes in groupby(range(start, end), self._setting):
            end = start + len(list(indexes))
            yield start, end, setting
            start = end

    def _superior_figures(self, found: re.Match[str], setting: _Setting) -> int:
        """Where a word's last digits start, if they are a font's own raised glyphs."""
        start, cut = found.span()
        frame, floor = self.frame(setting.degrees), setting.baseline - 0.25 * setting.font.size
        while cut > start and self.text[cut - 1].isdecimal():
            ink = frame.box(*self._page.get_charbox(cut - 1))
            if not ink.height or ink.bottom > floor:
                break
            cut -= 1
        return cut if cut > start else found.end()

    def _words(self, text: str, start: int, end: int, setting: _Setting) -> list[Word]:
        font, degrees, baseline, tag = setting
        frame = self.frame(degrees)
        left, right = frame.across(*self._box(start))
        if end - start > 1:
            last_left, last_right = frame.across(*self._box(end - 1))
            left, right = min(left, last_left), max(right, last_right)
        piece = text[start:end]
        is_stretched = right - left > (0.6 * len(piece) + 0.5) * font.size and piece.isascii()
        if is_stretched and (cuts := self._gaps(start, end, frame, font.size)):
            edges = zip([start, *cuts], [*cuts, end], strict=True)
            return [word for edge in edges for word in self._words(text, *edge, setting)]
        top = baseline - ASCENT * font.size
        piece = normal_letters(piece, font.family)
        return [Word(left, right, top, top + font.size, piece, font, False, tag)] if piece else []

    def _gaps(self, start: int, end: int, frame: Frame, size: float) -> list[int]:
        """Some programs reach a table's next column by spacing out the letters of one string."""
        edges = [frame.across(*self._box(index)) for index in range(start, end)]
        places = range(1, len(edges))
        return [start + at for at in places if edges[at][0] - edges[at - 1][1] > 0.5 * size]

    def _box(self, index: int) -> tuple[float, float, float, float]:
        box = self._rectangle
        raw.FPDFText_GetLooseCharBox(self._handle, index, box)
        return box.left, box.bottom, box.right, box.top

    def _setting(self, index: int) -> _Setting:
        address = _text_object_at(self._handle, index)
        if address not in self._settings:
            self._settings[address] = self._read_setting(index, address)
        return self._settings[address]

    def _read_setting(self, index: int, address: int | None) -> _Setting:
        handle, matrix = self._handle, self._matrix
        item = ctypes.cast(address or 0, raw.FPDF_PAGEOBJECT)
        raw.FPDFText_GetMatrix(handle, index, matrix)
        a, b = matrix.a, matrix.b
        stated_size = raw.FPDFText_GetFontSize(handle, index)
        size = abs(stated_size * (a * matrix.d - b * matrix.c)) / (math.hypot(a, b) or 1)
        degrees = _snapped(math.degrees(math.atan2(b, a)) + 180 * (stated_size < 0))
        raw.FPDFText_GetFillColor(handle, index, *self._colour)
        red, green, blue, opacity = [channel.value for channel in self._colour]
        is_stroked = raw.FPDFTextObj_GetTextRenderMode(item) == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
        is_faint = 0 < opacity < 130 or 180 < min(red, green, blue) < 245
        key = (_font_of(item), round(size, 1), (red, green, blue), is_stroked, is_faint)
        if key not in self._fonts:
            font = self._font(index, size)
            self._fonts[key] = font._replace(
                colour=key[2], is_bold=font.is_bold or is_stroked, is_faint=is_faint
            )
        x, y = self._origin
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        baseline = round(self.frame(degrees).point(x.value, y.value)[1], 1)
        tag = self._tags.get(raw.FPDFPageObj_GetMarkedContentID(item)) if self._tags else None
        return _Setting(self._fonts[key], degrees, baseline, tag)

    def _font(self, index: int, size: float) -> Font:
        name, flags = ctypes.create_string_buffer(128), ctypes.c_int()
        raw.FPDFText_GetFontInfo(self._handle, index, name, len(name), flags)
        weight = raw.FPDFText_GetFontWeight(self._handle, index)
        if size < 2:
            size = max(size, self._measured_size(index))
        font = named_font(name.value.decode("latin-1"), flags.value, weight)
        return font._replace(size=round(size, 1) or 0.1)

    def _measured_size(self, index: int) -> float:
        """A Type 3 font may have a scale of its own, which PDFium does not tell."""
        font = _font_of(raw.FPDFText_GetTextObject(self._handle, index))
        heights = []
        for other in range(index, min(index + 60, len(self.text))):
            is_same = _font_of(raw.FPDFText_GetTextObject(self._handle, other)) == font
            if is_same and not self.text[other].isspace():
                left, bottom, right, top = self._page.get_charbox(other)
                heights.append(max(top - bottom, right - left))
        return 1.35 * sorted(heights)[len(heights) * 4 // 5] if heights else 0

    def _character(self, index: int) -> str:
        code = raw.FPDFText_GetUnicode(self._handle, index)
        return "\ufffe" if code == 2 else chr(min(code, 0x10FFFF))

    def _ligature_in_order(self, pair: re.Match[str]) -> str:
        """PDFium reverses the two letters of the lam-alef glyph along with the rest of a line."""
        is_one_glyph = self._box(pair.start()) == self._box(pair.start() + 1)
        return pair[0][::-1] if is_one_glyph else pair[0]


def _snapped(degrees: float) -> int:
    quarter = round(degrees / 90) * 90
    return (quarter if abs(degrees - quarter) <= _MOST_SKEW else round(degrees)) % 360
