import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from support.command import descendants, environment, have_ended, read_lines, sitesheaf, wait_until
from support.server import page


def test_once_runs_every_job_though_one_fails(serve):
    site = serve({"/": page("Start")})
    Path("jobs").mkdir()
    Path("jobs/a.txt").write_text("Local")
    Path("jobs/jobs.toml").write_text(f"""
        timezone = "Europe/Berlin"
        [jobs.broken]
        url = "{site.url("/missing")}"
        output = "broken.jsonl"
        [jobs.site]
        cron = "30 2 * * *"
        url = "{site.url()}"
        headers = {{ X-Key = "hush" }}
        exclude = ["/a", "/b"]
        state = "state"
        output = ["feeds/{{job}}-{{date}}.jsonl", "site-%F.csv", "%%day-%-d.json"]
        [jobs.local]
        spider = "files"
        path = "a.txt"
        output = "local-%(time)s.jsonl"
    """)
    done = sitesheaf("schedule", "jobs/jobs.toml", "--once")
    (dated,) = Path("jobs/feeds").glob("site-20??-??-??.jsonl")
    assert Path("jobs", dated.name).with_suffix(".csv").exists()
    assert Path(f"jobs/%day-{int(dated.stem[-2:])}.json").exists()
    (local,) = Path("jobs").glob("local-20*.jsonl")
    assert [read_lines(feed)[0]["content"] for feed in (dated, local)] == ["Start", "Local"]
    assert (done.status, site.seen("/")[0].headers["X-Key"]) == (1, "hush")
    assert "broken: failed with exit status 1" in done.stderr
    assert "hush" not in done.stderr


def test_the_file_is_checked_whole_before_anything_runs(serve):
    site = serve()
    Path("jobs.toml").write_text(f"""
        [jobs.good]
        cron = "* * * * *"
        url = "{site.url()}"
        state = "state"
        output = "good.jsonl"
        [jobs.bad]
        cron = "0 25 * * *"
        timezone = "Mars/Olympus"
        url = "{site.url()}"
        state = "./state"
        max_page = 3
        output = "bad.docx"
    """)
    done = sitesheaf("schedule", "jobs.toml", "--once")
    assert (done.status, site.requests) == (2, [])
    for fault in (
        "cron:",
        "unknown timezone",
        "did you mean max_pages?",
        "must end in",
        "both use",
    ):
        assert fault in done.stderr


def test_a_job_starts_when_due_never_overlaps_and_stops_cleanly(serve):
    release = threading.Event()
    site = serve({"/": lambda _: release.wait(200) and page("Start")})
    Path("jobs.toml").write_text(f"""
        [jobs.site]
        cron = "* * * * *"
        url = "{site.url()}"
        timeout = "5m"
        output = "out.jsonl"
    """)
    command = [sys.executable, "-m", "support.every_second"]
    scheduler = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment())
    wait_until(lambda: site.seen("/"))
    assert any("skipped: its last run is still going" in line for line in scheduler.stderr)
    family = descendants(scheduler)
    scheduler.send_signal(signal.SIGTERM)
    assert scheduler.wait() == 0
    release.set()
    assert len(site.seen("/")) == 1
    assert not Path("out.jsonl").exists()
    assert family
    assert wait_until(lambda: have_ended(family))


SPIDER = """
import scrapy

class Own(scrapy.Spider):
    name = "own"

    async def start(self):
        yield scrapy.Request(self.address)

    def parse(self, response):
        yield {"text": response.css("p::text").get()}
"""


@pytest.mark.parametrize(
    ("folder", "modules", "settings"),
    [
        ("project", ["own"], ""),
        ("elsewhere", ["own"], ""),
        ("project", [], 'SPIDER_MODULES = "own"'),
    ],
    ids=["in the project", "jobs outside", "named by the job"],
)
def test_a_job_runs_a_users_own_spider(serve, folder, modules, settings):
    for name in {"project", folder}:
        Path(name).mkdir()
    Path("project/scrapy.cfg").write_text("[settings]\ndefault = mine")
    Path("project/mine.py").write_text(f"SPIDER_MODULES = {modules}")
    Path("project/own.py").write_text(SPIDER)
    Path(folder, "jobs.toml").write_text(f"""
        [jobs.own]
        spider = "own"
        address = "{serve({"/": page("Start")}).url()}"
        output = "own.jsonl"
        settings = {{ {settings} }}
    """)
    done = sitesheaf("schedule", Path(folder, "jobs.toml").resolve(), "--once", cwd="project")
    assert (done.status, read_lines(f"{folder}/own.jsonl")) == (0, [{"text": "Start"}])


def test_defaults_apply_to_the_jobs_that_take_them(serve):
    site = serve({"/a/": page("A"), "/b/": page("B")})
    Path("a.txt").write_text("Local")
    Path("jobs.toml").write_text(f"""
        [defaults]
        state = "state/{{job}}"
        output = "{{job}}.jsonl"
        user_agent = "usual"
        settings = {{ LOG_FILE = "all.log", LOG_LEVEL = "ERROR" }}
        [jobs.a]
        url = "{site.url("/a/")}"
        [jobs.b]
        url = "{site.url("/b/")}"
        user_agent = "own"
        settings = {{ LOG_LEVEL = "INFO" }}
        [jobs.local]
        spider = "files"
        path = "a.txt"
    """)
    assert sitesheaf("schedule", "jobs.toml", "--once").status == 0
    assert [site.seen(path)[0].headers["User-Agent"] for path in ("/a/", "/b/")] == ["usual", "own"]
    assert sorted(state.name for state in Path("state").iterdir()) == ["a", "b", "local"]
    assert read_lines("local.jsonl")[0]["content"] == "Local"
    assert Path("all.log").read_text().count("Spider opened") == 1


def test_a_mistyped_default_is_an_error_and_so_is_a_jobs_own_misfit():
    Path("jobs.toml").write_text("""
        defaults = { spider = "files", path = ".", output = "{job}.jsonl", user_agnet = "x" }
        jobs.a = { user_agent = "x" }
    """)
    done = sitesheaf("schedule", "jobs.toml", "--once")
    assert done.status == 2
    assert "defaults: unknown key user_agnet; did you mean user_agent?" in done.stderr
    assert "job a: unknown argument user_agent" in done.stderr
