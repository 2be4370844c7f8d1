"""`search`: the passages of a stored corpus that best answer a question."""

import argparse
import os
import re
import signal
import sys
from collections.abc import Iterator
from pathlib import Path

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError

from ....corpus.search.searcher import DEFAULT_LIMIT, Hit, Searcher, check_search_options
from ...deliver.feeds.json import JsonLinesExporter
from ..parser import exits_on_run_error

# Harvested text must not be able to steer the terminal, or to reorder a citation.
_STEERING = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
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
        try:
            (_write_json if opts.json else _write_text)(hits)
            sys.stdout.flush()
        except BrokenPipeError:
            # Otherwise Python would report the same error again on its way out.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            self.exitcode = 128 + signal.SIGPIPE


def hit_lines(hits: list[Hit]) -> Iterator[str]:
    """Yield the hits as lines for a terminal."""
    for number, hit in enumerate(hits, start=1):
        if number > 1:
            yield ""
        trail = dict.fromkeys(filter(None, (hit["title"], *hit["headings"], hit["part"])))
        lines = [f"[{number}] {' › '.join(trail)}", _INDENT + hit["url"], ""]
        lines += [_INDENT + line for line in hit["text"].splitlines()]
        yield from (_STEERING.sub("", line).rstrip() for line in lines)


def _announce_indexing() -> None:
    print("Indexing the corpus. Later searches index only what has changed.", file=sys.stderr)


def _write_json(hits: list[Hit]) -> None:
    exporter = JsonLinesExporter(sys.stdout.buffer, encoding="utf-8")
    for hit in hits:
        exporter.export_item(hit)


def _write_text(hits: list[Hit]) -> None:
    text = "".join(f"{line}\n" for line in hit_lines(hits))
    sys.stdout.buffer.write(text.encode(sys.stdout.encoding, "replace"))
