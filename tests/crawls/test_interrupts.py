"""Ctrl-C, which a terminal sends to every process of the command, gives no traceback."""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest

from support.command import PROGRAM, descendants, environment, have_ended, wait_until
from support.server import Reply, page


def is_importing(process):
    """OpenSSL is loaded early among Scrapy's imports."""
    return any("ssl" in region.path for region in psutil.Process(process.pid).memory_maps())


def has_child(word, cpu_seconds):
    def matches(child):
        # One that has ended must not hide the others.
        with suppress(psutil.Error):
            return word in " ".join(child.cmdline()) and sum(child.cpu_times()[:2]) >= cpu_seconds

    def has(process):
        with suppress(psutil.Error):
            return any(map(matches, descendants(process)))

    return has


MOMENTS = {
    "imports": (is_importing, ()),
    "a worker starts": (has_child("spawn_main", 0.02), ()),
    "a worker loads its readers": (has_child("spawn_main", 0.15), ()),
    "Playwright starts": (has_child("run-driver", 0.02), ("--render", "always")),
    "Chromium starts": (has_child("--type=", 0), ("--render", "always")),
}


@pytest.fixture
def temporary():
    """A folder with a short path. Chromium's socket would not fit below pytest's own."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield Path(folder)


@pytest.mark.parametrize("moment", MOMENTS)
def test_it_stops_with_one_line_and_leaves_nothing_behind(serve, temporary, moment):
    has_come, flags = MOMENTS[moment]
    site = serve({"/": page("Start", "/slow"), "/slow": Reply(delay=60)})
    process = subprocess.Popen(
        [PROGRAM, "harvest", site.origin, *flags, "-O", "out.jsonl"],
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
        env=environment(TMPDIR=str(temporary)),
    )
    wait_until(lambda: process.poll() is not None or has_come(process))
    assert process.poll() is None, process.communicate()[1]
    children = descendants(process)
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=60)[1] == "Stopped by SIGINT.\n"
    assert process.returncode == 130
    wait_until(lambda: have_ended(children))
    assert list(temporary.glob("sitesheaf-*")) == []
    assert not Path("out.jsonl").exists()
