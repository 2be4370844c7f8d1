"""Run a crawl to its end, print its summary, and return an exit status that reflects it."""

import asyncio
import logging
import signal
import sys
from typing import Any

from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.exceptions import UsageError

from ...corpus.errors import RunError
from ...formats.readers import BrokenReader
from ..addon import ManagedSpider, open_run
from ..components import Resources
from ..deliver.outcome import Outcome, summary
from ..processes import collect_seldom, exit_on_signal, on_stop_signal

logger = logging.getLogger(__name__)

_SECONDS_TO_TIDY_UP = 2


def supervise(process: object, crawler: Crawler, arguments: dict[str, Any]) -> int:
    """Run the crawl, and return its exit status."""
    if not isinstance(process, AsyncCrawlerProcess):
        raise UsageError("sitesheaf needs Scrapy's asyncio reactor; leave TWISTED_REACTOR alone")
    if not issubclass(crawler.spidercls, ManagedSpider):
        return _run_ordinary(process, crawler, arguments)
    collect_seldom()
    # Scrapy filters only in its handler, so it would build several unused records for each page.
    logging.getLogger("scrapy").setLevel(crawler.settings["LOG_LEVEL"])
    outcome, resources = open_run(crawler)
    _stop_on_signals(outcome, resources, crawler.settings["LOG_FILE"])
    try:
        crawl_task = process.crawl(crawler, **arguments)
        process.start(install_signal_handlers=False)
        crawl_task.result()
    except (UsageError, RunError, BrokenReader) as error:
        # The usage line that Scrapy would print says nothing about spider arguments.
        _print_ending(crawler, f"{crawler.spidercls.name}: {error}", has_failed=True)
        return 2 if isinstance(error, UsageError) else 1
    except Exception as error:
        logger.exception("Internal error")
        outcome.add_fault(f"The run stopped on an error: {error}")
    finally:
        resources.close()
    _report(crawler, outcome)
    return outcome.exit_status


def _run_ordinary(process: AsyncCrawlerProcess, crawler: Crawler, arguments: dict[str, Any]) -> int:
    """Run a user's own spider as Scrapy does, but return 1 if it logged an error."""
    crawl_task = process.crawl(crawler, **arguments)
    process.start()
    crawl_task.result()
    errors = ("spider_exceptions/", "feedexport/failed_count/", "log_count/ERROR")
    return int(any(name.startswith(errors) for name in crawler.stats.get_stats()))


def _report(crawler: Crawler, outcome: Outcome) -> None:
    quiet = not crawler.settings.getbool("LOG_ENABLED") and not outcome.exit_status
    if not quiet and not outcome.signal:
        _print_ending(crawler, summary(crawler.spidercls.name, outcome), bool(outcome.exit_status))


def _print_ending(crawler: Crawler, text: str, has_failed: bool) -> None:
    print(text, file=sys.stderr)
    # Scrapyd shows a job's log, but neither its standard error nor its exit status.
    if crawler.settings["LOG_FILE"]:
        level, verdict = (logging.ERROR, "failed") if has_failed else (logging.WARNING, "finished")
        logger.log(level, "The run %s. %s", verdict, text)


def _stop_on_signals(outcome: Outcome, resources: Resources, log_file: str | None) -> None:
    """Make a signal end the run at once. The store and the feeds are safe at any moment."""
    loop = asyncio.get_event_loop()

    def on_signal(number: int) -> None:
        # Clean up in the event loop: the interrupted code may hold a lock that cleaning up needs.
        if not outcome.signal:
            outcome.signal = number
            signal.signal(signal.SIGALRM, lambda *_: exit_on_signal(number, log_file))
            signal.alarm(_SECONDS_TO_TIDY_UP)
            if not loop.is_closed():
                loop.call_soon_threadsafe(tidy_up, number)

    def tidy_up(number: int) -> None:
        try:
            resources.close()
        finally:
            exit_on_signal(number, log_file)

    on_stop_signal(on_signal)
