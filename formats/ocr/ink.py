"""Measure a scan's pixels without Tesseract: its slant, its rules and its type."""

import math
from itertools import pairwise
from statistics import median

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..layout.geometry import Box
from ..layout.sheet import Rule, merged_rules

Mask = NDArray[np.bool_]
_MOST_SKEW = 5
# Grey levels by which ink differs from its ground.
_CONTRAST = 48
_WORD_LENGTH = 32
# The sharp edges of a few letters, and the share of a page that a word takes.
_FEWEST_EDGES = 100
_ONE_WORD = 0.0005
# In pixels, of a page at 200 dpi: the width of a word, and the heights of a dot and of a small x.
_STRIP = 64
_HIGHEST_DOT = 6
_SMALL_PRINT = 9
# The x-height of a screen's smallest type.
_LOWEST_LEGIBLE = 5
# So many pieces of lines show a size of type. Fewer may be chance.
_FEWEST_SMALL = 15
# The pieces of one line of a screen's type.
_ONE_LINE = 6


def text_share(picture: Image.Image) -> float:
    """Return the share of a small picture that is writing: busy bands between clear ones."""
    grey = np.asarray(picture, np.int16)
    strip_count = (picture.width - 2) // _WORD_LENGTH
    if strip_count < 1:
        return 0.0
    steps = np.abs(grey[:, 2:] - grey[:, :-2])[:, : strip_count * _WORD_LENGTH]
    strips = steps.reshape(len(steps), strip_count, _WORD_LENGTH)
    is_busy = ((strips > _CONTRAST).sum(axis=2) > 0.3 * _WORD_LENGTH).T
    is_marked = ((strips > 20).sum(axis=2) > 0.15 * _WORD_LENGTH).T
    lines = [
        is_busy[at, start:end].sum() for at, start, end in _runs(is_marked, 5) if end - start < 36
    ]
    return float(sum(busy for busy in lines if busy > 3) / is_busy.size)


def plain_share(picture: Image.Image) -> float:
    """Return the share of a picture that is background or thin strokes, not bars or photographs."""
    return float((np.asarray(_inked(picture).reduce(6)) < 240).mean())


def _inked(picture: Image.Image) -> Image.Image:
    """Return a picture that is white wherever this one differs from its commonest shade."""
    ground = int(np.argmax(picture.histogram()))
    return picture.point([255 * (abs(level - ground) > 24) for level in range(256)])


def may_hold_words(picture: Image.Image) -> bool:
    """True for a word on any ground, or a few strokes on clear paper, but not for a photograph."""
    small = picture.reduce(2)
    grey = np.asarray(small, np.int16)
    is_edge = np.abs(grey[:, 1:] - grey[:, :-1]) > 2 * _CONTRAST
    if np.count_nonzero(is_edge) <= _FEWEST_EDGES:
        return False
    ys, xs = np.nonzero(is_edge)
    inked = np.asarray(_inked(small).reduce(_WORD_LENGTH))
    on_paper = np.count_nonzero(inked[ys // _WORD_LENGTH, xs // _WORD_LENGTH] < 255 / 5)
    return bool(on_paper > _FEWEST_EDGES or text_share(small) > _ONE_WORD)


def has_small_print(picture: Image.Image) -> bool:
    """True if a line or two of the writing are too low to read well at this size."""
    heights = [height for height, _ in _lines(picture)]
    small = sum(height <= _SMALL_PRINT for height in heights)
    return small > min(_FEWEST_SMALL, len(heights) / 3)


def least_x_height(picture: Image.Image) -> float:
    """Return the x-height in pixels of the smallest type that fills a line. Infinite if unknown."""
    lines = _lines(picture, _LOWEST_LEGIBLE)
    # A low band whose strokes are far apart is only a slice of larger letters.
    heights = sorted(height for height, strokes in lines if _STRIP / strokes < 1.2 * height)
    return heights[_ONE_LINE] if len(heights) > _ONE_LINE else math.inf


def stroke_pitch(picture: Image.Image) -> float:
    """Return the step from stroke to stroke in x-heights, in the narrowest type. 0 if unknown."""
    pitches = [_STRIP / strokes / height for height, strokes in _lines(picture)]
    return float(np.percentile(pitches, 25)) if len(pitches) > _FEWEST_SMALL else 0.0


def _lines(picture: Image.Image, lowest: int = _HIGHEST_DOT + 1) -> list[tuple[int, float]]:
    """Return the x-height and the number of strokes of pieces of the writing's lines.

    The picture is cut into strips a word wide, so that neither columns nor a slant run its lines
    together. In a strip, a line's small letters are a band of rows that cross several strokes.
    """
    count = picture.width // _STRIP
    strips = np.asarray(picture)[:, : count * _STRIP].reshape(picture.height, count, _STRIP)
    strips = strips[:, ::2].astype(np.int16)
    rises = strips[:, :, 2:] - strips[:, :, :-2] > _CONTRAST
    strokes = (rises[:, :, 1:] > rises[:, :, :-1]).sum(axis=2).T
    bands = _runs(strokes > 3, lowest)
    return [(end - start, strokes[at, start:end].mean()) for at, start, end in bands]


def skew(picture: Image.Image) -> float:
    """Return the degrees anticlockwise that level the lines, where the rows' ink differs most."""
    small = picture.reduce(max(1, max(picture.size) // 1000))
    grey = np.asarray(small, np.int16)
    ys, xs = np.nonzero(np.abs(grey[:, 1:] - grey[:, :-1]) > _CONTRAST)
    if len(ys) < 500:
        return 0.0
    step = len(ys) // 20_000 + 1
    ys, xs = ys[::step], xs[::step]

    def sharpness(degrees: float) -> float:
        rows = np.round(ys - xs * np.tan(np.radians(degrees))).astype(int)
        return float(np.square(np.diff(np.bincount(rows - rows.min()))).sum())

    rough = max(np.arange(-_MOST_SKEW, _MOST_SKEW + 0.1, 0.25), key=sharpness)
    best = max(rough + np.arange(-0.2, 0.21, 0.05), key=sharpness)
    return float(best) if abs(best) > 0.12 and sharpness(best) > 1.3 * sharpness(0) else 0.0


def without_rules(picture: Image.Image) -> tuple[Image.Image, list[Rule], list[Rule]]:
    """Erase the rules, which make Tesseract lose words. Return them too: horizontal, vertical."""
    grey = np.array(picture)
    side = max(picture.size)
    thickness = max(3, side // 500)
    horizontal = _erase_rules(grey, thickness, max(60, side // 28))
    vertical = _erase_rules(grey.T, thickness, max(40, side // 60), horizontal)
    _erase_leaders(grey, thickness)
    return Image.fromarray(grey), horizontal, vertical


def _erase_rules(
    grey: NDArray[np.uint8], thickness: int, shortest: int, crossing: list[Rule] | None = None
) -> list[Rule]:
    """Erase and return long, thin runs. With `crossing`, a short one must join two of those."""
    if len(grey) <= 2 * thickness:
        return []
    above, middle, below = grey[: -2 * thickness], grey[thickness:-thickness], grey[2 * thickness :]
    # Bytes cannot go below zero, so the order is tested apart from the difference.
    darker, lighter = np.minimum(above, below), np.maximum(above, below)
    is_thin = (darker > middle) & (darker - middle > 30) | (middle > lighter) & (
        middle - lighter > 18
    )
    pieces = [Rule(at + thickness, start, end) for at, start, end in _runs(is_thin, shortest // 2)]
    rules = _thick_as_one(merged_rules(pieces, gap=3 * thickness), thickness)
    rules = [rule for rule in rules if rule.end - rule.start >= shortest]
    if crossing is not None:
        rules = [
            rule
            for rule in rules
            if rule.end - rule.start > 4 * shortest or _ends_on(rule, crossing, 3 * thickness)
        ]
    for at, start, end in rules:
        row, along = round(at), slice(round(start), round(end))
        first, last = max(row - thickness // 2 - 1, 1), min(row + thickness // 2 + 1, len(grey) - 2)
        grey[first : row + 1, along] = grey[first - 1, along]
        grey[row + 1 : last + 1, along] = grey[last + 1, along]
    return rules


def _erase_leaders(grey: NDArray[np.uint8], thickness: int) -> None:
    """Erase rows of dots with nothing above or below, which Tesseract would read as letters."""
    is_ink = grey < 128
    is_clear = np.ones_like(is_ink)
    for offset in (-2 * thickness, -thickness - 2, thickness + 2, 2 * thickness):
        is_clear &= ~np.roll(is_ink, offset, axis=0)
    rows, starts, ends = _run_arrays(is_ink & is_clear, 2)
    is_dot = ends - starts <= 2 * thickness
    rows, starts, ends = rows[is_dot], starts[is_dot], ends[is_dot]
    is_next = (rows[1:] == rows[:-1]) & (starts[1:] - ends[:-1] <= 5 * thickness)
    for _, first, last in _runs(is_next[np.newaxis], 3):
        y, start, end = int(rows[first]), starts[first], ends[last]
        if end - start <= 25 * thickness or not is_clear[y, start:end].all():
            continue
        band = np.s_[max(y - thickness, 0) : y + thickness + 1, start:end]
        heights, widths = is_ink[band].sum(axis=0), ends[first:last] - starts[first:last]
        # Small print may be as low as a large dot, but its strokes are higher than they are wide.
        if np.percentile(heights[heights > 0], 90) <= np.median(widths) + 1:
            grey[band] = grey[y, start:end].max()


def _ends_on(rule: Rule, crossing: list[Rule], reach: int) -> bool:
    met = [other.at for other in crossing if other.start - reach < rule.at < other.end + reach]
    return sum(rule.start - reach < at < rule.end + reach for at in met) > 1


def _thick_as_one(rules: list[Rule], thickness: int) -> list[Rule]:
    """Merge the copies of a thick rule, which was found on each of its rows of pixels."""
    groups: list[list[Rule]] = []
    for rule in rules:
        for group in reversed(groups[-40:]):
            if (
                rule.at - group[0].at <= thickness
                and rule.start < group[0].end
                and group[0].start < rule.end
            ):
                group.append(rule)
                break
        else:
            groups.append([rule])
    return [
        Rule(
            (g[0].at + g[-1].at + 1) / 2, min(rule.start for rule in g), max(rule.end for rule in g)
        )
        for g in groups
    ]


def _runs(mask: Mask, shortest: int) -> list[list[int]]:
    """Return the row, start and end of each stretch that is set."""
    return _run_arrays(mask, shortest).T.tolist()


def _run_arrays(mask: Mask, shortest: int) -> NDArray[np.intp]:
    """Return the rows, the starts and the ends of the stretches that are set."""
    # With a clear column at each side, the mask can be searched as one long row.
    width = mask.shape[1] + 2
    flat = np.pad(mask, ((0, 0), (1, 1))).ravel()
    starts, ends = np.flatnonzero(flat[1:] != flat[:-1]).reshape(-1, 2).T
    is_long = ends - starts >= shortest
    return np.array([*np.divmod(starts[is_long], width), ends[is_long] % width])


def stroke_width(grey: NDArray[np.uint8], box: Box) -> float:
    """Return the width of a word's strokes in pixels: twice its ink, over its outline's length."""
    part = grey[int(box.top) : int(box.bottom) + 1, int(box.left) : int(box.right) + 1]
    if min(part.shape) < 3 or (lightest := part.max()) == (darkest := part.min()):
        return 0.0
    ink = (lightest - part.astype(np.float32)) / (lightest - darkest)
    if (ink[0] + ink[-1]).sum() > 0.6 * 2 * ink.shape[1]:
        ink = 1 - ink
    across, down = ink[:-1, 1:] - ink[:-1, :-1], ink[1:, :-1] - ink[:-1, :-1]
    return float(2 * ink.sum() / (np.sqrt(across * across + down * down).sum() or 1))


def with_points(grey: NDArray[np.uint8], box: Box, digits: str) -> str:
    """Return the digits with the points and commas that the ink shows between them.

    Tesseract often reads 1.2 as 12. Nothing is added unless each digit stands clear of the next.
    """
    part = grey[
        int(box.top) : int(box.bottom + 0.3 * box.height), int(box.left) : int(box.right) + 1
    ]
    if not part.size:
        return digits
    is_ink = part < (int(part.min()) + int(part.max())) / 2
    blots = []
    for _, left, right in _runs(is_ink.sum(axis=0, keepdims=True) > 0, 2):
        rows = np.flatnonzero(is_ink[:, left:right].any(axis=1))
        blots.append(Box(left, right, int(rows[0]), int(rows[-1]) + 1))
    tall = [blot for blot in blots if blot.top < 0.3 * box.height]
    if len(tall) != len(digits):
        return digits
    floor, text = median(blot.bottom for blot in tall), digits[0]
    for (before, after), digit in zip(pairwise(tall), digits[1:], strict=True):
        between = [blot for blot in blots if before.left < blot.left < after.left]
        if len(between) == 1 and after.left - before.right > 0.3 * floor:
            text += _separator(between[0], floor)
        text += digit
    return text


def _separator(blot: Box, floor: float) -> str:
    """Return the sign that a blot is among digits `floor` pixels high, or "" if in doubt."""
    drop = blot.bottom - floor
    is_speck = blot.width < 0.09 * floor or blot.height < 0.11 * floor
    if is_speck or drop < -1 or not 0.6 * floor < blot.top < floor - 1:
        return ""
    # In pixels: how far it is from being round and on the line.
    tail = drop + blot.height - blot.width
    return "." if tail <= 1 else "," if tail >= 3 and drop >= 1 else ""
