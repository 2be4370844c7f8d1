"""Cut a block that is too long into units that fit, at the best places it has."""

import re
import unicodedata
from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple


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
    PLACE = 9


class Unit(NamedTuple):
    text: str
    # What stands before it, and the space that is written there if no chunk ends there.
    seam: Seam
    gap: str
    # What a chunk needs before it if it starts here, and after it if it ends here.
    opening: str = ""
    closing: str = ""


_ENDS = "\"'”’»)\\]*_"
_SEPARATORS = {
    Seam.BLANK_LINE: re.compile(r"\n(?:[^\S\n]*+\n)++"),
    Seam.LINE: re.compile(r"\n"),
    Seam.SENTENCE: re.compile(
        rf"(?:(?<=[.!?…؟।۔።။។])|(?<=[.!?…][{_ENDS}]))\s++|(?<=[。！？])(?![。！？」』”）])\s*+"
    ),
    Seam.CLAUSE: re.compile(r"(?<=[,;:،])\s++|(?<=[，、；：\u200b])\s*+|\t"),
    Seam.WORD: re.compile(r"\s++"),
}
_JOINER = "\u200d"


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
        """The arguments say what stands before the first."""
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
            places = range(start + step, start, -1)
            start = next(filter(self._starts_character, places), start + step)
            yield start

    def _starts_character(self, at: int) -> bool:
        """An accent or a vowel sign stays with its letter, and an emoji stays whole."""
        is_mark = unicodedata.category(self._text[at]).startswith("M")
        return not is_mark and _JOINER not in self._text[at - 1 : at + 1]
