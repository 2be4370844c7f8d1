"""How the components of one crawl find each other, and tell the run what the user must know.

Scrapy builds each component from the crawler alone. So the spider shares a few objects, by their
class, and each component's `from_crawler` looks up those that it needs.
"""

from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from scrapy.crawler import Crawler

Value = TypeVar("Value")

# Signals. `run_failed` carries an `error` and stops the run, whose feeds would otherwise have
# silent holes. `note_added` carries a `note` for the summary. `item_staged` carries the `item`
# of a page or file that has been gathered, and is not yet judged.
run_failed = object()
note_added = object()
item_staged = object()

_by_crawler: WeakKeyDictionary[Crawler, dict[type, Any]] = WeakKeyDictionary()


class Resources(ExitStack):
    """The files, locks and processes that must be released when a crawl ends, however it ends."""

    @cached_property
    def scratch(self) -> Path:
        folder = TemporaryDirectory(prefix="sitesheaf-", ignore_cleanup_errors=True)
        return Path(self.enter_context(folder))


def share(crawler: Crawler, kind: type[Value], value: Value) -> Value:
    _by_crawler.setdefault(crawler, {})[kind] = value
    return value


def shared(crawler: Crawler, kind: type[Value]) -> Value:
    """Return the crawl's instance of a class. Raises LookupError if none has been shared."""
    if (found := find_shared(crawler, kind)) is None:
        raise LookupError(f"The spider has not shared a {kind.__name__}.")
    return found


def find_shared(crawler: Crawler, kind: type[Value]) -> Value | None:
    """Like `shared`, for what only some spiders have, such as a gatherer."""
    return _by_crawler.get(crawler, {}).get(kind)


def fail_run(crawler: Crawler, error: BaseException) -> None:
    crawler.signals.send_catch_log(run_failed, error=error)


def add_note(crawler: Crawler, note: str) -> None:
    crawler.signals.send_catch_log(note_added, note=note)
