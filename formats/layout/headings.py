"""Choose a document's headings and their levels: by bookmarks, else by tags, else by their look."""

from collections import Counter, defaultdict
from itertools import pairwise

from .paragraphs import Passage
from .sheet import Font
from .titles import CHAPTER_LABEL, LONGEST_HEADING, Item, evident_headings
from .wording import SECTION_NUMBER

_DEEPEST = 6
# The lower, the higher the heading.
_Rank = tuple[float, int, bool, bool, bool]


def mark_headings(pages: list[list[Item]], body: Font) -> None:
    passages = [item for page in pages for item in page if isinstance(item, Passage)]
    tagged = {passage: level for passage in passages if (level := _tagged_level(passage))}
    bookmarked = {p: level for p in passages if (level := p.lines[0].bookmark_level)}
    evident = {passage for page in pages for passage in evident_headings(page, body)}
    if len(tagged) > 1:
        # Tags name all the headings, though not always the title. An outline may stop short.
        least = max(1.3 * body.size, *(passage.font.size for passage in tagged))
        evident = {passage for passage in evident if passage.font.size > least}
    if len(pages) > 2:
        evident -= _bylines(pages[0])
    # Such as "Chapter one".
    evident -= {
        label
        for label, title in pairwise(passages)
        if title in bookmarked and len(label.text) < 20 and label.font.size <= title.font.size
    }
    stated = tagged | bookmarked
    for page in pages:
        _join_wrapped(page, evident, stated)
    headings = [item for page in pages for item in page if item in stated or item in evident]
    _set_levels([item for item in headings if isinstance(item, Passage)], stated)


def _join_wrapped(page: list[Item], evident: set[Passage], stated: dict[Passage, int]) -> None:
    """The lines of a heading may stand further apart than those of the text."""
    for upper, lower in reversed(list(pairwise(page))):
        if isinstance(upper, Passage) and isinstance(lower, Passage) and {upper, lower} <= evident:
            last, first = upper.lines[-1], lower.lines[0]
            is_close = (
                last.font == first.font and 0 < first.bottom - last.bottom < 1.9 * first.font.size
            )
            is_wrapped = last.width + first.first_word_width > 0.7 * (upper.right - upper.left)
            is_new = SECTION_NUMBER.match(first.text) or upper in stated or lower in stated
            if is_close and (is_wrapped or CHAPTER_LABEL.fullmatch(last.text)) and not is_new:
                upper.lines += lower.lines
                page.remove(lower)


def _tagged_level(passage: Passage) -> int:
    tag = passage.lines[0].tag
    return tag.heading_level if tag and len(passage.text) < LONGEST_HEADING else 0


def _bylines(first_page: list[Item]) -> set[Passage]:
    """On a cover, all but the title."""
    passages = [item for item in first_page if isinstance(item, Passage)]
    if len(passages) < len(first_page) or sum(len(passage.text) for passage in passages) > 500:
        return set()
    largest = max((passage.font.size for passage in passages), default=0)
    return {passage for passage in passages if passage.font.size < largest}


def _rank(passage: Passage) -> _Rank:
    font, number = passage.font, SECTION_NUMBER.match(passage.text)
    depth = number[0].rstrip(".").count(".") if number else 0
    return -round(font.size), depth, not font.is_bold, not passage.text.isupper(), font.is_italic


def _set_levels(headings: list[Passage], stated: dict[Passage, int]) -> None:
    """A heading lies one level below the nearest one above it that outranks it."""
    counts: dict[_Rank, Counter[int]] = defaultdict(Counter)
    for passage, level in stated.items():
        counts[_rank(passage)][level] += 1
    # A heading that is set like stated ones has their level.
    usual = {rank: levels.most_common(1)[0][0] for rank, levels in counts.items()}
    above: list[tuple[Passage, int]] = []
    for passage in headings:
        level = stated.get(passage) or usual.get(_rank(passage), 0)
        if level:
            above = [(other, own) for other, own in above if 0 < own < level]
        while not level and above and not _outranks(above[-1][0], passage, bool(above[-1][1])):
            above.pop()
        next_level = above[-1][0].heading_level + 1 if above else 1
        passage.heading_level = min(passage.lines[0].bookmark_level or next_level, _DEEPEST)
        above.append((passage, level))


def _outranks(upper: Passage, passage: Passage, is_stated: bool) -> bool:
    if is_stated:
        return upper.font.size >= passage.font.size
    is_label = CHAPTER_LABEL.fullmatch(upper.text) and upper.font.size < 1.2 * passage.font.size
    return _rank(upper) < _rank(passage) and not is_label
