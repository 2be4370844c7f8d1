"""Group a run of lines into paragraphs, list items and code."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median_high

from ..spans import NOTATION, SUBSCRIPT, SUPERSCRIPT
from . import tolerances as tol
from .geometry import Box, bounds
from .lines import Line
from .sheet import Font
from .tables.table import PageTable
from .wording import (
    BULLETS,
    ENUMERATOR,
    ends_sentence,
    is_right_to_left,
    starts_in_mid_sentence,
)

# Codes of glyphs that the font maps to no character, as it often does with bullets.
_UNNAMED = "\x01-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff"
_BULLET = re.compile(rf"[{BULLETS}] ?(?=\S)|(?:[-–*{_UNNAMED}]|o(?= [^a-z])) (?=\S)")
_INITIAL = re.compile(r"[A-Z]\. ")
_NOTE_NUMBER = re.compile(r"\d{1,3}|[*†‡]+")
_ITEM_NUMBER = re.compile(rf"({ENUMERATOR.pattern}) (?=\S)")


@dataclass(slots=True, eq=False)
class PagePassage:
    """The lines of one paragraph, list item, heading or block of code."""

    lines: list[Line]
    # The two edges of the column that it stands in.
    left: float
    right: float
    # The white space above it, in ems.
    space_above: float
    starts_run: bool
    is_code: bool = False
    heading_level: int = 0

    @property
    def font(self) -> Font:
        return max(self.lines, key=lambda line: len(line.text)).font

    @property
    def text(self) -> str:
        return " ".join([line.text for line in self.lines])

    @property
    def box(self) -> Box:
        return Box(*bounds(self.lines))

    @property
    def marker(self) -> str:
        """Return the bullet or number that it starts with and the space after it, or ""."""
        return marker_of(self.lines[0])

    @property
    def breaks(self) -> set[int]:
        """Return the indexes of the lines that follow a break made by the author."""
        if _is_listing(self.lines):
            return set(range(1, len(self.lines)))
        pairs = enumerate(pairwise(self.lines), start=1)
        return {index for index, (line, below) in pairs if self._is_broken_after(line, below)}

    def _is_broken_after(self, line: Line, below: Line) -> bool:
        # A sentence that runs on was only narrowed, as it is beside a picture.
        runs_on = line.text[-1].isalpha() and below.text[0].islower()
        if runs_on and (self.marker or len(line.text) > tol.LABEL_LENGTH):
            return False
        return _ends_early(line, below, self.right - self.left - line.width)


Item = PagePassage | PageTable


def marker_of(line: Line) -> str:
    found = _BULLET.match(line.text) or _ITEM_NUMBER.match(line.text)
    return found[0] if found else ""


def passages_of(run: list[Line], has_code: bool, usual_spacing: float) -> Iterator[PagePassage]:
    """Split a run into passages. `usual_spacing` is the document's line spacing, in ems."""
    left = min([line.left for line in run])
    rights = sorted([line.right for line in run])
    # A line or two may stick out into the margin.
    right = rights[-1 - int(tol.OVERLONG_LINES * len(rights))]
    above = None
    flagged = zip(run, _code_flags(run, has_code, right), strict=True)
    for is_code, group in groupby(flagged, lambda pair: pair[1]):
        lines = [line for line, _ in group]
        for own in [lines] if is_code else _paragraphs(lines, left, right, usual_spacing):
            space = (own[0].top - above.bottom) / own[0].font.size if above else math.inf
            yield PagePassage(own, left, right, space, above is None, is_code)
            above = own[-1]


def _code_flags(run: list[Line], has_code: bool, right: float) -> list[bool]:
    """Return whether each line is code: monospaced, and not just a wrapped part of a paragraph."""
    flags = [
        has_code
        and line.font.is_monospaced
        and not line.bookmark_level
        and line.text[0] not in BULLETS
        for line in run
    ]
    for index, (line, below) in enumerate(pairwise(run) if any(flags) else ()):
        is_close = below.top - line.bottom < tol.CODE_GAP * line.font.size
        is_full = right - line.right < below.first_word_width + line.font.size
        if flags[index] != flags[index + 1] and is_close and is_full and line.text[-1] != ":":
            own, further = (index, index - 1) if flags[index] else (index + 1, index + 2)
            flags[own] = 0 <= further < len(run) and flags[further]
    return flags


def _paragraphs(lines: list[Line], left: float, right: float, usual: float) -> Iterator[list[Line]]:
    steps = [(below.bottom - line.bottom) / below.font.size for line, below in pairwise(lines)]
    pairs = zip(steps, lines[1:], strict=True)
    wrapped = [step for step, below in pairs if starts_in_mid_sentence(below.text)]
    spacing = max(median_high(wrapped) if len(wrapped) > 1 else usual, tol.SINGLE_SPACING)
    group = lines[:1]
    for below, step in zip(lines[1:], steps, strict=True):
        line = group[-1]
        room = line.left - left if is_right_to_left(line.text) else right - line.right
        if line.bookmark_level or below.bookmark_level:
            is_new = below.starts_bookmark or not below.bookmark_level
        elif _is_plainly_wrapped(line, below, room) and step < tol.WRAPPED_STEP * spacing:
            is_new = False
        else:
            is_spaced = step > tol.PARAGRAPH_STEP * spacing
            is_new = (
                is_spaced or _is_set_otherwise(group, below) or _starts_anew(group, below, room)
            )
        if is_new:
            yield group
            group = []
        group.append(below)
    yield group


def _is_plainly_wrapped(line: Line, below: Line, room: float) -> bool:
    """True if a full line ends in mid-sentence, which outweighs a change of font or spacing."""
    is_full = room <= below.first_word_width + line.font.size
    goes_on = below.text[0].islower() and not marker_of(below)
    return is_full and goes_on and not ends_sentence(line.text)


def _is_set_otherwise(group: list[Line], below: Line) -> bool:
    line = group[-1]
    font, next_font = line.font, below.font
    if line.tag and below.tag and line.tag.paragraph != below.tag.paragraph:
        return True
    if abs(font.size - next_font.size) > tol.SIZE_CHANGE * font.size:
        return True
    if below.text[0].islower():
        return False
    may_end = len(group) == 1 or ends_sentence(line.text)
    if font.is_bold != next_font.is_bold:
        return all(own.font.is_bold for own in group) if font.is_bold else may_end
    is_recoloured = font.colour != next_font.colour and not (line.spans or below.spans)
    return is_recoloured and may_end


def _starts_anew(group: list[Line], below: Line, room: float) -> bool:
    line, size = group[-1], below.font.size
    is_short = _ends_early(line, below, room)
    is_ended = ends_sentence(line.text)
    if _starts_item(group, below, is_short, is_ended):
        return True
    is_labelled = len(group) == 1 and bool(marker_of(line) or line.pieces[1:])
    if is_labelled and abs(below.left - line.hanging_left) < tol.ALIGNMENT * size:
        return False
    indent = (below.left - line.left) / size
    if tol.LEAST_INDENT < indent < tol.DEEPEST_INDENT:
        return is_ended and abs(below.middle_x - line.middle_x) > tol.ALIGNMENT * size
    if len(group) == 1 or below.text[0].islower():
        return False
    # The line moves left: a hanging indent or a quotation has ended.
    if indent < -tol.LEAST_INDENT:
        return is_ended or is_short or group[0].left < line.left - tol.LEAST_INDENT * size
    return is_short and is_ended


def _starts_item(group: list[Line], below: Line, is_short: bool, is_ended: bool) -> bool:
    """True if `below` starts a list item or a note, and not just with a dash, number or initial."""
    style = below.spans[0].style if below.spans else 0
    if style & NOTATION:
        return True
    is_raised = style & (SUPERSCRIPT | SUBSCRIPT)
    if (is_raised or len(below.pieces) == 2) and _NOTE_NUMBER.fullmatch(below.text.split()[0]):
        return not below.is_contents_entry
    marker, size = marker_of(below), below.font.size
    if not marker:
        return False
    is_bullet = not marker[0].isalnum() and marker[0] not in "-–*(["
    is_in_list = marker_of(group[0]) and below.left < group[0].hanging_left - tol.ALIGNMENT * size
    if is_bullet or is_short or is_in_list or below.pieces[1:]:
        return True
    return is_ended and not _INITIAL.match(marker)


def _is_listing(lines: list[Line]) -> bool:
    """True if each line is a separate entry, as in an address or a table of contents."""
    if sum(line.is_contents_entry for line in lines) > len(lines) / 2:
        return True
    starts = (line.text[0] for line in lines)
    is_long_enough = len(lines) > 2 or len(lines[0].text) < tol.RUNNING_TEXT_LENGTH
    return is_long_enough and all(start.isupper() or start.isdigit() for start in starts)


def _ends_early(line: Line, below: Line, room: float) -> bool:
    """True if the next word would have fitted on the line, so that the author made the break."""
    spare = room - below.first_word_width
    return not line.text.endswith("-") and spare > tol.RAGGED_EDGE * line.font.size
