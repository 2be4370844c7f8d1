"""Read a scanned page into a sheet of words and rules, as a PDF's page would give.

Tesseract's time grows with the page's pixels and with the length of its lines, so it gets the page
as coarse and as narrow as the writing allows. A doubtful first reading is tried again turned or
enlarged. A second pass reads what Tesseract's page analysis skipped: large titles, list numbers and
table cells.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby
from math import prod, sqrt
from statistics import fmean, median
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageStat

from ..layout.sheet import ASCENT, Drawing, Font, Rule, Sheet, Word, evened_sizes
from ..layout.wording import is_marker
from ..text.scripts import is_unspaced_joint
from .image import PAGE_SIDE
from .ink import (
    has_small_print,
    may_hold_words,
    skew,
    stroke_pitch,
    stroke_width,
    with_points,
    without_rules,
)
from .tesseract import PAGE_DPI, Layout, ScannedWord, detected_turn, recognise, require

# Tesseract's confidence in a word, from 0 to 100.
_SURE = 80
_FAIRLY_SURE = 70
_NOISE = 35
# In a page of noise, keep the sure words only if they have this many characters.
_LEAST_WORTH = 40

# For a page with small print, and for a clipping, which is often a screenshot.
_SMALL_PRINT_DPI = 300
# In pixels. A page of such small lines is read again, enlarged until its words have a good height.
_SMALL_HEIGHT = 16
_GOOD_HEIGHT = 30
# Writing is narrowed until its strokes are so many x-heights apart, as in a condensed typeface.
_CONDENSED_PITCH = 0.52
_NARROWEST = 0.8
_MOST_PIXELS = 36_000_000
_LONGEST_SIDE = 32_000

# The second pass needs more confidence, since it mostly sees pictures.
_SURE_LEFTOVER = 85

_USUAL_SIZE = 11
# From the top of an h to the foot of a p, in ems.
_LETTER_HEIGHT = 0.92
_BOLDER = 1.24
_LEADER = re.compile(r"\.{2,}.{4,}|^[.,:;ceosnut0-]{14,}")
_LAST_NUMBER = re.compile(r"(?<=[^\d])[1-9]\d{0,3}$")
# What Tesseract makes of a bullet.
_BULLETS = {"e", "©", "®", "«", "»", "¢", "*", "+", "°", "=", "@", ".", "e¢", "¢«"}

# Returns a page in shades of grey, at so many times its first size.
Draw = Callable[[float], Image.Image]


class _Attempt(NamedTuple):
    # Level, and without its rules.
    picture: Image.Image
    words: list[ScannedWord]
    horizontal_rules: list[Rule]
    vertical_rules: list[Rule]


def read_page(draw: Draw, language: str, points_per_pixel: float = 0) -> Sheet:
    """Read a page that `draw(1)` gives at about 200 dpi.

    Without that picture's `points_per_pixel`, its text is assumed to be 11 point.
    """
    require(language)
    first = draw(1)
    scale = _allowed(first.size, _SMALL_PRINT_DPI / PAGE_DPI if has_small_print(first) else 1)
    picture = first if scale == 1 else draw(scale)
    turn, best = 0, _attempt(picture, language)
    if _may_be_turned(best.words):
        turn, best = _upright(picture, best, language)
    if (larger := _allowed(first.size, scale * _enlargement(best))) > 1.25 * scale:
        enlarged = _attempt(draw(larger).rotate(-turn, expand=True), language, narrowest=1)
        best = max(best, enlarged, key=lambda attempt: _worth(attempt.words))
    if not best.words:
        # Page analysis overlooks a word or two that fill the picture.
        words = recognise(best.picture, language, Layout.ONE_BLOCK)
        best = best._replace(words=[] if _is_doubtful(words) else words)
    if _confidence(best.words) < _NOISE:
        sure = [word for word in best.words if word.confidence > _SURE]
        best = best._replace(words=sure if _worth(sure) > _LEAST_WORTH else [])
    points_per_pixel *= sqrt(prod(first.size) / prod(best.picture.size))
    return _sheet(best, language, points_per_pixel)


def read_shown(
    draw: Draw, size: tuple[float, float], resolution: float, is_page: bool, language: str
) -> Sheet:
    """Read what a document shows at a size in points.

    `draw` takes the dots per point. `resolution` is how many the picture itself has.
    """
    require(language)
    # Some programs make a point of each pixel, and so a vast page that needs no enlarging.
    page_dots = min(PAGE_DPI / 72, max(resolution, PAGE_SIDE / max(size)))
    dots = _allowed(size, page_dots if is_page else _SMALL_PRINT_DPI / 72)
    if is_page:
        return read_page(lambda scale: draw(dots * scale), language, 1 / dots)
    # A picture among a page's text may hold no text, so a doubtful reading is dropped.
    attempt = _attempt(draw(dots), language)
    words = attempt.words if _confidence(attempt.words) > _FAIRLY_SURE else []
    return _sheet(attempt._replace(words=words), language, 1 / dots)


def _enlargement(attempt: _Attempt) -> float:
    """Return by how much to enlarge a picture that has no words, or mostly small ones."""
    if not attempt.words:
        return min(2000 / attempt.picture.width, 4)
    if median(word.line_height for word in attempt.words) > _SMALL_HEIGHT:
        return 1
    return min(_GOOD_HEIGHT / median(word.height for word in attempt.words), 4)


def _attempt(picture: Image.Image, language: str, narrowest: float = _NARROWEST) -> _Attempt:
    if degrees := skew(picture):
        ground = ImageStat.Stat(picture).median[0]
        picture = picture.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=ground)
    clean, horizontal, vertical = without_rules(picture)
    pitch = max(stroke_pitch(clean), _CONDENSED_PITCH)
    narrowing = max(_CONDENSED_PITCH / pitch, narrowest)
    return _Attempt(clean, recognise(clean, language, narrowing=narrowing), horizontal, vertical)


def _upright(picture: Image.Image, first: _Attempt, language: str) -> tuple[int, _Attempt]:
    """Return the degrees clockwise at which the picture reads best, and that reading."""
    detected = detected_turn(picture)
    best = 0, first
    if detected == 0 and _confidence(first.words) > 60:
        return best
    for turn in dict.fromkeys(filter(None, (detected, *((180, 90, 270) if first.words else ())))):
        attempt = _attempt(picture.rotate(-turn, expand=True), language)
        if not _is_doubtful(attempt.words) and _worth(attempt.words) > 0.8 * _worth(best[1].words):
            return turn, attempt
        best = max(best, (turn, attempt), key=lambda pair: _worth(pair[1].words))
    return best


def _may_be_turned(words: list[ScannedWord]) -> bool:
    """True if it is doubtful, and not just from specks or dots: turned words are seldom sure."""
    long = [word for word in words if len(word.text) > 3]
    sure = [word for word in long if word.confidence > _SURE and word.width > word.height]
    return _is_doubtful(words) and len(sure) <= max(len(long) / 4, 2)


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


def _allowed(size: tuple[float, float], scale: float) -> float:
    """Return the scale, or a smaller one at which Tesseract can still take the picture."""
    return min(scale, sqrt(_MOST_PIXELS / prod(size)), _LONGEST_SIDE / max(size))


def _with_leftovers(
    picture: Image.Image, words: list[ScannedWord], language: str
) -> list[ScannedWord]:
    """Add the words of a second pass, each beside its nearest neighbour on a line or at the end."""
    rest = _painted_over(picture, words)
    if not may_hold_words(rest):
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
        # Tesseract's box often misses a part of the first or the last letter.
        box, reach = word.grown(3), word.line_height / 2
        top = min(box.top, word.baseline - ASCENT * word.line_height)
        bottom = max(box.bottom, word.baseline + (1 - ASCENT) * word.line_height)
        rows = grey[max(int(top), 0) : int(bottom)]
        part = rows[:, max(int(word.left - reach), 0) : int(word.right + reach)]
        if part.size:
            part[:] = median([*part[0].tolist(), *part[-1].tolist()])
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
    grey = np.asarray(picture)
    for word in words:
        word.text = with_points(grey, word, word.text) if word.text.isdecimal() else word.text
    lines = [list(line) for _, line in groupby(words, lambda word: word.line)]
    lines = [[piece for word in line for piece in _with_leaders(word)] for line in lines]
    lines = [line for line in lines if not _is_noise(line)]
    heights = [word.line_height for line in lines for word in line for _ in word.text]
    usual = median(heights) if heights else _USUAL_SIZE
    scale = points_per_pixel or _USUAL_SIZE * _LETTER_HEIGHT / usual
    sizes = evened_sizes([line[0].line_height for line in lines], usual)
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
            word.is_attached = is_unspaced_joint(words[-1].text, text)
        words.append(word)
    return words
