"""A real Dask scheduler and workers, all bound to loopback."""

import json
import subprocess
import sys
from pathlib import Path

from .command import environment, wait_until

DASK = str(Path(sys.executable).with_name("dask"))


class Cluster:
    def __init__(self, folder, scheme="tcp", env=None):
        self._folder, self._scheme, self._env = Path(folder).absolute(), scheme, env or {}
        self.processes = []
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", "address.json")
        file = self._folder / "address.json"
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def add_worker(self, env=None, nanny="--nanny"):
        worker = self._start("worker", self.address, "--nthreads", "1", nanny, env=env)
        log = self._folder / f"{len(self.processes)}.log"
        wait_until(lambda: "Registered to" in log.read_text())
        return worker

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()

    def _start(self, *words, env=None):
        self._folder.mkdir(exist_ok=True)
        bound = ["--host", "127.0.0.1", "--protocol", self._scheme, "--no-dashboard"]
        bound += ["--dashboard-address", "127.0.0.1:0"]
        with (self._folder / f"{len(self.processes) + 1}.log").open("w") as log:
            variables = environment(**self._env | (env or {}))
            self.processes.append(
                subprocess.Popen(
                    [DASK, *words, *bound], cwd=self._folder, stderr=log, env=variables
                )
            )
        return self.processes[-1]
