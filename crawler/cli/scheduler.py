"""Run each job in a process of its own, now or when it is due."""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from datetime import UTC, datetime

from apscheduler.events import EVENT_JOB_MAX_INSTANCES
from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from ..processes import on_stop_signal
from .jobs import Job

# The command comes on standard input, where other users' `ps` cannot see its secrets.
_LAUNCH = "import json, sys; from sitesheaf.crawler.cli import main; main(json.load(sys.stdin))"


class Runner:
    def __init__(self, jobs: list[Job]) -> None:
        self._jobs = jobs
        self._running: set[subprocess.Popen[bytes]] = set()
        self._signal: int | None = None
        self._stopping = threading.Event()
        on_stop_signal(self._stop)

    def run_once(self) -> int:
        """Run every job now, and return the exit status."""
        statuses = [self._run(job) for job in self._jobs if not self._signal]
        return 128 + self._signal if self._signal else int(any(statuses))

    def run_until_stopped(self) -> None:
        scheduler = BackgroundScheduler(
            executors={"default": ThreadPoolExecutor(len(self._jobs))},
            # A run that fell due while the machine slept happens once, on waking.
            job_defaults={"max_instances": 1, "coalesce": True, "misfire_grace_time": None},
            timezone=UTC,
        )
        scheduler.add_listener(
            lambda event: _log(event.job_id, "skipped: its last run is still going"),
            EVENT_JOB_MAX_INSTANCES,
        )
        scheduler.start()
        for job in self._jobs:
            added = scheduler.add_job(self._run, job.trigger, [job], id=job.name)
            _log(job.name, f"next run at {added.next_run_time}")
        self._stopping.wait()
        scheduler.shutdown()

    def _run(self, job: Job) -> int:
        _log(job.name, "started")
        try:
            # A process group of its own, or Ctrl-C would hit a job before it can stop cleanly.
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", _LAUNCH],
                stdin=subprocess.PIPE,
                process_group=0,
                # It inherits the name of the user's settings module, and must be able to import it.
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )
        except OSError as error:
            _log(job.name, f"failed to start: {error.strerror}")
            return 1
        self._running.add(process)
        if self._signal:
            process.terminate()
        process.communicate(json.dumps(job.command(datetime.now(UTC))).encode())
        self._running.discard(process)
        outcome = "stopped" if self._signal else f"failed with exit status {process.returncode}"
        _log(job.name, outcome if process.returncode else "finished")
        return process.returncode

    def _stop(self, number: int) -> None:
        self._signal = number
        for process in list(self._running):
            process.terminate()
        self._stopping.set()


def _log(job: str, event: str) -> None:
    with suppress(OSError):
        sys.stderr.write(f"{datetime.now().astimezone():%Y-%m-%d %H:%M:%S} {job}: {event}\n")
