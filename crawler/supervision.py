"""Run a crawl to its end, with an exit status and a summary that tell the truth."""

import asyncio
import logging
import os
import signal
import sys
from typing import Any, NoReturn

from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.exceptions import UsageError

from .errors import RunError
from .garbage import collect_seldom
from .reporting.summary import summary
from .run import Run

logger = logging.getLogger(__name__)

_SECONDS_TO_TIDY_UP = 2


def supervise(process: object, crawler: Crawler, arguments: dict[str, Any]) -> int:
    """The exit status."""
    if not isinstance(process, AsyncCrawlerProcess):
        raise UsageError("sitesheaf needs Scrapy's asyncio reactor; leave TWISTED_REACTOR alone")
    collect_seldom()
    run = Run.of(crawler)
    _stop_on_signals(run, crawler.settings["LOG_FILE"])
    try:
        crawl_task = process.crawl(crawler, **arguments)
        process.start(install_signal_handlers=False)
        crawl_task.result()
    except (UsageError, RunError) as error:
        # The usage line that Scrapy would print says nothing about spider arguments.
        _tell(crawler, f"{crawler.spidercls.name}: {error}", has_failed=True)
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
        _tell(crawler, summary(crawler.spidercls.name, run.outcome), bool(run.outcome.exit_status))


def _tell(crawler: Crawler, text: str, has_failed: bool) -> None:
    print(text, file=sys.stderr)
    # Scrapyd shows a job's log, but neither its standard error nor its exit status.
    if crawler.settings["LOG_FILE"]:
        level, verdict = (logging.ERROR, "failed") if has_failed else (logging.WARNING, "finished")
        logger.log(level, "The run %s. %s", verdict, text)


def _stop_on_signals(run: Run, log_file: str | None) -> None:
    """Stop at once. The store and the feeds are safe at every moment, so nothing needs draining."""

    loop = asyncio.get_event_loop()

    def on_signal(number: int, _frame: object) -> None:
        # The interrupted code may hold a lock that tidying up needs, so that waits for the loop.
        if not run.outcome.signal:
            run.outcome.signal = number
            signal.signal(signal.SIGALRM, lambda *_: _leave(number, log_file))
            signal.alarm(_SECONDS_TO_TIDY_UP)
            if not loop.is_closed():
                loop.call_soon_threadsafe(tidy_up, number)

    def tidy_up(number: int) -> None:
        try:
            run.close()
        finally:
            _leave(number, log_file)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # nohup and background jobs ask for some to be ignored.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, on_signal)


def _leave(number: int, log_file: str | None) -> NoReturn:
    # The signal may have come in the middle of a buffered write.
    notice = f"Stopped by {signal.Signals(number).name}.\n".encode()
    try:
        if log_file:
            os.write(os.open(log_file, os.O_WRONLY | os.O_APPEND), notice)
        os.write(2, notice)
    finally:
        os._exit(128 + number)
