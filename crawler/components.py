"""The few objects that the components of one crawl share, found by their class.

Scrapy builds each component from the crawler alone. Its `from_crawler` looks up here what the
component's constructor takes.
"""

from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from scrapy.crawler import Crawler

Value = TypeVar("Value")

_by_crawler: WeakKeyDictionary[Crawler, dict[type, Any]] = WeakKeyDictionary()

# With `error`, an exception. The run stops, because going on would give a feed with silent holes.
run_failed = object()
# With `note`, a line for the closing summary.
noted = object()
# With `item`, the record of a page or file that has been gathered, and is not yet judged.
staged = object()


def share(crawler: Crawler, kind: type[Value], value: Value) -> Value:
    _by_crawler.setdefault(crawler, {})[kind] = value
    return value


def find(crawler: Crawler, kind: type[Value]) -> Value | None:
    return _by_crawler.get(crawler, {}).get(kind)


def shared(crawler: Crawler, kind: type[Value]) -> Value:
    """The crawl's instance; one made without arguments, if none has been shared yet."""
    found = find(crawler, kind)
    return share(crawler, kind, kind()) if found is None else found


def required(crawler: Crawler, kind: type[Value]) -> Value:
    """The instance that the spider has shared."""
    return _by_crawler[crawler][kind]


class Resources(ExitStack):
    @cached_property
    def scratch(self) -> Path:
        folder = TemporaryDirectory(prefix="sitesheaf-", ignore_cleanup_errors=True)
        return Path(self.enter_context(folder))


def fail_run(crawler: Crawler, error: BaseException) -> None:
    crawler.signals.send_catch_log(run_failed, error=error)


def add_note(crawler: Crawler, note: str) -> None:
    crawler.signals.send_catch_log(noted, note=note)
