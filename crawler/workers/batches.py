"""Put small pages and files into batches, since handing one over costs as much as reading it."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from time import monotonic
from typing import Any

from ...formats.errors import ExtractionError
from ...formats.readers import type_of_media, type_of_name
from ...formats.source import Source
from .process import without_frames

MOST_JOBS = 20
# Far more than a batch needs. A batch that fails in any way is done again job by job.
BATCH_SECONDS = 3
# After so long, a batch starts no further job, and other workers may take the rest.
_TURN_SECONDS = 0.5

# The types whose size shows how long they take. A small PDF or picture may need minutes of OCR.
_QUICK_TYPES = frozenset(
    """html mail text markdown csv json xml notebook subtitles rtf word excel pptx ppt odt ods odp
    epub webarchive""".split()
)
# In bytes: a full batch, a backlog that is worth another worker, a source that goes alone.
_FULL_SIZE = 400_000
_BACKLOG = 2 * _FULL_SIZE
_LARGEST_SOURCE = 300_000


@dataclass
class Call:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    @cached_property
    def size(self) -> float:
        """The size of the source to read; infinite for a job whose time is unknown."""
        source = next(iter(self.arguments), None)
        return _quick_size(source) if isinstance(source, Source) else math.inf


def goes_alone(source: Source) -> bool:
    return _quick_size(source) >= _LARGEST_SOURCE


def _quick_size(source: Source) -> float:
    if (type_of_media(source.media_type) or type_of_name(source.name)) in _QUICK_TYPES:
        # The job itself reports a file that has gone.
        with suppress(OSError):
            return source.size
    return math.inf


def next_batch(waiting: Sequence[Call]) -> list[int]:
    """Return the indexes of the first call, and of those that go into a batch with it."""
    if waiting[0].size >= _LARGEST_SOURCE:
        return [0]
    indexes, total = [], 0
    for index, call in enumerate(waiting):
        if call.size < _LARGEST_SOURCE:
            indexes.append(index)
            total += call.size
        if len(indexes) == MOST_JOBS or total >= _FULL_SIZE:
            break
    return indexes


def is_light(calls: Sequence[Call]) -> bool:
    """True if one worker would soon be done with all the calls."""
    return sum(call.size for call in calls) < _BACKLOG


def run_batch(calls: list[Call]) -> list[Any]:
    """Run calls until the turn is over, and return the result or ExtractionError of each."""
    results: list[Any] = []
    end = monotonic() + _TURN_SECONDS
    for call in calls:
        try:
            results.append(call.function(*call.arguments))
        except ExtractionError as error:
            results.append(without_frames(error))
        if monotonic() > end:
            break
    return results
