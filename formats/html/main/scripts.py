"""Measure text alike in every script, with or without spaces between its words."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from .arrays import Array

# Each block's share of these is a feature. Capital letters of every alphabet follow them.
_CHARACTER_KINDS = (
    " ",
    ",，、;；،",
    ".!。！।۔",
    "0123456789",
    ":|/-()：｜（）–·•»›>【】",
    "\n\t",
    "$%€£¥￥",
    '"“”„«「」',
)
_SPACE = 0
_CAPITAL, _IDEOGRAPH, _UNSPACED_LETTER, _OTHER = range(
    len(_CHARACTER_KINDS), len(_CHARACTER_KINDS) + 4
)
_IDEOGRAPHS = ((0x3040, 0x9FFF), (0xF900, 0xFAFF))
# Thai, Lao, Burmese and Khmer.
_UNSPACED_LETTERS = ((0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF))
# An ideograph says about as much as three letters, and a word has about six with its space.
_LETTERS_PER_IDEOGRAPH, _LETTERS_PER_WORD = 3, 6
_SAMPLED_LENGTH = 160
_OPENING_LENGTH = 48
_IDEOGRAPH_PAIR = re.compile(r"(?=([\u3040-\u9fff]{2}))")
_IDEOGRAPH_RUN = re.compile(r"[\u3040-\u9fff\uf900-\ufaff]+")


def words_of(text: str) -> list[str]:
    """In lower case. Each pair of neighbouring ideographs counts as a word."""
    words = text.lower().split()
    if not text.isascii() and _IDEOGRAPH_RUN.search(text):
        return _IDEOGRAPH_PAIR.findall(text) + words
    return words


def opening_words(text: str) -> list[str]:
    return words_of(text[:_OPENING_LENGTH])


def letters_per_character(text: str) -> float:
    """What its length must be multiplied by, to be that of the same text in letters."""
    sample = text[:_SAMPLED_LENGTH]
    ideographs = len(sample) - len(_IDEOGRAPH_RUN.sub("", sample))
    return 1 + (_LETTERS_PER_IDEOGRAPH - 1) * ideographs / (len(sample) + 1)


def character_shares(texts: Sequence[str]) -> Array:
    """A row for each kind of character, as if the texts were written in letters, with spaces."""
    samples = [text[:_SAMPLED_LENGTH] for text in texts]
    sizes, kinds = np.fromiter(map(len, samples), np.intp, len(samples)), _OTHER + 1
    codes = np.frombuffer("".join(samples).encode("utf-32-le", "replace"), np.uint32)
    slots = np.repeat(np.arange(0, len(texts) * kinds, kinds), sizes)
    slots += _kind_of_character().take(codes, mode="clip")
    counts = np.bincount(slots, minlength=len(texts) * kinds).reshape(-1, kinds).T
    ideographs = counts[_IDEOGRAPH]
    letters = sizes + 1 + (_LETTERS_PER_IDEOGRAPH - 1) * ideographs
    unspaced = _LETTERS_PER_IDEOGRAPH * ideographs + counts[_UNSPACED_LETTER]
    counts[_SPACE] += unspaced // _LETTERS_PER_WORD
    return 2 * np.sqrt(counts[:_IDEOGRAPH] / letters)


@cache
def _kind_of_character() -> Array:
    kinds = np.full(0x10000, _OTHER, np.uint8)
    kinds[[code for code in range(0x590) if chr(code).isupper()]] = _CAPITAL
    for kind, ranges in ((_IDEOGRAPH, _IDEOGRAPHS), (_UNSPACED_LETTER, _UNSPACED_LETTERS)):
        for first, last in ranges:
            kinds[first : last + 1] = kind
    for kind, members in enumerate(_CHARACTER_KINDS):
        kinds[list(map(ord, members))] = kind
    return kinds
