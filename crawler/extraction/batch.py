"""Several small jobs as one, since a small page costs nearly as much to hand over as to read."""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ...formats.errors import ExtractionError
from .payloads import Payload

_MOST_JOBS = 10
_FULL_SIZE = 400_000
_BACKLOG = 2 * _FULL_SIZE
# Far more than such jobs need. A batch that fails in any way is done again job by job.
SECONDS = 3
_LARGEST_PAGE = 300_000


class Call(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    @property
    def page_size(self) -> float:
        """In bytes; infinite unless it is for a web page, whose size tells how long it takes."""
        payload = next(iter(self.arguments), None)
        if isinstance(payload, Payload) and payload.source.media_type == "text/html":
            return payload.size
        return math.inf


def next_batch(waiting: Iterable[Call]) -> int:
    """How many of the first calls go together."""
    count = total = 0
    for call in waiting:
        size = call.page_size
        if size >= _LARGEST_PAGE:
            return max(count, 1)
        count, total = count + 1, total + size
        if count == _MOST_JOBS or total >= _FULL_SIZE:
            break
    return count


def is_light(calls: Iterable[Call]) -> bool:
    """Whether one worker would soon be through with them all."""
    return sum(call.page_size for call in calls) < _BACKLOG


def run_all(calls: list[Call]) -> list[Any]:
    """Run the calls, and return each one's result or ExtractionError."""
    results: list[Any] = []
    for function, arguments in calls:
        try:
            results.append(function(*arguments))
        except ExtractionError as error:
            results.append(error)
    return results
