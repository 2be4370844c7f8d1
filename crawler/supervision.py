"""Run a crawl to its end, with an exit status and a summary that tell the truth."""

import logging
import os
import signal
import sys
from contextlib import suppress
from typing import Any, NoReturn

from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.exceptions import UsageError

from .errors import RunError
from .reporting.summary import summary
from .run import Run

logger = logging.getLogger(__name__)


def supervise(process: object, crawler: Crawler, arguments: dict[str, Any]) -> int:
    """The exit status."""
    if not isinstance(process, AsyncCrawlerProcess):
        raise UsageError("sitesheaf needs Scrapy's asyncio reactor; leave TWISTED_REACTOR alone")
    run = Run.of(crawler)
    _stop_on_signals(run)
    try:
        crawl_task = process.crawl(crawler, **arguments)
        process.start(install_signal_handlers=False)
        crawl_task.result()
    except (UsageError, RunError) as error:
        # The usage line that Scrapy would print says nothing about spider arguments.
        print(f"{crawler.spidercls.name}: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except Exception as error:
        logger.exception("Internal error")
        run.outcome.add_fault(f"The run stopped on an error: {error}")
    finally:
        run.close()
    _report(crawler, run)
    return run.outcome.exit_status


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
