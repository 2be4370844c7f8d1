"""Start a worker: light, limited in memory, and unable to outlive the run."""

import os
import resource
import shutil
import signal
import sys
import tempfile
from contextlib import suppress
from importlib.machinery import ModuleSpec
from multiprocessing import parent_process
from multiprocessing.connection import wait
from multiprocessing.context import SpawnContext, SpawnProcess

from ..interrupts import signals_blocked
from .garbage import collect_seldom


class _LightProcess(SpawnProcess):
    def start(self) -> None:
        # A spawned process imports the main script again, and `scrapy` imports all of Scrapy.
        # It skips a main module that is called __main__.
        main = sys.modules["__main__"]
        spec, main.__spec__ = main.__spec__, ModuleSpec("__main__", None)
        try:
            # Until it has a session of its own, Ctrl-C reaches it too, and Python would print that.
            with signals_blocked(signal.SIGINT):
                super().start()
        finally:
            main.__spec__ = spec


class WorkerContext(SpawnContext):
    Process = _LightProcess


def prepare_worker(memory_limit: int, scratch: str) -> None:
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
                # A run that was killed had no chance to.
                shutil.rmtree(scratch, ignore_errors=True)
        finally:
            os.killpg(0, signal.SIGKILL)
    os.close(worker_ended)
