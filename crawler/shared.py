"""The few objects that the components of one crawl share, found by their class.

Scrapy builds each component from the crawler alone. Its `from_crawler` looks up here what the
component's constructor takes.
"""

from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from scrapy.crawler import Crawler

Value = TypeVar("Value")

_by_crawler: WeakKeyDictionary[Crawler, dict[type, Any]] = WeakKeyDictionary()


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
