from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from sitesheaf.crawler.browser.chromium import find_chromium
from sitesheaf.crawler.items import Record
from sitesheaf.crawler.state.database import open_database
from sitesheaf.crawler.state.records import Delivered, Records
from sitesheaf.crawler.state.texts import Texts
from support.changing import harvest, pages
from support.command import sitesheaf
from support.server import page

HOSTILE = "&lt;/script&gt;&lt;img src=x onerror=document.title=1&gt;"


@pytest.fixture
def report():
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(
            executable_path=find_chromium(None, playwright.chromium.executable_path),
            args=["--host-resolver-rules=MAP * ~NOTFOUND"],
        ).new_page()

        def open_report():
            assert sitesheaf("report", "state", "-o", "report.html").status == 0
            tab.goto(Path("report.html").resolve().as_uri())
            return tab

        yield open_report


def test_it_shows_what_changed_and_harvested_text_stays_text(serve, report):
    site = serve(pages("edited", "deleted"))
    harvest(site)
    site.routes["/edited"] = page(f"About {HOSTILE}", "/added", "/broken", title=HOSTILE)
    site.routes |= {"/deleted": None, "/added": page("Added")}
    harvest(site)
    tab = report()

    def listed(name):
        tab.click(f"[data-list={name}]")
        return tab.inner_text("#rows")

    assert "<img src=x onerror=document.title=1>" in listed("changed")
    assert tab.inner_text("del") == "edited"
    assert tab.locator("img").count() == 0
    assert site.url("/added") in listed("new")
    assert site.url("/deleted") in listed("removed")
    assert f"Linked from {site.url('/edited')}" in listed("failed")
    assert tab.locator("#types tr").nth(1).inner_text().split() == ["html", "1", "1", "1", "1"]
    bars = tab.locator("svg").first.locator("rect title").all_text_contents()
    assert [label.partition(": ")[2] for label in bars] == [
        "3 new",
        "1 unchanged",
        "1 changed",
        "1 new",
    ]


def test_100_000_records_are_drawn_a_page_at_a_time_and_can_be_searched(report):
    Path("state").mkdir()
    with closing(open_database(Path("state"), is_kept=True)) as database, database:
        for number in range(100_000):
            source = f"/files/{number:06}.txt"
            record = Record(source, "text", success=True)
            row = Delivered.of(record, Texts(database).add(record), None, "digest", None, 1)
            Records(database).put(row)
    tab = report()
    assert tab.inner_text("#count") == "Showing 100 of 100,000"
    tab.click("#more")
    assert tab.locator("li").count() == 200
    tab.fill("input", "099999")
    assert tab.locator("li").all_inner_texts() == ["text\n/files/099999.txt"]
