"""The lines of a page as PDFium finds them, in the order in which they are drawn."""

import ctypes
import math
import re
from collections import Counter

import pypdfium2 as pdfium
from pypdfium2 import raw

from ..lines import UNSPACED
from .geometry import Cell, Line, bounds
from .words import cells_of

# PDFium puts U+FFFE for a hyphen at the end of a line, and no line end after it.
_WORD = re.compile(r"([ \t\r\n]*)([^ \t\r\n\ufffe]+\ufffe?|\ufffe)")
_MONOSPACED = re.compile(rb"mono(?!type)|courier|consol|menlo|cmtt|sftt|typewriter|code", re.I)
_LAM_ALEF = re.compile("[اأإآ]ل")
_UPRIGHT_RUN = re.compile(f"{UNSPACED}{{4}}")


class TextPage:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self._page = page.get_textpage()
        self._handle = self._page.raw
        self._rectangle = raw.FS_RECTF()
        count = self._page.count_chars()
        self.text = self._page.get_text_range() if count > 0 else ""
        if len(self.text) != count:
            self.text = "".join([self._character(index) for index in range(count)])
        self._quarter_turns = self._usual_turn()

    @property
    def is_vertical(self) -> bool:
        """Whether it is written downwards with upright letters, as Japanese often is."""
        starts = (
            [] if self.text.isascii() else [m.start() for m in _UPRIGHT_RUN.finditer(self.text)]
        )
        pairs = [(self._box(start), self._box(start + 1)) for start in starts[:50]]
        return sum(abs(a[2] - b[2]) > abs(a[0] - b[0]) for a, b in pairs) > len(pairs) / 2

    def lines(self) -> list[Line]:
        lines: list[Line] = []
        words: list[Cell] = []
        first = last = 0
        for found in _WORD.finditer(_LAM_ALEF.sub(self._ligature_in_order, self.text)):
            start, end = found.start(2), found.end() - 1
            left, right, top, bottom = self._box(start)
            if end > start:
                other = self._box(end)
                left, right = min(left, other[0]), max(right, other[1])
            word = Cell(left, right, top, bottom, found[2])
            if not words:
                first = start
            elif self._starts_line(word, words[-1], "\n" in found[1], start):
                lines.append(self._line(words, first, last))
                words, first = [], start
            elif "\n" in found[1] and abs(left - words[-1].right) < 0.1 * (bottom - top):
                # PDFium also breaks a line where an index is raised or lowered.
                before = words.pop()
                word = Cell(before.left, right, before.top, before.bottom, before.text + word.text)
            words.append(word)
            last = end
        return [*lines, self._line(words, first, last)] if words else lines

    def _starts_line(self, word: Cell, before: Cell, is_broken: bool, index: int) -> bool:
        if before.text[-1] == "\ufffe":
            return True
        if abs(word.bottom - before.bottom) < 0.5 or word.is_level_with(before):
            return is_broken and word.left < before.left < word.right
        # The words of a label that runs up the margin are not level either.
        return is_broken or self._turn(index) == self._quarter_turns

    def _line(self, words: list[Cell], first: int, last: int) -> Line:
        middle = (first + last) // 2
        while middle > first and self.text[middle].isspace():
            middle -= 1
        size = round(sorted(map(self._size, (first, middle, last)))[1], 1) or 1
        is_monospaced = all(map(self._is_monospaced, (middle, first, last)))
        cells = cells_of(words, size)
        return Line(*bounds(cells), cells, size, is_monospaced)

    def _box(self, index: int) -> tuple[float, float, float, float]:
        """Left, right, top and bottom, with the page turned so that its text is upright."""
        box = self._rectangle
        raw.FPDFText_GetLooseCharBox(self._handle, index, box)
        match self._quarter_turns:
            case 0:
                return box.left, box.right, -box.top, -box.bottom
            case 1:
                return -box.top, -box.bottom, -box.right, -box.left
            case 2:
                return -box.right, -box.left, box.bottom, box.top
        return box.bottom, box.top, box.left, box.right

    def _usual_turn(self) -> int:
        sample = range(0, len(self.text), len(self.text) // 15 + 1)
        turns = Counter(self._turn(index) for index in sample if not self.text[index].isspace())
        return max(turns, key=turns.__getitem__, default=0)

    def _turn(self, index: int) -> int:
        return round(raw.FPDFText_GetCharAngle(self._handle, index) / (math.pi / 2)) % 4

    def _size(self, index: int) -> float:
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._handle, index, matrix)
        return abs(raw.FPDFText_GetFontSize(self._handle, index)) * math.hypot(matrix.c, matrix.d)

    def _is_monospaced(self, index: int) -> bool:
        name = ctypes.create_string_buffer(128)
        raw.FPDFText_GetFontInfo(self._handle, index, name, len(name), None)
        return bool(_MONOSPACED.search(name.value))

    def _character(self, index: int) -> str:
        code = raw.FPDFText_GetUnicode(self._handle, index)
        return "\ufffe" if code == 2 else chr(min(code, 0x10FFFF))

    def _ligature_in_order(self, pair: re.Match[str]) -> str:
        """PDFium reverses the two letters of the lam-alef glyph along with the rest of a line."""
        is_one_glyph = self._box(pair.start()) == self._box(pair.start() + 1)
        return pair[0][::-1] if is_one_glyph else pair[0]
