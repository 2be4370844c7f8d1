"""Read a scanned page, turning or enlarging it when a first reading is doubtful."""

from statistics import fmean, median
from typing import NamedTuple

from PIL import Image, ImageStat

from ..layout.sheet import Rule, Sheet
from .ink import skew, without_rules
from .sheets import sheet_of
from .tesseract import ScannedWord, detected_turn, recognise, require

# Tesseract's confidence in a word, from 0 to 100.
_SURE = 80
_FAIRLY_SURE = 70
_NOISE = 35
# Tesseract reads best where words are about this many pixels high.
_GOOD_HEIGHT = 30
MOST_PIXELS = 36_000_000
_LONGEST_SIDE = 32_000


class _Attempt(NamedTuple):
    picture: Image.Image
    words: list[ScannedWord]
    horizontal_rules: list[Rule]
    vertical_rules: list[Rule]


def read_page(picture: Image.Image, language: str, points_per_pixel: float = 0) -> Sheet:
    """`picture` is in shades of grey. If its scale is not given, its text is taken for 11 point."""
    require(language)
    pixels = picture.width * picture.height
    best = _attempt(_scaled(picture, 1), language)
    if _is_doubtful(best.words):
        best = _upright(best, language)
    heights = [word.height for word in best.words]
    scale = _GOOD_HEIGHT / median(heights) if heights else 2000 / best.picture.width
    if scale > 1.6:
        enlarged = _attempt(_scaled(best.picture, min(scale, 4)), language)
        best = max(best, enlarged, key=lambda attempt: _worth(attempt.words))
    if not best.words:
        # Page analysis overlooks a word or two that fill the picture.
        words = recognise(best.picture, language, is_one_block=True)
        best = best._replace(words=[] if _is_doubtful(words) else words)
    if _confidence(best.words) < _NOISE:
        best = best._replace(words=[])
    points_per_pixel *= (pixels / best.picture.width / best.picture.height) ** 0.5
    return sheet_of(*best, points_per_pixel)


def read_clipping(picture: Image.Image, language: str, points_per_pixel: float) -> Sheet:
    """A picture among a page's text. It may be no text at all, so a doubtful reading is dropped."""
    attempt = _attempt(picture, language)
    words = attempt.words if _confidence(attempt.words) > _FAIRLY_SURE else []
    return sheet_of(*attempt._replace(words=words), points_per_pixel)


def _attempt(picture: Image.Image, language: str) -> _Attempt:
    if degrees := skew(picture):
        ground = ImageStat.Stat(picture).median[0]
        picture = picture.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=ground)
    clean, horizontal, vertical = without_rules(picture)
    return _Attempt(picture, recognise(clean, language), horizontal, vertical)


def _upright(first: _Attempt, language: str) -> _Attempt:
    detected = detected_turn(first.picture)
    if detected == 0 and _confidence(first.words) > 60:
        return first
    best = first
    for turn in dict.fromkeys(filter(None, (detected, *((180, 90, 270) if first.words else ())))):
        attempt = _attempt(first.picture.rotate(-turn, expand=True), language)
        if not _is_doubtful(attempt.words) and _worth(attempt.words) > 0.8 * _worth(best.words):
            return attempt
        best = max(best, attempt, key=lambda attempt: _worth(attempt.words))
    return best


def _is_doubtful(words: list[ScannedWord]) -> bool:
    on_their_side = sum(word.height > word.width for word in words if len(word.text) > 2)
    return _confidence(words) < _SURE or on_their_side > len(words) / 3


def _confidence(words: list[ScannedWord]) -> float:
    """A row of dots is read as one long and doubtful word, so no word counts for many."""
    weights = [min(len(word.text), 8) for word in words]
    return fmean([word.confidence for word in words], weights) if words else 0


def _worth(words: list[ScannedWord]) -> float:
    """About how many characters are right."""
    return sum(len(word.text) * (word.confidence / 100) ** 3 for word in words)


def _scaled(picture: Image.Image, scale: float) -> Image.Image:
    width, height = picture.size
    scale = min(scale, (MOST_PIXELS / width / height) ** 0.5, _LONGEST_SIDE / max(width, height))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return picture if scale == 1 else picture.resize(size, Image.Resampling.LANCZOS)
