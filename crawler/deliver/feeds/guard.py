"""Keep a harvest without state from writing a maintenance page over a good feed.

Such a run has no stored texts, so the feed that it is about to replace is all it can compare with.
"""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from textwrap import shorten
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedSlot

from ....corpus.records import Record, has_text
from ....corpus.similarity import phrases_in, resemblance, share_within, words_in
from ....formats.text.characters import well_formed
from ...components import Resources, shared
from ...links.scope import Reach, Scope
from ..outcome import Outcome
from .extension import Feeds
from .reading import read_texts
from .storage import AtomicFileStorage

logger = logging.getLogger(__name__)

# Characters. Enough to tell what a page is about, at a cost that does not grow with it.
_OPENING = 10_000
_FEWEST_LOST, _LOST_SHARE = 5, 0.25
# A text lives on if this share of its phrases does, or if this share of the new ones is from it.
_KEPT_SHARE, _EXCERPT_SHARE = 0.5, 0.9
# A notice may name the page or the request, so its copies need not be equal.
_SAME_NOTICE = 0.6
_FEWEST_COPIES = 3
_UNWANTED = (Reach.EXCLUDED, Reach.NOT_INCLUDED, Reach.LINKS_ONLY)


class FeedGuard:
    """Notes what a run delivers, and compares it with each local feed that it would replace."""

    def __init__(self, crawler: Crawler, scope: Scope) -> None:
        self._crawler, self._scope = crawler, scope
        self._outcome = shared(crawler, Outcome)
        crawler.signals.connect(self._note, signals.item_scraped)

    def check(self) -> None:
        """Give the outcome an alarm, and a reason to keep the feeds, if the site seems replaced."""
        for slot, storage in self._old_feeds:
            try:
                alarm = self._alarm(slot, storage)
            except Exception as error:
                # Each format's library has errors of its own for a damaged or foreign file.
                logger.info("%s cannot be read as a feed, so it is replaced: %r", slot.uri, error)
                continue
            if alarm:
                self._outcome.alarms.append(alarm)
                self._outcome.reason_to_keep_feeds = "The site shows other content"
                return

    @cached_property
    def _old_feeds(self) -> list[tuple[FeedSlot, AtomicFileStorage]]:
        feeds = self._crawler.get_extension(Feeds)
        return [
            (slot, slot.storage)
            for slot in (feeds.slots if feeds else ())
            if isinstance(slot.storage, AtomicFileStorage) and slot.storage.replaces_feed
        ]

    @cached_property
    def _delivered(self) -> sqlite3.Connection:
        """Open a table of this run's texts. It is on disk, since a corpus may not fit in memory."""
        database = sqlite3.connect("")
        database.execute("CREATE TABLE texts (source TEXT PRIMARY KEY, text TEXT)")
        return shared(self._crawler, Resources).enter_context(closing(database))

    def _note(self, item: Any) -> None:
        if self._old_feeds and isinstance(item, Record):
            text = item.content[:_OPENING] if has_text(item) else ""
            row = well_formed(str(item.source)), well_formed(text)
            self._delivered.execute("INSERT OR REPLACE INTO texts VALUES (?, ?)", row)

    def _text(self, source: str) -> str | None:
        """Return the start of what this run has for a source, or None if it has no record."""
        row = self._delivered.execute("SELECT text FROM texts WHERE source = ?", (source,))
        return next((text for (text,) in row), None)

    def _alarm(self, slot: FeedSlot, storage: AtomicFileStorage) -> str | None:
        def old_texts() -> Iterator[tuple[str, str]]:
            with storage.open_old() as file:
                for source, content in read_texts(file, slot.feed_options):
                    yield source, content[:_OPENING]

        if not (replaced := self._replaced_starts(old_texts())):
            return None
        lost, total = self._count_lost(old_texts(), [*replaced.values(), *self._repeated_text()])
        if lost < _FEWEST_LOST or lost <= _LOST_SHARE * total:
            return None
        start, text = next(iter(replaced.items()))
        seen = f'now says "{shorten(text, 100, placeholder="…")}"' if text else "now has no text"
        return (
            f"{start} {seen}, and {lost:,} of the {total:,} texts in {slot.uri} are missing or "
            "have come to say the same. If this is maintenance, run again later. If the change is "
            "real, run once with --accept-changes."
        )

    def _replaced_starts(self, old_texts: Iterator[tuple[str, str]]) -> dict[str, str]:
        """Return the new text of each start URL whose old one is gone."""
        unseen = {url: text for url in self._scope.starts if (text := self._text(url)) is not None}
        replaced = {}
        # A start URL sorts before the pages below it, so most nights read one record.
        while unseen and (found := next(old_texts, None)):
            source, old = found
            if (new := unseen.pop(source, None)) is not None and _is_replaced(old, new):
                replaced[source] = new
        return replaced

    def _repeated_text(self) -> list[str]:
        """Return the text that most pages have, if any: their notice may not be the start's."""
        query = (
            "SELECT text FROM texts WHERE text != '' GROUP BY text HAVING count(*) >= ?"
            " ORDER BY count(*) DESC LIMIT 1"
        )
        return [text for (text,) in self._delivered.execute(query, (_FEWEST_COPIES,))]

    def _count_lost(
        self, old_texts: Iterator[tuple[str, str]], notices: list[str]
    ) -> tuple[int, int]:
        """Return how many of the old texts are missing or have become a notice, and their total."""
        notice_words = set(map(words_in, notices))
        lost = total = 0
        for source, old in old_texts:
            total += 1
            if (new := self._text(source)) is None:
                # What a limit or a glob leaves out is not missed.
                lost += not self._outcome.stop and self._scope.reach(source) not in _UNWANTED
            elif _is_replaced(old, new):
                words = words_in(new)
                lost += not words or any(
                    resemblance(words, notice) >= _SAME_NOTICE for notice in notice_words
                )
        return lost, total


def _is_replaced(old: str, new: str) -> bool:
    """True if `new` is another text. An edit, or another `format` or `keep`, is not."""
    before, after = phrases_in(old), phrases_in(new)
    if not (before and after):
        before, after = words_in(old), words_in(new)
    is_kept = before == after or share_within(before, after) >= _KEPT_SHARE
    return not is_kept and share_within(after, before) < _EXCERPT_SHARE
