"""Write tick boxes and radio buttons as "[x]" and "[ ]": fields, characters and drawn shapes."""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from ..spans import NOTATION, check_box
from . import tolerances as tol
from .geometry import Box, gap_between
from .sheet import ASCENT, Drawing, Font, Rule, Sheet, Word

_CHARACTERS = {"☐": False, "☑": True, "☒": True, "□": False, "⊠": True}
_TICKS = set("xX×✓✔✕✖✗✘√●•■")


class TickBox(NamedTuple):
    box: Box
    is_ticked: bool


def add_tick_boxes(sheet: Sheet, fields: list[TickBox]) -> None:
    """Put a word in the place of each box. A field takes the place of a box drawn under it."""
    printed = [word for word in sheet.words if word.text in _CHARACTERS]
    if not any(_CHARACTERS[word.text] for word in printed) or all(w.text == "⊠" for w in printed):
        # By themselves, these are a bullet and an operator.
        printed = [word for word in printed if word.text not in ("□", "⊠")]
    boxes = fields + [
        found
        for found in [*_printed_boxes(sheet, printed), *_drawn_boxes(sheet)]
        if not any(field.box.holds_middle_of(found.box) for field in fields)
    ]
    if not boxes:
        return
    areas = [box.grown(tol.BOX_CORNER) for box, _ in boxes]
    sheet.words = [
        word
        for word in sheet.words
        if word not in printed
        and not (_is_tick(word) and any(area.holds_middle_of(word) for area in areas))
    ]
    _erase(sheet.drawing, areas)
    for box, is_ticked in boxes:
        _insert(sheet.words, box, is_ticked)


def _is_tick(word: Word) -> bool:
    return word.text in _TICKS or (len(word.text) == 1 and "Dingbats" in word.font.family)


def _printed_boxes(sheet: Sheet, printed: list[Word]) -> list[TickBox]:
    ticks = list(filter(_is_tick, sheet.words)) if printed else []
    return [
        TickBox(word, _CHARACTERS[word.text] or any(map(word.holds_middle_of, ticks)))
        for word in printed
    ]


def _drawn_boxes(sheet: Sheet) -> list[TickBox]:
    drawing = sheet.drawing
    squares = _squares(drawing)
    outlines = list({(round(b.left), round(b.top)): b for b in squares + drawing.rings}.values())
    if not outlines or len(outlines) > tol.MOST_BOXES:
        return []
    fills = [box for box in drawing.shapes + drawing.shades if is_box_sized(box)]
    marks = [box for box in drawing.shapes + drawing.shades if box.width < tol.LARGEST_BOX]
    # A browser fills the box that is ticked.
    solids = [
        box
        for box in fills[: tol.MOST_BOXES]
        if any(_is_alike(box, other) for other in outlines)
        and not any(other.holds_middle_of(box) for other in outlines)
    ]
    found: list[TickBox] = []
    swatches: list[Box] = []
    for box in outlines + solids:
        inside = [word for word in sheet.words if word.overlaps(box) and not _is_beside(word, box)]
        own = [mark for mark in marks if mark is not box and box.holds_middle_of(mark)]
        is_filled = box in solids or any(m in drawing.shades and _is_alike(m, box) for m in own)
        is_ticked = bool(inside) or any(
            not (_is_alike(mark, box) and (mark in drawing.shades or box not in squares))
            for mark in own
        )
        if is_filled and not is_ticked:
            swatches.append(box)
        elif all(map(_is_tick, inside)) and not any(b.box.overlaps(box) for b in found):
            found.append(TickBox(box, is_ticked))
    # A chart's legend has one white swatch among coloured ones.
    found = [own for own in found if not _is_in_legend(own.box, swatches, found)]
    found = [own for own in found if not _is_on_line(own.box, drawing)]
    labelled = [box for box, _ in found if _has_label(box, sheet.words)]
    # Rings are also bullets and a plot's markers, unless one of them is chosen.
    chosen = [box for box, is_ticked in found if is_ticked]
    return [
        TickBox(box, is_ticked)
        for box, is_ticked in found
        if (box in labelled or _is_in_grid(box, [own.box for own in found]))
        and (box in squares or any(_is_alike(box, other) for other in chosen))
        and (box in squares or len(found) > 1)
    ]


def _is_in_legend(box: Box, swatches: list[Box], found: list[TickBox]) -> bool:
    """True if at least as many squares of its size are coloured as are not."""
    coloured = sum(_is_alike(box, swatch) for swatch in swatches)
    return coloured >= sum(_is_alike(box, other.box) for other in found)


def _is_beside(word: Word, box: Box) -> bool:
    """True if the word only grazes the box."""
    shared = word.within(box)
    return shared.width < tol.BOX_CORNER or shared.height < tol.BOX_GRAZE


def _squares(drawing: Drawing) -> list[Box]:
    """Return the small squares of four rules, which touch no other squares or table."""
    short = [rule for rule in drawing.horizontal if rule.end - rule.start < tol.LARGEST_BOX]
    sides = [rule for rule in drawing.vertical if rule.end - rule.start < tol.LARGEST_BOX]
    lanes: dict[int, list[Rule]] = defaultdict(list)
    for rule in short if len(sides) < 2 * tol.MOST_BOXES else ():
        lanes[round(rule.start)].append(rule)
    boxes = (
        Box(top.start, top.end, top.at, bottom.at)
        for lane in lanes.values()
        for top, bottom in pairwise(lane)
    )
    return [
        box
        for box in filter(is_box_sized, boxes)
        if all(
            any(_is_near(side, Rule(x, box.top, box.bottom)) for side in sides)
            for x in (box.left, box.right)
        )
    ]


def _is_near(first: Rule, second: Rule) -> bool:
    return all(abs(a - b) < tol.BOX_CORNER for a, b in zip(first, second, strict=True))


def is_box_sized(box: Box) -> bool:
    is_square = abs(box.width - box.height) < 2 * tol.BOX_CORNER
    return is_square and tol.SMALLEST_BOX < box.width < tol.LARGEST_BOX


def _is_alike(first: Box, second: Box) -> bool:
    spread = max(abs(first.width - second.width), abs(first.height - second.height))
    return spread < 2 * tol.BOX_CORNER


def _is_on_line(box: Box, drawing: Drawing) -> bool:
    """True if a rule runs right through it, as through a marker on a plot."""
    inner = box.grown(-tol.BOX_CORNER)
    return any(
        inner.top < at < inner.bottom and start < box.left - box.width < box.right < end
        for at, start, end in drawing.horizontal
    )


def _has_label(box: Box, words: list[Word]) -> bool:
    return any(
        word.is_level_with(box)
        and gap_between(word, box) < tol.WIDEST_SPACE * word.font.size
        and box.height > tol.LARGEST_BULLET * word.font.size
        and not _is_tick(word)
        for word in words
    )


def _is_in_grid(box: Box, boxes: list[Box]) -> bool:
    """True if it has others in its row and in its column, as in a questionnaire."""
    others = [other for other in boxes if other is not box]
    has_row = any(round(other.top) == round(box.top) for other in others)
    return has_row and any(round(other.left) == round(box.left) for other in others)


def _erase(drawing: Drawing, areas: list[Box]) -> None:
    """Take the boxes out of the drawing, where they would pass for a table or a chart."""

    def is_kept(box: Box) -> bool:
        return box.width + box.height > 2 * tol.LARGEST_BOX or not any(
            area.holds_middle_of(box) for area in areas
        )

    drawing.horizontal = [r for r in drawing.horizontal if is_kept(Box(r.start, r.end, r.at, r.at))]
    drawing.vertical = [r for r in drawing.vertical if is_kept(Box(r.at, r.at, r.start, r.end))]
    drawing.shapes = list(filter(is_kept, drawing.shapes))
    drawing.shades = list(filter(is_kept, drawing.shades))


def _insert(words: list[Word], box: Box, is_ticked: bool) -> None:
    """Insert the box's word beside the nearest on its line, in that one's font."""
    text = check_box(is_ticked).text.rstrip()
    level = [word for word in words if word.is_level_with(box)]
    if label := min(level, key=lambda word: gap_between(word, box), default=None):
        font, top, tag = label.font, label.top, label.tag
        index = words.index(label) + (label.middle_x < box.middle_x)
    else:
        font, top, tag = Font(ASCENT * box.height or 1), box.top, None
        index = next((at for at, word in enumerate(words) if word.top > top), len(words))
    for following in words[index : index + 1]:
        following.is_attached = False
    word = Word(box.left, box.right, top, top + font.size, text, font, tag=tag, style=NOTATION)
    words.insert(index, word)
