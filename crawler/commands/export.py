"""`export`: the stored corpus as a feed or a folder, with no network."""

import argparse
import sys
from pathlib import Path

from scrapy.commands import BaseRunSpiderCommand
from scrapy.exceptions import UsageError

from ..errors import RunError
from ..outputs.folder.mirror import mirror
from ..runtime.export import ExportSpider
from ..runtime.supervision import supervise
from ..state.corpus import open_corpus


class Command(BaseRunSpiderCommand):
    requires_project = True
    example = "sitesheaf export state --since 3 -O changes.jsonl"

    def syntax(self) -> str:
        return "STATE [--since RUN] [--chunk-size N] (-O FILE | --folder DIR)"

    def short_desc(self) -> str:
        return "Write a state's corpus as a feed or as Markdown files, with no network"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--since",
            type=int,
            metavar="RUN",
            help="Only what was added, changed or removed after it",
        )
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

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1 or opts.spargs:
            raise UsageError("name one state folder")
        if opts.since is not None and opts.since < 0:
            raise UsageError("--since takes a run's number, or 0 for everything")
        if opts.chunk_size is not None and opts.chunk_size < 1:
            raise UsageError("--chunk-size takes a number of characters, such as 1500")
        if opts.folder is not None:
            self._write_folder(Path(args[0]), opts)
            return
        assert self.crawler_process
        crawler = self.crawler_process.create_crawler(ExportSpider)
        arguments = {"state": args[0], "since": opts.since, "chunk_size": opts.chunk_size}
        self.exitcode = supervise(self.crawler_process, crawler, arguments)

    def _write_folder(self, state: Path, opts: argparse.Namespace) -> None:
        if not opts.folder.strip():
            raise UsageError("--folder is empty; name a folder")
        if opts.output or opts.overwrite_output or opts.since is not None or opts.chunk_size:
            raise UsageError(
                "--folder keeps the whole corpus as whole records, "
                "so it takes no feed, --since or --chunk-size"
            )
        try:
            with open_corpus(state) as corpus:
                counts = mirror(corpus, Path(opts.folder))
        except RunError as error:
            print(f"export: {error}", file=sys.stderr)
            self.exitcode = 1
            return
        told = ", ".join(f"{counts[name]:,} {name}" for name in ("written", "unchanged", "deleted"))
        print(f"Files in {opts.folder} after run {corpus.run}: {told}", file=sys.stderr)
