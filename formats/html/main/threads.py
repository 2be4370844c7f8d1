"""Make a thread or an issue whole: every post under its author and date, and an issue's facts.

The network only finds where the text is, since its training labels often leave out the rest.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import takewhile

import numpy as np

from ...model import Block, Paragraph, Span
from ..about.issues import Issue
from .article import Article
from .bylines import byline, spans_of
from .lexicon import FURNITURE, possible_roles
from .measures import Array, text_of
from .posts import Kind, Post, PostFinder, is_named

_LONGEST_FACT = 60
_SHORTEST_NOTE = 30
# Posts with less of a page's text than this are the comments on an article, or reviews.
_THREAD_SHARE = 1 / 3
_NOTICES = FURNITURE - {"<form>"} | {"#side"}


class Thread:
    """Changes `blocks` and `kept` in place, if the page is a thread or an issue."""

    def __init__(self, blocks: list[Block], article: Article, kept: Array) -> None:
        self._blocks, self._article, self._kept = blocks, article, kept
        self._measured, self._outline = article.blocks, article.outline
        self._finder = PostFinder(blocks, article.blocks, article.outline)
        self._unlinked = article.blocks.lengths * (1 - article.blocks.linked)

    def complete(self, issue: Issue | None) -> bool:
        """Keep what belongs to the thread. Return True if it was read as an issue."""
        if not self._finder.stamps and not issue:
            return False
        posts = self._finder.thread(self._unlinked * (self._kept | bool(issue)))
        is_issue = issue is not None and self._complete_issue(issue, posts)
        if not is_issue:
            if not posts or not self._is_discussion(posts):
                return False
            self._complete_posts(posts)
            self._drop_surroundings(posts)
            posts = [*self._opening_post(posts[0]), *posts]
        for post in posts:
            self._kept[[*self._ornaments(post)]] = False
            self._sign(post, is_issue)
        return is_issue

    def _is_discussion(self, posts: list[Post]) -> bool:
        """False for the comments under an article, which the network leaves out."""
        with_text = sum(bool(len(self._body(post))) for post in posts)
        sizes = self._unlinked * self._kept
        share = sizes[posts[0].start : posts[-1].end].sum() / (sizes.sum() + 1)
        if with_text and share > 1 - _THREAD_SHARE:
            return True
        return 2 * with_text >= len(posts) and (self._article.is_plain or share >= _THREAD_SHARE)

    def _body(self, post: Post) -> Array:
        """Return the indexes of the post's kept blocks, other than its byline."""
        kept = np.flatnonzero(self._kept[post.start : post.end]) + post.start
        return kept[(kept != post.stamp) & (kept != post.author) & (self._unlinked[kept] > 0)]

    def _complete_posts(self, posts: list[Post]) -> None:
        """Keep the text of the posts that the network dropped, by the markup of those it kept."""
        sizes = Counter[Kind]()
        for post in posts:
            for index in self._body(post).tolist():
                sizes[self._part(index, post)] += self._unlinked[index]
        ((usual, _),) = sizes.most_common(1)
        for post in posts:
            if not any(self._part(index, post) == usual for index in self._body(post).tolist()):
                for index in range(post.start, post.end):
                    if self._part(index, post) == usual and not self._is_tool(index, post.start):
                        self._kept[index] |= self._unlinked[index] > 0

    def _drop_surroundings(self, posts: list[Post]) -> None:
        """Drop the site's notices around the thread, and the controls in its posts."""
        outline, title = self._outline, self._article.title
        first, last = posts[0].start, posts[-1].end
        marks = sorted((first, last - 1) if title is None else (title, first, last - 1))
        for index in np.flatnonzero(self._kept).tolist():
            if first <= index < last:
                is_short = self._measured.lengths[index] <= _LONGEST_FACT
                is_foreign = is_short and self._is_tool(index, first, self._finder.stamps)
            else:
                around = takewhile(partial(self._holds_none, marks), outline.ancestors(index))
                is_foreign = any(_NOTICES & possible_roles(outline.labels[at]) for at in around)
            self._kept[index] = not is_foreign

    def _holds_none(self, blocks: Sequence[int], element: int) -> bool:
        """True if the element has none of these blocks, whose indexes are in order."""
        start, end = self._outline.starts[element], self._outline.ends[element]
        return bisect_left(blocks, start) == bisect_left(blocks, end)

    def _part(self, index: int, post: Post) -> Kind:
        """Return the kind of the largest element around a block that lacks the post's byline."""
        is_apart = partial(self._holds_none, sorted((post.stamp, post.author or post.stamp)))
        around = [*takewhile(is_apart, self._outline.ancestors(index))]
        return self._finder.kind(around[-1]) if around else (None, "")

    def _opening_post(self, first_reply: Post) -> Iterator[Post]:
        """Yield the question, if its markup differs from that of its answers."""
        title = self._article.title
        start = 0 if title is None else title + 1
        stamp = next((at for at in self._finder.stamps if start <= at < first_reply.start), None)
        if title is not None and stamp is not None:
            post = self._finder.post(start, first_reply.start, stamp)
            if post.author is not None:
                yield post

    def _sign(self, post: Post, is_issue: bool) -> None:
        """Keep the post's author and date, on one line. In an issue it may tell an event too."""
        blocks, kept, stamp = self._blocks, self._kept, post.stamp
        if not len(self._body(post)):
            return
        author = stamp if post.author is None else post.author
        kept[stamp] = True
        if author == stamp and (is_issue or self._measured.is_sentence[stamp]):
            return
        first, second = sorted((author, stamp))
        line = byline(blocks[author], blocks[stamp], is_whole=is_issue)
        blocks[first] = Paragraph(line, blocks[first].nesting)
        kept[second], kept[first] = False, True

    def _complete_issue(self, issue: Issue, posts: list[Post]) -> bool:
        """Keep all but the controls, from the issue's head to its last event."""
        outline, measured, kept = self._outline, self._measured, self._kept
        says_state = re.compile(rf"(?<!\w){re.escape(issue.state)}(?!\w)").search
        may_say = (measured.lengths <= _LONGEST_FACT) | measured.is_table | measured.has_time
        saying = (
            at for at in np.flatnonzero(may_say).tolist() if says_state(text_of(self._blocks[at]))
        )
        shown = next((at for at in saying if not self._finder.has_mark(at, "tool", at - 1)), None)
        if shown is None:
            return False
        reach = posts[-1].end - 1 if posts else max(shown, self._end_of_text())
        box = next((at for at in outline.ancestors(shown) if outline.ends[at] > reach), 0)
        start, end = outline.starts[box], reach + 1
        if (title := self._article.title) is not None:
            start = title if abs(title - shown) < abs(start - shown) and title < shown else start
        # Events such as "Ann closed this" follow the last post.
        while end < outline.ends[box] and measured.has_time[end]:
            end += 1
        chosen, facts = kept.copy(), sorted((shown, *self._finder.stamps))
        is_sentence = measured.is_sentence & (measured.lengths >= _SHORTEST_NOTE)
        is_text = self._article.is_running_text | (is_sentence & (measured.linked == 0))
        # Beyond those ends lie the forms and the side bar, but no prose may be lost with them.
        for index in np.flatnonzero(kept).tolist():
            kept[index] = is_text[index] and not self._is_tool(index, outline.starts[box], facts)
        bylines = {at for post in posts for at in (post.stamp, post.author)}
        for index in range(start, end):
            is_tool = index != shown and self._is_tool(index, start, facts)
            is_action = index != shown and not chosen[index] and self._is_bare_link(index)
            kept[index] = index in bylines or not (is_tool or is_action)
        self._join_fields(start, end)
        self._add_labels(shown, issue.labels)
        return True

    def _ornaments(self, post: Post) -> Iterator[int]:
        """Yield the initial that stands for a picture, and the badges in the stamp's heading."""
        measured, index = self._measured, post.stamp + 1
        yield from (at for at in range(post.start, post.stamp) if measured.lengths[at] <= 1)
        level = measured.levels[post.stamp]
        while level and index < post.end and measured.levels[index] == level:
            if self._outline.labels[self._outline.holders[index]][0] == f"h{level:.0f}":
                return
            yield index
            index += 1

    def _end_of_text(self) -> int:
        """Return the last kept block in the element that holds the last of the prose, or 0."""
        outline, kept = self._outline, self._kept
        texts = np.flatnonzero(kept & (self._measured.is_sentence | self._article.is_running_text))
        if not len(texts):
            return int(np.flatnonzero(kept)[-1]) if kept.any() else 0
        end = outline.ends[outline.parents[outline.holders[texts[-1]]]]
        return int(np.flatnonzero(kept[:end])[-1])

    def _is_bare_link(self, index: int) -> bool:
        """True for a short link that is no field's value, no date and no pasted address."""
        measured = self._measured
        is_link = measured.linked[index] > 0.9 and measured.lengths[index] <= _LONGEST_FACT
        is_value = measured.is_lead_in[index - 1] or measured.has_time[index]
        is_text = measured.levels[index] or measured.texts[index].startswith("http")
        return bool(is_link and not is_value and not is_text)

    def _is_tool(self, index: int, start: int, facts: Sequence[int] = ()) -> bool:
        """True in a menu, a button or a form, from `start` on, that holds none of the facts."""
        outline = self._outline
        is_short = self._measured.lengths[index] <= _LONGEST_FACT
        if is_short and is_named("tool", outline.openers[index]):
            return True
        for element in outline.ancestors(index):
            if outline.starts[element] < start:
                break
            # A form around a single value is a field that is edited in place.
            is_one_line = outline.ends[element] - outline.starts[element] == 1
            label = outline.labels[element]
            if is_named("tool", label) or (is_named("form", label) and not is_one_line):
                return self._holds_none(facts, element)
        return False

    def _join_fields(self, start: int, end: int) -> None:
        """Put each field's name and its value on one line, and drop those without a value."""
        blocks, kept, outline = self._blocks, self._kept, self._outline
        for name in np.flatnonzero((kept & self._measured.is_lead_in)[start : end - 1]) + start:
            field = outline.parents[outline.holders[name]]
            is_pair = (outline.starts[field], outline.ends[field]) == (name, name + 2)
            if outline.starts[field] == name and outline.ends[field] == name + 1:
                kept[name] = False
            elif is_pair and kept[name + 1] and type(blocks[name + 1]) is Paragraph:
                joined = [*spans_of(blocks[name]), Span(" "), *spans_of(blocks[name + 1])]
                blocks[name], kept[name + 1] = Paragraph(joined, blocks[name].nesting), False

    def _add_labels(self, shown: int, labels: list[str]) -> None:
        """Put the labels under the state. Trackers set them apart, among their controls."""
        state = self._blocks[shown]
        if labels and type(state) is Paragraph:
            line = Span(f"\nLabels: {', '.join(labels)}")
            self._blocks[shown] = Paragraph([*spans_of(state), line], state.nesting)
