"""Read the words of a page from PDFium, in the order in which they are drawn."""

import ctypes
import math
import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import groupby, pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from ..layout.sheet import ASCENT, Font, Tag, Word
from ..layout.wording import is_right_to_left
from ..text.scripts import UNSPACED
from .fonts import as_painted, from_tex_bitmap_font, named_font, normal_letters
from .lowlevel import Frame, font_of, loose_box, text_object_at

# PDFium puts U+FFFE for a hyphen at the end of a line, and no line end after it. A row of dots
# and a bullet are words of their own.
_WORD = re.compile(
    r"[.…]{4,}|[•●▪■◦]|(?:[^\s\ufffe.…\x00]+|[\x1c-\x1f]|[.…](?![.…]{3}))+\ufffe?|\ufffe"
)
_LAM_ALEF = re.compile("[اأإآ]ل")
_UPRIGHT_RUN = re.compile(f"{UNSPACED}{{4}}")
# The text layer of a scan follows its lines, which may be this many degrees off.
_MOST_SKEW = 5


class _Setting(NamedTuple):
    """What all the characters of one text object share."""

    font: Font
    frame: Frame
    baseline: float
    tag: Tag | None


class TextPage:
    def __init__(self, page: pdfium.PdfPage, tags: Mapping[int, Tag]) -> None:
        self._page_box = page.get_bbox()
        self._page = page.get_textpage()
        self._handle = self._page.raw
        self._tags = tags
        self._rectangle, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._into_rectangle = ctypes.byref(self._rectangle)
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
        """True if it is written downwards with upright letters, as Japanese often is."""
        starts = (
            [] if self.text.isascii() else [m.start() for m in _UPRIGHT_RUN.finditer(self.text)]
        )
        downward = 0
        for start in starts[:50]:
            frame = self._setting(start).frame
            first, second = frame.box(*self._box(start)), frame.box(*self._box(start + 1))
            downward += abs(first.top - second.top) > abs(first.left - second.left)
        return downward > len(starts[:50]) / 2

    def frame(self, degrees: int) -> Frame:
        if degrees not in self._frames:
            self._frames[degrees] = Frame(self._page_box, degrees)
        return self._frames[degrees]

    def words(self) -> dict[int, list[Word]]:
        """Return the words by the angle at which they run, each in the frame of that angle."""
        words: dict[int, list[Word]] = defaultdict(list)
        text = self.text = _LAM_ALEF.sub(self._ligature_in_order, self.text)
        last, last_end = None, -1
        for found in _WORD.finditer(text):
            for start, end, setting in self._pieces(*found.span()):
                word = self._word(start, end, setting)
                # PDFium also breaks a line where an index is raised or lowered.
                if last and text[last_end:start] in ("", "\r\n"):
                    gap = (word.left - last.right) / max(word.font.size, last.font.size)
                    word.is_attached = -0.7 < gap < (0.25 if last_end == start else 0.12)
                own = words[setting.frame.degrees]
                if (
                    word.right - word.left > (0.6 * (end - start) + 0.5) * setting.font.size
                    and word.text.isascii()
                ):
                    own += self._spaced_out(word, start, end, setting)
                else:
                    own.append(word)
                last, last_end = own[-1], end
        return words

    def _pieces(self, start: int, end: int) -> list[tuple[int, int, _Setting]]:
        """Split a word where its font or its baseline changes."""
        first = self._setting(start)
        last = self._setting(end - 1) if end - start > 1 else first
        if first is not last and not (first == last and self.text[start:end].isalpha()):
            runs = [(list(run), own) for own, run in groupby(range(start, end), self._setting)]
            return [(run[0], run[-1] + 1, own) for run, own in runs]
        is_numbered = end - start > 1 and self.text[end - 1].isdecimal()
        cut = self._superior_figures(start, end, first) if is_numbered else end
        if not start < cut < end:
            return [(start, end, first)]
        size = first.font.size
        font = first.font._replace(size=round(0.7 * size, 1) or size)
        raised = first._replace(font=font, baseline=first.baseline - 0.35 * size)
        return [(start, cut, first), (cut, end, raised)]

    def _superior_figures(self, start: int, end: int, setting: _Setting) -> int:
        """Return where a word's last digits start if their glyphs are raised, and else `end`."""
        floor = setting.baseline - 0.25 * setting.font.size
        while end > start and self.text[end - 1].isdecimal():
            ink = setting.frame.box(*self._page.get_charbox(end - 1))
            if ink.bottom > floor or not ink.height:
                break
            end -= 1
        return end

    def _word(self, start: int, end: int, setting: _Setting) -> Word:
        font, frame, baseline, tag = setting
        box = self._rectangle
        loose_box(self._handle, start, self._into_rectangle)
        left, right = frame.across(box)
        if end - start > 1:
            loose_box(self._handle, end - 1, self._into_rectangle)
            last_left, last_right = frame.across(box)
            if last_left < left:
                left = last_left
            if last_right > right:
                right = last_right
        text = self.text[start:end]
        if not text.isascii():
            text = self._in_reading_order(start, end, frame) if is_right_to_left(text) else text
            text = normal_letters(text, font.family).strip() or text
        elif not font.family and not text.isprintable():
            text = from_tex_bitmap_font(text)
        top = baseline - ASCENT * font.size
        return Word(left, right, top, top + font.size, text, font, False, tag)

    def _in_reading_order(self, start: int, end: int, frame: Frame) -> str:
        """Return a right-to-left word in reading order. PDFium reverses most, but not all."""
        letters = [index for index in range(start, end) if is_right_to_left(self.text[index])]
        first, last = (frame.box(*self._box(index)) for index in (letters[0], letters[-1]))
        if first.left >= last.left or any(map(str.isdigit, self.text[start:end])):
            return self.text[start:end]
        glyphs = [list(indexes) for _, indexes in groupby(range(start, end), self._box)]
        glyphs.sort(key=lambda glyph: -frame.box(*self._box(glyph[0])).middle_x)
        return "".join(self.text[index] for glyph in glyphs for index in glyph)

    def _spaced_out(self, word: Word, start: int, end: int, setting: _Setting) -> list[Word]:
        """Split a word at wide gaps. Some programs reach the next column by spacing letters."""
        letters = [self._word(index, index + 1, setting) for index in range(start, end)]
        cuts = [
            index
            for index, (before, letter) in enumerate(pairwise(letters), start + 1)
            if letter.left - before.right > 0.5 * word.font.size
        ]
        edges = pairwise([start, *cuts, end])
        return [self._word(*edge, setting) for edge in edges] if cuts else [word]

    def _box(self, index: int) -> tuple[float, float, float, float]:
        box = self._rectangle
        raw.FPDFText_GetLooseCharBox(self._handle, index, box)
        return box.left, box.bottom, box.right, box.top

    def _setting(self, index: int) -> _Setting:
        address = text_object_at(self._handle, index)
        setting = self._settings.get(address)
        if not setting:
            setting = self._settings[address] = self._read_setting(index)
        return setting

    def _read_setting(self, index: int) -> _Setting:
        handle, matrix = self._handle, self._matrix
        item = raw.FPDFText_GetTextObject(handle, index)
        raw.FPDFText_GetMatrix(handle, index, matrix)
        a, b = matrix.a, matrix.b
        stated_size = raw.FPDFText_GetFontSize(handle, index)
        size = abs(stated_size * (a * matrix.d - b * matrix.c)) / (math.hypot(a, b) or 1)
        frame = self.frame(_snapped(math.degrees(math.atan2(b, a)) + 180 * (stated_size < 0)))
        raw.FPDFText_GetFillColor(handle, index, *self._colour)
        colour = tuple([channel.value for channel in self._colour])
        mode = raw.FPDFTextObj_GetTextRenderMode(item)
        key = (font_of(item), round(size, 1), colour, mode)
        if key not in self._fonts:
            self._fonts[key] = as_painted(self._font(index, size), colour, mode)
        x, y = self._origin
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        baseline = round(frame.point(x.value, y.value)[1], 1)
        tag = self._tags.get(raw.FPDFPageObj_GetMarkedContentID(item)) if self._tags else None
        return _Setting(self._fonts[key], frame, baseline, tag)

    def _font(self, index: int, size: float) -> Font:
        name, flags = ctypes.create_string_buffer(128), ctypes.c_int()
        raw.FPDFText_GetFontInfo(self._handle, index, name, len(name), flags)
        weight = raw.FPDFText_GetFontWeight(self._handle, index)
        if size < 2:
            size = max(size, self._measured_size(index))
        font = named_font(name.value.decode("latin-1"), flags.value, weight)
        return font._replace(size=round(size, 1) or 0.1)

    def _measured_size(self, index: int) -> float:
        """Estimate a size from the glyphs. PDFium does not report a Type 3 font's own scale."""
        font = font_of(raw.FPDFText_GetTextObject(self._handle, index))
        heights = []
        for other in range(index, min(index + 60, len(self.text))):
            is_same = font_of(raw.FPDFText_GetTextObject(self._handle, other)) == font
            if is_same and not self.text[other].isspace():
                left, bottom, right, top = self._page.get_charbox(other)
                heights.append(max(top - bottom, right - left))
        return 1.35 * sorted(heights)[len(heights) * 4 // 5] if heights else 0

    def _character(self, index: int) -> str:
        code = raw.FPDFText_GetUnicode(self._handle, index)
        return "\ufffe" if code == 2 else chr(min(code, 0x10FFFF))

    def _ligature_in_order(self, pair: re.Match[str]) -> str:
        """Undo PDFium's reversal of the two letters in one lam-alef glyph."""
        is_one_glyph = self._box(pair.start()) == self._box(pair.start() + 1)
        return pair[0][::-1] if is_one_glyph else pair[0]


def _snapped(degrees: float) -> int:
    quarter = round(degrees / 90) * 90
    return (quarter if abs(degrees - quarter) <= _MOST_SKEW else round(degrees)) % 360
