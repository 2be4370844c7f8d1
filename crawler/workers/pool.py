"""Run a function in a worker, under a deadline and a memory limit."""

import asyncio
import os
from collections import ChainMap
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol, TypeVar

from scrapy.exceptions import UsageError
from scrapy.settings import BaseSettings

from ...corpus.errors import RunError
from ...corpus.extras import install_extra
from ...formats.errors import ExtractionError
from ..components import Resources
from .batches import BATCH_SECONDS, Call, is_light, next_batch, run_batch
from .process import JobLimits, Worker, parsed_setting

Value = TypeVar("Value")
_Job = tuple[Call, asyncio.Future[Any]]


class Pool(Protocol):
    """What the crawler needs of its workers, whether local or on a cluster."""

    # How many jobs it can do at once.
    size: int

    def warm_up(self, prepare: Callable[[], None]) -> None: ...

    async def run(self, function: Callable[..., Value], *arguments: Any) -> Value:
        """Return the job's result. Raises ExtractionError for the job, RunError for the pool."""
        ...

    def close(self) -> None: ...


class LocalPool:
    def __init__(self, settings: Mapping[Any, Any], scratch: Path) -> None:
        self.size = parsed_setting(settings, "EXTRACTION_WORKERS", _worker_count)
        self._limits = JobLimits.of(settings)
        self._scratch = scratch
        self._waiting: list[_Job] = []
        # Each working task, with the first of its calls.
        self._busy: dict[asyncio.Task[None] | None, Call] = {}
        self._started: list[Worker] = []
        self._idle: list[Worker] = []

    def warm_up(self, prepare: Callable[[], None]) -> None:
        """Start the first worker, so that it is ready when the first download is."""
        self._idle.append(self._start())
        self._idle[0].submit(prepare)

    async def run(self, function: Callable[..., Value], *arguments: Any) -> Value:
        future = asyncio.get_running_loop().create_future()
        self._waiting.append((Call(function, arguments), future))
        # Yield once, so that downloads that finished together go into one batch.
        await asyncio.sleep(0)
        self._dispatch()
        try:
            if isinstance(result := await future, ExtractionError):
                raise result
            return result
        finally:
            # The error refers to this frame, and such a cycle would keep the job's bytes in memory.
            result = future = None

    def close(self) -> None:
        for worker in self._started:
            worker.stop()
        for worker in self._started:
            worker.close()

    def _dispatch(self) -> None:
        while self._waiting and len(self._busy) < self.size:
            calls = [call for call, _ in self._waiting]
            # The crawler spends as long on a small page as a worker does. While one worker keeps
            # up, another would only compete with the crawler for a core.
            is_soon_free = any(is_light([call]) for call in self._busy.values())
            if is_soon_free and is_light(calls):
                return
            indexes = next_batch(calls)
            worker = self._idle.pop() if self._idle else self._start()
            jobs = [self._waiting.pop(index) for index in reversed(indexes)][::-1]
            self._busy[asyncio.create_task(self._work(worker, jobs))] = jobs[0][0]

    async def _work(self, worker: Worker, jobs: list[_Job]) -> None:
        calls = [call for call, _ in jobs]
        results = await _run_together(worker, calls) or [
            await _run_alone(worker, call) for call in calls
        ]
        for (_, future), result in zip(jobs, results, strict=False):
            if not future.cancelled():
                future.set_result(result)
        # A slow batch returns before it has run all its calls.
        self._waiting[:0] = jobs[len(results) :]
        self._idle.append(worker)
        del self._busy[asyncio.current_task()]
        self._dispatch()

    def _start(self) -> Worker:
        self._started.append(Worker(self._limits, self._scratch))
        return self._started[-1]


def open_pool(settings: BaseSettings, resources: Resources) -> Pool:
    """Start the local pool or connect to the cluster, as the settings say."""
    try:
        if settings["EXTRACTION_CLUSTER"]:
            from .cluster import ClusterPool

            pool = ClusterPool(settings)
        else:
            pool = LocalPool(settings, resources.scratch)
    except ModuleNotFoundError:
        raise RunError(f"EXTRACTION_CLUSTER needs Dask: {install_extra('cluster')}.") from None
    except ValueError as error:
        raise UsageError(f"setting {error}") from None
    resources.callback(pool.close)
    return pool


def open_single_worker(settings: BaseSettings, resources: Resources) -> Pool:
    """Return a pool of one process on this machine, for jobs that continue one another."""
    pool = LocalPool(ChainMap({"EXTRACTION_WORKERS": 1}, settings), resources.scratch)
    resources.callback(pool.close)
    return pool


async def _run_together(worker: Worker, calls: list[Call]) -> list[Any]:
    """Return the first calls' results, or an empty list if they must be run one by one."""
    if len(calls) > 1:
        with suppress(ExtractionError), worker.failures_explained():
            return await asyncio.wrap_future(worker.submit(run_batch, [calls], BATCH_SECONDS))
    return []


async def _run_alone(worker: Worker, call: Call) -> Any:
    try:
        with worker.failures_explained():
            return await asyncio.wrap_future(worker.submit(call.function, call.arguments))
    except ExtractionError as error:
        return error


def _worker_count(setting: object) -> int:
    if setting is None:
        has_affinity = hasattr(os, "sched_getaffinity")
        return len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    if not str(setting).isdigit() or int(str(setting)) < 1:
        raise ValueError(f"{setting!r} is not a number of workers; write 1 or more")
    return int(str(setting))
