"""Run a function in a worker, under a deadline and a memory limit."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pebble import CONSTS, ProcessExpired, ProcessPool

from ...formats.errors import ExtractionError
from ..quantities import parse_duration, parse_size
from .process import WorkerContext, prepare_worker

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

Value = TypeVar("Value")

# How often pebble looks at deadlines, and so how long stopping it takes.
CONSTS.sleep_unit = 0.03


class WorkerPool:
    """Each worker has a pool to itself: one killed while it holds a shared pipe blocks the rest."""

    def __init__(self, settings: "BaseSettings", scratch: Path) -> None:
        self.size = _setting(settings, "EXTRACTION_WORKERS", _worker_count)
        self._timeout = _setting(settings, "EXTRACTION_TIMEOUT", _seconds)
        self._memory = _setting(settings, "EXTRACTION_MEMORY", parse_size)
        self._scratch = scratch
        self._turns = asyncio.Semaphore(self.size)
        self._started: set[ProcessPool] = set()
        self._idle: list[ProcessPool] = []

    def warm_up(self, prepare: Callable[[], None]) -> None:
        """Start the first worker, so that it is ready when the first download is."""
        worker = self._start()
        worker.schedule(prepare)
        self._idle.append(worker)

    async def run(self, function: Callable[..., Value], *arguments: Any) -> Value:
        async with self._turns:
            worker = self._take()
            try:
                return await asyncio.wrap_future(
                    worker.schedule(function, arguments, timeout=self._timeout)
                )
            except TimeoutError:
                message = f"Reading it took over {self._timeout:g}s. Raise EXTRACTION_TIMEOUT."
                raise ExtractionError("timeout", message) from None
            except MemoryError:
                worker.stop()
                message = f"Reading it needs over {self._memory:,} bytes. Raise EXTRACTION_MEMORY."
                raise ExtractionError("extractor_crashed", message) from None
            except (ProcessExpired, BrokenProcessPool):
                message = "Its reader crashed. It is damaged, or needs more EXTRACTION_MEMORY."
                raise ExtractionError("extractor_crashed", message) from None
            except ExtractionError:
                raise
            except Exception as error:
                message = f"Its reader failed ({error!r:.200}). Please report this, with the file."
                raise ExtractionError("extractor_crashed", message) from error
            finally:
                self._idle.append(worker)

    def close(self) -> None:
        for worker in self._started:
            worker.stop()
        for worker in self._started:
            worker.join()

    def _take(self) -> ProcessPool:
        while self._idle:
            worker = self._idle.pop()
            if worker.active:
                return worker
            worker.stop()
            worker.join()
            self._started.remove(worker)
        return self._start()

    def _start(self) -> ProcessPool:
        limits = (self._memory, str(self._scratch))
        context: Any = WorkerContext()
        worker = ProcessPool(1, initializer=prepare_worker, initargs=limits, context=context)
        self._started.add(worker)
        return worker


def _setting(settings: "BaseSettings", name: str, parse: Callable[[Any], Value]) -> Value:
    try:
        return parse(settings[name])
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def _worker_count(stated: object) -> int:
    if stated is None:
        has_affinity = hasattr(os, "sched_getaffinity")
        return len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    if not str(stated).isdigit() or int(str(stated)) < 1:
        raise ValueError(f"{stated!r} is not a number of workers; write 1 or more")
    return int(str(stated))


def _seconds(stated: object) -> float:
    """Scrapy's own settings are bare seconds, so this one may be too."""
    return parse_duration(f"{stated}s" if str(stated)[-1:].isdigit() else stated)
