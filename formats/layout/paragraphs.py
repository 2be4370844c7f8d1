"""Group a run of lines into paragraphs, list items and code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from .geometry import Box, bounds
from .lines import Line
from .sheet import Font
from .wording import (
    BULLETS,
    CAPTION,
    ENUMERATOR,
    SECTION_NUMBER,
    ends_sentence,
    is_right_to_left,
    starts_in_mid_sentence,
)

# A font's own signs, for which it names no character.
_UNNAMED = "\x01-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff"
_BULLET = re.compile(rf"[{BULLETS}] ?(?=\S)|(?:[-–*{_UNNAMED}]|o(?= [^a-z])) (?=\S)")
_INITIAL = re.compile(r"[A-Z]\. ")
_NOTE_NUMBER = re.compile(r"\d{1,3}|[*†‡]+")
_ITEM_NUMBER = re.compile(rf"({ENUMERATOR.pattern}) (?=\S)")


@dataclass(slots=True, eq=False)
class Passage:
    """The lines of one paragraph, list item, heading or block of code."""

    lines: list[Line]
    # The two edges of the column that it stands in.
    left: float
    right: float
    # The white space above it, in sizes of its type.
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
        """The bullet or the number that it starts with, and the space after it."""
        return marker_of(self.lines[0])

    @property
    def breaks(self) -> set[int]:
        """The lines that the author started anew."""
        if _is_listing(self.lines):
            return set(range(1, len(self.lines)))
        pairs = enumerate(pairwise(self.lines), start=1)
        return {
            index
            for index, (line, below) in pairs
            if ends_early(line, below, self.right - line.right + line.left - self.left)
            and not (below.text[0].islower() and len(line.text) > 25 and line.text[-1].isalpha())
        }


def marker_of(line: Line) -> str:
    found = _BULLET.match(line.text) or _ITEM_NUMBER.match(line.text)
    return found[0] if found else ""


def passages_of(run: list[Line], has_code: bool, usual_spacing: float) -> Iterator[Passage]:
    """`usual_spacing` is the document's step from line to line, in sizes of the type."""
    left = min([line.left for line in run])
    rights = sorted([line.right for line in run])
    # A line or two may stick out into the margin.
    right = rights[-1 - len(rights) // 10]
    above = None
    for is_code, group in groupby(
        zip(run, _code_flags(run, has_code, right), strict=True), lambda p: p[1]
    ):
        lines = [line for line, _ in group]
        for own in [lines] if is_code else _paragraphs(lines, left, right, usual_spacing):
            space = (own[0].top - above.bottom) / own[0].font.size if above else 3
            yield Passage(own, left, right, space, above is None, is_code)
            above = own[-1]


def _code_flags(run: list[Line], has_code: bool, right: float) -> list[bool]:
    """A monospaced line is code, unless a paragraph merely wraps onto it or off it."""
    flags = [has_code and line.font.is_monospaced and not line.bookmark_level for line in run]
    for index, (line, below) in enumerate(pairwise(run) if any(flags) else ()):
        if flags[index] == flags[index + 1] or below.top - line.bottom > 0.45 * line.font.size:
            continue
        if right - line.right < below.first_word_width + line.font.size and line.text[-1] != ":":
            if flags[index + 1] and not any(flags[index + 2 : index + 3]):
                flags[index + 1] = False
            elif flags[index] and not (index and flags[index - 1]):
                flags[index] = False
    return [
        flag and not _BULLET.match(line.text[:3].replace("*", "x").replace("-", "x"))
        for flag, line in zip(flags, run, strict=True)
    ]


def _paragraphs(lines: list[Line], left: float, right: float, usual: float) -> Iterator[list[Line]]:
    steps = [(below.bottom - line.bottom) / below.font.size for line, below in pairwise(lines)]
    wrapped = sorted(
        step
        for step, below in zip(steps, lines[1:], strict=True)
        if starts_in_mid_sentence(below.text)
    )
    spacing = wrapped[len(wrapped) // 2] if len(wrapped) > 1 else usual
    group = lines[:1]
    for below, step in zip(lines[1:], steps, strict=True):
        line = group[-1]
        room = line.left - left if is_right_to_left(line.text) else right - line.right
        is_run_on = (
            below.text[0].islower()
            and not ends_sentence(line.text)
            and room < below.first_word_width + line.font.size
        )
        widest = max(1.17 * spacing, 1.35) if not is_run_on else max(1.6 * spacing, 2.1)
        if line.bookmark_level and below.bookmark_level:
            is_new = below.starts_bookmark
        else:
            is_new = (
                step > widest
                or _is_set_otherwise(group, below, is_run_on)
                or _starts_paragraph(group, below, room)
            )
        if is_new:
            yield group
            group = []
        group.append(below)
    yield group


def _is_set_otherwise(group: list[Line], below: Line, is_run_on: bool) -> bool:
    line = group[-1]
    font, next_font = line.font, below.font
    if line.bookmark_level != below.bookmark_level:
        return True
    if line.tag and below.tag and line.tag.paragraph != below.tag.paragraph and not is_run_on:
        return True
    if abs(font.size - next_font.size) > (0.25 if is_run_on else 0.07) * font.size:
        return True
    if is_run_on or below.text[0].islower():
        return False
    if font.is_bold != next_font.is_bold:
        return (font.is_bold and all(own.font.is_bold for own in group)) or (
            next_font.is_bold and (ends_sentence(line.text) or len(group) == 1)
        )
    is_restyled = font.colour != next_font.colour and not (line.spans or below.spans)
    return is_restyled and (len(group) == 1 or ends_sentence(line.text))


def _starts_paragraph(group: list[Line], below: Line, room: float) -> bool:
    line, size = group[-1], below.font.size
    is_short = ends_early(line, below, room)
    is_ended = ends_sentence(line.text) and not _INITIAL.fullmatch(below.text[:3])
    indent = (below.left - line.left) / size
    is_raised = bool(below.spans and below.spans[0].style)
    if (is_raised or len(below.pieces) == 2) and _NOTE_NUMBER.fullmatch(below.text.split()[0]):
        return not below.is_contents_entry
    if marker := marker_of(below):
        is_in_list = bool(marker_of(group[0])) and below.left < group[0].hanging_left - 0.3 * size
        if (
            (marker[0] not in "-–*([" and not marker[0].isalnum())
            or is_short
            or is_ended
            or is_in_list
            or len(below.pieces) > 1
            or (indent > 0.7 and not _INITIAL.match(marker))
        ):
            return True
    if (is_short or is_ended) and (
        (CAPTION.match(below.text) and below.starts_bold)
        or (SECTION_NUMBER.match(below.text) and below.font.is_bold)
    ):
        return True
    if (
        len(group) == 1
        and abs(below.left - line.hanging_left) < 0.3 * size
        and (marker_of(line) or len(line.pieces) > 1)
    ):
        return False
    if 0.7 < indent < 5:
        return is_ended and abs(below.middle_x - line.middle_x) > 0.1 * size
    if indent < -0.7 and len(group) > 1:
        # Back from a hanging indent, or from a quotation.
        return not below.text[0].islower() and (
            is_ended or is_short or group[0].left < line.left - 0.7 * size
        )
    return is_short and is_ended and len(group) > 1 and not below.text[0].islower()


def _is_listing(lines: list[Line]) -> bool:
    """Whether each line stands for itself, as in an address or a table of contents."""
    if sum(line.is_contents_entry for line in lines) > len(lines) / 2:
        return True
    is_long_enough = len(lines) > 2 or len(lines[0].text) < 40
    return is_long_enough and all(
        line.text[0].isupper() or line.text[0].isdigit() for line in lines
    )


def ends_early(line: Line, below: Line, room: float) -> bool:
    """Whether the next word would have fitted, so that the break was the author's."""
    return not line.text.endswith("-") and room > below.first_word_width + 3 * line.font.size
