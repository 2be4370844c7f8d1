"""`search`: the passages of a stored corpus that best answer a question."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError

from ....corpus.search.searcher import DEFAULT_LIMIT, Hit, Searcher, check_search_options
from ...deliver.feeds.json import JsonLinesExporter
from ..output import print_lines, printable, write_out
from ..parser import exits_on_run_error

_INDENT = "    "


class Command(ScrapyCommand):
    requires_crawler_process = False
    example = 'sitesheaf search state "What does a mooring cost?"'

    def syntax(self) -> str:
        return "STATE QUERY [--limit N] [--json]"

    def short_desc(self) -> str:
        return "Find the passages that answer a question, each with its citation"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--limit",
            type=int,
            default=DEFAULT_LIMIT,
            metavar="N",
            help=f"The most passages to show (default: {DEFAULT_LIMIT})",
        )
        parser.add_argument("--json", action="store_true", help="Write a line of JSON for each")

    @exits_on_run_error
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) < 2:
            raise UsageError("name a state folder, and then what to search for")
        query = " ".join(args[1:])
        try:
            check_search_options(query, opts.limit)
        except ValueError as error:
            raise UsageError(str(error)) from None
        hits = Searcher(Path(args[0]), _announce_indexing).search(query, opts.limit)
        if not hits:
            print("No passage has any of these words.", file=sys.stderr)
        if opts.json:
            exporter = JsonLinesExporter(sys.stdout.buffer, encoding="utf-8")
            self.exitcode = write_out(lambda: list(map(exporter.export_item, hits)))
        else:
            self.exitcode = print_lines(hit_lines(hits))


def hit_lines(hits: list[Hit]) -> Iterator[str]:
    """Yield the hits as lines for a terminal."""
    for number, hit in enumerate(hits, start=1):
        if number > 1:
            yield ""
        trail = dict.fromkeys(filter(None, (hit["title"], *hit["headings"], hit["part"])))
        lines = [f"[{number}] {' › '.join(trail)}", _INDENT + hit["url"], ""]
        lines += [_INDENT + line for line in hit["text"].splitlines()]
        yield from map(printable, lines)


def _announce_indexing() -> None:
    print("Indexing the corpus. Later searches index only what has changed.", file=sys.stderr)
