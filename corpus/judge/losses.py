"""Measure the text that an edit loses, in any language and with no list of error messages.

A page has lost its text if it shrinks to under half and says little that is new, if it breaks off,
or if it gives up its own words for those that other pages now say too.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from ...formats.text.ages import without_ages
from ..markdown import without_link_targets
from ..similarity import (
    Sketch,
    SketchIndex,
    resemblance,
    share_within,
    sketch_of,
    word_list,
    words_in,
)
from ..store.texts import Opening
from .comparison import Comparison

# It is suspect when this many records say the same, or lead to one destination.
LEAST_ALIKE = 3
# Below this resemblance, a text counts as replaced rather than edited.
REPLACED = 0.3
# What a text must keep of its length; and what it must keep if there is other evidence too.
_LEAST_KEPT = 0.5
_LEAST_KEPT_IF_SUSPECT = 0.7
# New words are few below this number, and below this share of the old ones.
_FEW_WORDS = 30
_SMALL_SHARE = 0.25
SAME_NOTICE = 0.5
_SAME_TEXT = 0.8
_MOST_NOTICES = 10
# Characters. Lengths are compared up to the first, and words up to the second.
_LONGEST = 10_000_000
_COMPARED = 20_000
_QUOTED = 200

# An error page may show the address that was asked for, the time, and a request's number.
_ADDRESS = re.compile(r"(?<!\S)\S*?(?:/|%2[fF])\S*")
_DIGITS = re.compile(r"\d+")
_PHRASE_LENGTH = 3


class _Text(NamedTuple):
    title: str
    # Without the heading that repeats the title, which a page may keep above an error message.
    body: str

    @property
    def words(self) -> frozenset[str]:
        return words_in(self.body[:_COMPARED])


class _Edit(NamedTuple):
    # The new length, and the length of what is still there, as shares of the old length.
    size: float
    kept: float
    # The words that it has gained, in their order.
    news: list[str]
    says_little: bool
    breaks_off: bool


@dataclass
class TextLosses:
    # The sources that lost their text, and say little or nothing in its place.
    emptied: set[str] = field(default_factory=set)
    # The records that lost their text for the same notice, in groups, the largest first.
    alike: list[list[Comparison]] = field(default_factory=list)


class TextComparer:
    """Finds the records that have lost their text, and those that have only moved."""

    def __init__(self, opening_of: Callable[[int, int], Opening]) -> None:
        self._opening_of = opening_of
        self._text = lru_cache(maxsize=8)(self._read)

    def losses(self, edited: Iterable[Comparison]) -> TextLosses:
        found, index = TextLosses(), SketchIndex(SAME_NOTICE)
        # By the new text, and by the first record that gained the same words.
        identical = defaultdict[int, list[Comparison]](list)
        similar = defaultdict[str, list[Comparison]](list)
        broken_off = set[str]()
        for record in edited:
            before, after = self._text(record.before), self._text(record.after)
            # New figures in the same words, as in a tide table, are never a loss.
            if _DIGITS.sub("0", before.body) == _DIGITS.sub("0", after.body):
                continue
            identical[hash(after.body)].append(record)
            edit = _edit(before, after, record.source)
            if edit is None or edit.kept >= _LEAST_KEPT_IF_SUSPECT:
                continue
            if _is_emptied(edit, record):
                found.emptied.add(record.source)
            if edit.breaks_off:
                broken_off.add(record.source)
            if edit.news:
                sketch = sketch_of(_word_pairs(edit.news))
                index.add(sketch, first := index.find(sketch) or record.source)
                similar[first].append(record)
        suspect = (group for group in similar.values() if len(group) >= LEAST_ALIKE)
        groups = [self._losers(group, broken_off) for group in suspect]
        groups += filter(self._differed, identical.values())
        found.alike = sorted(filter(None, map(self._without_original, groups)), key=len)[::-1]
        return found

    def is_replaced(self, record: Comparison) -> bool:
        """True if its new text has almost nothing in common with the one before."""
        if record.before is None or record.after is None:
            return False
        return resemblance(self._message(record.before), self._message(record.after)) < REPLACED

    def has_shrunk(self, record: Comparison) -> bool:
        before, after = self._text(record.before), self._text(record.after)
        return len(after.body) < _LEAST_KEPT_IF_SUSPECT * len(before.body)

    def keeps_title(self, record: Comparison) -> bool:
        return self._text(record.before).title == self._text(record.after).title != ""

    def showing_notice(self, added: Iterable[Comparison], losses: TextLosses) -> set[str]:
        """Return the sources of the new pages that say little but what the lost ones now say."""
        notices = [self._notice(group[0]) for group in losses.alike[:_MOST_NOTICES]]
        found = set[str]()
        for new in added if notices else ():
            pairs = _word_pairs(_news(_Text("", ""), self._text(new.after), new.source))
            if any(
                share_within(notice, pairs) >= SAME_NOTICE and len(pairs - notice) < _FEW_WORDS
                for notice in notices
            ):
                found.add(new.source)
        return found

    def moved(self, lost: Iterable[Comparison], added: Iterable[Comparison]) -> set[str]:
        """Return the sources of the lost records whose text has turned up at a new address."""
        index = SketchIndex(_SAME_TEXT)
        for new in added:
            index.add(sketch_of(self._text(new.after).words), new.source)
        return {old.source for old in lost if index.take(sketch_of(self._text(old.before).words))}

    def sketch(self, record: Comparison) -> Sketch:
        """Return a sample of the words that it shows now."""
        return sketch_of(self._message(record.after))

    def quote(self, record: Comparison) -> str:
        """Return the start of the lines that it has gained."""
        old = set(self._text(record.before).body.split("\n"))
        gained = (line for line in self._text(record.after).body.split("\n") if line not in old)
        text = " ".join(" ".join(gained)[:_COMPARED].split())
        return text if len(text) <= _QUOTED else f"{text[:_QUOTED]} …"

    def _losers(self, group: list[Comparison], broken_off: set[str]) -> list[Comparison]:
        """Return those of the records with the same new words that gave up their own for them.

        Pages from one template gain the same words when that is rewritten, but keep their own.
        """
        uses = Counter(word for record in group for word in self._text(record.before).words)
        has_lost_titles = self._common_title(group) is not None

        def has_lost_own_words(record: Comparison) -> bool:
            before, after = self._text(record.before), self._text(record.after)
            words = before.words
            own = {word for word in words if uses[word] <= len(group) / 2}
            lost = own - after.words
            return bool(lost) and (lost == own or len(lost) >= _SMALL_SHARE * len(words))

        return [
            record
            for record in group
            if has_lost_titles
            or record.source in broken_off
            or self.has_shrunk(record)
            or has_lost_own_words(record)
        ]

    def _differed(self, group: list[Comparison]) -> bool:
        if len(group) < LEAST_ALIKE:
            return False
        return len({hash(self._text(record.before).body) for record in group}) > 1

    def _without_original(self, group: list[Comparison]) -> list[Comparison]:
        """Leave out the page that the others have become, such as the list of what is on offer."""
        targets = {each.destination.address.partition("?")[0] for each in group if each.destination}
        title = self._common_title(group)
        return [
            record
            for record in group
            if record.destination
            or self.has_shrunk(record)
            or not (record.url in targets or self._text(record.before).title == title)
        ]

    def _common_title(self, group: list[Comparison]) -> str | None:
        """Return the title that all the records now have, if theirs differed."""
        titles = {self._text(record.after).title for record in group}
        if len(titles) == 1 < len({self._text(record.before).title for record in group}):
            return titles.pop()
        return None

    def _notice(self, record: Comparison) -> frozenset[str]:
        before, after = self._text(record.before), self._text(record.after)
        return _word_pairs(_news(before, after, record.source))

    def _message(self, text_id: int | None) -> frozenset[str]:
        body = self._text(text_id).body[:_COMPARED]
        return frozenset(_without_serials(word_list(_ADDRESS.sub(" ", body))))

    def _read(self, text_id: int | None) -> _Text:
        title, content = self._opening_of(text_id, _LONGEST) if text_id else Opening("", "")
        heading, _, rest = content.partition("\n")
        is_title = rest.strip() and words_in(heading[:_COMPARED]) <= words_in(title)
        body = without_link_targets(rest if is_title else content)
        # Every thread gains the same new ages overnight, which would pass for a notice.
        return _Text(title, without_ages(body, "…").strip())


def _edit(before: _Text, after: _Text, source: str) -> _Edit | None:
    """Measure an edit. None if so many lines are still there that it cannot be a loss."""
    old_lines, new_lines = before.body.split("\n"), after.body.split("\n")
    staying = set(new_lines)
    dropped = "\n".join(line for line in old_lines if line not in staying)
    size = len(after.body) / (len(before.body) or 1)
    dropped_share = len(dropped) / (len(before.body) or 1)
    if not before.body or min(size, 1 - dropped_share) >= _LEAST_KEPT_IF_SUSPECT:
        return None
    known = set(old_lines)
    gained = "\n".join(line for line in new_lines if line not in known)
    word_count = len(word_list(dropped[:_COMPARED]))
    lost_count = len(_uncovered(dropped[:_COMPARED], gained[:_COMPARED]))
    news = _news(before._replace(body=dropped), after._replace(body=gained), source)
    return _Edit(
        size,
        kept=min(size, 1 - dropped_share * lost_count / (word_count or 1)),
        news=news,
        says_little=len(news) < min(_FEW_WORDS, _SMALL_SHARE * word_count) or not after.body,
        breaks_off=_breaks_off(new_lines, known, dropped),
    )


def _breaks_off(lines: list[str], known: set[str], dropped: str) -> bool:
    """True if the old text stops in the middle of a line. An error message may follow it."""
    tail = list(takewhile(lambda line: line not in known, filter(None, reversed(lines))))
    ends = (*tail[:1], *tail[-1:])
    return any(line[-1].isalnum() and f"\n{line}" in f"\n{dropped}" for line in ends)


def _is_emptied(edit: _Edit, record: Comparison) -> bool:
    # With another `keep` or selector, the user has asked for a part of the same text.
    if record.is_read_otherwise and not edit.news and edit.size:
        return False
    least = _LEAST_KEPT_IF_SUSPECT if edit.breaks_off else _LEAST_KEPT
    return edit.size < least and edit.says_little


def _news(before: _Text, after: _Text, source: str) -> list[str]:
    """Return the words that a page has gained, but for those that only name it or the request."""
    text = _ADDRESS.sub(" ", after.body[:_COMPARED])
    if before.title:
        text = text.replace(before.title, " ")
    in_name = words_in(source.rstrip("/").rpartition("/")[2])
    words = _uncovered(text, before.body[:_COMPARED])
    return _without_serials([word for word in words if word not in in_name])


def _uncovered(text: str, other: str) -> list[str]:
    """Return the text's words that stand in no phrase which the other text has too."""
    words, phrases = word_list(text), set(_phrases(word_list(other)))
    is_covered = [False] * len(words)
    for at, phrase in enumerate(_phrases(words)):
        if phrase in phrases:
            is_covered[at : at + _PHRASE_LENGTH] = [True] * _PHRASE_LENGTH
    return [word for word, covered in zip(words, is_covered, strict=True) if not covered]


def _phrases(words: Sequence[str]) -> Iterable[tuple[str, ...]]:
    return zip(*(words[at:] for at in range(_PHRASE_LENGTH)), strict=False)


def _without_serials(words: list[str]) -> list[str]:
    """Drop the words with digits, unless there are so many that they are what the text says."""
    plain = [word for word in words if not _DIGITS.search(word)]
    return plain if len(words) - len(plain) < max(len(plain), _FEW_WORDS / 2) else words


def _word_pairs(words: list[str]) -> frozenset[str]:
    return frozenset(map(" ".join, pairwise(["", *words])))
