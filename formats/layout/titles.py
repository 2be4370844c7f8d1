"""Tell a heading from how it is set and from what stands around it."""

import re
from itertools import pairwise

from ..text.dates import find_date
from .paragraphs import Passage
from .sheet import Font
from .tables.table import PageTable
from .wording import CAPTION, SECTION_NUMBER, ends_sentence, is_caption_or_note

Item = Passage | PageTable
LONGEST_HEADING = 200
# "2", "IV." or "Chapter 2", over its title.
CHAPTER_LABEL = re.compile(r"(?:[^\W\d]{4,9} )?(?:\d{1,2}|[A-Z]|[IVX]+)\.?")
# Against the size of the text.
_LARGER, _MUCH_LARGER = 1.13, 1.6
_ADMONITION = re.compile(r"(?i:note|tip|warning|caution|important|hint|danger|attention)\W*")
_CONTENTS = re.compile(r"(?i:(?:table of )?contents|inhalt(?:sverzeichnis)?|sommaire|índice)")
_WORD = re.compile(r"[^\W\d_]{2}|[^\x00-\u2e7f]")
_START = re.compile(r"[\w(\"'“‘«„¿¡§#.「【第]")
_ADDRESS_OR_FORMULA = re.compile(r"\w@\w|https?://|www\.| =(?: |$)| \+ .* \+ ")


def evident_headings(page: list[Item], body: Font) -> list[Passage]:
    found = [
        item
        for above, item, below in zip([None, *page], page, [*page[1:], None], strict=False)
        if isinstance(item, Passage)
        and _is_worded_as_title(item)
        and not _is_part_of_caption(item, above)
        and _stands_out(item, below, body)
    ]
    labels = [
        item
        for item, below in pairwise(page)
        if isinstance(item, Passage)
        and item.font.size > 1.4 * body.size
        and CHAPTER_LABEL.fullmatch(item.text)
        and below in found
    ]
    return found + labels


def _is_worded_as_title(passage: Passage) -> bool:
    text, first = passage.text, passage.lines[0]
    if passage.is_code or len(passage.lines) > 4 or len(text) > LONGEST_HEADING:
        return False
    if first.font.is_mathematical or any(line.has_leader for line in passage.lines):
        return False
    is_numbered = bool(SECTION_NUMBER.match(text) or CHAPTER_LABEL.fullmatch(first.pieces[0]))
    if len(first.pieces) > 1 + is_numbered or text[-1] in ",;":
        return False
    if is_caption_or_note(text) or _ADMONITION.fullmatch(text):
        return False
    return bool(_START.match(text) and _WORD.search(text)) and not _ADDRESS_OR_FORMULA.search(text)


def _is_part_of_caption(passage: Passage, above: Item | None) -> bool:
    """Whether it is the title under a bare "Table 3"."""
    if not isinstance(above, Passage) or passage.space_above >= 1:
        return False
    return len(above.text) < 14 and bool(CAPTION.match(above.text))


def _stands_out(passage: Passage, below: Item | None, body: Font) -> bool:
    text, first = passage.text, passage.lines[0]
    ratio = passage.font.size / body.size
    is_last = below is None or (isinstance(below, Passage) and below.box.top <= first.top + 1)
    if first.is_in_margin and is_last:
        return False
    if ratio > _MUCH_LARGER or _CONTENTS.fullmatch(text):
        return len(text) < 100 or not ends_sentence(text)
    if first.is_in_figure or text[0].islower():
        return False
    if isinstance(below, Passage) and below.lines[0].is_contents_entry:
        return False
    if ratio >= _LARGER:
        return not _is_large_text(passage, below, ratio)
    if below is None or _is_sentence(text) or len(passage.lines) > 2 or len(text) > 130:
        return False
    return _is_emphasised(passage, body) and _leads(passage, below, body)


def _is_sentence(text: str) -> bool:
    return text[-1] in ".!" and len(text.split()) > 7


def _is_large_text(passage: Passage, below: Item | None, ratio: float) -> bool:
    """A summary, a pull quote or the date under a title."""
    font, text = passage.font, passage.text
    if isinstance(below, Passage) and below.font == font and len(below.text) > 100:
        return True
    if len(text) < 20 and not font.is_bold and find_date(text):
        return True
    return _is_sentence(text) and (len(passage.lines) > 2 or (not font.is_bold and ratio < 1.3))


def _is_emphasised(passage: Passage, body: Font) -> bool:
    """For type of about the text's size. Bold is enough; weaker signs need space above too."""
    font, text, first = passage.font, passage.text, passage.lines[0]
    if first.is_in_margin and not (font.is_bold and font.size > 0.97 * body.size):
        return False
    if all(line.font.is_bold for line in passage.lines) and not body.is_bold:
        return passage.space_above > 0.25 or len(passage.lines) == 1
    if passage.space_above < 0.6 or len(text) > 80 or text[-1] in ".:" or first.spans:
        return False
    if font.size < 0.95 * body.size or font.is_monospaced != body.is_monospaced:
        return False
    number = SECTION_NUMBER.match(text)
    is_coloured = max(abs(a - b) for a, b in zip(font.colour, body.colour, strict=True)) > 70
    if is_coloured or (text.isupper() and len(text) > 7) or (number and "." in number[0][:-1]):
        return True
    signs = (font.family != body.family, font.size > 1.05 * body.size, font.is_italic)
    is_title_case = " " in text and all(word[0].isupper() for word in text.split() if len(word) > 4)
    return sum(signs) + bool(number or is_title_case) > 1


def _leads(passage: Passage, below: Item, body: Font) -> bool:
    """Whether text follows close below it, as it does under a heading and not under a label."""
    font, text = passage.font, passage.text
    if isinstance(below, PageTable):
        return bool(SECTION_NUMBER.match(text)) or font.size > 1.03 * body.size
    gap = (below.lines[0].top - passage.lines[-1].bottom) / font.size
    least_size = max(0.93 * min(below.font.size, 1.1 * body.size), 0.8 * body.size)
    if not -0.3 < gap < (2 if passage.lines[0].is_in_margin else 3) or font.size < least_size:
        return False
    if SECTION_NUMBER.match(text) and SECTION_NUMBER.match(below.text):
        return True
    if font.is_bold and below.font.is_bold and font.size > 1.05 * below.font.size:
        return True
    if text.isupper() and not below.text.isupper():
        return True
    if len(below.text) > 45:
        return below.font != font
    is_attached = bool(below.marker) or below.is_code or passage.space_above > gap + 0.3
    return is_attached and below.font[:3] != font[:3]
