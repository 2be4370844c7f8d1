"""`crawl`, with an exit status and a summary that tell the truth."""

import argparse
import logging
import os
import signal
import sys
from contextlib import suppress
from difflib import get_close_matches
from typing import NoReturn

from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.exceptions import UsageError

from ..errors import RunError
from ..reporting.summary import summary
from ..run import Run

logger = logging.getLogger(__name__)


class Command(crawl.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        process = self.crawler_process
        if not isinstance(process, AsyncCrawlerProcess):
            raise UsageError(
                "sitesheaf needs Scrapy's asyncio reactor; leave TWISTED_REACTOR alone"
            )
        crawler = self._create_crawler(_spider_name(args, process.spider_loader.list()))
        run = Run.of(crawler)
        _stop_on_signals(run)
        try:
            crawl_task = process.crawl(crawler, **opts.spargs)
            process.start(install_signal_handlers=False)
            crawl_task.result()
        except UsageError as error:
            # The usage line that Scrapy would print says nothing about spider arguments.
            print(f"{args[0]}: {error}", file=sys.stderr)
            sys.exit(2)
        except RunError as error:
            print(f"{args[0]}: {error}", file=sys.stderr)
            sys.exit(1)
        except Exception as error:
            logger.exception("Internal error")
            run.outcome.add_fault(f"The run stopped on an error: {error}")
        finally:
            run.close()
        _report(crawler, run)
        self.exitcode = run.outcome.exit_status


def _spider_name(args: list[str], known: list[str]) -> str:
    choices = ", ".join(sorted(known))
    if not args:
        raise UsageError(f"name a spider: {choices}")
    if len(args) > 1:
        raise UsageError("name one spider, and write its arguments as -a NAME=VALUE")
    if args[0] not in known:
        nearest = get_close_matches(args[0], known, n=1)
        hint = f"did you mean {nearest[0]}?" if nearest else f"choose from {choices}"
        raise UsageError(f"no spider is called {args[0]}; {hint}")
    return args[0]


def _report(crawler: Crawler, run: Run) -> None:
    quiet = not crawler.settings.getbool("LOG_ENABLED") and not run.outcome.exit_status
    if not quiet and not run.outcome.signal:
        print(summary(crawler.spidercls.name, run.outcome), file=sys.stderr)


def _stop_on_signals(run: Run) -> None:
    """Stop at once. The store and the feeds are safe at every moment, so nothing needs draining."""

    def stop(number: int, _frame: object) -> NoReturn:
        try:
            run.close()
            with suppress(OSError):
                os.write(2, f"Stopped by {signal.Signals(number).name}.\n".encode())
        finally:
            os._exit(128 + number)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # nohup and background jobs ask for some to be ignored.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)
