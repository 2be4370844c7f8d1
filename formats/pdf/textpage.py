"""The lines of a page as PDFium finds them, in the order in which they are drawn."""

import ctypes
import math
import re
from collections import Counter

import pypdfium2 as pdfium
from pypdfium2 import raw

from ..lines import UNSPACED
from .geometry import Cell, Line, bounds
from .glyphs import normal_letters

# PDFium puts U+FFFE for a hyphen at the end of a line, and no line end after it.
_WORD = re.compile(r"([ \t\r\n]*)([^ \t\r\n\ufffe]+\ufffe?|\ufffe)")
_MARKER = re.compile(r"[^\w\s]|[(\[]?(?:\d{1,3}(?:\.\d+)*|[a-zA-Z]|[ivx]+)[.)\]]|o")
_MONOSPACED = re.compile(rb"mono(?!type)|courier|consol|menlo|cmtt|sftt|typewriter|code", re.I)
_LAM_ALEF = re.compile("[اأإآ]ل")
_UPRIGHT_RUN = re.compile(f"{UNSPACED}{{4}}")
# In heights of the type. Justified text stays below this.
_CELL_GAP = 1.05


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
        starts = [] if self.text.isascii() else [m.start() for m in _UPRIGHT_RUN.finditer(self.text)]
        pairs = [(self._box(start), self._box(start + 1)) for start in starts[:50]]
        return sum(abs(a[2] - b[2]) > abs(a[0] - b[0]) for a, b in pairs) > len(pairs) / 2

    def lines(self) -> list[Line]:
        text = _LAM_ALEF.sub(self._ligature_in_order, self.text)
        lines: list[Line] = []
        cells: list[Cell] = []
        start = 0
        for word in _WORD.finditer(text):
            first, last = word.start(2), word.end() - 1
            left, right, top, bottom = self._box(first)
            if last > first:
                end = self._box(last)
                left, right = min(left, end[0]), max(right, end[1])
            if cells:
                cell = cells[-1]
                gap = max(left - cell.right, cell.left - right) / (bottom - top or 1)
                is_broken = "\n" in word[1] or cell.text[-1] == "\ufffe"
                if is_broken and not (gap > -0.3 and cell.is_level_with(Cell(0, 0, top, bottom, ""))):
                    lines.append(self._line(cells, start, word.start() - 1))
                    cells, start = [], first
                elif gap < _CELL_GAP or (gap < 3 and len(cells) == 1 and _MARKER.fullmatch(cell.text)):
                    # PDFium also breaks a line where an index is raised or lowered.
                    cell.text += word[2] if is_broken and gap < 0.1 else f" {word[2]}"
                    cell.left, cell.right = min(cell.left, left), max(cell.right, right)
                    if len(word[2]) > 3 and cell.bottom - cell.top < bottom - top:
                        cell.top, cell.bottom = top, bottom
                    continue
            cells.append(Cell(left, right, top, bottom, word[2]))
        if cells:
            lines.append(self._line(cells, start, len(text.rstrip()) - 1))
        return lines

    def _line(self, cells: list[Cell], first: int, last: int) -> Line:
        for cell in cells:
            cell.text = normal_letters(cell.text)
        middle = (first + last) // 2
        while middle > first and self.text[middle].isspace():
            middle -= 1
        size = sorted(map(self._size, (first, middle, last)))[1]
        is_monospaced = all(map(self._is_monospaced, (middle, first, last)))
        return Line(*bounds(cells), cells, round(size, 1) or 1, is_monospaced)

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
        drawn = [index for index in sample if not self.text[index].isspace()]
        angles = (raw.FPDFText_GetCharAngle(self._handle, index) for index in drawn)
        turns = Counter(round(angle / (math.pi / 2)) % 4 for angle in angles)
        return max(turns, key=turns.__getitem__, default=0)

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
