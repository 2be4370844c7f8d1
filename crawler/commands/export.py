"""`export`: the stored corpus as a feed, with no network."""

import argparse

from scrapy.commands import BaseRunSpiderCommand
from scrapy.exceptions import UsageError

from ..runtime.export import ExportSpider
from ..runtime.supervision import supervise


class Command(BaseRunSpiderCommand):
    requires_project = True

    def syntax(self) -> str:
        return "STATE [--since RUN] -O FILE"

    def short_desc(self) -> str:
        return "Write the corpus in a state folder as a feed, with no network"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--since",
            type=int,
            metavar="RUN",
            help="only what was added, changed or removed after it",
        )

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1 or opts.spargs:
            raise UsageError("name one state folder")
        if opts.since is not None and opts.since < 0:
            raise UsageError("--since takes a run's number, or 0 for everything")
        assert self.crawler_process
        crawler = self.crawler_process.create_crawler(ExportSpider)
        self.exitcode = supervise(
            self.crawler_process, crawler, {"state": args[0], "since": opts.since}
        )
