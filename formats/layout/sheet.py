"""What a PDF or a scan shows on one page, before any structure is known."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from . import tolerances as tol
from .geometry import Box

ASCENT = tol.ASCENT


class Font(NamedTuple):
    size: float
    is_bold: bool = False
    is_italic: bool = False
    is_monospaced: bool = False
    is_mathematical: bool = False
    family: str = ""
    colour: tuple[int, int, int] = (0, 0, 0)
    # Pale or translucent.
    is_faint: bool = False
    # The text that another program's OCR laid over a scan.
    is_invisible: bool = False


class Tag(NamedTuple):
    """What a tagged PDF says of a word. Elements are numbered within their page, from 1."""

    paragraph: int
    heading_level: int = 0
    table: int = 0
    row: int = 0
    cell: int = 0


@dataclass(slots=True, eq=False)
class Word(Box):
    text: str
    font: Font
    # No space separates it from the word before: only its font or its baseline differs.
    is_attached: bool = False
    tag: Tag | None = None
    url: str = ""
    # SUPERSCRIPT, SUBSCRIPT or 0.
    script: int = 0
    # STRUCK, or NOTATION for a tick box.
    style: int = 0
    # It is clipped at the edge of its cell, so the next word is in another, however near.
    ends_cell: bool = False

    @property
    def baseline(self) -> float:
        return self.top + tol.ASCENT * self.font.size


class Rule(NamedTuple):
    """A horizontal or a vertical line: where it lies, and its two ends."""

    at: float
    start: float
    end: float


@dataclass(slots=True)
class Drawing:
    horizontal: list[Rule] = field(default_factory=list)
    vertical: list[Rule] = field(default_factory=list)
    # Horizontal lines about as long as a letter is wide.
    dashes: list[Rule] = field(default_factory=list)
    # Coloured rectangles: the ground of a table's cells, or the bars of a chart.
    shades: list[Box] = field(default_factory=list)
    # Anything with curves or slanting lines.
    shapes: list[Box] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    # Those of the shapes that are empty circles or rounded squares, as large as a tick box.
    rings: list[Box] = field(default_factory=list)


@dataclass(slots=True)
class Sheet:
    width: float
    height: float
    # In the order in which they are drawn.
    words: list[Word] = field(default_factory=list)
    drawing: Drawing = field(default_factory=Drawing)
    # Short texts at a right angle to the rest, each held as one word.
    turned: list[Word] = field(default_factory=list)
    # Text that lies slanted or faint across the page.
    watermarks: list[str] = field(default_factory=list)
    # Longer text at a right angle, such as a wide table, which is laid out by itself.
    insets: list["Sheet"] = field(default_factory=list)
    is_form: bool = False


class Bookmark(NamedTuple):
    title: str
    level: int
    page_index: int


def length_of(words: Iterable[Word]) -> int:
    """Count the characters."""
    return sum([len(word.text) for word in words])


def merged_rules(rules: list[Rule], gap: float | None = None) -> list[Rule]:
    """Join the pieces that each line is drawn in into one rule, and sort the rules by position."""
    gap = tol.RULE_BREAK if gap is None else gap
    lanes: list[list[Rule]] = []
    for rule in sorted(rules):
        if lanes and rule.at - lanes[-1][0].at <= tol.RULE_DRIFT:
            lanes[-1].append(rule)
        else:
            lanes.append([rule])
    merged: list[Rule] = []
    for lane in lanes:
        lane.sort(key=lambda rule: rule.start)
        at, start, end = lane[0]
        for rule in lane[1:]:
            if rule.start > end + gap:
                merged.append(Rule(at, start, end))
                at, start = rule.at, rule.start
            end = max(end, rule.end)
        merged.append(Rule(at, start, end))
    return sorted(rule for rule in merged if rule.end - rule.start > tol.SHORTEST_STROKE)


def evened_sizes(measured: list[float], usual: float) -> list[float]:
    """Return sizes measured on a scan, with those that differ only by chance made the same."""
    known, sizes = [usual], []
    for size in measured:
        nearest = min(known, key=lambda other: abs(size / other - 1))
        if abs(size / nearest - 1) > tol.SCANNED_SIZE_ERROR:
            known.append(nearest := max(size, 1))
        sizes.append(nearest)
    return sizes
