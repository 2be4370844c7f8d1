import random
import resource
import signal
import threading
from collections import Counter
from pathlib import Path

import pytest

from support.changing import changes, feed, harvest, pages
from support.command import crawl_words, sitesheaf, start, wait_until
from support.server import page

NAMES = [f"p{number}" for number in range(150)]
MOST_IN_FLIGHT = 24 + 2 * 2


def words(site):
    flags = ("-O", "out.jsonl", "-s", "EXTRACTION_WORKERS=2")
    return crawl_words("harvest", *flags, url=site.url(), state="state")


@pytest.mark.parametrize(
    ("seed", "number"), [*enumerate([signal.SIGKILL] * 3 + [signal.SIGTERM, signal.SIGINT])]
)
def test_a_killed_harvest_resumes_to_the_same_corpus(serve, seed, number):
    site, release = serve(pages(*NAMES)), threading.Event()
    # The last page waits, so that the run cannot end before it is killed.
    site.routes["/p149"] = lambda _: release.wait(60) and page("About p149")
    moment = random.Random(seed).randrange(2, 145)
    process = start(*words(site))
    wait_until(lambda: len(site.requests) >= moment)
    process.send_signal(number)
    process.wait()
    release.set()
    assert not Path("out.jsonl").exists()
    assert sitesheaf(*words(site)).status == 0
    assert {path: (item["content"], item["change"]) for path, item in feed().items()} == {
        "/": ("Start", "new"),
        **{f"/{name}": (f"About {name}", "new") for name in NAMES},
    }
    repeats = Counter(path for path in site.paths if path != "/robots.txt")
    assert repeats.total() - len(repeats) <= MOST_IN_FLIGHT


def test_a_change_that_was_not_delivered_is_delivered_next_time(serve):
    site = serve(pages("edited", "deleted"))
    harvest(site)
    site.routes |= {"/edited": page("New words"), "/deleted": None}
    if not Path("/dev/full").exists():
        pytest.skip("needs /dev/full")
    assert harvest(site, "-O", "/dev/full:jsonl", emit="changes").status == 1
    # Other arguments, so that this is a new run rather than the same one resumed.
    harvest(site, emit="changes", timeout="20s")
    assert changes() == {"/edited": "changed", "/deleted": "removed"}
    harvest(site, emit="changes")
    assert changes() == {}


def test_a_full_disk_stops_the_run_and_the_next_one_completes(serve):
    site = serve(pages(*NAMES))

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))

    full = sitesheaf(*words(site), preexec_fn=fill_disk)
    assert full.status == 1
    assert not Path("out.jsonl").exists()
    assert "Free some disk space" in full.stderr
    assert "Traceback" not in full.stderr
    assert "Resumed" in sitesheaf(*words(site)).stderr
    assert list(changes().values()) == ["new"] * 151


def test_two_runs_cannot_share_a_state(serve):
    release = threading.Event()
    site = serve({"/": lambda _: release.wait(60) and page("Start")})
    first = start(*words(site))
    wait_until(lambda: site.seen("/"))
    second = sitesheaf(*words(site))
    release.set()
    assert second.status == 1
    assert "locked by another run" in second.stderr
    assert (first.wait(), len(site.seen("/")), changes()) == (0, 1, {"/": "new"})
