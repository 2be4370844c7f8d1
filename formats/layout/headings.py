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
        if title in bookmarked and label.font.size <= title.font.size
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
                opening = _title_index(pages[index + 1], tol.MOST_HEADING_LINES)
                lines = _find_title(bookmark.title, opening, taken)
            if lines:
                taken.update(lines)
                found.append((lines, bookmark.level))
    if not found or len(found) < tol.FOUND_BOOKMARKS * sum(map(len, by_page.values())):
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
            is_close = last.font == first.font and 0 < step < tol.HEADING_STEP * first.font.size
            is_new = SECTION_NUMBER.match(first.text) or upper in stated or lower in stated
            if is_close and not is_new:
                upper.lines += lower.lines
                page.remove(lower)


def _tagged_level(passage: PagePassage) -> int:
    tag = passage.lines[0].tag
    return tag.heading_level if tag and len(passage.text) < tol.LONGEST_HEADING else 0


def _bylines(first_page: list[Item]) -> set[PagePassage]:
    """Return all passages but the title if the page is a cover, and otherwise none."""
    passages = [item for item in first_page if isinstance(item, PagePassage)]
    if sum(len(passage.text) for passage in passages) > tol.COVER_LENGTH:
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
        passage.heading_level = min(
            passage.lines[0].bookmark_level or next_level, tol.DEEPEST_HEADING
        )
        above.append((passage, level))


def _outranks(upper: PagePassage, passage: PagePassage, is_stated: bool) -> bool:
    if is_stated:
        return upper.font.size >= passage.font.size
    return _rank(upper) < _rank(passage)


def _evident_headings(page: list[Item], body: Font) -> list[PagePassage]:
    found = [
        item
        for item, below in pairwise([*page, None])
        if isinstance(item, PagePassage)
        and _is_worded_as_title(item)
        and _stands_out(item, below, body)
    ]
    labels = [
        item
        for item, below in pairwise(page)
        if isinstance(item, PagePassage)
        and item.font.size > tol.TITLE_SIZE * body.size
        and _CHAPTER_LABEL.fullmatch(item.text)
        and below in found
    ]
    return found + labels


def _is_worded_as_title(passage: PagePassage) -> bool:
    text, first = passage.text, passage.lines[0]
    if passage.is_code or len(text) > tol.LONGEST_HEADING or text[-1] in ",;":
        return False
    if is_caption_or_note(text) or _ADMONITION.fullmatch(text) or _ADDRESS_OR_FORMULA.search(text):
        return False
    is_numbered = bool(SECTION_NUMBER.match(text) or _CHAPTER_LABEL.fullmatch(first.pieces[0]))
    is_one_phrase = len(first.pieces) <= 1 + is_numbered
    return is_one_phrase and bool(_START.match(text) and _WORD.search(text))


def _stands_out(passage: PagePassage, below: Item | None, body: Font) -> bool:
    text, first = passage.text, passage.lines[0]
    ratio = passage.font.size / body.size
    is_last = below is None or (isinstance(below, PagePassage) and below.box.top < first.middle_y)
    if first.is_in_margin and is_last:
        return False
    if ratio > tol.DISPLAY_SIZE or _CONTENTS.fullmatch(text):
        return len(text) < tol.PARAGRAPH_LENGTH or not ends_sentence(text)
    if text[0].islower() or (isinstance(below, PagePassage) and below.lines[0].is_contents_entry):
        return False
    if ratio >= tol.HEADING_SIZE:
        return not _is_large_text(passage, below, ratio)
    if below is None or _is_sentence(text) or len(passage.lines) > 2:
        return False
    return _is_emphasised(passage, body) and _is_followed_by_text(passage, below)


def _is_sentence(text: str) -> bool:
    return text[-1] in ".!" and len(text) > tol.RUNNING_TEXT_LENGTH


def _is_large_text(passage: PagePassage, below: Item | None, ratio: float) -> bool:
    """True for large text that is no heading: a summary, a pull quote or the date under a title."""
    font, text = passage.font, passage.text
    following = below.text if isinstance(below, PagePassage) and below.font == font else ""
    if len(following) > tol.PARAGRAPH_LENGTH:
        return True
    if len(text) < tol.LABEL_LENGTH and not font.is_bold and find_date(text):
        return True
    return _is_sentence(text) and ratio < tol.TITLE_SIZE


def _is_emphasised(passage: PagePassage, body: Font) -> bool:
    """True if text of about the body's size is bold, or has weaker signs of a heading."""
    font, text = passage.font, passage.text
    is_small = font.size < tol.FULL_SIZE * body.size
    if passage.lines[0].is_in_margin and (is_small or not font.is_bold):
        return False
    if all(line.font.is_bold for line in passage.lines) and not body.is_bold:
        return True
    if text[-1] in ".:" or passage.lines[0].spans or is_small:
        return False
    number = SECTION_NUMBER.match(text)
    is_subsection = bool(number and "." in number[0][:-1])
    contrast = max(abs(a - b) for a, b in zip(font.colour, body.colour, strict=True))
    is_in_capitals = text.isupper() and len(text) > tol.LONGEST_ABBREVIATION
    if contrast > tol.COLOUR_CONTRAST or is_in_capitals or is_subsection:
        return True
    signs = (font.family != body.family, font.size > body.size, font.is_italic, bool(number))
    return sum(signs) > 1


def _is_followed_by_text(passage: PagePassage, below: Item) -> bool:
    """True if text follows close below the passage, as it follows a heading but not a label."""
    font, text = passage.font, passage.text
    if isinstance(below, PageTable):
        return bool(SECTION_NUMBER.match(text))
    gap = (below.lines[0].top - passage.lines[-1].bottom) / font.size
    if (
        not -tol.LINE_OVERLAP < gap < tol.HEADING_GAP
        or font.size < tol.SMALL_PRINT * below.font.size
    ):
        return False
    if SECTION_NUMBER.match(text) and SECTION_NUMBER.match(below.text):
        return True
    if text.isupper() and not below.text.isupper():
        return True
    return below.font != font


def _title_index(page: PageLayout, most: int | None = None) -> dict[str, list[list[Line]]]:
    """Index each few consecutive lines in one font by their letters, with and without a number."""
    lines = [line for line in page.lines if not line.has_leader][:most]
    titles: dict[str, list[list[Line]]] = defaultdict(list)
    for start, first in enumerate(lines):
        text = ""
        is_label = not _NUMBERING.sub("", first.text)
        for end in range(start, min(start + tol.MOST_HEADING_LINES, len(lines))):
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
        font = lines[-1].font
        return round(font.size), font.is_bold, bool(_NUMBERING.match(lines[0].text))

    return max(free, key=prominence, default=[])
