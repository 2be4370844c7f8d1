"""Run the `sitesheaf` command as a user does."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import psutil

PROGRAM = str(Path(sys.executable).with_name("sitesheaf"))
TESTS = str(Path(__file__).parents[1])
# As `env`, this lets a page make its reader crash, hang or swell.
FAULTY = {"PYTHONPATH": f"{TESTS}/support/faulty"}


@dataclass
class Finished:
    status: int
    stdout: str
    stderr: str

    @property
    def items(self):
        return [json.loads(line) for line in self.stdout.splitlines()]

    @property
    def item(self):
        (item,) = self.items
        return item

    @property
    def by_path(self):
        return by_path(self.items)


def by_path(items):
    """Items by their URL's path and query; no two may share one."""
    parts = [urlsplit(item.get("source") or item["url"]) for item in items]
    found = {p.path + (p.query and f"?{p.query}"): i for p, i in zip(parts, items, strict=True)}
    assert len(found) == len(items), "two items have the same path"
    return found


def code(item):
    return item["error"] and item["error"]["code"]


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def environment(**more):
    # A proxy would be a host that the test did not start.
    inherited = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    return inherited | {"PYTHONPATH": TESTS} | more


def crawl_words(spider, *flags, **arguments):
    pairs = (("-a", f"{name}={value}") for name, value in arguments.items())
    return ["crawl", spider, *map(str, flags), *(word for pair in pairs for word in pair)]


def sitesheaf(*words, stdin="", env=None, **options):
    done = subprocess.run(
        [PROGRAM, *map(str, words)],
        input=stdin,
        capture_output=True,
        text=True,
        env=environment(**env or {}),
        timeout=300,
        **options,
    )
    # pytest shows this only if the test fails, and then it is the first thing to read.
    print(f"$ sitesheaf {' '.join(map(str, words))}\n{done.stderr}[exit {done.returncode}]")
    return Finished(done.returncode, done.stdout, done.stderr)


def crawl(spider, *flags, env=None, **arguments):
    """A list given as `urls` is fed to standard input."""
    stdin = ""
    if isinstance(arguments.get("urls"), list):
        stdin, arguments["urls"] = "\n".join(arguments["urls"]), "-"
    return sitesheaf(*crawl_words(spider, *flags, **arguments), stdin=stdin, env=env)


def start(*words, env=None):
    return subprocess.Popen(
        [PROGRAM, *map(str, words)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        env=environment(**env or {}),
    )


def wait_until(condition, patience=90):
    deadline = time.monotonic() + patience
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def descendants(process):
    return psutil.Process(process.pid).children(recursive=True)


def have_ended(processes):
    def has_ended(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(has_ended, processes))
