"""Measure a command with all the processes that it starts."""

import ctypes
import os
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from time import monotonic, sleep

import psutil

SITESHEAF = str(Path(sys.executable).with_name("sitesheaf"))
_BECOME_SUBREAPER = 36


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    # Megabytes: the whole tree's proportional set size, and the first process's resident size.
    memory: float
    main_memory: float

    def __str__(self) -> str:
        return f"{self.cpu:7.2f} s CPU {self.wall:7.2f} s wall {self.memory:6.0f} MB"


def measure(*command: object, statuses: tuple[int, ...] = (0,)) -> Cost:
    # Orphans then become our children, so that their CPU time is counted too. Linux only.
    ctypes.CDLL(None).prctl(_BECOME_SUBREAPER, 1, 0, 0, 0)
    us = psutil.Process()
    bystanders = set(us.children(recursive=True))
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    before, started = os.times(), monotonic()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen(list(map(str, command)), env=environment, **quiet)
    memory = main_memory = sampled_at = 0.0
    while process.poll() is None:
        if monotonic() > sampled_at + 0.2:
            sampled_at = monotonic()
            with suppress(psutil.Error):
                tree = set(us.children(recursive=True)) - bystanders
                memory = max(memory, sum(member.memory_full_info().pss for member in tree))
                main_memory = max(main_memory, process.memory_info().rss)
        sleep(0.005)
    wall = monotonic() - started
    psutil.wait_procs(set(us.children()) - bystanders, timeout=2)
    if process.returncode not in statuses:
        sys.exit(f"{command} ended with status {process.returncode}")
    after = os.times()
    cpu = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    return Cost(cpu, wall, memory / 1e6, main_memory / 1e6)


def medians(contenders: Mapping[str, Callable[[], Cost]], rounds: int) -> dict[str, Cost]:
    """They take turns, so that a slow spell of the machine falls on all alike."""
    costs = [{name: run() for name, run in contenders.items()} for _ in range(rounds)]
    return {
        name: Cost(*map(median, zip(*(vars(row[name]).values() for row in costs), strict=True)))
        for name in contenders
    }


def crawl(spider: str, *flags: object, **arguments: object) -> list[object]:
    pairs = (("-a", f"{name}={value}") for name, value in arguments.items())
    return [SITESHEAF, "crawl", spider, *flags, *(word for pair in pairs for word in pair)]
