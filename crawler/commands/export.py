"""`export`: the stored corpus as a feed, with no network."""

import argparse
from collections.abc import AsyncIterator
from contextlib import closing
from pathlib import Path
from typing import Any, Self

from scrapy import Spider
from scrapy.commands import BaseRunSpiderCommand
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, UsageError

from ..feeds.extension import print_unless_feed
from ..items import Record
from ..run import Run
from ..state.database import open_snapshot
from ..state.records import Records
from ..supervision import supervise


class _ExportSpider(Spider):
    """Going through a crawl gives `export` every kind of feed and storage that Scrapy has."""

    name = "export"
    records: Records

    @classmethod
    def from_crawler(cls, crawler: Crawler, *_: Any, **given: Any) -> Self:
        spider, run = super().from_crawler(crawler), Run.of(crawler)
        run.state_folder = Path(given["state"])
        database = run.resources.enter_context(closing(open_snapshot(run.state_folder)))
        spider.records = Records(database)
        print_unless_feed(crawler.settings)
        return spider

    async def start(self) -> AsyncIterator[Record]:
        outcome = Run.of(self.crawler).outcome
        for record in self.records.feed():
            # A stale record has its text, which is all that an export is after.
            outcome.add_item(
                record.source, record.type, None if record.content else record.error, False
            )
            yield record
        raise CloseSpider("finished")


class Command(BaseRunSpiderCommand):
    requires_project = True

    def syntax(self) -> str:
        return "STATE -O FILE"

    def short_desc(self) -> str:
        return "Write the corpus in a state folder as a feed, with no network"

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1 or opts.spargs:
            raise UsageError("name one state folder")
        crawler = self._create_crawler(_ExportSpider)
        self.exitcode = supervise(self.crawler_process, crawler, {"state": args[0]})
