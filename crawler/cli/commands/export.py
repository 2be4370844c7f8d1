"""`export`: the stored corpus as a feed or a folder, with no network."""

import argparse
import sys
from collections.abc import AsyncIterator, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar, Self

from scrapy.commands import BaseRunSpiderCommand
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, UsageError

from ....corpus.calls import Export
from ....corpus.errors import RunError
from ....corpus.markdown_folder import mirror
from ....corpus.merging import StateRecord
from ....corpus.moments import HELP
from ....corpus.records import REMOVED, Record, timestamp
from ....corpus.snapshots import Snapshots, open_for_cursor, open_snapshots
from ...addon import ManagedSpider
from ...components import Resources, shared
from ...deliver.feeds import BRIEF_EXPORTERS
from ...deliver.feeds.brief import BRIEF_COLUMNS, BriefRow, brief_row
from ...deliver.feeds.extension import print_unless_feed
from ...deliver.feeds.rows import CHUNK_COLUMNS, RECORD_COLUMNS
from ...deliver.outcome import Outcome
from ..listings import ListedCommand
from ..state_command import NAME_ONE_CORPUS, show_failure
from ..supervision import supervise

_NOT_WHOLE = "The corpus is not whole"


class Command(ListedCommand, BaseRunSpiderCommand):
    requires_project = True
    # It brings its own spider, so the project's need not be imported.
    default_settings: ClassVar = {"SPIDER_LOADER_CLASS": "scrapy.spiderloader.DummySpiderLoader"}

    def syntax(self) -> str:
        return (
            "CORPUS [--since WHEN | --at WHEN] [--chunk-size N | --brief] (-O FILE | --folder DIR)"
        )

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
            "--brief",
            action="store_true",
            help=f"Only a few columns, for people: {', '.join(BRIEF_COLUMNS)}",
        )
        parser.add_argument(
            "--folder",
            metavar="DIR",
            help="Keep a Markdown file for each record there, instead of writing a feed",
        )

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        try:
            self._export(args, opts)
        except RunError as error:
            self.exitcode = show_failure(self.name, error)

    def _export(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1 or opts.spargs:
            raise UsageError(NAME_ONE_CORPUS)
        try:
            export = Export.parse(args[0], opts.since, opts.at, opts.chunk_size)
        except ValueError as error:
            raise UsageError(str(error)) from None
        if opts.brief and (opts.chunk_size or opts.folder is not None):
            raise UsageError(
                "--brief gives a row for each record, so it takes no --chunk-size or --folder"
            )
        if opts.folder is not None:
            self._write_folder(Path(args[0]), export, opts)
            return
        assert self.crawler_process
        crawler = self.crawler_process.create_crawler(ExportSpider)
        arguments = {"export": export, "is_brief": opts.brief}
        self.exitcode = supervise(self.crawler_process, crawler, arguments)

    def _write_folder(self, corpus: Path, export: Export, opts: argparse.Namespace) -> None:
        if not opts.folder.strip():
            raise UsageError("--folder is empty; name a folder")
        if opts.output or opts.overwrite_output or opts.since or opts.at or opts.chunk_size:
            raise UsageError(
                "--folder keeps the whole current corpus as whole records, "
                "so it takes no feed, --since, --at or --chunk-size"
            )
        # Also for an only state in a jobs file, so that a second job moves no file.
        has_subfolders = export.states[0].folder != corpus.expanduser()
        with open_snapshots(export.states) as snapshots:
            counts = mirror(snapshots, Path(opts.folder), has_subfolders)
            runs = _named_runs(snapshots, export)
        totals = ", ".join(
            f"{counts[name]:,} {name}" for name in ("written", "unchanged", "deleted")
        )
        print(f"Files in {opts.folder} after {runs}: {totals}", file=sys.stderr)
        snapshots.check()


def _named_runs(snapshots: Snapshots, export: Export) -> str:
    runs = {each.state.name: export.run_of(each.corpus) for each in snapshots.readable}
    named = (
        f"run {run} of {name}" if snapshots.is_several else f"run {run}"
        for name, run in runs.items()
        if run
    )
    return ", ".join(named) or "no run"


class ExportSpider(ManagedSpider):
    """Yields the stored records. As a spider, it gets all of Scrapy's feeds and storages."""

    name = "export"
    columns = RECORD_COLUMNS
    has_network = False
    _export: Export
    _is_brief: bool
    _records: Iterator[StateRecord]
    _outcome: Outcome

    @classmethod
    def from_crawler(cls, crawler: Crawler, *_: Any, **given: Any) -> Self:
        spider = super().from_crawler(crawler)
        spider._export = export = given["export"]
        snapshots = shared(crawler, Resources).enter_context(open_for_cursor(export.states))
        spider._records = export.records(snapshots)
        spider._is_brief = given["is_brief"]
        if spider._is_brief:
            spider.columns = BRIEF_COLUMNS
            crawler.settings["FEED_EXPORTERS"].update(BRIEF_EXPORTERS, "cmdline")
        elif export.chunk_size or any(each.corpus.chunk_size for each in snapshots.readable):
            spider.columns = CHUNK_COLUMNS
        spider._outcome = outcome = shared(crawler, Outcome)
        _describe(snapshots, export, outcome)
        # An empty feed must replace the old one, or the last night's changes would be read twice.
        outcome.may_be_empty = export.since is not None
        # The records have been through the user's pipelines already.
        crawler.settings.set("ITEM_PIPELINES", {}, "cmdline")
        print_unless_feed(crawler.settings)
        return spider

    async def start(self) -> AsyncIterator[Record | BriefRow]:
        for found in self._records:
            record = found.record
            # A stale record has its text, and a removal is what was asked for.
            is_whole = record.content or record.change == REMOVED
            self._outcome.add_item(
                record.source, record.type, None if is_whole else record.error, False
            )
            if self._is_brief:
                yield brief_row(record, found.snapshot.corpus.is_markdown)
            else:
                yield self._export.chunked(found)
        raise CloseSpider("finished")


def _describe(snapshots: Snapshots, export: Export, outcome: Outcome) -> None:
    """Note what the feed holds and lacks, and whether it may replace an existing one."""
    corpora = [each.corpus for each in snapshots.readable]
    heading = f"This is the corpus after {_named_runs(snapshots, export)}."
    if why_incomplete := corpora[0].why_incomplete:
        outcome.alarms.append(why_incomplete)
        outcome.reason_to_keep_feeds = _NOT_WHOLE
    elif snapshots.problems:
        outcome.alarms += snapshots.errors
        if isinstance(export.since, datetime):
            # A later time would skip the changes of the state that was left out.
            cursor = min(timestamp(export.since), snapshots.cursor())
            outcome.add_note(f"Some changes are missing. Next time, pass --since {cursor}")
        else:
            outcome.reason_to_keep_feeds = _NOT_WHOLE
    elif export.at is None:
        # A restored state gives its runs the same numbers again, but never the same times.
        outcome.add_note(f"{heading} Next time, pass --since {snapshots.cursor()}")
    else:
        outcome.add_note(heading)
    if export.at is not None:
        runs = ((corpus, export.run_of(corpus)) for corpus in corpora)
        if erased := sum(corpus.history.count_erased(run) for corpus, run in runs if run):
            outcome.add_note(f"Left out, as their texts are no longer kept: {erased:,}")
