"""Join the words of a printed line, in the order in which they are read."""

import re
from itertools import groupby

from .geometry import Cell
from .glyphs import normal_letters

RIGHT_TO_LEFT = re.compile("[\u0590-\u06ff\ufb1d-\ufdff\ufe70-\ufefc]")
_MARKER = re.compile(r"[^\w\s]|[(\[]?(?:\d{1,3}(?:\.\d+)*|[a-zA-Z]|[ivx]+)[.)\]]|o")
_LEADER = re.compile(r" ?(?:\. ?){5,}")
# In sizes of the type. Justified text seldom goes past this.
_CELL_GAP = 1.1


def cells_of(words: list[Cell], size: float) -> list[Cell]:
    """The words, joined where no wide gap parts them."""
    directed = _in_direction(words)
    groups = [directed[:1]]
    left, right = directed[0].left, directed[0].right
    for word in directed[1:]:
        gap = max(word.left - right, left - word.right) / size
        is_after_marker = len(groups) == len(groups[0]) == 1 and _MARKER.fullmatch(directed[0].text)
        if gap < _CELL_GAP or (gap < 3 and is_after_marker) or _is_mixed(groups[-1][-1], word):
            groups[-1].append(word)
            left, right = min(left, word.left), max(right, word.right)
        else:
            groups.append([word])
            left, right = word.left, word.right
    return [_cell(group) for group in groups]


def _cell(words: list[Cell]) -> Cell:
    text = normal_letters(" ".join([word.text for word in words]))
    longest = max(words, key=lambda word: len(word.text))
    left, right = min([word.left for word in words]), max([word.right for word in words])
    return Cell(left, right, longest.top, longest.bottom, _LEADER.sub(" … ", text).strip())


def _is_mixed(before: Cell, word: Cell) -> bool:
    """Where the direction changes, the next word is at the far end of its run."""
    return _is_right_to_left(before) != _is_right_to_left(word)


def _is_right_to_left(word: Cell) -> bool:
    return not word.text.isascii() and bool(RIGHT_TO_LEFT.search(word.text))


def _in_direction(words: list[Cell]) -> list[Cell]:
    """PDFium orders the letters of Hebrew and Arabic words, but not always the words."""
    count = sum(map(_is_right_to_left, words))
    if not count:
        return words
    is_right_to_left = count >= sum(any(map(str.isalpha, word.text)) for word in words) * 0.6

    def goes_against(word: Cell) -> bool:
        return _is_right_to_left(word) != is_right_to_left and any(map(str.isalpha, word.text))

    placed = sorted(words, key=lambda word: word.left, reverse=is_right_to_left)
    runs = ((is_against, list(run)) for is_against, run in groupby(placed, goes_against))
    return [word for is_against, run in runs for word in (run[::-1] if is_against else run)]
