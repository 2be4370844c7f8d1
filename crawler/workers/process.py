"""A worker process: its limits, its start and its failures."""

import gc
import math
import os
import resource
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.machinery import ModuleSpec
from multiprocessing import parent_process
from multiprocessing.connection import wait
from multiprocessing.context import SpawnContext, SpawnProcess
from pathlib import Path
from typing import Any, Self, TypeVar

from pebble import CONSTS, ProcessExpired, ProcessPool

from ...corpus.quantities import parse_duration, parse_size
from ...formats.errors import ErrorCode, ExtractionError
from ..processes import collect_seldom, signals_blocked

Value = TypeVar("Value")

# How often pebble looks at deadlines, and so how long stopping it takes.
CONSTS.sleep_unit = 0.03


@dataclass(frozen=True)
class JobLimits:
    seconds: float
    memory: int

    @classmethod
    def of(cls, settings: Mapping[Any, Any]) -> Self:
        seconds = parsed_setting(settings, "EXTRACTION_TIMEOUT", _seconds)
        return cls(seconds, parsed_setting(settings, "EXTRACTION_MEMORY", parse_size))


def parsed_setting(settings: Mapping[Any, Any], name: str, parse: Callable[[Any], Value]) -> Value:
    try:
        return parse(settings[name])
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


class Worker:
    """One process, which is replaced after a job has crashed it or run out of time.

    Each has a pebble pool to itself, since one killed while it holds a shared pipe would block the
    rest.
    """

    def __init__(self, limits: JobLimits, scratch: Path) -> None:
        self.limits = limits
        self._scratch = scratch
        self._pool = self._start()

    def submit(
        self, function: Callable[..., Any], arguments: Sequence[Any] = (), seconds: float = math.inf
    ) -> Future[Any]:
        if not self._pool.active:
            self.close()
            self._pool = self._start()
        timeout = min(seconds, self.limits.seconds)
        return self._pool.schedule(_run_task, (function, arguments), timeout=timeout)

    @contextmanager
    def failures_explained(self) -> Iterator[None]:
        try:
            yield
        except TimeoutError:
            message = f"Reading it took over {self.limits.seconds:g}s. Raise EXTRACTION_TIMEOUT."
            raise ExtractionError(ErrorCode.TIMEOUT, message) from None
        except MemoryError:
            self._pool.stop()
            message = (
                f"Reading it needs over {self.limits.memory:,} bytes. Raise EXTRACTION_MEMORY."
            )
            raise ExtractionError(ErrorCode.EXTRACTOR_CRASHED, message) from None
        except (ProcessExpired, BrokenProcessPool):
            raise crashed() from None
        except ExtractionError:
            raise
        except Exception as error:
            message = f"Its reader failed ({error!r:.200}). Please report this, with the file."
            raise ExtractionError(ErrorCode.EXTRACTOR_CRASHED, message) from error

    def stop(self) -> None:
        self._pool.stop()

    def close(self) -> None:
        self._pool.stop()
        self._pool.join()

    def _start(self) -> ProcessPool:
        context: Any = WorkerContext()
        initargs = (self.limits.memory, str(self._scratch))
        return ProcessPool(1, initializer=prepare_worker, initargs=initargs, context=context)


def crashed() -> ExtractionError:
    message = "Its reader crashed. It is damaged, or needs more EXTRACTION_MEMORY."
    return ExtractionError(ErrorCode.EXTRACTOR_CRASHED, message)


class _LightProcess(SpawnProcess):
    def start(self) -> None:
        # A spawned process imports the main script again, and `scrapy` imports all of Scrapy.
        # It skips a main module that is called __main__.
        main = sys.modules["__main__"]
        spec, main.__spec__ = main.__spec__, ModuleSpec("__main__", None)
        try:
            # Until the worker has its own session, Ctrl-C would make it print a traceback.
            with signals_blocked(signal.SIGINT):
                super().start()
        finally:
            main.__spec__ = spec


class WorkerContext(SpawnContext):
    Process = _LightProcess


def prepare_worker(memory_limit: int, scratch: str) -> None:
    """Set up a new worker: limit its memory, and make sure that it cannot outlive the run."""
    os.setsid()
    # pebble has told it to ignore SIGINT by now, which also drops one that was waiting.
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # Standard output may be the feed, and libraries print.
    os.dup2(2, 1)
    tempfile.tempdir = scratch
    # There is a worker for each core already, and idle threads of NumPy's spin.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    _start_guardian(scratch)
    # A large page keeps that many objects alive until it has been read.
    collect_seldom(200_000)
    # macOS has no such limit.
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (memory_limit, memory_limit))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def without_frames(error: ExtractionError) -> ExtractionError:
    """Drop an error's tracebacks, which would keep the file that failed in memory."""
    error.__cause__ = error.__context__ = None
    return error.with_traceback(None)


def _run_task(function: Callable[..., Value], arguments: Sequence[Any]) -> Value:
    try:
        return function(*arguments)
    except ExtractionError as error:
        raise without_frames(error) from None
    finally:
        # The collector counts objects, not bytes, and a few in a cycle may hold a whole file.
        gc.collect(1)


def _seconds(setting: object) -> float:
    """Parse a duration that may be bare seconds, as Scrapy's own settings are."""
    return parse_duration(f"{setting}s" if str(setting)[-1:].isdigit() else setting)


def _start_guardian(scratch: str) -> None:
    """Kill this worker and the programs it started as soon as it or the run ends.

    A thread would not do: it gets no turn while a parser is stuck in C, and dies with the worker.
    """
    run = parent_process()
    assert run is not None
    worker_ended, worker_lives = os.pipe()
    if os.fork() == 0:
        try:
            os.close(worker_lives)
            if run.sentinel in wait([run.sentinel, worker_ended]):
                # A run that was killed could not delete its scratch folder itself.
                shutil.rmtree(scratch, ignore_errors=True)
        finally:
            os.killpg(0, signal.SIGKILL)
    os.close(worker_ended)
