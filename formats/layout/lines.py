"""Build printed lines from phrases, and join lines into running text."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from ..model import STRUCK, Inline, Span
from ..text.scripts import join_lines
from . import tolerances as tol
from .geometry import Box, bounds
from .phrases import Phrase
from .sheet import Font, Tag, Word, length_of
from .wording import CAPTION, is_marker, is_page_number, is_right_to_left

_LETTER = re.compile(r"[^\W\d_]")
# Manuals set the comments in their code in the font of the text.
_COMMENT_SIGNS = ("#", "##", "//", "/*")


@dataclass(slots=True, eq=False)
class Line(Box):
    text: str
    # The text with its links, scripts, strikes and tick boxes, if it has any.
    spans: list[Span] | None
    # The font of most of its letters; bold, italic or monospaced only if all of them are.
    font: Font
    order: int
    # The texts of its phrases.
    pieces: tuple[str, ...]
    first_word_width: float
    # Where the second word starts: a list item's later lines start there too.
    hanging_left: float
    # If it is monospaced: its text, with each gap written as so many spaces.
    code: str = ""
    tag: Tag | None = None
    ends_monospaced: bool = False
    has_leader: bool = False
    is_in_margin: bool = False
    # The level of the bookmark that names it.
    bookmark_level: int = 0
    starts_bookmark: bool = False

    @property
    def is_contents_entry(self) -> bool:
        return self.has_leader or (len(self.pieces) > 1 and is_page_number(self.pieces[-1]))


def line_of(phrases: Sequence[Phrase]) -> Line:
    last = phrases[-1]
    words, text, order, pieces = last.words, last.text, last.order, (last.text,)
    # Most lines and cells are one phrase.
    if len(phrases) > 1:
        words = [word for phrase in phrases for word in phrase.words]
        text = "".join([phrase.text + _space_after(phrase) for phrase in phrases[:-1]]) + text
        order = min([phrase.order for phrase in phrases])
        pieces = tuple([phrase.text for phrase in phrases])
    first = words[0]
    font = _main_font(words)
    is_styled = any(word.url or word.script or word.style for word in words)
    is_unspaced = (
        not first.text.isascii() and len(first.text) > tol.LONGEST_UNSPACED_WORD and " " not in text
    )
    return Line(
        *bounds(phrases),
        text,
        _spans(phrases) if is_styled else None,
        font,
        order,
        pieces,
        first_word_width=tol.UNSPACED_WORD_WIDTH * font.size if is_unspaced else first.width,
        hanging_left=words[1].left if words[1:] else first.left,
        code=_with_spaces(words) if font.is_monospaced else "",
        tag=words[-1].tag,
        ends_monospaced=words[-1].font.is_monospaced,
        has_leader=any(phrase.has_leader for phrase in phrases),
    )


def grouped_as_drawn(phrases: list[Phrase]) -> list[list[Phrase]]:
    """Group into lines the phrases that are level and were drawn one after another."""
    groups: list[list[Phrase]] = []
    for phrase in phrases:
        last = groups[-1][-1] if groups else None
        if last and last.is_level_with(phrase) and _is_next_on_line(last, phrase):
            groups[-1].append(phrase)
        else:
            groups.append([phrase])
    return groups


def _is_next_on_line(last: Phrase, phrase: Phrase) -> bool:
    if CAPTION.match(phrase.text) and len(last.text) > tol.LONGEST_CAPTION_PREFIX:
        return False
    if not 1 / tol.SIZE_SPREAD < last.size / phrase.size < tol.SIZE_SPREAD and not is_marker(
        last.text
    ):
        return False
    return phrase.left > last.left or is_right_to_left(last.text + phrase.text)


def _space_after(phrase: Phrase) -> str:
    return " … " if phrase.has_leader else " "


def _main_font(words: list[Word]) -> Font:
    first = words[0].font
    if not [word for word in words if word.font is not first]:
        return first
    for word in takewhile(lambda word: word.font.is_monospaced, words):
        if word.text in _COMMENT_SIGNS:
            return first
    lettered = [word for word in words if not word.script and _LETTER.search(word.text)]
    lengths: dict[Font, int] = {}
    for word in lettered or words:
        lengths[word.font] = lengths.get(word.font, 0) + len(word.text)
    # Code and formulas in a heading are seldom bold.
    prose = [font for font in lengths if not (font.is_monospaced or font.is_mathematical)]
    is_formula = sum(lengths[font] for font in prose) < tol.FORMULA_PROSE * sum(lengths.values())
    return max(prose or lengths, key=lengths.__getitem__)._replace(
        is_bold=all(font.is_bold for font in prose or lengths),
        is_italic=all(font.is_italic for font in prose or lengths),
        is_monospaced=all(font.is_monospaced for font in lengths),
        is_mathematical=is_formula and any(font.is_mathematical for font in lengths),
    )


def _spans(phrases: Sequence[Phrase]) -> list[Span]:
    spans: list[Span] = []
    space = ""
    for phrase in phrases:
        for word in phrase.words:
            if word is not phrase.words[0]:
                space = "" if word.is_attached else " "
            style = word.script | word.style
            if spans and spans[-1][1:] == (style, word.url):
                spans[-1] = Span(spans[-1].text + space + word.text, style, word.url)
            else:
                spans += [Span(space)] if space else []
                spans.append(Span(word.text, style, word.url))
        space = _space_after(phrase)
    return spans


def _with_spaces(words: list[Word]) -> str:
    pitch = sum([word.width for word in words]) / length_of(words) or 1
    pieces = [words[0].text]
    for before, word in pairwise(words):
        spaces = min(round((word.left - before.right) / pitch), tol.MOST_CODE_SPACES)
        pieces += [" " * max(spaces, not word.is_attached), word.text]
    return "".join(pieces)


def joined(lines: Sequence[Line], breaks: Collection[int], compounds: Collection[str]) -> Inline:
    """Join lines into running text, with a line break before each index that is in `breaks`."""
    if not any(line.spans for line in lines):
        texts = [line.text + "\n" * (index + 1 in breaks) for index, line in enumerate(lines)]
        return join_lines(texts, compounds)
    spans: list[Span] = []
    for index, line in enumerate(lines):
        following = line.spans or [Span(line.text)]
        if index in breaks and spans:
            spans.append(Span("\n"))
        elif spans:
            spans[-1:] = _ending(spans[-1], following[0], compounds)
        spans += following
    return [_without_own_address(span) for span in _merged(spans)]


def _ending(last: Span, following: Span, compounds: Collection[str]) -> list[Span]:
    url = last.url if last.url == following.url else ""
    if url and last.text.split()[-1] + following.text.split()[0] in url:
        return [last]
    ending = join_lines([last.text, following.text], compounds).removesuffix(following.text)
    if ending.endswith(" "):
        return [last, Span(" ", last.style & following.style & STRUCK, url)]
    return [last._replace(text=ending)]


def _merged(spans: list[Span]) -> list[Span]:
    merged = spans[:1]
    for span in spans[1:]:
        if merged[-1][1:] == span[1:]:
            merged[-1] = span._replace(text=merged[-1].text + span.text)
        else:
            merged.append(span)
    return merged


def _without_own_address(span: Span) -> Span:
    """Remove the link from a span whose text already shows its URL."""
    return span._replace(url="") if span.url and span.url.rstrip("/") in span.text else span
