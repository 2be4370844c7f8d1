"""What a page's own markup settles, whatever the network thinks."""

import re

import numpy as np

from ..outline import Outline
from .arrays import Array
from .measures import MeasuredBlocks

# What each tag or role marks.
_LANDMARKS = {
    **dict.fromkeys(("main", "article"), "content"),
    **dict.fromkeys(("nav", "navigation", "footer", "contentinfo"), "furniture"),
    **dict.fromkeys(("aside", "complementary", "form", "dialog"), "aside"),
    **dict.fromkeys(("header", "banner"), "header"),
}
_ASIDE_NAME = re.compile(
    r"nav|menu|foot|head|side|bar|banner|cookie|consent|crumb|copyright|share|social|related"
    r"|comment|promo|advert|\bads?\b|newsletter|subscri|widget",
    re.I,
)
# On a page this short or this bare, the network has little to go on, and there is little to drop.
_FEW_BLOCKS = 12
_FEW_NAMES = 8
_TRUST = 9.0
_NEVER = -60.0
_LONGEST_NOTICE = 100


def landmark_logits(outline: Outline, blocks: MeasuredBlocks) -> Array:
    """To be added to the network's."""
    lengths, linked = blocks.lengths, blocks.linked
    inside = {name: np.zeros(len(lengths), bool) for name in _LANDMARKS.values()}
    named: list[tuple[str, slice]] = []
    for label, start, end in zip(outline.labels, outline.starts, outline.ends, strict=True):
        tag, role, _, identifier, classes = label
        if landmark := _LANDMARKS.get(role or "") or _LANDMARKS.get(tag or ""):
            inside[landmark][start:end] = True
        if (identifier or classes) and len(named) <= 10 * _FEW_NAMES:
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
    is_short = content.any() and trusted.sum() <= _FEW_BLOCKS and len(named) <= 10 * _FEW_NAMES
    if is_short or len(named) <= _FEW_NAMES:
        for names, span in named:
            aside[span] |= bool(_ASIDE_NAME.search(names)) and span != slice(0, len(lengths))
        logits += _TRUST * (trusted & ~aside)
    return logits
