"""Count the items of lists, and write their numbers as they are displayed."""

import re
from collections.abc import Mapping
from typing import NamedTuple

_ROMAN = dict(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        "m cm d cd c xc l xl x ix v iv i".split(),
        strict=True,
    )
)

_ALPHABETS = {
    "a": "abcdefghijklmnopqrstuvwxyz",
    "а": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "α": "αβγδεζηθικλμνξοπρστυφχψω",
}
_CHINESE = " 一二三四五六七八九"


class Level(NamedTuple):
    """One level of a Word list. In the pattern, %1 stands for the number of the first level."""

    pattern: str = ""
    sample: str = "1"
    first: int = 1


class ListCounter:
    """Counts the items of a list as Word does, since its files hold no numbers."""

    def __init__(self) -> None:
        self._counts: dict[int, int] = {}

    def restart(self, firsts: Mapping[int, int]) -> None:
        self._counts |= {depth: first - 1 for depth, first in firsts.items()}

    def next_label(self, levels: Mapping[int, Level], depth: int) -> str:
        own = levels.get(depth, Level())
        count = self._counts.get(depth, own.first - 1) + 1
        self._counts = {above: n for above, n in self._counts.items() if above < depth}
        self._counts[depth] = count

        def spelled(slot: re.Match[str]) -> str:
            index = int(slot[1]) - 1
            level = levels.get(index, Level())
            return spell_number(self._counts.get(index, level.first), level.sample)

        return re.sub(r"%(\d)", spelled, own.pattern).strip()


def bullet_label(bullet: str) -> str:
    """Return the bullet if it is a check box or a cross, and "" for one that has no meaning."""
    return bullet if bullet in ("☐", "☑", "☒", "✗") else ""


def spell_number(number: int, sample: str, repeats_letters: bool = True) -> str:
    """Write a number in the style in which 1 is `sample`: a, I, 01 or ①. Others give digits.

    After z, word processors repeat the letter (aa, bb), and browsers count on (aa, ab).
    """
    if not 0 < number < 4000:
        return str(number)
    if alphabet := _ALPHABETS.get(sample.lower()):
        spelled = _letters(number, alphabet, repeats_letters)
    elif sample in ("i", "I"):
        spelled = ""
        for value, letters in _ROMAN.items():
            count, number = divmod(number, value)
            spelled += letters * count
    elif sample == "①" and number <= 20:
        spelled = chr(ord(sample) + number - 1)
    elif sample == "一" and number < 100:
        tens, ones = divmod(number, 10)
        spelled = (_CHINESE[tens] * (tens > 1) + "十" * (tens > 0) + _CHINESE[ones]).strip()
    else:
        spelled = f"{number:02}" if sample == "01" else str(number)
    return spelled.upper() if sample.isupper() else spelled


def _letters(number: int, alphabet: str, repeats_letters: bool) -> str:
    rounds, index = divmod(number - 1, len(alphabet))
    if repeats_letters or not rounds:
        return alphabet[index] * (rounds + 1)
    return _letters(rounds, alphabet, repeats_letters) + alphabet[index]
