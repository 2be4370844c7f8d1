"""Read what Tesseract's page analysis passed over: large titles, list numbers and table cells."""

import numpy as np
from PIL import Image

from .ink import has_strokes
from .tesseract import Layout, ScannedWord, recognise

# Most of what is left is pictures, in which Tesseract sees doubtful words.
_SURE = 85


def with_leftovers(
    picture: Image.Image, words: list[ScannedWord], language: str
) -> list[ScannedWord]:
    """Each new word stands next to its nearest neighbour on the same line, or else at the end."""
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
        word.line, word.baseline, word.line_height = (
            nearest.line,
            nearest.baseline,
            nearest.line_height,
        )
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
    return is_worded and word.confidence >= _SURE and word.height > 8


def _is_on_line_of(word: ScannedWord, other: ScannedWord) -> bool:
    is_alike = 0.4 < word.height / other.line_height < 1.4
    return is_alike and abs(word.baseline - other.baseline) < 0.3 * other.line_height
