"""Several small jobs as one, since a small page costs nearly as much to hand over as to read."""

from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from ...formats.errors import ExtractionError
from ...formats.steps import in_steps
from .payloads import Payload

MOST_JOBS = 6
# Far more than such jobs need. A batch that fails in any way is done again job by job.
SECONDS = 3
_LARGEST_PAGE = 300_000


class Call(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    @property
    def is_small(self) -> bool:
        payload = next(iter(self.arguments), None)
        is_page = isinstance(payload, Payload) and payload.source.media_type == "text/html"
        return is_page and payload.size < _LARGEST_PAGE  # pyright: ignore[reportOptionalMemberAccess]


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
