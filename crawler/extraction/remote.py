"""What a Dask worker does with a job: run it in a process of ours, as on one machine."""

import pickle
import threading
from multiprocessing import current_process
from pathlib import Path
from tempfile import mkdtemp

from ...formats.errors import ExtractionError
from .version import extractor_version
from .worker import Worker

_own = threading.local()


def run_job(version: str, job: bytes) -> tuple[str, object]:
    """This worker's version, and if that is the caller's, the job's result or ExtractionError.

    Every version must keep this signature. The job stays packed until they are known to agree.
    """
    if version != extractor_version():
        return extractor_version(), None
    function, arguments, limits = pickle.loads(job)
    worker: Worker | None = getattr(_own, "worker", None)
    if worker is None or worker.limits != limits:
        if worker:
            worker.close()
        # Python forbids a daemon children that could outlive it. Ours cannot.
        current_process().daemon = False
        worker = _own.worker = Worker(limits, Path(mkdtemp(prefix="sitesheaf-")))
    try:
        with worker.failures_explained():
            return version, worker.submit(function, arguments).result()
    except ExtractionError as error:
        return version, error
