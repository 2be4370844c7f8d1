"""A `Pool` that runs jobs on a Dask cluster."""

import asyncio
import logging
import pickle
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeVar

from distributed import Client, KilledWorker
from pebble import concurrent

from ...corpus.errors import RunError
from ...formats.errors import ExtractionError
from ...formats.loading import with_data
from ...formats.source import Source
from .process import JobLimits, crashed
from .remote import extractor_version, run_job

Value = TypeVar("Value")

# We report its failures ourselves, without its tracebacks.
logging.getLogger("distributed").setLevel(logging.CRITICAL)
# Documents travel with their jobs, since workers share no disk with us.
warnings.filterwarnings("ignore", "Sending large graph")


class ClusterPool:
    def __init__(self, settings: Mapping[Any, Any]) -> None:
        self._address, self._limits = settings["EXTRACTION_CLUSTER"], JobLimits.of(settings)
        self._patience = float(settings["EXTRACTION_CLUSTER_WAIT"])
        try:
            # Dask waits for ever on a port that answers in another protocol, such as its dashboard.
            connect = concurrent.thread(Client)
            connecting = connect(self._address, timeout=self._patience, set_as_default=False)
            self._client: Client = connecting.result(self._patience + 1)
        except (OSError, RuntimeError, TypeError, ValueError) as error:
            message = (
                f"Cannot reach the Dask scheduler at {self._address} ({str(error) or 'no answer'})."
            )
            raise RunError(f"{message} Start it, or correct EXTRACTION_CLUSTER.") from error
        self._executor = self._client.get_executor(pure=False)
        self.size = self._thread_count()
        # A second job for each thread travels while the first is worked on.
        self._turns = asyncio.Semaphore(2 * self.size)
        self._retry_lock = asyncio.Lock()

    def warm_up(self, prepare: Callable[[], None]) -> None:
        """Do nothing, since the cluster's processes outlast a run."""

    async def run(self, function: Callable[..., Value], *arguments: Any) -> Value:
        async with self._turns:
            loaded = [with_data(a) if isinstance(a, Source) else a for a in arguments]
            job = pickle.dumps((function, loaded, self._limits))
            try:
                version, result = await self._submit(job)
            except KilledWorker:
                # Dask blames every job that was on a worker when it died, so retry each alone.
                try:
                    async with self._retry_lock:
                        version, result = await self._submit(job)
                except KilledWorker:
                    raise crashed() from None
        if version != extractor_version():
            message = f"A Dask worker has sitesheaf {version}, and this is {extractor_version()}."
            raise RunError(f"{message} Install the same on both.")
        if isinstance(result, ExtractionError):
            raise result
        return result

    def close(self) -> None:
        with suppress(Exception):
            self._client.close(timeout=2)

    async def _submit(self, job: bytes) -> tuple[str, Any]:
        try:
            pending = asyncio.wrap_future(self._executor.submit(run_job, extractor_version(), job))
            while not (await asyncio.wait([pending], timeout=self._patience))[0]:
                await asyncio.to_thread(self._thread_count)
            if pending.cancelled():
                raise ConnectionError("the connection was lost")
            return pending.result()
        except (KilledWorker, RunError):
            raise
        except Exception as error:
            message = f"The Dask cluster at {self._address} failed ({error!r:.200})."
            raise RunError(
                f"{message} Check that it is up, and has sitesheaf installed."
            ) from error

    def _thread_count(self) -> int:
        try:
            self._client.wait_for_workers(1, timeout=self._patience)
        except TimeoutError:
            self.close()
            message = f"The Dask scheduler at {self._address} has no worker."
            raise RunError(f"{message} Start one with `dask worker {self._address}`.") from None
        threads: Any = self._client.nthreads()
        return max(sum(threads.values()), 1)
