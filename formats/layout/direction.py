"""Put the words of a line with Hebrew or Arabic in it in the order in which they are read."""

import re
from itertools import groupby, pairwise

from .geometry import gap_between
from .sheet import Word
from .wording import is_right_to_left

_MIRRORED = str.maketrans("()[]", ")(][")
_STOP_BEFORE_WORD = re.compile(r"([.,:;!?،]+)(\w.*)")


def in_direction(words: list[Word]) -> list[Word]:
    count = sum([is_right_to_left(word.text) for word in words])
    if not count:
        return words
    is_reversed = count >= sum(any(map(str.isalpha, word.text)) for word in words) * 0.6

    def goes_against(word: Word) -> bool:
        return is_right_to_left(word.text) != is_reversed and any(map(str.isalpha, word.text))

    placed = sorted(words, key=lambda word: word.left, reverse=is_reversed)
    runs = ((is_against, list(run)) for is_against, run in groupby(placed, goes_against))
    ordered = [word for is_against, run in runs for word in (run[::-1] if is_against else run)]
    for before, word in pairwise(ordered):
        word.is_attached = abs(gap_between(before, word)) < 0.08 * word.font.size
    if is_reversed:
        _mend_punctuation(ordered)
    return ordered


def _mend_punctuation(words: list[Word]) -> None:
    """Brackets are drawn mirrored, and the stop that follows a number stands on its left."""
    text = "".join([word.text for word in words])
    is_mirrored = 0 <= text.find(")") < text.find("(")
    for word in words:
        if is_mirrored:
            word.text = word.text.translate(_MIRRORED)
        if not is_right_to_left(word.text) and (found := _STOP_BEFORE_WORD.fullmatch(word.text)):
            word.text = found[2] + found[1]
    for word, following in pairwise(words):
        if len(word.text) > 1 and word.text.endswith("(") and not following.is_attached:
            word.text, following.text = word.text[:-1], "(" + following.text
