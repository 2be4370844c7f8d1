"""Put the words of a line with Hebrew or Arabic in reading order, from where they stand."""

import re
from itertools import pairwise

from . import tolerances as tol
from .geometry import gap_between
from .sheet import Word
from .wording import is_right_to_left

_MIRRORED = str.maketrans("()[]", ")(][")
_STOP_BEFORE_WORD = re.compile(r"([.,:;!?،%]+)(\w.*)")


def runs_leftwards(words: list[Word]) -> bool:
    """True if the line as a whole is read from the right."""
    letters = [word.text for word in words if any(map(str.isalpha, word.text))]
    leftwards = sum([len(text) for text in letters if is_right_to_left(text)])
    return leftwards > 0 and leftwards >= tol.LEFTWARD_SHARE * sum(map(len, letters))


def in_direction(words: list[Word], is_leftwards: bool) -> list[Word]:
    """Order a phrase's words. Figures, and Latin names with their numbers, keep their own order."""
    placed = sorted(words, key=lambda word: word.left)
    runs: list[list[Word]] = []
    start = 0
    while start < len(placed):
        end = (_rightward_end if is_leftwards else _leftward_end)(placed, start)
        runs.append(placed[start:end])
        start = end
    if is_leftwards:
        ordered = [word for run in reversed(runs) for word in run]
    else:
        ordered = [word for run in runs for word in _leftwards(run)]
    touching = {frozenset(pair) for pair in pairwise(placed) if _touch(*pair)}
    ordered[0].is_attached = False
    for pair in pairwise(ordered):
        pair[1].is_attached = frozenset(pair) in touching
    if is_leftwards:
        for after, run in pairwise(runs):
            after[0].is_attached = _touch(after[-1], run[0])
        _mend_punctuation(ordered)
    return ordered


def _leftwards(run: list[Word]) -> list[Word]:
    return in_direction(run, True) if run[1:] else run


def _touch(first: Word, second: Word) -> bool:
    return gap_between(first, second) < tol.TOUCHING * second.font.size


def _has_leftward_letters(word: Word) -> bool:
    # Arabic digits are written from the left.
    return is_right_to_left(word.text) and any(map(str.isalpha, word.text))


def _rightward_end(placed: list[Word], start: int) -> int:
    """Return the index after the figure or the Latin text that starts here, or after this word."""
    end, has_letters = start + 1, False
    for index in range(start, len(placed)):
        word = placed[index]
        is_worded = any(map(str.isalnum, word.text))
        if _has_leftward_letters(word) or (index == start and not is_worded):
            break
        if index > start and not has_letters and not _touch(placed[index - 1], word):
            break
        has_letters = has_letters or any(map(str.isalpha, word.text))
        if is_worded or word.text == "%":
            end = index + 1
    return end


def _leftward_end(placed: list[Word], start: int) -> int:
    """Return the index after the Hebrew or Arabic that starts here, or after this word."""
    end = start + 1
    for index in range(start, len(placed)):
        if _has_leftward_letters(placed[index]):
            end = index + 1
        elif index == start or any(map(str.isalpha, placed[index].text)):
            break
    return end


def _mend_punctuation(words: list[Word]) -> None:
    """Swap mirrored brackets, and move a stop from the left of a number to its end."""
    text = "".join([word.text for word in words])
    is_mirrored = 0 <= text.find(")") < text.find("(")
    for word in words:
        if is_mirrored:
            word.text = word.text.translate(_MIRRORED)
        if not is_right_to_left(word.text) and (found := _STOP_BEFORE_WORD.fullmatch(word.text)):
            word.text = found[2] + found[1]
    for word, following in pairwise(words):
        if len(word.text) > 1 and word.text.endswith("("):
            # PDFium puts a bracket on the wrong side of the space before it.
            following.is_attached = False
            word.text, following.text = word.text[:-1], "(" + following.text
