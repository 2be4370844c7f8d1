"""Measure each block: its length, links, style and words, alike in every script."""

import re
from collections.abc import Sequence
from functools import cache, cached_property
from struct import Struct
from typing import Any, NamedTuple

import numpy as np

from ...model import BOLD, IMAGE, ITALIC, Block, Code, Heading, Table, plain
from ...text.ages import find_ages, without_ages
from ...text.dates import is_date_line
from ..head import Head, heading_text, longest_word, title_key
from ..outline import Outline

# NumPy's arrays, or PyTorch's in training.
Array = Any

_SENTENCE, _CUT_SHORT, _LEAD_IN = 1, 2, 3
_ENDINGS = {
    **dict.fromkeys('.!?。！？؟।۔"”“»」', _SENTENCE),
    **{"…": _CUT_SHORT, ":": _LEAD_IN, "：": _LEAD_IN},
}
_SAMPLED_ROWS = 20
_LONGEST_DATE_LINE = 80
_LONGEST_TITLE = 250
# Every date line and every age is measured as this one, so that the time cannot sway the choice.
_ANY_DATE = "1 January 2000"
_ANY_AGE = "2 days ago"

# Each block's share of these is a feature. Capital letters of every alphabet follow them.
_CHARACTER_KINDS = (
    " ",
    ",，、;；،",
    ".!。！।۔",
    "0123456789",
    ":|/-()：｜（）–·•»›>【】",
    "\n\t",
    "$%€£¥￥",
    '"“”„«「」',
)
_SPACE = 0
_CAPITAL, _IDEOGRAPH, _UNSPACED_LETTER, _OTHER = range(
    len(_CHARACTER_KINDS), len(_CHARACTER_KINDS) + 4
)
# The model was trained with these ranges, so they cannot follow formats/text/scripts.py until it is
# trained again. Here kana count as ideographs, and characters beyond U+FFFF do not.
_IDEOGRAPHS = (("\u3040", "\u9fff"), ("\uf900", "\ufaff"))
# Thai, Lao, Burmese and Khmer.
_UNSPACED_LETTERS = (("\u0e00", "\u0eff"), ("\u1000", "\u109f"), ("\u1780", "\u17ff"))
# An ideograph says about as much as three letters, and a word has about six with its space.
_LETTERS_PER_IDEOGRAPH, _LETTERS_PER_WORD = 3, 6
_SAMPLED_LENGTH = 160
_OPENING_LENGTH = 48
_IDEOGRAPH_PAIR = re.compile(f"(?=([{'-'.join(_IDEOGRAPHS[0])}]{{2}}))")
_IDEOGRAPH_RUN = re.compile(f"[{''.join(map('-'.join, _IDEOGRAPHS))}]+")


class _Counts(NamedTuple):
    """What `_text_and_counts` counts, in its order, with a value for each block."""

    ending: Array
    level: Array
    is_code: Array
    is_date: Array
    is_age: Array
    rows: Array
    depth: Array
    links: Array
    scale: Array
    characters: Array
    linked: Array
    linked_within: Array
    bold: Array
    italic: Array


# As bytes, the counts of all blocks become an array in one step.
_PACKED = Struct(f"{len(_Counts._fields)}f")


class MeasuredBlocks:
    """Arrays with a value for each block. Those that only some pages need are made on demand."""

    def __init__(self, blocks: Sequence[Block], outline: Outline, head: Head) -> None:
        prefix, self._head = outline.anchor_prefix, head
        texts, counted = zip(*[_text_and_counts(block, prefix) for block in blocks], strict=True)
        self.texts: Sequence[str] = texts
        columns = np.frombuffer(b"".join(counted), np.float32).reshape(len(blocks), -1).T
        counts = _Counts(*columns)
        self.levels, self.rows, self.depths = counts.level, counts.rows, counts.depth
        self.link_counts = counts.links
        # In letters, whatever the script.
        self.lengths: Array = counts.characters * counts.scale
        # Shares of the text. `linked_within` is that of links to anchors on this page.
        parts = np.array([counts.linked, counts.linked_within, counts.bold, counts.italic])
        shares = np.minimum(parts / (counts.characters + 1e-3), 1)
        self.linked, self.linked_within, self.bold, self.italic = shares
        self.is_sentence, self.is_lead_in = counts.ending == _SENTENCE, counts.ending == _LEAD_IN
        self.is_cut_short, self.is_code = counts.ending == _CUT_SHORT, counts.is_code > 0
        self.is_table, self.is_date = counts.rows > 0, counts.is_date > 0
        self.has_time: Array = counts.is_date + counts.is_age > 0
        self.is_title = _is_title(texts, counts.characters, head)
        self.pictures: Array = np.array(outline.pictures, np.float32)
        self.fields: Array = np.minimum(outline.fields, 2)

    @cached_property
    def openings(self) -> list[list[str]]:
        return list(map(_opening_words, self.texts))

    @cached_property
    def is_repeat(self) -> Array:
        first_index: dict[str, int] = {}
        indexes = range(len(self.texts))
        return np.fromiter(map(first_index.setdefault, self.texts, indexes), np.intp) < indexes

    @cached_property
    def like_title(self) -> Array:
        return self.likeness(self._head.title)

    @cached_property
    def headline(self) -> int:
        """The index of the block that most looks like the page's title."""
        named = (self.like_title + self.is_title) * (1 + (self.levels > 0))
        return int(np.argmax((self.levels == 1) + named - self.linked / 2))

    def likeness(self, stated: str) -> Array:
        """Return the share of each block's opening words that `stated` has too."""
        if not stated:
            return np.zeros(len(self.texts))
        shared = map(set(_words_of(stated)).intersection, self.openings)
        return np.fromiter(map(len, shared), np.float32) / self._word_counts

    @cached_property
    def _word_counts(self) -> Array:
        return np.fromiter(map(len, self.openings), np.float32) + 1


def text_of(block: Block) -> str:
    if type(block) is Table:
        return "\n".join(["\t".join(map(plain, row)) for row in block.rows])
    return plain(getattr(block, "text", "")).strip()


def character_shares(texts: Sequence[str]) -> Array:
    """Return a row of shares for each kind of character, as if all scripts used spaces."""
    samples = [text[:_SAMPLED_LENGTH] for text in texts]
    sizes, kinds = np.fromiter(map(len, samples), np.intp, len(samples)), _OTHER + 1
    codes = np.frombuffer("".join(samples).encode("utf-32-le", "replace"), np.uint32)
    slots = np.repeat(np.arange(0, len(texts) * kinds, kinds), sizes)
    slots += _kind_of_character().take(codes, mode="clip")
    counts = np.bincount(slots, minlength=len(texts) * kinds).reshape(-1, kinds).T
    ideographs = counts[_IDEOGRAPH]
    letters = sizes + 1 + (_LETTERS_PER_IDEOGRAPH - 1) * ideographs
    unspaced = _LETTERS_PER_IDEOGRAPH * ideographs + counts[_UNSPACED_LETTER]
    counts[_SPACE] += unspaced // _LETTERS_PER_WORD
    return 2 * np.sqrt(counts[:_IDEOGRAPH] / letters)


def _text_and_counts(block: Any, anchor_prefix: str) -> tuple[str, bytes]:
    """Return a block's text and `_Counts`. A long table is sampled, and its counts scaled up."""
    kind, rows, level, scale = type(block), 0, 0, 1
    if kind is Table:
        rows, sample = len(block.rows), block.rows[:_SAMPLED_ROWS]
        spans = [span for row in sample for cell in row for span in cell]
        scale = max(1, rows / _SAMPLED_ROWS)
    elif kind is Code:
        spans = ()
    else:
        spans, level = block.text, block.level if kind is Heading else 0
    link_count = linked = linked_within = bold = italic = styles = 0
    pieces: list[str] = []
    for piece, style, url in spans:
        pieces.append(piece)
        if url and not style & IMAGE:
            link_count += 1
            linked += len(piece)
            if url.startswith(anchor_prefix):
                linked_within += len(piece)
        if style:
            styles |= style
            if style & BOLD:
                bold += len(piece)
            if style & ITALIC:
                italic += len(piece)
    if rows:
        text = text_of(Table(block.rows[:_SAMPLED_ROWS]))
    else:
        # From IMAGE on, a style changes the text.
        text = "".join(pieces).strip() if spans and styles < IMAGE else text_of(block)
    is_line = len(text) <= _LONGEST_DATE_LINE and not (level or rows or kind is Code)
    is_date = is_line and is_date_line(text)
    if (is_age := is_line and not is_date and bool(find_ages(text))) or is_date:
        line, text = text, _ANY_DATE if is_date else without_ages(text, _ANY_AGE)
        parts = linked, linked_within, bold, italic
        # Each part is all of the line or none of it, however long the date is.
        linked, linked_within, bold, italic = (len(text) * (2 * n > len(line)) for n in parts)
    if not text.isascii():
        scale *= _letters_per_character(text)
    ending = _CUT_SHORT if text.endswith(("...", "…]")) else _ENDINGS.get(text[-1:], 0)
    form = ending, level, kind is Code, is_date, is_age, rows, len(block.nesting), link_count, scale
    return text, _PACKED.pack(*form, len(text), linked, linked_within, bold, italic)


def _is_title(texts: Sequence[str], characters: Array, head: Head) -> Array:
    # Some manuals title their pages `Site: Page`.
    titles = [head.own_title, head.own_title.partition(": ")[2]]
    if head.heading and head.heading.tag == "h1":
        titles.append(heading_text(head.heading))
    is_title = np.zeros(len(texts), bool)
    for key, title in {title_key(title): title for title in titles}.items():
        if not key:
            continue
        word = longest_word(title)
        fits = (characters >= len(key)) & (characters <= min(2 * len(title) + 10, _LONGEST_TITLE))
        for index in np.flatnonzero(fits).tolist():
            if word in texts[index].lower() and title_key(texts[index]) == key:
                is_title[index] = True
    return is_title


def _words_of(text: str) -> list[str]:
    """Return the words in lower case. Each pair of neighbouring ideographs counts as one."""
    words = text.lower().split()
    if not text.isascii() and _IDEOGRAPH_RUN.search(text):
        return _IDEOGRAPH_PAIR.findall(text) + words
    return words


def _opening_words(text: str) -> list[str]:
    return _words_of(text[:_OPENING_LENGTH])


def _letters_per_character(text: str) -> float:
    """Return the factor that turns the text's length into that of the same text in letters."""
    sample = text[:_SAMPLED_LENGTH]
    ideographs = len(sample) - len(_IDEOGRAPH_RUN.sub("", sample))
    return 1 + (_LETTERS_PER_IDEOGRAPH - 1) * ideographs / (len(sample) + 1)


@cache
def _kind_of_character() -> Array:
    kinds = np.full(0x10000, _OTHER, np.uint8)
    kinds[[code for code in range(0x590) if chr(code).isupper()]] = _CAPITAL
    for kind, ranges in ((_IDEOGRAPH, _IDEOGRAPHS), (_UNSPACED_LETTER, _UNSPACED_LETTERS)):
        for first, last in ranges:
            kinds[ord(first) : ord(last) + 1] = kind
    for kind, members in enumerate(_CHARACTER_KINDS):
        kinds[list(map(ord, members))] = kind
    return kinds
