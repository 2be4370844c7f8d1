"""Several small jobs as one, since a small page costs nearly as much to hand over as to read."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ...formats.errors import ExtractionError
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
    """Each call's result, or its ExtractionError."""
    results = []
    for function, arguments in calls:
        try:
            results.append(function(*arguments))
        except ExtractionError as error:
            results.append(error)
    return results
