"""Measure a scan's pixels without Tesseract: its slant, its rules and its bold words."""

from itertools import groupby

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
    ground = np.bincount(np.asarray(picture).ravel()).argmax()
    is_inked = np.abs(np.asarray(picture, np.int16) - ground) > 24
    blocks = np.asarray(Image.fromarray(is_inked).convert("L").reduce(6))
    return float((blocks < 240).mean())


def has_strokes(picture: Image.Image) -> bool:
    """True if there are as many sharp edges as a few letters have."""
    grey = np.asarray(picture.reduce(2), np.int16)
    return int(np.count_nonzero(np.abs(grey[:, 1:] - grey[:, :-1]) > 2 * _CONTRAST)) > 150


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
    levels = grey.astype(np.int16)
    above, middle, below = (
        levels[: -2 * thickness],
        levels[thickness:-thickness],
        levels[2 * thickness :],
    )
    is_thin = (np.minimum(above, below) - middle > 30) | (middle - np.maximum(above, below) > 18)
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
    is_dot = is_ink & is_clear
    dots = [Rule(*run) for run in _runs(is_dot, 2) if run[2] - run[1] <= 2 * thickness]
    for _, row in groupby(dots, lambda dot: dot.at):
        for at, start, end in merged_rules(list(row), gap=5 * thickness):
            y, along = int(at), slice(int(start), int(end))
            if end - start > 25 * thickness and is_clear[y, along].all():
                grey[max(y - thickness, 0) : y + thickness + 1, along] = grey[y, along].max()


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


def _runs(mask: Mask, shortest: int) -> list[tuple[int, int, int]]:
    """Return the row, start and end of each stretch that is set."""
    rows = np.nonzero(mask.sum(axis=1) >= shortest)[0]
    indexes, edges = np.nonzero(np.diff(mask[rows], axis=1, prepend=False, append=False))
    starts, ends = edges[::2], edges[1::2]
    is_long = ends - starts >= shortest
    found = rows[indexes[::2][is_long]], starts[is_long], ends[is_long]
    return list(zip(*(part.tolist() for part in found), strict=True))


def stroke_width(grey: NDArray[np.uint8], box: Box) -> float:
    """Return the width of a word's strokes in pixels: twice its ink, over its outline's length."""
    part = grey[int(box.top) : int(box.bottom) + 1, int(box.left) : int(box.right) + 1]
    if min(part.shape) < 3 or part.max() == part.min():
        return 0.0
    ink = (part.max() - part.astype(np.float32)) / (part.max() - part.min())
    if np.concatenate([ink[0], ink[-1]]).mean() > 0.6:
        ink = 1 - ink
    across, down = np.diff(ink, axis=1)[:-1], np.diff(ink, axis=0)[:, :-1]
    return float(2 * ink.sum() / (np.hypot(across, down).sum() or 1))
