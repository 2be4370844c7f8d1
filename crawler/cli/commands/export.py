"""`export`: the stored corpus as a feed or a folder, with no network."""

import argparse
import sys
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any, Self

from scrapy.commands import BaseRunSpiderCommand
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, UsageError

from ....corpus.calls import Export
from ....corpus.markdown_folder import mirror
from ....corpus.moments import HELP
from ....corpus.records import REMOVED, Record
from ....corpus.store.corpus import Corpus, open_corpus
from ....corpus.store.database import read_state
from ...addon import ManagedSpider
from ...components import Resources, shared
from ...deliver.feeds.extension import print_unless_feed
from ...deliver.feeds.rows import CHUNK_COLUMNS, RECORD_COLUMNS
from ...deliver.outcome import Outcome
from ..parser import exits_on_run_error
from ..supervision import supervise


class Command(BaseRunSpiderCommand):
    requires_project = True
    example = "sitesheaf export state --since 1d -O changes.jsonl"

    def syntax(self) -> str:
        return "STATE [--since WHEN | --at WHEN] [--chunk-size N] (-O FILE | --folder DIR)"

    def short_desc(self) -> str:
        return "Write a state's corpus as a feed or as Markdown files, with no network"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--since", metavar="WHEN", help=f"Only what was added, changed or removed after {HELP}"
        )
        parser.add_argument("--at", metavar="WHEN", help="The corpus as it was then")
        parser.add_argument(
            "--chunk-size",
            type=int,
            metavar="N",
            help="The most characters in a chunk (default: the latest run's chunk_size)",
        )
        parser.add_argument(
            "--folder",
            metavar="DIR",
            help="Keep a Markdown file for each record there, instead of writing a feed",
        )

    @exits_on_run_error
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1 or opts.spargs:
            raise UsageError("name one state folder")
        try:
            export = Export.parse(opts.since, opts.at, opts.chunk_size)
        except ValueError as error:
            raise UsageError(str(error)) from None
        if opts.folder is not None:
            self._write_folder(Path(args[0]), opts)
            return
        assert self.crawler_process
        crawler = self.crawler_process.create_crawler(ExportSpider)
        arguments = {"state": args[0], "export": export}
        self.exitcode = supervise(self.crawler_process, crawler, arguments)

    def _write_folder(self, state: Path, opts: argparse.Namespace) -> None:
        if not opts.folder.strip():
            raise UsageError("--folder is empty; name a folder")
        if opts.output or opts.overwrite_output or opts.since or opts.at or opts.chunk_size:
            raise UsageError(
                "--folder keeps the whole current corpus as whole records, "
                "so it takes no feed, --since, --at or --chunk-size"
            )
        with open_corpus(state) as corpus:
            counts = mirror(corpus, Path(opts.folder))
        totals = ", ".join(
            f"{counts[name]:,} {name}" for name in ("written", "unchanged", "deleted")
        )
        print(f"Files in {opts.folder} after run {corpus.run}: {totals}", file=sys.stderr)


class ExportSpider(ManagedSpider):
    """Yields the stored records. As a spider, it gets all of Scrapy's feeds and storages."""

    name = "export"
    columns = RECORD_COLUMNS
    has_network = False
    _records: Iterator[Record]
    _outcome: Outcome

    @classmethod
    def from_crawler(cls, crawler: Crawler, *_: Any, **given: Any) -> Self:
        spider, folder = super().from_crawler(crawler), Path(given["state"])
        export: Export = given["export"]
        corpus = Corpus(shared(crawler, Resources).enter_context(read_state(folder)), folder)
        spider._records = export.records(corpus)
        if export.chunk_size or corpus.chunk_size:
            spider.columns = CHUNK_COLUMNS
        spider._outcome = outcome = shared(crawler, Outcome)
        if corpus.why_incomplete:
            outcome.alarms.append(corpus.why_incomplete)
            outcome.reason_to_keep_feeds = "The corpus is not whole"
        elif export.at is None:
            # A restored state gives its runs the same numbers again, but never the same times.
            advice = f"Next time, pass --since {corpus.judged}"
            outcome.add_note(f"This is the corpus after run {corpus.run}. {advice}")
        else:
            outcome.add_note(f"This is the corpus after run {(run := corpus.run_at(export.at))}.")
            if erased := corpus.history.count_erased(run):
                outcome.add_note(f"Left out, as their texts are no longer kept: {erased:,}")
        # An empty feed must replace the old one, or the last night's changes would be read twice.
        outcome.may_be_empty = export.since is not None
        # The records have been through the user's pipelines already.
        crawler.settings.set("ITEM_PIPELINES", {}, "cmdline")
        print_unless_feed(crawler.settings)
        return spider

    async def start(self) -> AsyncIterator[Record]:
        for record in self._records:
            # A stale record has its text, and a removal is what was asked for.
            is_whole = record.content or record.change == REMOVED
            self._outcome.add_item(
                record.source, record.type, None if is_whole else record.error, False
            )
            yield record
        raise CloseSpider("finished")
