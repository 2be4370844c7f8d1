"""Mark the words that a line strikes out."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from itertools import groupby
from operator import attrgetter

from ..model import STRUCK
from . import tolerances as tol
from .sheet import Rule, Sheet, Word


def mark_struck(sheet: Sheet, stated: list[Rule], cut: Callable[[Word, float], list[Word]]) -> None:
    """Mark the words under the `stated` lines, and under the page's rules that fit them.

    `cut` splits a word at an x, for a line that ends inside it.
    """
    rules = sheet.drawing.horizontal
    if not rules and not stated:
        return
    rows: dict[tuple[float, float], list[Word]] = {}
    for height, words in groupby(sheet.words, attrgetter("top", "bottom")):
        rows.setdefault(height, []).extend(words)
    heights = sorted([rule.at for rule in (*rules, *stated)])
    strikes: set[Rule] = set()
    for row in rows.values():
        size, baseline = row[0].font.size, row[0].baseline
        top, bottom = baseline - tol.HIGHEST_STRIKE * size, baseline - tol.LOWEST_STRIKE * size
        if row[0].font.is_invisible or bisect_left(heights, top) == bisect_right(heights, bottom):
            continue
        for rule in (*rules, *stated):
            if top <= rule.at <= bottom and _fits(rule, row, is_stated=rule in stated):
                strikes.add(rule)
                for x in (rule.start, rule.end):
                    _cut_at(x, row, sheet.words, cut)
                for word in row:
                    word.style |= STRUCK * (rule.start < word.middle_x < rule.end)
    sheet.drawing.horizontal = [rule for rule in rules if rule not in strikes]


def _fits(rule: Rule, row: list[Word], is_stated: bool) -> bool:
    """True if the rule starts and ends with words. A chart's grid runs on past its labels."""
    size = row[0].font.size
    crossed = [word for word in row if rule.start < word.right and word.left < rule.end]
    if is_stated or not crossed:
        return bool(crossed)
    left, right = min(word.left for word in crossed), max(word.right for word in crossed)
    covered = sum(min(word.right, rule.end) - max(word.left, rule.start) for word in crossed)
    overhang = max(left - rule.start, rule.end - right)
    is_worded = any(letter.isalnum() for word in crossed for letter in word.text)
    return is_worded and overhang < tol.WIDE_GAP * size and 2 * covered > rule.end - rule.start


def _cut_at(
    x: float, row: list[Word], words: list[Word], cut: Callable[[Word, float], list[Word]]
) -> None:
    for word in [word for word in row if word.left < x < word.right and not word.style]:
        halves = cut(word, x)
        for own in (row, words):
            index = own.index(word)
            own[index : index + 1] = halves
