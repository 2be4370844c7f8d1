"""`schedule`: run the jobs of a TOML file at their times."""

import argparse
import logging
import os
import sys
from contextlib import suppress
from pathlib import Path

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError

from ..listings import ListedCommand


class Command(ListedCommand, ScrapyCommand):
    requires_crawler_process = False

    def syntax(self) -> str:
        return "JOBS.toml [--once]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--once", action="store_true", help="Run every job now, then exit")

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        from ..jobs import read_jobs
        from ..scheduler import Runner

        if len(args) != 1 or self.settings is None:
            raise UsageError("name one jobs file")
        logging.getLogger("apscheduler").setLevel(logging.ERROR)
        path = Path(args[0]).expanduser().absolute()
        # Paths in the file are relative to it, wherever cron or systemd starts us.
        with suppress(OSError):
            os.chdir(path.parent)
        try:
            runner = Runner(read_jobs(path, self.settings, needs_cron=not opts.once))
        except UsageError as error:
            print(
                *(f"{args[0]}: {line}" for line in str(error).splitlines()),
                sep="\n",
                file=sys.stderr,
            )
            sys.exit(2)
        if opts.once:
            self.exitcode = runner.run_once()
        else:
            runner.run_until_stopped()
