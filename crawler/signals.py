"""Signals by which any component tells the run what the user must know."""

from scrapy.crawler import Crawler

# With `error`, an exception. The run stops, because going on would give a feed with silent holes.
run_failed = object()
# With `note`, a line for the closing summary.
noted = object()
# With `item`, the record of a page or file that has been gathered, and is not yet judged.
staged = object()


def fail_run(crawler: Crawler, error: BaseException) -> None:
    crawler.signals.send_catch_log(run_failed, error=error)


def add_note(crawler: Crawler, note: str) -> None:
    crawler.signals.send_catch_log(noted, note=note)
