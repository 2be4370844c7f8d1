"""Read what office-oxide misses in a Word 97 file: list numbers, hidden text, symbols and styles.

A character that shows as something else is overwritten with a stand-in that the document does not
use. office-oxide then reads the file, and the stand-ins are replaced in its text. Structures have
the names of Microsoft's [MS-DOC].
"""

import re
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import BytesIO
from itertools import accumulate, pairwise
from struct import iter_unpack, unpack, unpack_from
from typing import NamedTuple

import olefile

from ...model import Block
from ...numbering import Level, ListCounter, bullet_label
from ...spans import SCRIPTS_BY_NUMBER, STRUCK, Span
from ...text.symbols import from_symbol_font, is_symbol_font
from .records import code_units

# The offsets in the file's header at which each table's start and length are stored.
_STSH, _CHPX_PAGES, _PAPX_PAGES, _FONTS, _CLX = 0xA2, 0xFA, 0x102, 0x112, 0x1A2
_LISTS, _OVERRIDES = 0x2E2, 0x2EA
_PAGE = 512
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, None, 3)
_PARAGRAPH_STYLE, _CHARACTER_STYLE = 1, 2
# The codes of paragraph properties, then of character properties.
_LIST, _LEVEL = 0x460B, 0x260A
_VANISH, _STYLE, _FONT, _SYMBOL, _SCRIPT = 0x083C, 0x4A30, 0x4A4F, 0x6A09, 0x2A48
_STRIKES = (0x0837, 0x2A53)
# How each kind of list writes the number 1.
_SAMPLES = {1: "I", 2: "i", 3: "A", 4: "a", 18: "①", 22: "01", 58: "а", 59: "А"}
_BULLET = 23
_INSTRUCTION = re.compile("\x13[^\x13\x14\x15]*")
# By the width of a character.
_STAND_INS = {1: range(0xC0, 0x100), 2: range(0xA000, 0xA48C)}
_CODECS = {1: "cp1252", 2: "utf-16-le"}
HIDDEN = Span("")

# Each property's code and its value.
_Formatting = dict[int, bytes]
# For each paragraph with these letters, in order: its level and its label, if it is in a list.
Labels = dict[str, deque[tuple[int, str] | None]]


class _TextPiece(NamedTuple):
    """A stretch of the main stream that holds text, in one byte or two to a character."""

    start: int
    end: int
    width: int


class _TextRange(NamedTuple):
    """A paragraph or a run, with its formatting."""

    start: int
    end: int
    properties: _Formatting
    style: int = 0


@dataclass(eq=False)
class Floating:
    """Blocks that follow the paragraph in which they are anchored."""

    blocks: list[Block]


class Difference(NamedTuple):
    """A character that is not shown as it is stored."""

    offset: int
    width: int
    shown: Span | Floating


class DocFile:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._container = olefile.OleFileIO(BytesIO(data))
        self.main = bytearray(self.stream("WordDocument"))
        self.table = self.stream("1Table" if self.main[11] & 2 else "0Table")
        self._ordered = list(_pieces(self.part(_CLX)))
        self.pieces = sorted(self._ordered)
        texts = list(map(self._decoded, self._ordered))
        # All the stored characters, in the document's order.
        self.text = "".join(texts)
        self._starts = [0, *accumulate(map(len, texts))][:-1]
        self.fonts = dict(enumerate(_font_names(self.part(_FONTS))))
        self.styles = _styles(self.part(_STSH))
        self.paragraphs = sorted(self._paragraphs(), key=lambda paragraph: paragraph.start)
        self.runs = list(self._runs())

    def stream(self, path: str) -> bytes:
        return self._container.openstream(path).read() if self._container.exists(path) else b""

    def place(self, index: int) -> tuple[int, int]:
        """Return the offset in `main`, and the width, of the character at this index in `text`."""
        number = bisect_right(self._starts, index) - 1
        piece = self._ordered[number]
        return piece.start + (index - self._starts[number]) * piece.width, piece.width

    def saved(self) -> bytes:
        """Return the file's bytes, with any changes made to `main`."""
        file = BytesIO(self._data)
        olefile.OleFileIO(file, write_mode=True).write_stream("WordDocument", bytes(self.main))
        return file.getvalue()

    def extent(self, header_offset: int) -> tuple[int, int]:
        return unpack_from("<II", self.main, header_offset)

    def texts(self, start: int, end: int) -> Iterator[tuple[_TextPiece, str]]:
        """Yield the text between two offsets, with one character for each that is stored."""
        index = max(bisect_right(self.pieces, start, key=lambda piece: piece.start) - 1, 0)
        while index < len(self.pieces) and self.pieces[index].start < end:
            whole, index = self.pieces[index], index + 1
            piece = _TextPiece(max(start, whole.start), min(end, whole.end), whole.width)
            yield piece, self._decoded(piece)

    def _decoded(self, piece: _TextPiece) -> str:
        stored = self.main[piece.start : piece.end]
        if piece.width == 1:
            return stored.decode("cp1252", "replace")
        return code_units(stored)

    def _runs(self) -> Iterator[_TextRange]:
        """Yield the runs, split where paragraphs end, each with its paragraph's style."""
        paragraphs = self.paragraphs
        for start, end, stored in self._formatted(_CHPX_PAGES, 1):
            own = _properties(stored[1 : 1 + stored[0]] if stored else b"")
            index = max(bisect_right(paragraphs, start, key=lambda each: each.start) - 1, 0)
            while index < len(paragraphs) and paragraphs[index].start < end:
                paragraph, index = paragraphs[index], index + 1
                yield _TextRange(
                    max(start, paragraph.start), min(end, paragraph.end), own, paragraph.style
                )

    def _paragraphs(self) -> Iterator[_TextRange]:
        for start, end, stored in self._formatted(_PAPX_PAGES, 13):
            if stored and stored[0]:
                stored = stored[1 : 2 * stored[0]]
            elif stored:
                stored = stored[2 : 2 + 2 * stored[1]]
            yield _TextRange(
                start, end, _properties(stored[2:]), int.from_bytes(stored[:2], "little")
            )

    def part(self, header_offset: int) -> bytes:
        start, length = self.extent(header_offset)
        return self.table[start : start + length]

    def _formatted(self, pages: int, entry_size: int) -> Iterator[tuple[int, int, bytes]]:
        listed = self.part(pages)
        for (number,) in dict.fromkeys(iter_unpack("<I", listed[4 * (len(listed) // 8 + 1) :])):
            page = bytes(self.main[number * _PAGE : (number + 1) * _PAGE])
            count = page[-1]
            for index, (start, end) in enumerate(pairwise(unpack_from(f"<{count + 1}I", page))):
                offset = 2 * page[4 * (count + 1) + entry_size * index]
                yield start, end, page[offset:] if offset else b""


def letters(text: str) -> str:
    """Return only the letters and digits, by which a paragraph is found in office-oxide's text."""
    return "".join(filter(str.isalnum, text))


def list_labels(file: DocFile) -> Labels:
    lists = _lists(file)
    labels: Labels = defaultdict(deque)
    for paragraph in file.paragraphs if lists else ():
        stated = file.styles.get(paragraph.style, {}) | paragraph.properties
        text = "".join(text for _, text in file.texts(paragraph.start, paragraph.end))
        item = None
        if found := lists.get(_property(stated, _LIST)):
            counter, levels, restarts = found
            counter.restart(restarts)
            restarts.clear()
            level = min(_property(stated, _LEVEL, 0), 8)
            item = level, counter.next_label(levels, level)
        labels[letters(_INSTRUCTION.sub("", text))].append(item)
    return labels


def put_stand_ins(file: DocFile, drawn: Iterable[Difference]) -> dict[str, Span | Floating]:
    """Write the stand-ins into `file.main`, and return what each stands for."""
    differences = {each.offset: each for run in file.runs for each in _differences(file, run)}
    differences |= {each.offset: each for each in drawn}
    if not differences:
        return {}
    used = set(file.text)
    free = {width: sorted(set(map(chr, codes)) - used) for width, codes in _STAND_INS.items()}
    stand_ins: dict[tuple[Span | Floating, int], str] = {}
    # Hidden text gets stand-ins first, in case they run out.
    for offset, width, shown in sorted(differences.values(), key=lambda each: each.shown != HIDDEN):
        if (shown, width) not in stand_ins and free[width]:
            stand_ins[shown, width] = free[width].pop()
        if stand_in := stand_ins.get((shown, width)):
            file.main[offset : offset + width] = stand_in.encode(_CODECS[width])
    return {stand_in: shown for (shown, _), stand_in in stand_ins.items()}


def _property(properties: _Formatting, code: int, default: int = -1) -> int:
    return int.from_bytes(properties[code], "little") if code in properties else default


def _pieces(clx: bytes) -> Iterator[_TextPiece]:
    position = 0
    while clx[position] == 1:
        position += 3 + unpack_from("<H", clx, position + 1)[0]
    count = unpack_from("<I", clx, position + 1)[0] // 12
    edges = unpack_from(f"<{count + 1}I", clx, position + 5)
    for index, (first, last) in enumerate(pairwise(edges)):
        stated = unpack_from("<I", clx, position + 5 + 4 * len(edges) + 8 * index + 2)[0]
        start, width = ((stated & 0x3FFFFFFF) // 2, 1) if stated & 0x40000000 else (stated, 2)
        yield _TextPiece(start, start + (last - first) * width, width)


def _font_names(fonts: bytes) -> Iterator[str]:
    position = 4
    while position < len(fonts):
        end = position + 1 + fonts[position]
        yield fonts[position + 40 : end].decode("utf-16-le", "replace").partition("\0")[0]
        position = end


def _styles(stsh: bytes) -> dict[int, _Formatting]:
    """Return each style's properties, with those of the styles that it is based on."""
    header_size, count, base_size = unpack_from("<3H", stsh)
    position = 2 + header_size
    own: dict[int, tuple[int, _Formatting]] = {}
    for index in range(count):
        std, position = _counted(stsh, position)
        if std:
            own[index] = _style(std, base_size)
    styles: dict[int, _Formatting] = {}
    for index in own:
        lineage = [index]
        while (base := own[lineage[-1]][0]) in own and base not in lineage and len(lineage) < 20:
            lineage.append(base)
        styles[index] = {
            code: value for each in lineage[::-1] for code, value in own[each][1].items()
        }
    return styles


def _style(std: bytes, base_size: int) -> tuple[int, _Formatting]:
    base, kind = divmod(unpack_from("<H", std, 2)[0], 16)
    first, position = _counted(std, base_size + 4 + 2 * unpack_from("<H", std, base_size)[0])
    if kind == _PARAGRAPH_STYLE:
        return base, _properties(first[2:]) | _properties(_counted(std, position)[0])
    return base, _properties(first) if kind == _CHARACTER_STYLE else {}


def _counted(data: bytes, position: int) -> tuple[bytes, int]:
    """Return the bytes that follow their 16-bit count, and the offset after their padding."""
    end = position + 2 + int.from_bytes(data[position : position + 2], "little")
    return data[position + 2 : end], end + (end - position) % 2


def _properties(grpprl: bytes) -> _Formatting:
    found: _Formatting = {}
    position = 0
    while position + 2 < len(grpprl):
        code = unpack_from("<H", grpprl, position)[0]
        size = _OPERAND_SIZES[code >> 13] or 1 + grpprl[position + 2]
        found[code] = grpprl[position + 2 : position + 2 + size]
        position += 2 + size
    return found


def _lists(file: DocFile) -> dict[int, tuple[ListCounter, dict[int, Level], dict[int, int]]]:
    """Return each list's counter, its levels, and the numbers that it restarts them at."""
    table = file.table
    (start, length), (overrides, overrides_length) = file.extent(_LISTS), file.extent(_OVERRIDES)
    if not (length and overrides_length):
        return {}
    count = unpack_from("<H", table, start)[0]
    position = start + 2 + 28 * count
    schemes: dict[int, tuple[ListCounter, dict[int, Level]]] = {}
    for entry in range(start + 2, position, 28):
        levels: dict[int, Level] = {}
        for depth in range(1 if table[entry + 26] & 1 else 9):
            levels[depth], position = _level(table, position)
        schemes[unpack_from("<i", table, entry)[0]] = ListCounter(), levels
    lists = {}
    position = overrides + 4 + 16 * unpack_from("<I", table, overrides)[0]
    for index, entry in enumerate(range(overrides + 4, position, 16), start=1):
        counter, levels = schemes.get(unpack_from("<i", table, entry)[0], (ListCounter(), {}))
        levels, restarts, position = dict(levels), {}, position + 4
        for _ in range(table[entry + 12]):
            first, flags = unpack_from("<iI", table, position)
            position += 8
            if flags & 0x20:
                levels[flags & 15], position = _level(table, position)
                first = levels[flags & 15].first
            if flags & 0x10:
                restarts[flags & 15] = first
        lists[index] = counter, levels, restarts
    return lists


def _level(table: bytes, position: int) -> tuple[Level, int]:
    first, kind = unpack_from("<iB", table, position)
    position += 28 + table[position + 24] + table[position + 25]
    end = position + 2 + 2 * unpack_from("<H", table, position)[0]
    text = table[position + 2 : end].decode("utf-16-le", "replace")
    # The characters 0 to 8 stand for the levels' numbers.
    pattern = re.sub("[\0-\x08]", lambda slot: f"%{ord(slot[0]) + 1}", text)
    pattern = bullet_label(text) if kind == _BULLET else pattern
    return Level(pattern, _SAMPLES.get(kind, "1"), first), end


def _differences(file: DocFile, run: _TextRange) -> Iterator[Difference]:
    own = run.properties
    inherited = file.styles.get(run.style, {}) | file.styles.get(_property(own, _STYLE), {})
    font = file.fonts.get(_property(inherited | own, _FONT), "")
    is_hidden = _is_on(_VANISH, own, inherited)
    style = SCRIPTS_BY_NUMBER.get(_property(inherited | own, _SCRIPT), 0)
    style |= STRUCK * any(_is_on(strike, own, inherited) for strike in _STRIKES)
    is_styled = style and not {_SCRIPT, *_STRIKES} & own.keys()
    sign = ""
    if _SYMBOL in own:
        sign_font, code = unpack("<HH", own[_SYMBOL])
        sign = from_symbol_font(chr(code), file.fonts.get(sign_font, ""))
    if not (is_hidden or is_styled or sign or is_symbol_font(font)):
        return
    for piece, text in file.texts(run.start, run.end):
        for count, character in enumerate(text):
            # Control characters must stay: they mark paragraphs, cells, fields and notes.
            if character >= " ":
                shown = Span(sign or from_symbol_font(character, font), style)
                shown = HIDDEN if is_hidden else shown
                yield Difference(piece.start + count * piece.width, piece.width, shown)


def _is_on(code: int, own: _Formatting, inherited: _Formatting) -> bool:
    """True if a toggle is on. 0x80 means "as in the style", and 0x81 the opposite."""
    in_style = _property(inherited, code) in (1, 0x81)
    return {0: False, 1: True, 0x81: not in_style}.get(_property(own, code), in_style)
