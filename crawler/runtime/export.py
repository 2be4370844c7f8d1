"""The spider behind `export`. Going through a crawl gives it every feed and storage of Scrapy's."""

from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider

from ..items import Record
from ..outputs.chunks.stored import chunked_records
from ..outputs.feeds.extension import print_unless_feed
from ..outputs.feeds.rows import CHUNK_COLUMNS, RECORD_COLUMNS
from ..resources import Resources
from ..shared import shared
from ..state.corpus import Corpus
from ..state.database import read_state
from .outcome import Outcome
from .spider import ManagedSpider


class ExportSpider(ManagedSpider):
    name = "export"
    columns = RECORD_COLUMNS
    _records: Iterator[Record]
    _outcome: Outcome

    @classmethod
    def from_crawler(cls, crawler: Crawler, *_: Any, **given: Any) -> Self:
        spider, folder, since = super().from_crawler(crawler), Path(given["state"]), given["since"]
        corpus = Corpus(shared(crawler, Resources).enter_context(read_state(folder)), folder)
        spider._records = chunked_records(corpus, since, given["chunk_size"])
        if given["chunk_size"] or corpus.chunk_size:
            spider.columns = CHUNK_COLUMNS
        spider._outcome = outcome = shared(crawler, Outcome)
        if corpus.gap:
            outcome.alarms.append(corpus.gap)
            outcome.reason_to_keep_feeds = "The corpus is not whole"
        else:
            outcome.add_note(
                f"This is the corpus after run {corpus.run}. Next time, pass --since {corpus.run}."
            )
        # A night without changes must not leave the last night's changes in place.
        outcome.may_be_empty = since is not None
        # The records have been through the user's pipelines already.
        crawler.settings.set("ITEM_PIPELINES", {}, "cmdline")
        print_unless_feed(crawler.settings)
        return spider

    async def start(self) -> AsyncIterator[Record]:
        for record in self._records:
            # A stale record has its text, and a removal is what was asked for.
            is_whole = record.content or record.change == "removed"
            self._outcome.add_item(
                record.source, record.type, None if is_whole else record.error, False
            )
            yield record
        raise CloseSpider("finished")
