"""Find the posts of a thread: boxes with the same markup, each with a time stamp and an author."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice, pairwise, takewhile
from math import inf
from typing import NamedTuple

import numpy as np

from ...model import Block
from ...text.ages import find_ages
from ...text.dates import find_date, is_date_line
from ..outline import Label, Outline
from .bylines import profile_link
from .measures import Array, MeasuredBlocks, text_of

# What the parts of threads and issues are called. Each matches one whole class name, or a tag.
_NAMES = {
    "author": r"\S*(?:author|user[-_]?name|poster|creator|nick|authi)\S*"
    r"|(?:\S*[-_])?(?:user|name)",
    "date": r"time|\S*(?:date|time(?!line)|[-_]age\b)\S*",
    "reply": r"(?:\S*[-_])?(?:comment|reply|message|note|journal|change|answer)",
    "form": "form",
    "hidden": r"(?:tw-|is-)?hidden",
    "tool": r"button|nav|action|(?:tw-|is-)?hidden|d-none|sr-only|tabs|tablist|contextual|icon-only"
    r"|(?:\S*[-_])?(?:button|btn|menu|nav|navbar|dropdown|toolbar|actions|tooltip|popup|reaction)s?",
}
_PATTERNS = {mark: re.compile(rf" (?:{names}) ", re.I) for mark, names in _NAMES.items()}
# The dates of a member or of an edit, which stand beside that of the post.
_OTHER_DATE = re.compile(
    r"(?i)^\W*(?:join|regist|member since|mitglied|dabei seit|last|edited|注册|最后|本帖最后)"
    r"|last (?:reply|post)"
)
_BY_SOMEONE = re.compile(r"(?i)(?<!edited )\b(?:by|von|par|por|author:)\s+\w")
# A shop's "(86 reviews)" is named after users too.
_COUNT = re.compile(r"\W*\d[\d,.]*\s")
_DIGITS = re.compile(r"\d+")
_WORD = re.compile(r"(?i)\b(?!ago|[ap]m)[^\W\d]{2,}")
_LONGEST_STAMP = 140
_LONGEST_NAME = 40
# How many of the elements around two blocks are compared, to tell if their markup is the same.
_SETTING_DEPTH = 3
# How many blocks may lie between a stamp and its post's text.
_REACH = 8

Kind = tuple[str | None, str]


class Post(NamedTuple):
    # Its range of blocks.
    start: int
    end: int
    stamp: int
    # The block with the author's name, which may be the stamp.
    author: int | None


@lru_cache(20_000)
def is_named(mark: str, label: Label) -> bool:
    """True if an element has that one of `_NAMES`, by its tag, its role or its classes."""
    names = " ".join(filter(None, (*label[:3], label[-1]))).split()
    return bool(_PATTERNS[mark].search(f" {' '.join(names)} "))


class PostFinder:
    def __init__(self, blocks: Sequence[Block], measured: MeasuredBlocks, outline: Outline) -> None:
        self.blocks, self.measured, self.outline = blocks, measured, outline

    @cached_property
    def stamps(self) -> list[int]:
        """The short lines that say when something was written."""
        lines = (at for at in self._timed_lines if at not in self._timed_texts)
        # A forge hides a copy of each post's text, for editing it.
        labels, holders = self.outline.labels, self.outline.holders
        return [at for at in lines if not is_named("hidden", labels[holders[at]])]

    @cached_property
    def _timed_texts(self) -> set[int]:
        """The texts of short posts such as "Fixed at 14:30": plain paragraphs under a stamp."""
        found = set[int]()
        for earlier, at in pairwise(self._timed_lines):
            is_under = at - earlier <= _REACH and earlier not in found
            if is_under and self._is_plain_text(at) and self.setting(at) != self.setting(earlier):
                found.add(at)
        return found

    @cached_property
    def _timed_lines(self) -> list[int]:
        measured = self.measured
        is_line = (measured.lengths <= _LONGEST_STAMP) & ~measured.is_code & ~measured.is_table
        lines = np.flatnonzero(is_line).tolist()
        has_time, texts = measured.has_time.tolist(), measured.texts
        is_heading = (measured.levels > 0).tolist()
        numbered = [
            at for at in lines if has_time[at] or is_heading[at] or _DIGITS.search(texts[at])
        ]
        found = (at for at in numbered if has_time[at] or self._shows_time(at))
        return [at for at in found if not _OTHER_DATE.search(text_of(self.blocks[at]))]

    def thread(self, weights: Array) -> list[Post]:
        """Return the run of posts that holds the most weight, or none."""
        alike = defaultdict[tuple[Kind, ...], list[int]](list)
        for stamp in self.stamps:
            alike[self.setting(stamp)].append(stamp)
        # Most dated things lie outside the text, and are not worth a closer look.
        groups = (
            each
            for each in alike.values()
            if weights[max(each[0] - _REACH, 0) : each[-1] + _REACH].any()
        )
        runs = [self._posts(each) if len(each) > 1 else self._lone(*each) for each in groups]

        def rank(posts: list[Post]) -> tuple[float, int]:
            return sum(weights[post.start : post.end].sum() for post in posts), len(posts)

        runs = list(filter(self._are_posts, runs))
        best = max(runs, key=rank, default=[])
        authors = [post.author for post in best]
        # A member's box has the day of joining, often with an icon as its only label.
        rivals = [run for run in runs if [post.author for post in run] == authors]
        return max(rivals, key=self._earliest_day) if len(rivals) > 1 and len(best) > 1 else best

    def post(self, start: int, end: int, stamp: int) -> Post:
        """Return the post in this range, with the first name in it as its author."""
        if self._names_author(stamp):
            return Post(start, end, stamp, stamp)
        names = (index for index in range(start, end) if self._is_name(index, start))
        # In what is called a reply, an unmarked name is on the line of the date.
        unmarked = stamp if self.has_mark(stamp, "reply", start) else None
        return Post(start, end, stamp, next(names, unmarked))

    def setting(self, index: int) -> tuple[Kind, ...]:
        return tuple(map(self.kind, islice(self.outline.ancestors(index), _SETTING_DEPTH)))

    def kind(self, element: int) -> Kind:
        tag, *_, classes = self.outline.labels[element]
        return tag, _DIGITS.sub("", (classes or "").strip().partition(" ")[0])

    def has_mark(self, index: int, mark: str, start: int) -> bool:
        """True if the block's opener has the mark, or an element around it, from `start` on."""
        outline = self.outline
        around = takewhile(lambda each: outline.starts[each] >= start, outline.ancestors(index))
        labels = (outline.openers[index], *(outline.labels[each] for each in around))
        return any(is_named(mark, label) for label in labels)

    def _earliest_day(self, posts: list[Post]) -> float:
        """Return the oldest stamp's day in seconds. Ages count as recent."""
        texts = [text_of(self.blocks[post.stamp]) for post in posts]
        days = [day.timestamp() for day in map(find_date, texts) if day]
        return min(days, default=inf if any(map(find_ages, texts)) else -inf)

    def _is_plain_text(self, index: int) -> bool:
        if self.measured.linked[index] or self.kind(self.outline.holders[index]) != ("p", ""):
            return False
        text = text_of(self.blocks[index])
        return len(_WORD.findall(text)) > 1 and not _BY_SOMEONE.search(text)

    def _shows_time(self, index: int) -> bool:
        """True for a heading with a date or an age, and for a line that is named as a date."""
        outline, text = self.outline, self.measured.texts[index]
        if self.measured.levels[index] and (is_date_line(text) or find_ages(text)):
            return True
        labels = outline.openers[index], outline.labels[outline.holders[index]]
        return any(is_named("date", label) for label in labels)

    def _posts(self, stamps: list[int]) -> list[Post]:
        """Return a post for each stamp: the largest element around it that has no earlier one."""
        outline = self.outline
        steps = min(
            sum(outline.starts[each] > earlier for each in outline.ancestors(stamp))
            for earlier, stamp in pairwise(stamps)
        )
        boxes = [[*islice(outline.ancestors(stamp), steps)][-1:] for stamp in stamps]
        if not all(boxes):
            return []
        starts, ends = (
            [edges[box] for (box,) in boxes] for edges in (outline.starts, outline.ends)
        )
        limits = [*starts[1:], outline.ends[outline.parents[boxes[-1][0]]]]
        posts = list(map(self.post, starts, map(min, ends, limits), stamps))
        # Older forums set each post's head and its text side by side, in no box of their own.
        if 2 * sum(map(self._has_text, posts)) < len(posts):
            return list(map(self.post, starts, limits, stamps))
        return posts

    def _lone(self, stamp: int) -> list[Post]:
        """Return the one reply around this stamp, if its element is named as one."""
        outline = self.outline
        for box in islice(outline.ancestors(stamp), _SETTING_DEPTH + 1):
            start, end = outline.starts[box], outline.ends[box]
            is_reply = is_named("reply", outline.labels[box]) and start > self.measured.headline
            if is_reply and self._has_text(post := self.post(start, end, stamp)):
                return [post]
        return []

    def _are_posts(self, posts: list[Post]) -> bool:
        """False for dated things without authors or text, and for teasers of other pages."""
        half = len(posts) / 2
        if sum(post.author is not None for post in posts) <= half:
            return False
        titles = Counter(title for post in posts for title in self._linked_titles(post))
        return sum(map(self._has_text, posts)) > half and (len(titles) <= max(half, 2))

    def _linked_titles(self, post: Post) -> Iterator[str]:
        measured = self.measured
        for index in range(post.start, post.end):
            leads_away = measured.linked[index] > 0.5 and not measured.linked_within[index]
            if measured.levels[index] and leads_away and index not in (post.stamp, post.author):
                yield measured.texts[index]

    def _has_text(self, post: Post) -> bool:
        measured = self.measured
        return any(
            measured.lengths[index]
            and measured.linked[index] < 0.5
            and (not measured.has_time[index] or index in self._timed_texts)
            for index in range(post.start, post.end)
            if index not in (post.stamp, post.author)
        )

    def _names_author(self, index: int) -> bool:
        """True if a stamp's own line has the name too."""
        is_marked = is_named("author", self.outline.openers[index])
        block = self.blocks[index]
        return bool(is_marked or profile_link(block) or _BY_SOMEONE.search(text_of(block)))

    def _is_name(self, index: int, start: int) -> bool:
        # A single letter stands in for a missing picture.
        if not 1 < self.measured.lengths[index] <= _LONGEST_NAME or self.measured.has_time[index]:
            return False
        if self.has_mark(index, "form", start) or self.has_mark(index, "tool", start):
            return False
        if profile_link(self.blocks[index]):
            return True
        is_count = _COUNT.match(self.measured.texts[index])
        return not is_count and self.has_mark(index, "author", start)
