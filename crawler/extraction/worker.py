"""One worker process, which is replaced whenever a job has ruined it."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pebble import CONSTS, ProcessExpired, ProcessPool

from ...formats.errors import ErrorCode, ExtractionError
from .limits import JobLimits
from .process import WorkerContext, prepare_worker

# How often pebble looks at deadlines, and so how long stopping it takes.
CONSTS.sleep_unit = 0.03


class Worker:
    """Each has a pool to itself: one killed while it holds a shared pipe would block the rest."""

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
        return self._pool.schedule(function, arguments, timeout=min(seconds, self.limits.seconds))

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
        terms = (self.limits.memory, str(self._scratch))
        return ProcessPool(1, initializer=prepare_worker, initargs=terms, context=context)


def crashed() -> ExtractionError:
    message = "Its reader crashed. It is damaged, or needs more EXTRACTION_MEMORY."
    return ExtractionError(ErrorCode.EXTRACTOR_CRASHED, message)
