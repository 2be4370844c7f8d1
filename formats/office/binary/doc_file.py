"""The structures of a Word 97 file, by the names that they have in Microsoft's [MS-DOC]."""

from bisect import bisect_right
from collections.abc import Iterator
from io import BytesIO
from itertools import pairwise
from struct import iter_unpack, unpack_from
from typing import NamedTuple

import olefile

# Where the file's header holds the place and length of each table.
_STSH, _CHPX_PAGES, _PAPX_PAGES, _FONTS, _CLX = 0xA2, 0xFA, 0x102, 0x112, 0x1A2
_PAGE = 512
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, None, 3)
_PARAGRAPH_STYLE, _CHARACTER_STYLE = 1, 2

# Each property's code and its value.
Properties = dict[int, bytes]


class Piece(NamedTuple):
    """A stretch of the main stream that holds text, in one byte or two to a character."""

    start: int
    end: int
    width: int


class Stretch(NamedTuple):
    """A paragraph or a run."""

    start: int
    end: int
    properties: Properties
    style: int = 0


class DocFile:
    def __init__(self, data: bytes) -> None:
        self._data = data
        container = olefile.OleFileIO(BytesIO(data))
        self.main = bytearray(container.openstream("WordDocument").read())
        self.table = container.openstream("1Table" if self.main[11] & 2 else "0Table").read()
        self.pieces = sorted(_pieces(self._part(_CLX)))
        self.fonts = dict(enumerate(_font_names(self._part(_FONTS))))
        self.styles = _styles(self._part(_STSH))
        self.paragraphs = sorted(self._paragraphs(), key=lambda paragraph: paragraph.start)

    def saved(self) -> bytes:
        """The file, with any changes made to `main`."""
        file = BytesIO(self._data)
        olefile.OleFileIO(file, write_mode=True).write_stream("WordDocument", bytes(self.main))
        return file.getvalue()

    def place(self, header_place: int) -> tuple[int, int]:
        return unpack_from("<II", self.main, header_place)

    def texts(self, start: int, end: int) -> Iterator[tuple[Piece, str]]:
        """The text between two places, with one character for each that is stored."""
        index = max(bisect_right(self.pieces, start, key=lambda piece: piece.start) - 1, 0)
        while index < len(self.pieces) and self.pieces[index].start < end:
            whole, index = self.pieces[index], index + 1
            piece = Piece(max(start, whole.start), min(end, whole.end), whole.width)
            stored = self.main[piece.start : piece.end]
            if piece.width == 1:
                yield piece, stored.decode("cp1252", "replace")
            else:
                units = iter_unpack("<H", stored[: len(stored) // 2 * 2])
                yield piece, "".join(chr(unit) for (unit,) in units)

    def runs(self) -> Iterator[Stretch]:
        """Cut where paragraphs end, each with its paragraph's style."""
        paragraphs = self.paragraphs
        for start, end, stored in self._formatted(_CHPX_PAGES, 1):
            own = _properties(stored[1 : 1 + stored[0]] if stored else b"")
            index = max(bisect_right(paragraphs, start, key=lambda each: each.start) - 1, 0)
            while index < len(paragraphs) and paragraphs[index].start < end:
                paragraph, index = paragraphs[index], index + 1
                yield Stretch(
                    max(start, paragraph.start), min(end, paragraph.end), own, paragraph.style
                )

    def _paragraphs(self) -> Iterator[Stretch]:
        for start, end, stored in self._formatted(_PAPX_PAGES, 13):
            if stored and stored[0]:
                stored = stored[1 : 2 * stored[0]]
            elif stored:
                stored = stored[2 : 2 + 2 * stored[1]]
            yield Stretch(start, end, _properties(stored[2:]), int.from_bytes(stored[:2], "little"))

    def _part(self, header_place: int) -> bytes:
        start, length = self.place(header_place)
        return self.table[start : start + length]

    def _formatted(self, pages: int, entry_size: int) -> Iterator[tuple[int, int, bytes]]:
        listed = self._part(pages)
        for (number,) in dict.fromkeys(iter_unpack("<I", listed[4 * (len(listed) // 8 + 1) :])):
            page = bytes(self.main[number * _PAGE : (number + 1) * _PAGE])
            count = page[-1]
            for index, (start, end) in enumerate(pairwise(unpack_from(f"<{count + 1}I", page))):
                offset = 2 * page[4 * (count + 1) + entry_size * index]
                yield start, end, page[offset:] if offset else b""


def number(properties: Properties, code: int, default: int = -1) -> int:
    return int.from_bytes(properties[code], "little") if code in properties else default


def _pieces(clx: bytes) -> Iterator[Piece]:
    position = 0
    while clx[position] == 1:
        position += 3 + unpack_from("<H", clx, position + 1)[0]
    count = unpack_from("<I", clx, position + 1)[0] // 12
    edges = unpack_from(f"<{count + 1}I", clx, position + 5)
    for index, (first, last) in enumerate(pairwise(edges)):
        stated = unpack_from("<I", clx, position + 5 + 4 * len(edges) + 8 * index + 2)[0]
        start, width = ((stated & 0x3FFFFFFF) // 2, 1) if stated & 0x40000000 else (stated, 2)
        yield Piece(start, start + (last - first) * width, width)


def _font_names(fonts: bytes) -> Iterator[str]:
    position = 4
    while position < len(fonts):
        end = position + 1 + fonts[position]
        yield fonts[position + 40 : end].decode("utf-16-le", "replace").partition("\0")[0]
        position = end


def _styles(stsh: bytes) -> dict[int, Properties]:
    """Each style's properties, with those of the styles that it is based on."""
    header_size, count, base_size = unpack_from("<3H", stsh)
    position = 2 + header_size
    own: dict[int, tuple[int, Properties]] = {}
    for index in range(count):
        std, position = _counted(stsh, position)
        if std:
            own[index] = _style(std, base_size)
    styles: dict[int, Properties] = {}
    for index in own:
        lineage = [index]
        while (base := own[lineage[-1]][0]) in own and base not in lineage and len(lineage) < 20:
            lineage.append(base)
        styles[index] = {
            code: value for each in lineage[::-1] for code, value in own[each][1].items()
        }
    return styles


def _style(std: bytes, base_size: int) -> tuple[int, Properties]:
    base, kind = divmod(unpack_from("<H", std, 2)[0], 16)
    first, position = _counted(std, base_size + 4 + 2 * unpack_from("<H", std, base_size)[0])
    if kind == _PARAGRAPH_STYLE:
        return base, _properties(first[2:]) | _properties(_counted(std, position)[0])
    return base, _properties(first) if kind == _CHARACTER_STYLE else {}


def _counted(data: bytes, position: int) -> tuple[bytes, int]:
    """Bytes that follow their count, and the even place after them."""
    end = position + 2 + int.from_bytes(data[position : position + 2], "little")
    return data[position + 2 : end], end + (end - position) % 2


def _properties(grpprl: bytes) -> Properties:
    found: Properties = {}
    position = 0
    while position + 2 < len(grpprl):
        code = unpack_from("<H", grpprl, position)[0]
        size = _OPERAND_SIZES[code >> 13] or 1 + grpprl[position + 2]
        found[code] = grpprl[position + 2 : position + 2 + size]
        position += 2 + size
    return found
