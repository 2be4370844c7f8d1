"""Find a text's blocks, split the long ones into units, and pack the units into chunks."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from ..markdown import without_links

_LINES = re.compile(r"^[^\S\n]*+\S.*(?:\n[^\S\n]*+\S.*)*", re.M)
# A line of nothing but `>` separates the paragraphs of a quotation.
_MARKDOWN_LINES = re.compile(r"^[^\S\n]*+\S.*(?:\n(?![ >]*$)[^\S\n]*+\S.*)*", re.M)
_FENCE = re.compile(
    r"^(?P<nesting>(?:[ \t>]|[-*+] |\d{1,9}[.)] )*+)"
    r"(?P<fence>`{3,}+(?![^`\n]*`)|~{3,}+)(?P<language>.*)",
    re.M,
)
_MARKDOWN_HEADER = re.compile(r"[^|\n]*+\|.*\n(?=[^-\n]*+-)[ >|:-]++\n")
_TEXT_HEADER = re.compile(r"(?=\t?[^\t\n]++\t).*\n(?=[^\t\n]*+\t)")

_ENDS = "\"'”’»)\\]*_"
_JOINER = "\u200d"

# Only this much of a unit is hashed, so an edit further in does not move a boundary.
_HASHED_CHARACTERS = 48


class TextBlock(NamedTuple):
    start: int
    end: int
    is_code: bool = False
    # What each piece must start and end with, if the block is cut: a fence, or a header row.
    opening: str = ""
    closing: str = ""


def find_blocks(text: str, is_markdown: bool) -> Iterator[TextBlock]:
    """Yield the paragraphs, tables and code blocks of a rendered text.

    The readers' blocks cannot be used, because a pipeline may have edited the text since.
    """
    at = 0
    while is_markdown and (opened := _FENCE.search(text, at)):
        yield from _outside_code(text, at, opened.start(), is_markdown)
        code = _code_block(text, opened)
        yield code
        at = code.end
    yield from _outside_code(text, at, len(text), is_markdown)


class Seam(IntEnum):
    """What lies between two units. The lower it is, the sooner they are joined."""

    AFTER_HEADING = 0
    CHARACTER = 1
    WORD = 2
    CLAUSE = 3
    SENTENCE = 4
    LINE = 5
    # A blank line in a code block.
    BLANK_LINE = 6
    # Between blocks that belong together, such as a sentence and the code that it announces.
    RELATED_BLOCK = 7
    BLOCK = 8
    # A new section or part. No chunk crosses it.
    SECTION = 9


class Unit(NamedTuple):
    text: str
    # What stands before it, and the space that is written there if no chunk ends there.
    seam: Seam
    gap: str
    # What a chunk needs before it if it starts here, and after it if it ends here.
    opening: str = ""
    closing: str = ""


_SEPARATORS = {
    Seam.BLANK_LINE: re.compile(r"\n(?:[^\S\n]*+\n)++"),
    Seam.LINE: re.compile(r"\n"),
    Seam.SENTENCE: re.compile(
        rf"(?:(?<=[.!?…؟।۔።။។])|(?<=[.!?…][{_ENDS}]))\s++|(?<=[。！？])(?![。！？」』”）])\s*+"
    ),
    Seam.CLAUSE: re.compile(r"(?<=[,;:،])\s++|(?<=[，、；：\u200b])\s*+|\t"),
    Seam.WORD: re.compile(r"\s++"),
}


class Splitter:
    """Splits one block, or as much of it as lies on one page.

    `opening` and `closing` are repeated at each cut. The text starts with its own opening if
    `is_first`, and ends with its own closing if `is_last`.
    """

    def __init__(
        self, text: str, size: int, opening: str, closing: str, is_first: bool, is_last: bool
    ) -> None:
        if len(opening) + len(closing) > size * 2 // 3:
            # Repeating them would leave little room for anything else.
            opening = closing = ""
        self._text, self._size, self._opening, self._closing = text, size, opening, closing
        self._body_start = len(opening) if is_first else 0
        self._body_end = len(text) - len(closing) if is_last else len(text)

    def units(self, seam: Seam, gap: str) -> Iterator[Unit]:
        """Yield the units. `seam` and `gap` say what stands before the first."""
        previous_end = None
        for start, end, own_seam in self._spans(0, len(self._text), seam, Seam.BLANK_LINE):
            if previous_end is not None:
                seam, gap = own_seam, self._text[previous_end:start]
            yield Unit(self._text[start:end], seam, gap, *self._frame(start, end))
            previous_end = end

    def _frame(self, start: int, end: int) -> tuple[str, str]:
        return (
            self._opening if start >= self._body_start else "",
            self._closing if end <= self._body_end else "",
        )

    def _spans(self, start: int, end: int, seam: Seam, by: Seam) -> Iterator[tuple[int, int, Seam]]:
        if start == end or self._text[start:end].isspace():
            return
        opening, closing = self._frame(start, end)
        if len(opening) + end - start + len(closing) <= self._size:
            yield start, end, seam
            return
        first, last = max(start, self._body_start), min(end, self._body_end)
        if by is Seam.CHARACTER:
            for piece in pairwise((start, *self._character_cuts(first, last), end)):
                yield *piece, seam
                seam = by
            return
        finer = Seam(by - 1)
        for separator in _SEPARATORS[by].finditer(self._text, first, last):
            yield from self._spans(start, separator.start(), seam, finer)
            start, seam = separator.end(), by
        yield from self._spans(start, end, seam, finer)

    def _character_cuts(self, start: int, end: int) -> Iterator[int]:
        room = self._size - len(self._opening) - len(self._closing)
        step = min(room, max(room // 8, 16))
        while end - start > step:
            offsets = range(start + step, start, -1)
            start = next(filter(self._starts_character, offsets), start + step)
            yield start

    def _starts_character(self, at: int) -> bool:
        """False where a cut would separate an accent from its letter, or split an emoji."""
        is_mark = unicodedata.category(self._text[at]).startswith("M")
        return not is_mark and _JOINER not in self._text[at - 1 : at + 1]


def pack(units: Sequence[Unit], size: int) -> Iterator[tuple[str, int]]:
    """Join units into chunks. Yield each chunk's text, and the index of its last unit.

    Filling each chunk in turn would let one new paragraph shift every boundary after it. Here the
    seams are closed in an order that a hash of the text beside them decides, each if the result
    still fits. So an edit moves only the boundaries near it.
    """
    starts, ends, length = [], [], 0
    for unit in units:
        starts.append(length + len(unit.gap) - len(unit.opening))
        length += len(unit.gap) + len(unit.text)
        ends.append(length + len(unit.closing))
    # For the first and the last unit of each group, the one at the group's other end.
    other_end = list(range(len(units)))
    seams = (index for index in range(1, len(units)) if units[index].seam is not Seam.SECTION)
    for index in sorted(seams, key=lambda index: _join_order(units[index])):
        first, last = other_end[index - 1], other_end[index]
        if ends[last] - starts[first] <= size:
            other_end[first], other_end[last] = last, first
    first = 0
    while first < len(units):
        last = other_end[first]
        rest = "".join(unit.gap + unit.text for unit in units[first + 1 : last + 1])
        yield (units[first].opening + units[first].text + rest + units[last].closing).rstrip(), last
        first = last + 1


def _code_block(text: str, opened: re.Match[str]) -> TextBlock:
    fence = opened["fence"]
    closer = re.compile(rf"^[ \t>]*+{fence}{fence[0]}*+(?=[ \t]*$)", re.M)
    closed = closer.search(text, opened.end())
    if closed is None:
        return TextBlock(opened.start(), len(text), is_code=True)
    # A list's marker stands before the first piece only.
    indent = re.sub(r"[^>\t]", " ", opened["nesting"])
    opening = f"{indent}{fence}{opened['language']}\n"
    return TextBlock(opened.start(), closed.end(), True, opening, f"\n{closed[0]}")


def _outside_code(text: str, start: int, end: int, is_markdown: bool) -> Iterator[TextBlock]:
    lines, header = (_MARKDOWN_LINES, _MARKDOWN_HEADER) if is_markdown else (_LINES, _TEXT_HEADER)
    for found in lines.finditer(text, start, end):
        table = header.match(text, *found.span())
        opening = table[0] if table else ""
        yield TextBlock(*found.span(), opening=without_links(opening) if is_markdown else opening)


def _join_order(unit: Unit) -> int:
    return unit.seam << 32 | crc32(unit.text[:_HASHED_CHARACTERS].encode("utf-8", "replace"))
