"""Give Tesseract's words the sizes and weights that a PDF's would have."""

import re
from dataclasses import replace
from itertools import groupby
from statistics import median

import numpy as np
from PIL import Image

from ..layout.sheet import ASCENT, Drawing, Font, Rule, Sheet, Word, evened_sizes
from ..layout.wording import is_marker
from ..text.scripts import UNSPACED
from .ink import stroke_width
from .tesseract import ScannedWord

_USUAL_SIZE = 11
# From the top of an h to the foot of a p, in sizes of the type.
_LETTER_HEIGHT = 0.92
_BOLDER = 1.24
_LEADER = re.compile(r"\.{2,}.{4,}|^[.,:;ceosnut0-]{14,}")
_LAST_NUMBER = re.compile(r"(?<=[^\d])[1-9]\d{0,3}$")
_IS_UNSPACED = re.compile(UNSPACED).match
# What Tesseract makes of a bullet.
_BULLETS = {"e", "©", "®", "«", "»", "¢", "*", "+", "°", "=", "@", ".", "e¢", "¢«"}


def sheet_of(
    picture: Image.Image,
    words: list[ScannedWord],
    horizontal_rules: list[Rule],
    vertical_rules: list[Rule],
    points_per_pixel: float,
) -> Sheet:
    words = [word for word in words if word.text != "|" or not vertical_rules]
    lines = [list(line) for _, line in groupby(words, lambda word: word.line)]
    lines = [[piece for word in line for piece in _with_leaders(word)] for line in lines]
    lines = [line for line in lines if not _is_noise(line)]
    heights = [word.line_height for line in lines for word in line for _ in word.text]
    usual = median(heights) if heights else _USUAL_SIZE
    scale = points_per_pixel or _USUAL_SIZE * _LETTER_HEIGHT / usual
    sizes = evened_sizes([line[0].line_height for line in lines], usual)
    grey = np.asarray(picture)
    weights = [
        [stroke_width(grey, word) / size for word in line]
        for line, size in zip(lines, sizes, strict=True)
    ]
    usual_weight = median([weight for line in weights for weight in line] or [0])
    sheet = Sheet(picture.width * scale, picture.height * scale)
    for line, size, own in zip(lines, sizes, weights, strict=True):
        # Small type spreads more than large type does.
        least_bold = _BOLDER * usual_weight * (usual / size) ** 0.3
        sheet.words += _words(
            line, size * scale / _LETTER_HEIGHT, _bold_flags(own, least_bold), scale
        )
    sheet.drawing = Drawing(_scaled(horizontal_rules, scale), _scaled(vertical_rules, scale))
    return sheet


def _scaled(rules: list[Rule], scale: float) -> list[Rule]:
    return sorted(Rule(scale * at, scale * start, scale * end) for at, start, end in rules)


def _with_leaders(word: ScannedWord) -> list[ScannedWord]:
    """Tesseract reads a row of dots as a jumble of dots and round letters."""
    is_flat = word.height < 0.3 * word.line_height < 0.15 * word.width
    leader = _LEADER.search(word.text) if word.confidence < 75 else None
    if not (is_flat or leader):
        return [word]
    before = word.text[: leader.start()] if leader and not is_flat else ""
    page = _LAST_NUMBER.search(word.text) if not is_flat else None
    cut = min(word.left + 0.5 * word.line_height * len(before), word.right)
    pieces = [
        replace(word, right=cut, text=before, confidence=100),
        replace(word, left=cut, text=".....", confidence=100),
        replace(word, left=word.right - word.line_height, text=page[0] if page else ""),
    ]
    return [piece for piece in pieces if piece.text]


def _is_noise(line: list[ScannedWord]) -> bool:
    """Specks and the edges of pictures read as a few doubtful signs."""
    text = "".join(word.text for word in line)
    confidence = sum(word.confidence * len(word.text) for word in line) / len(text)
    is_worded = any(len(word.text) > 3 and word.confidence > 60 for word in line)
    return not is_worded and confidence < (45 if any(map(str.isalnum, text)) else 80)


def _bold_flags(weights: list[float], least_bold: float) -> list[bool]:
    """One word's measure is rough, so only a clear difference parts it from its line."""
    if median(weights) > least_bold:
        return [weight > 0.86 * least_bold for weight in weights]
    return [weight > 1.12 * least_bold for weight in weights]


def _words(
    line: list[ScannedWord], size: float, bold_flags: list[bool], scale: float
) -> list[Word]:
    top = median(word.baseline for word in line) * scale - ASCENT * size
    # The ink is narrower than the letters' own room.
    bearing = 0.05 * size
    words: list[Word] = []
    for scanned, is_bold in zip(line, bold_flags, strict=True):
        text = scanned.text
        if (
            not words
            and text in _BULLETS
            and line[1:]
            and not is_marker(line[1].text)
            and abs(scanned.width / (scanned.height or 1) - 1) < 0.35
            and scanned.height * scale < 0.5 * size
        ):
            text = "•"
        left, right = scanned.left * scale - bearing, scanned.right * scale + bearing
        word = Word(left, right, top, top + size, text, Font(round(size, 1) or 0.1, is_bold))
        if words:
            words[-1].right = min(words[-1].right, max(left, words[-1].left))
            word.is_attached = bool(_IS_UNSPACED(words[-1].text[-1]) and _IS_UNSPACED(text))
        words.append(word)
    return words
