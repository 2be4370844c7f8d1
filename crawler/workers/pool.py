"""Run a function in a worker, under a deadline and a memory limit."""

import asyncio
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Protocol, TypeVar

from .limits import Limits, parsed_setting
from .worker import Worker

Value = TypeVar("Value")


class Pool(Protocol):
    """The seam behind which a cluster can stand."""

    # How many jobs it can do at once.
    size: int

    def warm_up(self, prepare: Callable[[], None]) -> None: ...

    async def run(self, function: Callable[..., Value], *arguments: Any) -> Value:
        """Raises ExtractionError for a fault of the job's, and RunError for one of the pool's."""
        ...

    def close(self) -> None: ...


class LocalPool:
    def __init__(self, settings: Mapping[Any, Any], scratch: Path) -> None:
        self.size = parsed_setting(settings, "EXTRACTION_WORKERS", _worker_count)
        self._limits = Limits.of(settings)
        self._scratch = scratch
        self._turns = asyncio.Semaphore(self.size)
        self._started: list[Worker] = []
        self._idle: list[Worker] = []

    def warm_up(self, prepare: Callable[[], None]) -> None:
        """Start the first worker, so that it is ready when the first download is."""
        self._idle.append(self._start())
        self._idle[0].submit(prepare)

    async def run(self, function: Callable[..., Value], *arguments: Any) -> Value:
        async with self._turns:
            worker = self._idle.pop() if self._idle else self._start()
            try:
                with worker.failures_explained():
                    return await asyncio.wrap_future(worker.submit(function, arguments))
            finally:
                self._idle.append(worker)

    def close(self) -> None:
        for worker in self._started:
            worker.stop()
        for worker in self._started:
            worker.close()

    def _start(self) -> Worker:
        self._started.append(Worker(self._limits, self._scratch))
        return self._started[-1]


def _worker_count(stated: object) -> int:
    if stated is None:
        has_affinity = hasattr(os, "sched_getaffinity")
        return len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    if not str(stated).isdigit() or int(str(stated)) < 1:
        raise ValueError(f"{stated!r} is not a number of workers; write 1 or more")
    return int(str(stated))
