"""Run a job on a Dask worker, in a process of our own, as on one machine."""

import pickle
import threading
from functools import cache
from hashlib import blake2b
from importlib.metadata import version
from multiprocessing import current_process
from pathlib import Path
from tempfile import mkdtemp

from ... import formats
from ...formats.errors import ExtractionError
from .process import Worker

_own = threading.local()


def run_job(version: str, job: bytes) -> tuple[str, object]:
    """Return this worker's version and, if that is the caller's, the job's result or error.

    Every version must keep this signature. The job stays pickled until the versions are known to
    agree.
    """
    if version != extractor_version():
        return extractor_version(), None
    function, arguments, limits = pickle.loads(job)
    worker: Worker | None = getattr(_own, "worker", None)
    if worker is None or worker.limits != limits:
        if worker:
            worker.close()
        # Python forbids a daemon to have children, lest they outlive it. Ours end with it.
        current_process().daemon = False
        worker = _own.worker = Worker(limits, Path(mkdtemp(prefix="sitesheaf-")))
    try:
        with worker.failures_explained():
            return version, worker.submit(function, arguments).result()
    except ExtractionError as error:
        return version, error


@cache
def extractor_version() -> str:
    """Return the release and a hash of the readers' files, as checkouts of one may differ."""
    digest = blake2b(digest_size=4)
    for file in sorted(Path(formats.__file__).parent.rglob("*.*")):
        if file.suffix in (".py", ".npz"):
            digest.update(file.read_bytes())
    return f"{version('sitesheaf')}+{digest.hexdigest()}"
