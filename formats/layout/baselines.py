"""Gather the words that were drawn one after another along a baseline, or just off it."""

from itertools import pairwise
from string import ascii_lowercase

from ..model import SUBSCRIPT, SUPERSCRIPT
from .geometry import gap_between
from .sheet import ASCENT, Word
from .wording import is_right_to_left

# A large first letter may be a word by itself.
_WORDS_AFTER_I = {"am", "was", "have", "had", "do", "did", "can", "will", "would", "think"}


def drawn_lines(words: list[Word]) -> list[list[Word]]:
    lines: list[list[Word]] = []
    main = last = None
    for word in words:
        if last and last is main and word.bottom == last.bottom and word.left > last.left:
            lines[-1].append(word)
            main = last = word
            continue
        if last and len(lines[-1]) == 1 and _is_drop_cap(last, word):
            last.font, last.top, last.bottom = word.font, word.top, word.bottom
            word.is_attached |= last.text != "A" and word.text not in _WORDS_AFTER_I
        if main and last and _follows(word, last, main):
            lines[-1].append(word)
            if word.font.size >= 0.95 * main.font.size:
                main = word
        else:
            lines.append([word])
            main = word
        last = word
    return lines


def _is_drop_cap(letter: Word, word: Word) -> bool:
    return (
        len(letter.text) == 1
        and letter.text.isupper()
        and letter.font.size > 2 * word.font.size
        and word.text[0].isalpha()
        and word.bottom < letter.bottom - word.font.size
        and letter.top - word.font.size < word.top
        and abs(word.left - letter.right) < 1.5 * word.font.size
    )


def _follows(word: Word, last: Word, main: Word) -> bool:
    """`main` is the line's latest word at full size."""
    if word.bottom != main.bottom:
        shared = min(word.bottom, main.bottom) - max(word.top, main.top)
        smaller, larger = sorted((word.font.size, main.font.size))
        if shared < (0.3 if smaller < 0.9 * larger else 0.55) * smaller:
            return False
        if larger > 2.5 * smaller and not word.is_attached:
            return False
    if word.left > last.left - word.font.size:
        return True
    return is_right_to_left(word.text) or is_right_to_left(last.text) or is_right_to_left(main.text)


def _baseline(word: Word) -> float:
    return word.top + ASCENT * word.font.size


def mark_scripts(line: list[Word]) -> None:
    if all(word.bottom == line[0].bottom for word in line):
        return
    base = line[0]
    if len(line[0].text) < 4 and line[0].font.size < line[1].font.size:
        base = line[1]
    for word in line:
        size = base.font.size
        rise = (_baseline(base) - _baseline(word)) / size
        is_near = max(word.left - base.right, base.left - word.right) < 0.6 * size
        if word.font.size < 0.9 * size and is_near and (rise > 0.15 or rise < -0.08):
            word.script = SUPERSCRIPT if rise > 0 else SUBSCRIPT
            base = Word(
                base.left, max(base.right, word.right), base.top, base.bottom, "", base.font
            )
        else:
            base = word


def close_up_letters(line: list[Word]) -> None:
    """A  T I T L E  that is spaced out has only its wider gaps between words."""
    gaps = [gap_between(before, word) / word.font.size for before, word in pairwise(line)]
    letters = "".join([word.text for word in line])
    is_alphabet = letters.lower() in ascii_lowercase
    if letters.isalpha() and letters.isascii() and not is_alphabet and 0 < min(gaps) < 0.6:
        for word, gap in zip(line[1:], gaps, strict=True):
            word.is_attached = gap < min(gaps) + 0.15
