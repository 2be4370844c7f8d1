"""Read a scanned page into a sheet of words and rules, as a PDF's page would give.

A doubtful first reading is tried again turned or enlarged. A second pass reads what Tesseract's
page analysis skipped: large titles, list numbers and table cells.
"""

import re
from dataclasses import replace
from itertools import groupby
from statistics import fmean, median
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageStat

from ..layout.sheet import ASCENT, Drawing, Font, Rule, Sheet, Word, evened_sizes
from ..layout.wording import is_marker
from ..text.scripts import UNSPACED
from .ink import has_strokes, skew, stroke_width, without_rules
from .tesseract import Layout, ScannedWord, detected_turn, recognise, require

# Tesseract's confidence in a word, from 0 to 100.
_SURE = 80
_FAIRLY_SURE = 70
_NOISE = 35
# In a page of noise, keep the sure words only if they have this many characters.
_LEAST_WORTH = 40
# Tesseract reads best where words are about this many pixels high.
_GOOD_HEIGHT = 30
MOST_PIXELS = 36_000_000
_LONGEST_SIDE = 32_000

# The second pass needs more confidence, since it mostly sees pictures.
_SURE_LEFTOVER = 85

_USUAL_SIZE = 11
# From the top of an h to the foot of a p, in ems.
_LETTER_HEIGHT = 0.92
_BOLDER = 1.24
_LEADER = re.compile(r"\.{2,}.{4,}|^[.,:;ceosnut0-]{14,}")
_LAST_NUMBER = re.compile(r"(?<=[^\d])[1-9]\d{0,3}$")
_IS_UNSPACED = re.compile(UNSPACED).match
# What Tesseract makes of a bullet.
_BULLETS = {"e", "©", "®", "«", "»", "¢", "*", "+", "°", "=", "@", ".", "e¢", "¢«"}


class _Attempt(NamedTuple):
    # Level, and without its rules.
    picture: Image.Image
    words: list[ScannedWord]
    horizontal_rules: list[Rule]
    vertical_rules: list[Rule]


def read_page(picture: Image.Image, language: str, points_per_pixel: float = 0) -> Sheet:
    """Read a picture in shades of grey. Without a scale, its text is assumed to be 11 point."""
    require(language)
    pixels = picture.width * picture.height
    picture = _scaled(picture, 1)
    best = _attempt(picture, language)
    if _is_doubtful(best.words):
        picture, best = _upright(picture, best, language)
    heights = [word.height for word in best.words]
    scale = _GOOD_HEIGHT / median(heights) if heights else 2000 / best.picture.width
    if scale > 1.6:
        enlarged = _attempt(_scaled(picture, min(scale, 4)), language)
        best = max(best, enlarged, key=lambda attempt: _worth(attempt.words))
    if not best.words:
        # Page analysis overlooks a word or two that fill the picture.
        words = recognise(best.picture, language, Layout.ONE_BLOCK)
        best = best._replace(words=[] if _is_doubtful(words) else words)
    if _confidence(best.words) < _NOISE:
        sure = [word for word in best.words if word.confidence > _SURE]
        best = best._replace(words=sure if _worth(sure) > _LEAST_WORTH else [])
    points_per_pixel *= (pixels / best.picture.width / best.picture.height) ** 0.5
    return _sheet(best, language, points_per_pixel)


def read_clipping(picture: Image.Image, language: str, points_per_pixel: float) -> Sheet:
    """Read a picture among a page's text. It may hold no text, so a doubtful reading is dropped."""
    attempt = _attempt(picture, language)
    words = attempt.words if _confidence(attempt.words) > _FAIRLY_SURE else []
    return _sheet(attempt._replace(words=words), language, points_per_pixel)


def _attempt(picture: Image.Image, language: str) -> _Attempt:
    if degrees := skew(picture):
        ground = ImageStat.Stat(picture).median[0]
        picture = picture.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=ground)
    clean, horizontal, vertical = without_rules(picture)
    return _Attempt(clean, recognise(clean, language), horizontal, vertical)


def _upright(picture: Image.Image, first: _Attempt, language: str) -> tuple[Image.Image, _Attempt]:
    detected = detected_turn(picture)
    best = picture, first
    if detected == 0 and _confidence(first.words) > 60:
        return best
    for turn in dict.fromkeys(filter(None, (detected, *((180, 90, 270) if first.words else ())))):
        turned = picture.rotate(-turn, expand=True)
        attempt = _attempt(turned, language)
        if not _is_doubtful(attempt.words) and _worth(attempt.words) > 0.8 * _worth(best[1].words):
            return turned, attempt
        best = max(best, (turned, attempt), key=lambda pair: _worth(pair[1].words))
    return best


def _is_doubtful(words: list[ScannedWord]) -> bool:
    on_their_side = sum(word.height > word.width for word in words if len(word.text) > 2)
    return _confidence(words) < _SURE or on_their_side > len(words) / 3


def _confidence(words: list[ScannedWord]) -> float:
    """Return the mean confidence. Weights are capped: a row of dots is read as a long word."""
    weights = [min(len(word.text), 8) for word in words]
    return fmean([word.confidence for word in words], weights) if words else 0


def _worth(words: list[ScannedWord]) -> float:
    """Estimate how many characters are right."""
    return sum(len(word.text) * (word.confidence / 100) ** 3 for word in words)


def _scaled(picture: Image.Image, scale: float) -> Image.Image:
    width, height = picture.size
    scale = min(scale, (MOST_PIXELS / width / height) ** 0.5, _LONGEST_SIDE / max(width, height))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return picture if scale == 1 else picture.resize(size, Image.Resampling.LANCZOS)


def _with_leftovers(
    picture: Image.Image, words: list[ScannedWord], language: str
) -> list[ScannedWord]:
    """Add the words of a second pass, each beside its nearest neighbour on a line or at the end."""
    rest = _painted_over(picture, words)
    if not has_strokes(rest):
        return words
    found = [word for word in recognise(rest, language, Layout.SCATTERED) if _is_sound(word)]
    merged, first_line = list(words), max(word.line for word in words) + 1
    for word in found:
        level = [other for other in merged if _is_on_line_of(word, other)]
        if not level:
            word.line += first_line
            merged.append(word)
            continue
        nearest = min(
            level, key=lambda other: max(other.left - word.right, word.left - other.right)
        )
        word.line, word.baseline = nearest.line, nearest.baseline
        word.line_height = nearest.line_height
        merged.insert(merged.index(nearest) + (word.left > nearest.left), word)
    return merged


def _painted_over(picture: Image.Image, words: list[ScannedWord]) -> Image.Image:
    grey = np.array(picture)
    for word in words:
        box = word.grown(3)
        part = grey[max(int(box.top), 0) : int(box.bottom), max(int(box.left), 0) : int(box.right)]
        if part.size:
            part[:] = np.median(part[[0, -1]])
    return Image.fromarray(grey)


def _is_sound(word: ScannedWord) -> bool:
    is_worded = any(map(str.isdecimal, word.text)) or sum(map(str.isalpha, word.text)) > 1
    return is_worded and word.confidence >= _SURE_LEFTOVER and word.height > 8


def _is_on_line_of(word: ScannedWord, other: ScannedWord) -> bool:
    is_alike = 0.4 < word.height / other.line_height < 1.4
    return is_alike and abs(word.baseline - other.baseline) < 0.3 * other.line_height


def _sheet(attempt: _Attempt, language: str, points_per_pixel: float) -> Sheet:
    """Return the attempt as a sheet, with the font sizes and weights that a PDF would give."""
    picture, words, horizontal_rules, vertical_rules = attempt
    words = words and _with_leftovers(picture, words, language)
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
        bold_flags = _bold_flags(own, least_bold)
        sheet.words += _layout_words(line, size * scale / _LETTER_HEIGHT, bold_flags, scale)
    sheet.drawing = Drawing(
        _scaled_rules(horizontal_rules, scale), _scaled_rules(vertical_rules, scale)
    )
    return sheet


def _scaled_rules(rules: list[Rule], scale: float) -> list[Rule]:
    return sorted(Rule(scale * at, scale * start, scale * end) for at, start, end in rules)


def _with_leaders(word: ScannedWord) -> list[ScannedWord]:
    """Restore a row of dots that Tesseract read as a jumble of dots and round letters."""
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
    """True for a few doubtful signs, which is how specks and the edges of pictures are read."""
    text = "".join(word.text for word in line)
    confidence = sum(word.confidence * len(word.text) for word in line) / len(text)
    is_worded = any(len(word.text) > 3 and word.confidence > 60 for word in line)
    return not is_worded and confidence < (45 if any(map(str.isalnum, text)) else 80)


def _bold_flags(weights: list[float], least_bold: float) -> list[bool]:
    """Return whether each word is bold. Weights are rough, so a word mostly follows its line."""
    if median(weights) > least_bold:
        return [weight > 0.86 * least_bold for weight in weights]
    return [weight > 1.12 * least_bold for weight in weights]


def _layout_words(
    line: list[ScannedWord], size: float, bold_flags: list[bool], scale: float
) -> list[Word]:
    top = median(word.baseline for word in line) * scale - ASCENT * size
    # Widen each box by the side bearing, since Tesseract measures only the ink.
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
