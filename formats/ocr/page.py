"""Read a scanned page, turning or enlarging it when a first reading is doubtful."""

import re
from statistics import median

from PIL import Image

from ..lines import UNSPACED, join_lines
from ..model import Block, Paragraph
from .tesseract import Word, detected_turn, paragraphs, recognise, require

# Tesseract's confidence in a word, from 0 to 100.
_SURE = 80
_NOISE = 35
# Tesseract reads best where words are about this many pixels high.
_GOOD_HEIGHT = 30
MOST_PIXELS = 36_000_000
_LONGEST_SIDE = 32_000
_SPACE_IN_UNSPACED = re.compile(f"(?<={UNSPACED}) (?={UNSPACED})")


def read_page(picture: Image.Image, language: str) -> list[Block]:
    """`picture` is in shades of grey."""
    require(language)
    picture = _scaled(picture, 1)
    words = recognise(picture, language)
    if _is_doubtful(words):
        picture, words = _upright(picture, words, language)
    scale = _GOOD_HEIGHT / median(word.height for word in words) if words else 2000 / picture.width
    if scale > 1.6:
        picture = _scaled(picture, min(scale, 4))
        words = max(words, recognise(picture, language), key=_worth)
    if not words:
        # Page analysis overlooks a word or two that fill the picture.
        words = recognise(picture, language, is_one_block=True)
        words = [] if _is_doubtful(words) else words
    if _confidence(words) < _NOISE:
        return []
    return [Paragraph(_SPACE_IN_UNSPACED.sub("", join_lines(lines))) for lines in paragraphs(words)]


def _upright(
    picture: Image.Image, words: list[Word], language: str
) -> tuple[Image.Image, list[Word]]:
    detected = detected_turn(picture)
    if detected == 0 and _confidence(words) > 60:
        return picture, words
    best = picture, words
    for turn in dict.fromkeys(filter(None, (detected, *((180, 90, 270) if words else ())))):
        turned = picture.rotate(-turn, expand=True)
        attempt = recognise(turned, language)
        if not _is_doubtful(attempt) and _worth(attempt) > 0.8 * _worth(best[1]):
            return turned, attempt
        best = max(best, (turned, attempt), key=lambda pair: _worth(pair[1]))
    return best


def _is_doubtful(words: list[Word]) -> bool:
    on_their_side = sum(word.height > word.width for word in words if len(word.text) > 2)
    return _confidence(words) < _SURE or on_their_side > len(words) / 3


def _confidence(words: list[Word]) -> float:
    length = sum(len(word.text) for word in words)
    return sum(word.confidence * len(word.text) for word in words) / length if words else 0


def _worth(words: list[Word]) -> float:
    """About how many characters are right."""
    return sum(len(word.text) * (word.confidence / 100) ** 3 for word in words)


def _scaled(picture: Image.Image, scale: float) -> Image.Image:
    width, height = picture.size
    scale = min(scale, (MOST_PIXELS / width / height) ** 0.5, _LONGEST_SIDE / max(width, height))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return picture if scale == 1 else picture.resize(size, Image.Resampling.LANCZOS)
