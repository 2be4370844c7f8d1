"""What the texts show: pages that have come to say one thing, and pages that have only moved."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ..similarity import Sketch, SketchIndex, resemblance, sketch_of, without_link_targets, words_in
from .comparison import Comparison
from .texts import Opening

# So many records that say the same, or lead to one place, are suspect.
LEAST_ALIKE = 3
_NEARLY_THE_SAME = 0.75
_STILL_THE_SAME = 0.8
REPLACED = 0.3
# An error page may show the address that was asked for, the time, and a request's number.
_ADDRESS = re.compile(r"(?<!\S)\S*?(?:/|%2[fF])\S*")
_SERIAL = re.compile(r"(?=.*\d).{5,}")
_MOST_SERIALS = 8


@dataclass(frozen=True)
class _Text:
    title: str
    words: frozenset[str]
    # The words that an error page would not vary.
    message: frozenset[str]


class Sameness:
    def __init__(self, opening_of: Callable[[int], Opening]) -> None:
        self._opening_of = opening_of
        self._text = lru_cache(maxsize=64)(self._read)

    def is_replaced(self, record: Comparison) -> bool:
        """Whether its text tonight has next to nothing in common with the one before."""
        if record.before is None or record.after is None:
            return False
        before, after = self._text(record.before), self._text(record.after)
        return resemblance(before.message, after.message) < REPLACED

    def alike(self, edited: Iterable[Comparison]) -> Iterator[list[Comparison]]:
        """Groups of records that differed, and now say nearly the same or nothing."""
        identical: defaultdict[int, list[Comparison]] = defaultdict(list)
        similar: defaultdict[str, list[Comparison]] = defaultdict(list)
        index = SketchIndex(_NEARLY_THE_SAME)
        for record in edited:
            identical[hash(self._text(record.after).message)].append(record)
            if self.is_replaced(record):
                sketch = self._sketch(record.after)
                if (first := index.find(sketch)) is None:
                    index.add(sketch, first := record.source)
                similar[first].append(record)
        for group in identical.values():
            # Tide tables say the same as each other, but for their figures, every night.
            if self._differed(group, lambda text: text.message) and not self._keep_own_words(group):
                yield group
        for group in similar.values():
            if self._differed(group, lambda text: text.words) and not self._keep_own_words(group):
                yield group

    def like_any(self, added: Iterable[Comparison], groups: Sequence[list[Comparison]]) -> set[str]:
        """The new pages that say what one of the groups says."""
        index = SketchIndex(_NEARLY_THE_SAME)
        for first, *_ in groups:
            index.add(self._sketch(first.after), first.source)
        return {new.source for new in added if groups and index.find(self._sketch(new.after))}

    def moved(self, lost: Iterable[Comparison], added: Iterable[Comparison]) -> set[str]:
        """Those whose text has turned up at a new address."""
        index = SketchIndex(_STILL_THE_SAME)
        for new in added:
            index.add(sketch_of(self._text(new.after).words), new.source)
        return {old.source for old in lost if index.take(sketch_of(self._text(old.before).words))}

    def _differed(self, group: list[Comparison], view: Callable[[_Text], frozenset[str]]) -> bool:
        if len(group) < LEAST_ALIKE:
            return False
        return len({hash(view(self._text(record.before))) for record in group}) > 1

    def _keep_own_words(self, group: list[Comparison]) -> bool:
        """Whether these are pages from one template, each of which still names its own subject."""
        titles_before = {self._text(record.before).title for record in group}
        titles_after = {self._text(record.after).title for record in group}
        if len(titles_after) == 1 < len(titles_before):
            return False
        uses = Counter(word for record in group for word in self._text(record.after).words)
        common = {word for word, count in uses.items() if count > len(group) / 2}
        keeping = sum(
            not (self._text(record.after).words - common).isdisjoint(
                self._text(record.before).words
            )
            for record in group
        )
        return keeping > len(group) / 2

    def _sketch(self, text_id: int | None) -> Sketch:
        return sketch_of(self._text(text_id).message)

    def _read(self, text_id: int | None) -> _Text:
        title, content = self._opening_of(text_id) if text_id else Opening("", "")
        heading, _, rest = content.partition("\n")
        # A page may keep its own heading above an error message.
        body = rest if rest.strip() and words_in(heading) <= words_in(title) else content
        words = words_in(_ADDRESS.sub(" ", without_link_targets(body)))
        serials = frozenset(filter(_SERIAL.fullmatch, words))
        return _Text(title, words, words - serials if len(serials) <= _MOST_SERIALS else words)
