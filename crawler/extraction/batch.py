"""Several small jobs as one, since a small page costs nearly as much to hand over as to read."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ...formats.errors import ExtractionError
from ...formats.steps import in_steps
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
    def small_size(self) -> int | None:
        """In bytes, if it is for a small page."""
        payload = next(iter(self.arguments), None)
        if isinstance(payload, Payload) and payload.source.media_type == "text/html":
            return payload.size if payload.size < _LARGEST_PAGE else None
        return None


def next_batch(waiting: Iterable[Call]) -> int:
    """How many of the first calls go together."""
    count = total = 0
    for call in waiting:
        size = call.small_size
        if size is None:
            return max(count, 1)
        count, total = count + 1, total + size
        if count == _MOST_JOBS or total >= _FULL_SIZE:
            break
    return count


def is_light(waiting: Iterable[Call]) -> bool:
    """Whether a worker that is reading small pages can take these on as well.

    The crawler spends as long on a small page as a worker does, so a second worker would only
    compete with it for a core.
    """
    sizes = [call.small_size for call in waiting]
    return None not in sizes and sum(filter(None, sizes)) < _BACKLOG


def run_all(calls: list[Call]) -> list[Any]:
    """Each call's result, or its ExtractionError. The calls take their steps in turns."""
    results: list[Any] = [None] * len(calls)
    turns = deque(enumerate(in_steps(function, *arguments) for function, arguments in calls))
    while turns:
        place, steps = turns.popleft()
        try:
            next(steps)
        except StopIteration as end:
            results[place] = end.value
        except ExtractionError as error:
            results[place] = error
        else:
            turns.append((place, steps))
    return results
