import csv
import json
import os
import signal
import subprocess
import threading
from pathlib import Path

import openpyxl
import pytest

from support.command import PROGRAM, crawl, crawl_words, environment, read_lines, start, wait_until
from support.server import Reply, page

FEEDS = ["out.json", "out.jsonl", "out.csv", "out.xlsx"]


def flags(flag):
    return [word for feed in FEEDS for word in (flag, feed)]


def csv_rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def sheet_rows(path):
    header, *rows = openpyxl.load_workbook(path).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def read_all():
    whole = json.loads(Path("out.json").read_text())
    return whole, read_lines("out.jsonl"), csv_rows("out.csv"), sheet_rows("out.xlsx")


def test_spreadsheets_keep_text_as_text(serve):
    long_text = " ".join(f"wörd{number}" for number in range(9000))
    keywords = '<meta name="keywords" content="a, b">'
    site = serve(
        {
            "/": page("=1+1", "/broken", "/long", title="@SUM(A1)", head=keywords),
            "/long": page(long_text),
        }
    )
    assert crawl("harvest", *flags("-O"), url=site.url()).status == 0
    whole, lines, rows, cells = read_all()
    assert whole == lines
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbfsource,")
    assert (rows[0]["content"], rows[0]["properties.title"]) == ("'=1+1", "'@SUM(A1)")
    assert json.loads(rows[0]["properties.keywords"]) == ["a", "b"]
    assert rows[1]["error.code"] == cells[1]["error.code"] == "http_error"
    assert cells[0]["content"] == "=1+1"
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert "f" not in {cell.data_type for row in sheet.rows for cell in row}
    assert "".join(cells[2][name] for name in ("content", "content_2", "content_3")) == long_text


def test_links_get_a_row_each(serve):
    site = serve({"/": '<p><a href="/a">A</a> <a href="/b">B</a>'})
    crawl("links", "-O", "out.csv", url=site.url())
    assert [(row["link.text"], row["link.url"]) for row in csv_rows("out.csv")] == [
        ("A", site.url("/a")),
        ("B", site.url("/b")),
    ]


def test_appending_keeps_every_feed_valid(serve):
    site = serve({"/1": page("One"), "/2": page("Two")})
    for path in ("/1", "/2"):
        assert crawl("harvest", *flags("-o"), url=site.url(path)).status == 0
    assert [[item["content"] for item in feed] for feed in read_all()] == [["One", "Two"]] * 4


def test_appending_to_another_kind_of_file_is_refused(serve):
    site = serve({"/": page("One")})
    Path("out.csv").write_text("name,age\n")
    done = crawl("harvest", "-o", "out.csv", url=site.url())
    assert (done.status, Path("out.csv").read_text(), site.requests) == (1, "name,age\n", [])
    assert "its columns are not this feed's" in done.stderr


def write_yesterday():
    for feed in FEEDS:
        Path(feed).write_text("yesterday")


def assert_yesterday_stands():
    assert {path.name: path.read_text() for path in Path().iterdir()} == dict.fromkeys(
        FEEDS, "yesterday"
    )


def test_an_outage_leaves_the_feeds_and_fails(serve):
    write_yesterday()
    done = crawl("harvest", *flags("-O"), url=serve({"/": Reply(status=503)}).url(), retries=0)
    assert done.status == 1
    assert_yesterday_stands()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_leaves_the_feeds(serve, number):
    write_yesterday()
    release = threading.Event()
    site = serve({"/": page("Start", "/slow"), "/slow": lambda _: release.wait(60) and page()})
    process = start(*crawl_words("harvest", *flags("-O"), url=site.url()))
    wait_until(lambda: site.seen("/slow"))
    process.send_signal(number)
    assert process.wait() == (-number if number == signal.SIGKILL else 128 + number)
    release.set()
    assert_yesterday_stands()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_fails_the_run(serve):
    done = crawl("fetch", "-O", "/dev/full:json", url=serve({"/": page("Hello")}).url())
    assert done.status == 1
    assert "No space left" in done.stderr


def test_a_bug_in_a_component_fails_the_run_and_leaves_the_feeds(serve):
    write_yesterday()
    pipelines = 'ITEM_PIPELINES={"support.components.RaisesOnSecondItem": 1}'
    site = serve({"*": page("Hello")})
    done = crawl("fetch", *flags("-O"), "-s", pipelines, urls=[site.url("/1"), site.url("/2")])
    assert done.status == 1
    assert_yesterday_stands()


def test_a_lone_surrogate_does_not_drop_the_item(serve):
    done = crawl("fetch", *flags("-O"), url=serve().url(), on_error="continue", fallback="a\udcffb")
    whole, lines, rows, cells = read_all()
    assert done.status == 0
    assert whole == lines
    assert lines[0]["data"]["content"] == rows[0]["content"] == cells[0]["content"] == "a\ufffdb"


def test_progress_shows_on_a_terminal_only(serve):
    site = serve({"/": page("Start", "/slow"), "/slow": Reply(page("Slow"), delay=1.5)})
    words = crawl_words("harvest", "-O", "out.json", url=site.url())
    screen, terminal = os.openpty()
    process = subprocess.Popen([PROGRAM, *words], stderr=terminal, env=environment(TERM="xterm"))
    shown = b""
    while b"Wrote" not in shown:
        shown += os.read(screen, 4096)
    assert process.wait() == 0
    assert b"to go" in shown
    assert crawl("harvest", "-O", "out.json", url=site.url()).stderr.splitlines()[1:] == [
        "  html: 2 ok",
        "Wrote 2 items to out.json",
    ]
