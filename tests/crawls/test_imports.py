"""Each command imports only what it uses. One that needs no Scrapy still works under it."""

import subprocess
import sys
from pathlib import Path

import pytest

from support.command import environment, sitesheaf
from support.server import page
from support.stored import record, write_state

HEAVY = set(
    """scrapy twisted itemadapter pydantic numpy onnxruntime lxml turbohtml parsel PIL pypdfium2
    pdfminer docx pptx openpyxl rich jinja2 sitesheaf.formats.loading""".split()
)
LIST_MODULES = """
import atexit, pathlib, sys
atexit.register(lambda: pathlib.Path("modules").write_text(" ".join(sys.modules)))
"""
MAIN = "from sitesheaf.crawler.cli import main; main()"


@pytest.fixture(autouse=True)
def state(in_empty_folder):
    texts = [record("https://site.test/fees", "A mooring costs 40 a month.", "Fees")]
    write_state(Path("state"), texts)


def run_python(code, *words, **env):
    """Return its output, and the heavy packages that it has imported."""
    command = [sys.executable, "-c", LIST_MODULES + code, *words]
    done = subprocess.run(command, capture_output=True, text=True, env=environment(**env))
    return done.stdout + done.stderr, HEAVY.intersection(Path("modules").read_text().split())


@pytest.mark.parametrize(
    ("line", "expected", "needed"),
    [
        ("--help", "Build a corpus:", ""),
        ("search state mooring", "costs 40", ""),
        ("search state mooring --json --include /fees --language en", "No passage", ""),
        ("diff state", "Up to run 1", ""),
        ("explain state", "does not say which links", ""),
        ("report state -o report.html", "Wrote report.html", "jinja2"),
        ("index missing", "index: ", ""),
        *(
            (f"{name} --help", f"usage: sitesheaf {name}", "")
            for name in ("search", "diff", "explain", "report", "index", "mcp")
        ),
    ],
)
def test_a_command_that_reads_a_state_imports_only_what_it_uses(line, expected, needed):
    output, imported = run_python(MAIN, *line.split())
    assert expected in output
    assert imported == set(needed.split())


@pytest.mark.parametrize("call", ["search('state', 'mooring')", "records('state', chunk_size=99)"])
def test_the_python_calls_import_nothing_heavy(call):
    output, imported = run_python(f"import sitesheaf; print(list(sitesheaf.{call}))")
    assert "costs 40" in output
    assert imported == set()


def test_help_asks_scrapy_only_for_a_users_own_settings():
    Path("mine.py").touch()
    Path("scrapy.cfg").write_text(
        "[settings]\ndefault = sitesheaf.crawler.settings\nother = mine\n"
    )
    assert run_python(MAIN, "--help")[1] == set()
    assert "scrapy" in run_python(MAIN, "--help", SCRAPY_PROJECT="other")[1]
    assert "scrapy" in run_python(MAIN, "--help", SCRAPY_SETTINGS_MODULE="mine")[1]


def test_such_a_command_takes_scrapys_flags_and_no_others():
    done = sitesheaf("--nolog", "search", "state", "-s", "A=1", "mooring", "--pidfile", "pid")
    assert "costs 40" in done.stdout
    assert Path("pid").read_text().strip().isdecimal()
    wrong = sitesheaf("search", "state", "mooring", "--limt=3")
    assert wrong.status == 2
    assert "unknown flag --limt; did you mean --limit?" in wrong.stderr


@pytest.mark.parametrize(
    ("line", "status", "expected"),
    [
        ("search state mooring", 0, "costs 40"),
        ("search missing mooring", 1, "search: "),
        ("search state", 2, "and then the query"),
    ],
)
def test_scrapy_runs_such_a_command_too(line, status, expected):
    Path("scrapy.cfg").write_text("[settings]\ndefault = sitesheaf.crawler.settings\n")
    command = [sys.executable, "-m", "scrapy", *line.split()]
    done = subprocess.run(command, capture_output=True, text=True, env=environment())
    assert expected in done.stdout + done.stderr
    assert done.returncode == status


def test_a_harvest_leaves_parsing_to_its_workers_and_collects_garbage(serve):
    site = serve({"/": page("<h1>Tides</h1><p>High water is at noon.</p>")})
    code = f"import gc; atexit.register(lambda: print('collects:', gc.isenabled())); {MAIN}"
    output, imported = run_python(code, "harvest", site.origin, "--state", "new")
    assert "High water" in output
    assert "collects: True" in output
    by_scrapy = {"scrapy", "twisted", "itemadapter", "pydantic", "lxml", "parsel"}
    assert imported == {*by_scrapy, "sitesheaf.formats.loading"}
