"""Decide from a page's markup, before the network is asked, what is content and what is not."""

import re
from typing import NamedTuple

import numpy as np

from ..outline import Outline
from ..tree import ASIDE, FOOTER, HEADER, NAVIGATION
from .lexicon import FURNITURE, INSERTS, possible_roles
from .measures import Array, MeasuredBlocks

# What each tag or role marks.
_LANDMARKS = {
    **dict.fromkeys(("main", "article"), "content"),
    **dict.fromkeys((*NAVIGATION, *FOOTER), "furniture"),
    **dict.fromkeys((*ASIDE, "form", "dialog"), "aside"),
    **dict.fromkeys(HEADER, "header"),
}
_ASIDE_NAME = re.compile(
    r"nav|menu|foot|head|side|bar|banner|cookie|consent|crumb|copyright|share|social|related"
    r"|comment|promo|advert|\bads?\b|newsletter|subscri|widget",
    re.I,
)
# On a page this short or this bare, the network has little to go on, and there is little to drop.
_FEW_BLOCKS = 12
_FEW_NAMES, _MANY_NAMES = 8, 80
# What is added to the logit of a block that is surely content, and of one that is surely not.
_TRUST = 9.0
_NEVER = -60.0
_LONGEST_NOTICE = 100

_FOOTERS = frozenset({f"<{FOOTER.tag}>", "#foot"})
_MENUS = frozenset({f"<{NAVIGATION.tag}>", "#menu", "#side"})
# In letters that are not links.
_LONGEST_MENU = 250
_LONGEST_FOOTER = 600
_SHORTEST_STATEMENT = 30
_BLOCKS_PER_DATE = 100


class _Insert(NamedTuple):
    start: int
    end: int
    roles: frozenset[str]


def landmark_logits(outline: Outline, blocks: MeasuredBlocks) -> Array:
    """Return what the landmarks add to the network's logit for each block."""
    lengths, linked = blocks.lengths, blocks.linked
    inside = {name: np.zeros(len(lengths), bool) for name in _LANDMARKS.values()}
    named: list[tuple[str, slice]] = []
    for label, start, end in zip(outline.labels, outline.starts, outline.ends, strict=True):
        tag, role, _, identifier, classes = label
        if landmark := _LANDMARKS.get(role or "") or _LANDMARKS.get(tag or ""):
            inside[landmark][start:end] = True
        if (identifier or classes) and len(named) <= _MANY_NAMES:
            named.append((f"{identifier} {classes}", slice(start, end)))
    content, furniture, aside, header = inside.values()
    aside |= header & ~content
    is_text = (linked < 0.5) & (lengths > 0)
    # Where the page marks its content, a header outside it is the site's, unless it has the title.
    is_masthead = header & content.any() & ~blocks.is_title[header].any()
    around = (furniture | is_masthead) & ~content
    # An unclosed tag can make the rest of a page its navigation, so prose there is still judged.
    is_plainly_around = around & ~(is_text & (lengths > _LONGEST_NOTICE))
    logits = _NEVER * is_plainly_around * bool(lengths[~around].any())
    trusted = is_text & (content if content.any() else True) & ~furniture
    is_short = content.any() and trusted.sum() <= _FEW_BLOCKS and len(named) <= _MANY_NAMES
    if is_short or len(named) <= _FEW_NAMES:
        for names, span in named:
            aside[span] |= bool(_ASIDE_NAME.search(names)) and span != slice(0, len(lengths))
        logits += _TRUST * (trusted & ~aside)
    return logits


def evident_text(outline: Outline, blocks: MeasuredBlocks, is_plain: bool) -> Array | None:
    """Mark the blocks of the text if the page leaves no choice, as most pages of a manual do.

    One element must open with the title and hold no insert. Little text may come before it, and
    only menus and a footer after it. The network would keep just that element, so it is not run.
    See `Article` for `is_plain`.
    """
    titles = np.flatnonzero(blocks.is_title & (blocks.levels > 0))
    if not len(titles) or not (is_plain or blocks.is_code.any()):
        return None
    start, unlinked = int(titles[0]), blocks.lengths * (1 - blocks.linked)
    above = unlinked[:start]
    if above.sum() > _LONGEST_MENU or any(blocks.is_sentence[:start][above > _SHORTEST_STATEMENT]):
        return None
    inserts = [
        _Insert(outline.starts[element], outline.ends[element], roles)
        for element, roles in enumerate(map(possible_roles, outline.labels))
        if roles and outline.starts[element] > start and not INSERTS.isdisjoint(roles)
    ]
    # A single line such as a signature or a byline is part of a manual.
    inserts = [each for each in inserts if each.end > each.start + 1 or each.roles & FURNITURE]
    box = _box(outline, start, inserts[0].start if inserts else len(unlinked))
    end = outline.ends[box]
    # Frequent dates suggest posts or comments.
    has_posts = blocks.has_time[start:end].sum() > 1 + (end - start) / _BLOCKS_PER_DATE
    if not box or has_posts or blocks.fields[start:end].any():
        return None
    after = blocks.lengths[end:].sum()
    if after > blocks.lengths[start:end].sum() or not _all_edges(blocks, unlinked, inserts, end):
        return None
    # If the page marks neither its footer nor its content, the element may hold an unmarked footer.
    if not after and not _is_marked_as_content(outline, box):
        return None
    text = np.zeros(len(unlinked), bool)
    text[start:end] = True
    return text


def _box(outline: Outline, start: int, latest_end: int) -> int:
    """Return the largest element that opens with block `start` and ends by `latest_end`, or 0."""
    box, element = 0, outline.holders[start]
    while element and outline.starts[element] == start and outline.ends[element] <= latest_end:
        box, element = element, outline.parents[element]
    return box


def _all_edges(blocks: MeasuredBlocks, unlinked: Array, inserts: list[_Insert], start: int) -> bool:
    """True if all text from this block on is in menus and footers."""
    is_edge = blocks.lengths == 0
    for first, end, roles in inserts:
        size = unlinked[first:end].sum()
        is_menu = roles & _MENUS and size <= _LONGEST_MENU and blocks.link_counts[first:end].any()
        if is_menu or (roles & _FOOTERS and size <= _LONGEST_FOOTER):
            is_edge[first:end] = True
    return bool(is_edge[start:].all())


def _is_marked_as_content(outline: Outline, element: int) -> bool:
    while element:
        tag, role, *_ = outline.labels[element]
        if _LANDMARKS.get(role or tag or "") == "content":
            return True
        element = outline.parents[element]
    return False
