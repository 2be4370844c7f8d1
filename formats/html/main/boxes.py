"""Find the boxes of prose that stand in a text, whatever they are called.

DocBook calls a warning a "sidebar". What a site puts into a text shows itself less by its name than
by its links, fields and pictures.
"""

import re
from itertools import takewhile

import numpy as np

from ..outline import Label, Outline
from .lexicon import CONCEPT_OF_WORD
from .measures import Array, MeasuredBlocks

# Most names of inserts are given to an author's own boxes too. These never are.
_FOREIGN_NAME = re.compile(
    r"\bads?\b|advert|sponsor|werbung|newsletter|shar[ei]|cookie|consent|caption|modal|dialog"
    r"|^(?:footer|form|nav)\b",
    re.I,
)
_APPEALS = frozenset({"~subscribe", "~advert"})
_CREDITS = frozenset({"~legal", "~credit"})
# A box that opens so is the author's, even with an icon or a link.
_ADMONITION = re.compile(
    r"(?i)\W*(?:caution|warning|note|tip|important|danger|attention|achtung|hinweis|注意)\b"
)
_SHORTEST_STATEMENT = 30


def boxes_of_prose(
    kept: Array, is_open: Array, title: int | None, blocks: MeasuredBlocks, outline: Outline
) -> list[int]:
    """Return the blocks of such boxes that are not kept yet. Only `is_open` ones are sought."""
    is_long = (blocks.lengths >= _SHORTEST_STATEMENT) & (blocks.levels == 0)
    is_prose = blocks.is_sentence & is_long & (blocks.linked < 0.5)
    text = np.flatnonzero(kept & is_prose).tolist()
    if not text:
        return []
    # The elements whose children are the text's paragraphs.
    bodies = [outline.parents[outline.holders[index]] for index in text]
    start = min(outline.starts[bodies[0]], text[0]) if title is None else min(title + 1, text[0])
    sought = np.flatnonzero((is_prose & is_open & ~kept)[start : outline.ends[bodies[-1]]]) + start
    # A box may have had its title kept, and none of its prose.
    kept_before = np.concatenate([[0], np.cumsum(kept & is_prose)])

    def is_dropped(element: int) -> bool:
        return kept_before[outline.starts[element]] == kept_before[outline.ends[element]]

    boxes = {[0, *takewhile(is_dropped, outline.ancestors(index))][-1] for index in sought.tolist()}
    found: list[int] = []
    for box in boxes - {0}:
        is_between = text[0] < outline.starts[box] < text[-1]
        stands_in_text = is_between or outline.parents[box] in bodies
        if stands_in_text and _is_own(box, is_between, is_prose, blocks, outline):
            found += range(outline.starts[box], outline.ends[box])
    return found


def _is_own(
    box: int, is_between: bool, is_prose: Array, blocks: MeasuredBlocks, outline: Outline
) -> bool:
    start, end = outline.starts[box], outline.ends[box]
    inside, lengths = slice(start, end), blocks.lengths[start:end]
    if any(map(_is_foreign, outline.labels[box : np.searchsorted(outline.starts, end)])):
        return False
    # Pictures and fields are counted with the block that follows them.
    if blocks.fields[start : end + 1].any() or (blocks.is_repeat & is_prose)[inside].any():
        return False
    if _ADMONITION.match(blocks.texts[start]):
        return True
    if blocks.pictures[start : end + 1].any() or blocks.has_time[inside].any():
        return False
    has_links = (blocks.linked[inside] > 0.5).any() if is_between else blocks.linked[inside].any()
    is_text = (is_prose | (blocks.depths > 0) | blocks.is_code | blocks.is_table)[inside]
    if has_links or 2 * lengths[is_text].sum() < lengths.sum():
        return False
    return not any(map(_is_appeal, blocks.openings[inside]))


def _is_foreign(label: Label) -> bool:
    return bool(_FOREIGN_NAME.search(" ".join(filter(None, label)).replace("_", " ")))


def _is_appeal(opening: list[str]) -> bool:
    """True if a block opens as a site's own notices do, with "Subscribe" or "Copyright"."""
    concepts = list(map(CONCEPT_OF_WORD.get, opening))
    return not (_APPEALS.isdisjoint(concepts) and _CREDITS.isdisjoint(concepts[:1]))
