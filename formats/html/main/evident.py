"""Recognise a page that leaves nothing to choose, as most pages of a manual do.

One element opens with the title and has nothing in it that is named as an insert. Before it there
is no text to speak of, and after it only menus and a footer. The network would keep just that
element, so it is not asked.
"""

from typing import NamedTuple

import numpy as np

from ..outline import Outline
from .arrays import Array
from .measures import MeasuredBlocks
from .roles import FURNITURE, INSERTS, possible_roles

_FOOTERS = frozenset({"<footer>", "#foot"})
_MENUS = frozenset({"<nav>", "#menu", "#side"})
# In letters that are not links.
_LONGEST_MENU = 250
_LONGEST_FOOTER = 600
_SHORTEST_STATEMENT = 30

_BLOCKS_PER_DATE = 100


class _Insert(NamedTuple):
    start: int
    end: int
    roles: frozenset[str]


def evident_text(outline: Outline, blocks: MeasuredBlocks, is_plain: bool) -> Array | None:
    """Which blocks are the text, if that is evident. See `Article` for `is_plain`."""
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
    # Frequent dates are the sign of posts or comments.
    has_posts = blocks.is_date[start:end].sum() > 1 + (end - start) / _BLOCKS_PER_DATE
    if not box or has_posts or blocks.fields[start:end].any():
        return None
    after = blocks.lengths[end:].sum()
    if after > blocks.lengths[start:end].sum() or not _has_only_edges(blocks, inserts, end):
        return None
    # Unless the page sets its footer or its content apart, the element may end in an unnamed one.
    if not after and not _is_marked_as_content(outline, box):
        return None
    text = np.zeros(len(unlinked), bool)
    text[start:end] = True
    return text


def _box(outline: Outline, start: int, latest_end: int) -> int:
    """The largest element that opens with this block and ends in time. 0 is the page itself."""
    box, element = 0, outline.holders[start]
    while element and outline.starts[element] == start and outline.ends[element] <= latest_end:
        box, element = element, outline.parents[element]
    return box


def _has_only_edges(blocks: MeasuredBlocks, inserts: list[_Insert], start: int) -> bool:
    """Whether all text from this block on is in menus and footers."""
    unlinked, is_edge = blocks.lengths * (1 - blocks.linked), blocks.lengths == 0
    for first, end, roles in inserts:
        size = unlinked[first:end].sum()
        is_menu = roles & _MENUS and size <= _LONGEST_MENU and blocks.link_counts[first:end].any()
        if is_menu or (roles & _FOOTERS and size <= _LONGEST_FOOTER):
            is_edge[first:end] = True
    return bool(is_edge[start:].all())


def _is_marked_as_content(outline: Outline, element: int) -> bool:
    while element:
        tag, role, *_ = outline.labels[element]
        if (role or tag) in ("main", "article"):
            return True
        element = outline.parents[element]
    return False
