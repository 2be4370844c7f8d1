"""Read a scanned page, turning or enlarging it when a first reading is doubtful."""

from statistics import fmean, median
from typing import NamedTuple

from PIL import Image, ImageStat

from ..layout.sheet import Rule, Sheet
from .ink import skew, without_rules
from .leftovers import with_leftovers
from .sheets import sheet_of
from .tesseract import Layout, ScannedWord, detected_turn, recognise, require

# Tesseract's confidence in a word, from 0 to 100.
_SURE = 80
_FAIRLY_SURE = 70
_NOISE = 35
# Among noise, this many sure characters are text all the same.
_LEAST_WORTH = 40
# Tesseract reads best where words are about this many pixels high.
_GOOD_HEIGHT = 30
MOST_PIXELS = 36_000_000
_LONGEST_SIDE = 32_000


class _Attempt(NamedTuple):
    # Level, and without its rules.
    picture: Image.Image
    words: list[ScannedWord]
    horizontal_rules: list[Rule]
    vertical_rules: list[Rule]


def read_page(picture: Image.Image, language: str, points_per_pixel: float = 0) -> Sheet:
    """`picture` is in shades of grey. If its scale is not given, its text is taken for 11 point."""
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
    """A picture among a page's text. It may be no text at all, so a doubtful reading is dropped."""
    attempt = _attempt(picture, language)
    words = attempt.words if _confidence(attempt.words) > _FAIRLY_SURE else []
    return _sheet(attempt._replace(words=words), language, points_per_pixel)


def _sheet(attempt: _Attempt, language: str, points_per_pixel: float) -> Sheet:
    words = attempt.words and with_leftovers(attempt.picture, attempt.words, language)
    return sheet_of(*attempt._replace(words=words), points_per_pixel)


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
