"""Find a document's headings and their levels: by bookmarks, else by tags, else by appearance."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from ..text.dates import find_date
from . import tolerances as tol
from .lines import Line
from .page import PageLayout
from .paragraphs import Item, PagePassage
from .sheet import Bookmark, Font
from .tables.table import PageTable
from .wording import CAPTION, SECTION_NUMBER, ends_sentence, is_caption_or_note, letters_of

_DEEPEST_LEVEL = 6
_LONGEST_HEADING = 200
# "2", "IV." or "Chapter 2", over its title.
_CHAPTER_LABEL = re.compile(r"(?:[^\W\d]{4,9} )?(?:\d{1,2}|[A-Z]|[IVX]+)\.?")
_ADMONITION = re.compile(r"(?i:note|tip|warning|caution|important|hint|danger|attention)\W*")
_CONTENTS = re.compile(r"(?i:(?:table of )?contents|inhalt(?:sverzeichnis)?|sommaire|índice)")
_WORD = re.compile(r"[^\W\d_]{2}|[^\x00-\u2e7f]")
_START = re.compile(r"[\w(\"'“‘«„¿¡§#.「【第]")
_ADDRESS_OR_FORMULA = re.compile(r"\w@\w|https?://|www\.| =(?: |$)| \+ .* \+ ")

_NUMBERING = re.compile(
    r"^\W*(?:[^\W\d]{4,9} )?(?:\d+|[A-Z]|[IVXL]+)(?:\.\d+)*[.:)]?(?: |$)(?:[-–—] )?"
)
_MOST_LINES = 4
# If a smaller share of the bookmarks is found, they are file names or page numbers.
_LEAST_FOUND = 0.4

# A sort key: the more prominent heading comes first.
_Rank = tuple[float, int, bool, bool, bool]


def mark_headings(pages: list[list[Item]], body: Font) -> None:
    passages = [item for page in pages for item in page if isinstance(item, PagePassage)]
    tagged = {passage: level for passage in passages if (level := _tagged_level(passage))}
    bookmarked = {p: level for p in passages if (level := p.lines[0].bookmark_level)}
    evident = {passage for page in pages for passage in _evident_headings(page, body)}
    if len(tagged) > 1:
        # Tags mark every heading but may miss the title, so add only what is larger than those.
        least = max(tol.TITLE_SIZE * body.size, *(passage.font.size for passage in tagged))
        evident = {passage for passage in evident if passage.font.size > least}
    if len(pages) > 2:
        evident -= _bylines(pages[0])
    # A label such as "Chapter one" over a bookmarked title is not a second heading.
    evident -= {
        label
        for label, title in pairwise(passages)
        if title in bookmarked and len(label.text) < 20 and label.font.size <= title.font.size
    }
    stated = tagged | bookmarked
    for page in pages:
        _join_wrapped(page, evident, stated)
    headings = [item for page in pages for item in page if item in stated or item in evident]
    _set_levels([item for item in headings if isinstance(item, PagePassage)], stated)


def mark_bookmarked(pages: list[PageLayout], bookmarks: list[Bookmark]) -> None:
    """Set `bookmark_level` on the lines that the bookmarks name, if enough of them are found."""
    by_page: dict[int, list[Bookmark]] = defaultdict(list)
    for bookmark in bookmarks:
        if 0 <= bookmark.page_index < len(pages) and not CAPTION.match(bookmark.title):
            by_page[bookmark.page_index].append(bookmark)
    found: list[tuple[list[Line], int]] = []
    taken: set[Line] = set()
    for index, own in by_page.items():
        titles = _title_index(pages[index])
        for bookmark in own:
            lines = _find_title(bookmark.title, titles, taken)
            # A bookmark may point at the end of the page before its heading.
            if not lines and index + 1 < len(pages):
                lines = _find_title(
                    bookmark.title, _title_index(pages[index + 1], _MOST_LINES), taken
                )
            if lines:
                taken.update(lines)
                found.append((lines, bookmark.level))
    if not found or len(found) < _LEAST_FOUND * sum(map(len, by_page.values())):
        return
    highest = min(level for _, level in found)
    for lines, level in found:
        lines[0].starts_bookmark = True
        for line in lines:
            line.bookmark_level = level - highest + 1


def _join_wrapped(
    page: list[Item], evident: set[PagePassage], stated: dict[PagePassage, int]
) -> None:
    """Join the lines of a heading that its wide line spacing split into several passages."""
    for upper, lower in reversed(list(pairwise(page))):
        if (
            isinstance(upper, PagePassage)
            and isinstance(lower, PagePassage)
            and {upper, lower} <= evident
        ):
            last, first = upper.lines[-1], lower.lines[0]
            step = first.bottom - last.bottom
            is_close = last.font == first.font and 0 < step < 1.9 * first.font.size
            is_wrapped = last.width + first.first_word_width > 0.7 * (upper.right - upper.left)
            is_new = SECTION_NUMBER.match(first.text) or upper in stated or lower in stated
            if is_close and (is_wrapped or _CHAPTER_LABEL.fullmatch(last.text)) and not is_new:
                upper.lines += lower.lines
                page.remove(lower)


def _tagged_level(passage: PagePassage) -> int:
    tag = passage.lines[0].tag
    return tag.heading_level if tag and len(passage.text) < _LONGEST_HEADING else 0


def _bylines(first_page: list[Item]) -> set[PagePassage]:
    """Return all passages but the title if the page is a cover, and otherwise none."""
    passages = [item for item in first_page if isinstance(item, PagePassage)]
    if len(passages) < len(first_page) or sum(len(passage.text) for passage in passages) > 500:
        return set()
    largest = max((passage.font.size for passage in passages), default=0)
    return {passage for passage in passages if passage.font.size < largest}


def _rank(passage: PagePassage) -> _Rank:
    font, number = passage.font, SECTION_NUMBER.match(passage.text)
    depth = number[0].rstrip(".").count(".") if number else 0
    return -round(font.size), depth, not font.is_bold, not passage.text.isupper(), font.is_italic


def _set_levels(headings: list[PagePassage], stated: dict[PagePassage, int]) -> None:
    """Put each heading one level below the nearest earlier heading that outranks it."""
    counts: dict[_Rank, Counter[int]] = defaultdict(Counter)
    for passage, level in stated.items():
        counts[_rank(passage)][level] += 1
    # A heading that looks like tagged or bookmarked ones gets their level.
    usual = {rank: levels.most_common(1)[0][0] for rank, levels in counts.items()}
    above: list[tuple[PagePassage, int]] = []
    for passage in headings:
        level = stated.get(passage) or usual.get(_rank(passage), 0)
        if level:
            above = [(other, own) for other, own in above if 0 < own < level]
        while not level and above and not _outranks(above[-1][0], passage, bool(above[-1][1])):
            above.pop()
        next_level = above[-1][0].heading_level + 1 if above else 1
        passage.heading_level = min(passage.lines[0].bookmark_level or next_level, _DEEPEST_LEVEL)
        above.append((passage, level))


def _outranks(upper: PagePassage, passage: PagePassage, is_stated: bool) -> bool:
    if is_stated:
        return upper.font.size >= passage.font.size
    is_label = _CHAPTER_LABEL.fullmatch(upper.text) and upper.font.size < 1.2 * passage.font.size
    return _rank(upper) < _rank(passage) and not is_label


def _evident_headings(page: list[Item], body: Font) -> list[PagePassage]:
    found = [
        item
        for above, item, below in zip([None, *page], page, [*page[1:], None], strict=False)
        if isinstance(item, PagePassage)
        and _is_worded_as_title(item)
        and not _is_part_of_caption(item, above)
        and _stands_out(item, below, body)
    ]
    labels = [
        item
        for item, below in pairwise(page)
        if isinstance(item, PagePassage)
        and item.font.size > 1.4 * body.size
        and _CHAPTER_LABEL.fullmatch(item.text)
        and below in found
    ]
    return found + labels


def _is_worded_as_title(passage: PagePassage) -> bool:
    text, first = passage.text, passage.lines[0]
    if passage.is_code or len(passage.lines) > 4 or len(text) > _LONGEST_HEADING:
        return False
    if first.font.is_mathematical or any(line.has_leader for line in passage.lines):
        return False
    is_numbered = bool(SECTION_NUMBER.match(text) or _CHAPTER_LABEL.fullmatch(first.pieces[0]))
    if len(first.pieces) > 1 + is_numbered or text[-1] in ",;":
        return False
    if is_caption_or_note(text) or _ADMONITION.fullmatch(text):
        return False
    return bool(_START.match(text) and _WORD.search(text)) and not _ADDRESS_OR_FORMULA.search(text)


def _is_part_of_caption(passage: PagePassage, above: Item | None) -> bool:
    """True if the passage is the title under a bare "Table 3"."""
    if not isinstance(above, PagePassage) or passage.space_above >= tol.CAPTION_GAP:
        return False
    return len(above.text) < 14 and bool(CAPTION.match(above.text))


def _stands_out(passage: PagePassage, below: Item | None, body: Font) -> bool:
    text, first = passage.text, passage.lines[0]
    ratio = passage.font.size / body.size
    is_last = below is None or (isinstance(below, PagePassage) and below.box.top <= first.top + 1)
    if first.is_in_margin and is_last:
        return False
    if ratio > tol.DISPLAY_SIZE or _CONTENTS.fullmatch(text):
        return len(text) < 100 or not ends_sentence(text)
    if first.is_in_figure or text[0].islower():
        return False
    if isinstance(below, PagePassage) and below.lines[0].is_contents_entry:
        return False
    if ratio >= tol.HEADING_SIZE:
        return not _is_large_text(passage, below, ratio)
    if below is None or _is_sentence(text) or len(passage.lines) > 2 or len(text) > 130:
        return False
    return _is_emphasised(passage, body) and _is_followed_by_text(passage, below, body)


def _is_sentence(text: str) -> bool:
    return text[-1] in ".!" and len(text.split()) > 7


def _is_large_text(passage: PagePassage, below: Item | None, ratio: float) -> bool:
    """True for large text that is no heading: a summary, a pull quote or the date under a title."""
    font, text = passage.font, passage.text
    if isinstance(below, PagePassage) and below.font == font and len(below.text) > 100:
        return True
    if len(text) < 20 and not font.is_bold and find_date(text):
        return True
    is_modest = not font.is_bold and ratio < tol.TITLE_SIZE
    return _is_sentence(text) and (len(passage.lines) > 2 or is_modest)


def _is_emphasised(passage: PagePassage, body: Font) -> bool:
    """True if text of about the body's size is bold, or has weaker signs and space above it."""
    font, text, first = passage.font, passage.text, passage.lines[0]
    if first.is_in_margin and not (font.is_bold and font.size > 0.97 * body.size):
        return False
    if all(line.font.is_bold for line in passage.lines) and not body.is_bold:
        return passage.space_above > 0.25 or len(passage.lines) == 1
    if passage.space_above < 0.6 or len(text) > 80 or text[-1] in ".:" or first.spans:
        return False
    if font.size < tol.FULL_SIZE * body.size or font.is_monospaced != body.is_monospaced:
        return False
    number = SECTION_NUMBER.match(text)
    is_coloured = max(abs(a - b) for a, b in zip(font.colour, body.colour, strict=True)) > 70
    if is_coloured or (text.isupper() and len(text) > 7) or (number and "." in number[0][:-1]):
        return True
    is_larger = font.size > tol.SLIGHTLY_LARGER * body.size
    signs = (font.family != body.family, is_larger, font.is_italic)
    is_title_case = " " in text and all(word[0].isupper() for word in text.split() if len(word) > 4)
    return sum(signs) + bool(number or is_title_case) > 1


def _is_followed_by_text(passage: PagePassage, below: Item, body: Font) -> bool:
    """True if text follows close below the passage, as it follows a heading but not a label."""
    font, text = passage.font, passage.text
    if isinstance(below, PageTable):
        return bool(SECTION_NUMBER.match(text)) or font.size > 1.03 * body.size
    gap = (below.lines[0].top - passage.lines[-1].bottom) / font.size
    least_size = max(tol.SMALL_PRINT * min(below.font.size, 1.1 * body.size), 0.8 * body.size)
    widest_gap = tol.HEADING_GAP_IN_MARGIN if passage.lines[0].is_in_margin else tol.HEADING_GAP
    if not -tol.LINE_OVERLAP < gap < widest_gap or font.size < least_size:
        return False
    if SECTION_NUMBER.match(text) and SECTION_NUMBER.match(below.text):
        return True
    if font.is_bold and below.font.is_bold and font.size > tol.SLIGHTLY_LARGER * below.font.size:
        return True
    if text.isupper() and not below.text.isupper():
        return True
    if len(below.text) > tol.RUNNING_TEXT_LENGTH:
        return below.font != font
    is_attached = bool(below.marker) or below.is_code or passage.space_above > gap + 0.3
    return is_attached and below.font[:3] != font[:3]


def _title_index(page: PageLayout, most: int | None = None) -> dict[str, list[list[Line]]]:
    """Index each few consecutive lines in one font by their letters, with and without a number."""
    lines = [line for line in page.lines if not line.has_leader][:most]
    titles: dict[str, list[list[Line]]] = defaultdict(list)
    for start, first in enumerate(lines):
        text = ""
        is_label = not _NUMBERING.sub("", first.text)
        for end in range(start, min(start + _MOST_LINES, len(lines))):
            line = lines[end]
            is_alike = line.font[:2] == lines[end - 1].font[:2] or (is_label and end == start + 1)
            if end > start and not is_alike:
                break
            text = f"{text} {line.text}".lstrip()
            for key in {letters_of(text), letters_of(_NUMBERING.sub("", text))}:
                titles[key].append(lines[start : end + 1])
    return titles


def _find_title(title: str, titles: dict[str, list[list[Line]]], taken: set[Line]) -> list[Line]:
    """Return the most prominent lines with this title, whose words may also occur in the text."""
    keys = filter(None, (letters_of(title), letters_of(_NUMBERING.sub("", title))))
    free = [lines for key in keys for lines in titles.get(key, ()) if taken.isdisjoint(lines)]

    def prominence(lines: list[Line]) -> tuple[float, bool, bool]:
        first, last = lines[0], lines[-1]
        is_numbered = bool(_NUMBERING.match(first.text))
        is_own_label = first.font.size >= 0.5 * last.font.size and first.top <= last.top
        return round(last.font.size), last.font.is_bold, is_numbered and is_own_label

    return max(free, key=prominence, default=[])
