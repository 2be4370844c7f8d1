"""The report, as a site's owner uses it in Chromium."""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from sitesheaf.corpus.report.page import report_page
from sitesheaf.corpus.snapshots import open_snapshots
from sitesheaf.corpus.states import find_states
from sitesheaf.corpus.store.database import FILE_NAME, open_database
from sitesheaf.crawler.browser.chromium import find_chromiums
from support import harbour
from support.command import crawl, sitesheaf
from support.documents import SAMPLES
from support.handbook import let_days_pass, prose
from support.server import Reply, Site, page, titled
from support.states import write_state

HOSTILE = "</script><!--<script><img src=x onerror=document.title=1>"
both_widths = pytest.mark.parametrize("width", [390, 1280])
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def site():
    with closing(Site({})) as site:
        yield site


@pytest.fixture(scope="module")
def night(site, tmp_path_factory):
    """The state after a good second night, or after a third night with these routes."""
    folder = tmp_path_factory.mktemp("nights")

    def harvest(state, routes, *flags):
        site.routes = routes
        sitesheaf("harvest", site.origin, "--state", state, "--retries", 0, *flags)
        return state

    def third(routes=None, *flags):
        if routes is None:
            return folder
        state = shutil.copytree(folder, Path("state").resolve())
        with closing(sqlite3.connect(state / FILE_NAME)) as database, database:
            database.execute("UPDATE accepted SET seen_at = seen_at - 3 * 86400")
        return harvest(state, routes, *flags)

    harvest(folder, harbour.first_night())
    harvest(folder, harbour.second_night())
    return third


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=find_chromiums(None, playwright.chromium.executable_path)[0],
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )


class Report:
    def __init__(self, tab):
        self.tab = tab

    def settle(self):
        # The page learns of a new address only after the click or the step back has returned.
        self.tab.evaluate("new Promise(done => setTimeout(done, 50))")
        self.tab.wait_for_selector("body[aria-busy=false]")
        assert self.tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
        return self

    def click(self, selector):
        self.tab.locator(selector).first.click()
        return self.settle()

    def list(self, name):
        return self.click(f"[data-list={name}]")

    def search(self, words):
        self.tab.fill("#search", words)
        return self.settle()

    def back(self):
        self.tab.go_back()
        return self.settle()

    def text(self, selector):
        return self.tab.inner_text(selector)

    def texts(self, selector):
        return self.tab.locator(selector).all_inner_texts()

    @property
    def titles(self):
        return self.texts("#rows .title")


@pytest.fixture
def report(browser):
    context, errors = browser.new_context(), []

    def open_report(state=None, width=1280, max_text=50_000_000):
        if state:
            with open_snapshots(find_states(state), needs_whole=False) as snapshots:
                Path("report.html").write_text(report_page(snapshots, "Corpus", max_text))
        tab = context.new_page()
        tab.on("pageerror", errors.append)
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(Path("report.html").resolve().as_uri())
        return Report(tab).settle()

    yield open_report
    context.close()
    assert errors == []


@both_widths
def test_an_unchanged_page_is_found_and_read(report, night, width):
    shown = report(night(), width)
    assert shown.text("#verdict h2") == "Healthy"
    for words in ("café", "CAFE", "caf%C3%A9", "where eat", "mackerel senora", '"fresh mackerel"'):
        assert "Where to eat" in shown.search(words).titles, words
    assert shown.search('"mackerel fresh"').titles == []
    shown.search("crepes mackerel").click("#rows .title")
    assert "The Señora serves crêpes, and fresh mackerel." in shown.text("#text")
    assert shown.texts("#text mark") == ["crêpes", "mackerel"]


@both_widths
def test_a_broken_link_lists_the_pages_that_link_to_it_tonight(report, night, site, width):
    shown = report(night(), width).click("#verdict >> text=2 broken links to fix")
    assert shown.titles == ["/old-tide-tables", "Regatta"]
    # The page was deleted tonight, and two of the three pages that linked to it no longer do.
    assert shown.texts(".row:last-child .referrers a") == [site.url("/visiting")]
    shown.click("text=Show all 60 pages")
    linking = {site.url(f"/notices/{number}") for number in range(harbour.NOTICES)}
    assert set(shown.texts("#referrers a")) == linking
    assert shown.back().search("arriving sea").titles == ["Regatta"]
    assert shown.search("").list("failing").titles == ["Weather"]


@both_widths
def test_diffs_show_every_edit(report, night, site, width):
    shown = report(night(), width).list("changed")
    assert shown.titles == ["Byelaws", "Fees", "Office hours", "Arriving by sea"]
    byelaws, _, office, visiting = (f".row:nth-child({n}) .edit" for n in range(1, 5))
    assert shown.texts(f"{byelaws} :is(del, ins)") == ["500", "900"]
    assert re.fullmatch(r"… .{40,70} 500900 euros.{40,70} …", shown.text(f"{byelaws} p"))
    assert shown.text(office) == f"Leads to\n\n{site.url('/office')} → {site.url('/office-hours')}"
    assert shown.text(visiting) == "Title\n\nVisiting → Arriving by sea"
    shown.click("text=Show all 40 edits")
    rows = [f"{what}\t{105 + 34 * n}{139 + 34 * n}" for n, what in enumerate(harbour.GOODS)]
    assert shown.texts("#edits tr") == ["What\tPrice", *rows]
    assert shown.texts("#edits del") == [str(105 + 34 * n) for n in range(40)]


@both_widths
def test_back_gives_the_same_view_and_the_keyboard_keeps_its_place(report, night, site, width):
    shown = report(night(), width)
    tab, keys = shown.tab, shown.tab.keyboard
    keys.press("/")
    keys.type("notice month")
    assert shown.settle().text("#count") == "Showing 30 of 60"
    tab.focus("#more")
    keys.press("Enter")
    expect(tab.locator(".row:nth-child(31) .title")).to_be_focused()
    keys.press("Tab")
    keys.press("Tab")

    def view():
        place = tab.evaluate("[scrollY, document.activeElement.textContent]")
        return tab.input_value("#search"), shown.titles, place

    before = view()
    assert len(before[1]) == 60 and before[2][0] > 1000
    keys.press("Enter")
    expect(tab.locator("#record h2")).to_be_focused()
    shown.back()
    assert view() == before
    keys.press("Enter")
    shown.settle().click(".back")
    assert view() == before

    site.routes = harbour.second_night()
    keys.press("Tab")
    before = view()
    keys.press("Enter")
    tab.wait_for_url(site.url("/notices/*"))
    shown.back()
    assert view() == before


def test_warnings_skipped_urls_and_pages_without_text_are_shown(report, night, site):
    shown = report(night())
    assert shown.text(".total") == "71 records with text"
    assert shown.list("empty").titles == ["Webcam"]
    assert "encoding" in shown.list("warned").text("#rows")
    assert shown.list("skipped").texts("#rows .address") == [site.url("/private/accounts")]
    assert "1 disallowed by robots.txt" in shown.text("#about")
    bars = shown.tab.locator(".chart").first.locator("title").all_text_contents()
    assert [label.partition(": ")[2] for label in bars] == [
        *("72 new", "66 unchanged", "4 changed", "1 new", "1 stale")
    ]


def test_an_outage_is_not_a_list_of_broken_links(report, night):
    shown = report(night({"*": Reply("Busy", 500), "/robots.txt": None}), 390)
    assert shown.text("#verdict h2") == "Down"
    assert "The oldest is 3 days old" in shown.text("#verdict")
    assert shown.texts("[data-list=broken]") == []
    assert shown.text("[aria-current]").startswith("Failures")
    assert "channel 12" in shown.search("channel").click("#rows .title").text("#text")


@pytest.mark.parametrize(
    ("status", "exit_status", "headline"), [(451, 0, "Healthy"), (500, 1, "Mostly down")]
)
def test_the_verdict_is_the_runs_own(report, serve, status, exit_status, headline):
    links = {f"/{number}": Reply(status=status) for number in range(4)}
    url = serve({"/": page("Start", *links), **links}).url()
    assert crawl("harvest", url=url, state="own", retries=0).status == exit_status
    assert report("own").text("#verdict h2") == headline


def test_a_report_keeps_the_permissions_of_the_one_it_replaces():
    shutil.copytree(SAMPLES / "state-2", "own")
    Path("report.html").touch(0o600)
    assert sitesheaf("report", "own", "-o", "report.html").status == 0
    assert "About moving" in Path("report.html").read_text()
    assert Path("report.html").stat().st_mode & 0o777 == 0o600


@both_widths
def test_a_maintenance_night_advises_waiting(report, night, width):
    notice = "We are doing some work on the site and will be back soon."
    shown = report(night({"*": page(notice, title="Maintenance"), "/robots.txt": None}), width)
    assert shown.text("#verdict h2") == "Held back"
    assert shown.text("#verdict blockquote") == notice
    advice = "Nothing was deleted. If this is maintenance.*do nothing.*with --accept-changes. That"
    assert re.search(
        f"{advice} would replace the text of 7[012] records", shown.text("#verdict"), re.S
    )
    assert "accept_changes" not in shown.text("body")
    assert shown.text("[aria-current]") == "Held back 72"
    assert "forty berths" in shown.text(".row")


@both_widths
def test_three_nights_away_are_shown_night_by_night(report, site, width):
    for routes in harbour.four_nights():
        site.routes = routes
        sitesheaf("harvest", site.origin, "--state", "state")
        let_days_pass(1)
    shown = report("state", width).click("text=5 changes in the last 3 runs")
    assert shown.titles == ["Byelaws", "Lifeboat", "Regatta", "Byelaws", "Fees"]
    assert len(set(shown.texts(".night"))) == 3
    assert shown.texts(".edit p :is(del, ins)") == ["900", "950", "500", "900"]
    assert shown.texts(".edit tr") == ["What\tPrice", "Dinghy berth\t105110"]
    shown.search("races noon").click("#rows .title")
    assert shown.text("#text h3") == "Its last text"
    assert "Races begin at noon" in shown.text("#text")
    shown.back().search("byelaws").click("#rows .title")
    assert len(shown.texts(".version")) == 2
    assert "is 500 euros" in shown.click(".version:last-child summary").text(".version .text")
    assert sitesheaf("report", "state", "--since", "36h", "-o", "report.html").status == 0
    assert report().titles == ["Byelaws"]
    let_days_pass(5)
    assert report("state").titles == ["Byelaws"]


def test_a_site_that_is_partly_down_is_a_warning_whose_figures_add_up(report, night):
    busy = {f"/notices/{number}": Reply(status=503) for number in range(22)}
    routes = harbour.second_night() | busy | {"/lifeboat": Reply(b"%PDF-1.4 junk", type=None)}
    routes["/"] += '<a href="/plan.pdf">Plan</a>'
    shown = report(night(routes | {"/plan.pdf": routes["/lifeboat"]}))
    assert shown.text("#verdict.warning h2") == "Partly read"
    assert "25 records could not be read (24 stale, 1 never read)" in shown.text("#verdict")
    assert shown.texts("#corpus .key") == ["47 unchanged", "24 stale"]
    assert shown.text("#without") == "And 4 without: 1 empty, 1 never read, 2 broken."
    shown.list("failing").search("plan")
    assert shown.texts(".problem") == ["It is damaged or empty."]
    assert "`" not in shown.click("#rows .title").click("summary").text("#record")


def test_a_broken_link_names_every_list_and_sitemap_that_has_it(report, serve):
    posts = {f"/post-{n}": page(prose(n), "/category/news", title=f"Post {n}") for n in range(3)}
    site = serve(posts | {"/": page("Start", *posts, "/gone")})
    listed = {path: f"Post {path[-1]}" for path in posts} | {"/gone": "Old post"}
    site.routes["/category/news"] = titled("News", links=listed)
    sitemap = f"<urlset><url><loc>{site.url('/gone')}</loc></url></urlset>"
    site.routes["/sitemap.xml"] = Reply(sitemap, type="text/xml")
    assert "/category/news" not in crawl("harvest", url=site.url(), state="own").by_path
    places = [site.url(path) for path in ("/", "/category/news", "/sitemap.xml")]
    assert report("own").list("broken").texts(".referrers a") == places


def test_a_wide_table_keeps_each_cell_under_its_title(report):
    titles = [f"Column{number}" for number in range(12)]
    for name, row in (("text", "\t".join), ("markdown", lambda cells: f"| {' | '.join(cells)} |")):
        old, new = (f"{row(titles)}\n{row(['Yacht', *['1,000'] * 10, last])}" for last in "58")
        write_state(Path(name), [("/fees.csv", "Fees", new, old)])
        shown = report(name, 390).click("#rows .title")
        for table in ("#edits", "#text"):
            last = [shown.tab.locator(f"{table} {tag}").last for tag in ("th", "td")]
            assert last[0].inner_text() == "Column11" and last[1].inner_text().endswith("8")
            assert last[0].bounding_box()["x"] == last[1].bounding_box()["x"]


def test_search_puts_the_very_title_first_and_passes_over_the_host(report):
    rows = [(f"http://127.0.0.1/{c}", f"Fees of the {c} quay", "Text", None) for c in "abc"]
    rows += [("http://127.0.0.1/z", "Fees", "Hafenstraße 12", None)]
    write_state(Path("state"), rows)
    shown = report("state")
    assert shown.search("fees").titles[0] == "Fees"
    assert shown.search("12").titles == shown.search("http://127.0.0.1/z").titles == ["Fees"]
    assert shown.search("STRASSE").texts("#rows mark") == ["straße"]


def test_a_report_never_overwrites_a_feed(night):
    Path("corpus.jsonl").write_text("{}\n")
    assert sitesheaf("report", night(), "-o", "corpus.jsonl").status == 2
    assert Path("corpus.jsonl").read_text() == "{}\n"


def test_a_run_that_was_cut_short_says_what_it_did_not_look_at(report, night):
    shown = report(night(harbour.second_night(), "--max-pages", 5))
    assert shown.text("#verdict h2") == "Cut short"
    assert "max_pages=5" in shown.text(".reason")
    assert shown.list("broken").titles == ["/old-tide-tables"]
    assert "/old-tide-tables" in shown.list("unvisited").search("tide").titles
    assert "Welcome" not in shown.search("welcome").titles


def test_only_what_the_pipelines_delivered_is_shown(report, serve):
    Path("hiding.py").write_text(
        "from scrapy.exceptions import DropItem\n"
        "class Hide:\n"
        "    def process_item(self, item):\n"
        "        if item.source.endswith('/staff'): raise DropItem('private')\n"
        "        item.content = item.content.replace('555-0100', '[phone]')\n"
        "        return item\n"
    )
    sitemap = "<urlset><url><loc>{}</loc></url></urlset>"
    site = serve({"/staff": page("Payroll", "/gone"), "/index": page("Index", "/gone")})
    site.routes["/sitemap.xml"] = Reply(sitemap.format(site.url("/listed")), type="text/xml")
    for day in ("Monday", "Tuesday"):
        site.routes["/"] = page(f"Call 555-0100 on {day}.", "/staff", "/index")
        flags = "--follow-only", "/index", "-s", 'ITEM_PIPELINES={"hiding.Hide": 100}'
        done = sitesheaf(
            "harvest", site.origin, "--state", "state", *flags, env={"PYTHONPATH": "."}
        )
        assert done.status == 0
    assert sitesheaf("report", "state", "-o", "report.html").status == 0
    assert not re.search("555-0100|Payroll|/staff", Path("report.html").read_text())
    shown = report()
    assert shown.text(".edit p") == "Call [phone] on MondayTuesday."
    pages = shown.list("broken").texts(".referrers a")
    assert pages == [site.url("/index"), site.url("/sitemap.xml")]


def test_harvested_text_stays_text(report):
    source = f"javascript:document.title=1//{HOSTILE}"
    write_state(Path("state"), [(source, HOSTILE, f"Now {HOSTILE}", f"Was {HOSTILE}")])
    shown = report("state", 390)
    assert shown.titles == [HOSTILE]
    shown.search("<img").click("#rows .title")
    assert shown.text(".text") == f"Now {HOSTILE}"
    assert shown.texts("img, a[href^=javascript]") == []
    assert shown.tab.title().endswith("sitesheaf report")


def test_a_large_corpus_has_every_diff_and_past_its_size_holds_excerpts(report):
    def row(number):
        text = f"Opening{number} " + "and so on, " * 20 + f"closing{number} costs "
        return f"/files/{number:05}.txt", f"File {number}", f"{text}900", f"{text}500"

    write_state(Path("state"), map(row, range(2500)))
    shown = report("state")
    assert (shown.text("#count"), shown.texts("#excerpts")) == ("Showing 30 of 2,500", [])
    assert shown.search("closing2499").titles == ["File 2499"]
    assert shown.list("changed").texts(".edit :is(del, ins)") == ["500", "900"]

    shown = report("state", max_text=250_000)
    assert "the first 100 characters" in shown.text("#excerpts")
    assert shown.search("closing2499").titles == []
    shown.search("opening2499").click("#rows .title")
    assert "153 more characters are left out" in shown.text("#text")


def test_unfinished_and_old_states(report, night):
    Path("first").mkdir()
    with closing(open_database(Path("first"))) as database, database:
        database.execute("INSERT INTO runs (spider, plan, started) VALUES ('harvest', '', '2026')")
    assert report("first").text("#verdict h2") == "No records yet"

    with (
        closing(open_database(shutil.copytree(night(), Path("later")), True)) as database,
        database,
    ):
        database.execute("INSERT INTO runs (spider, plan, started) VALUES ('harvest', '', '2026')")
    shown = report("later")
    assert "was interrupted or is still going" in shown.text("#verdict")
    assert shown.text("header .soft").startswith("Run 2,")

    shown = report(shutil.copytree(Path(__file__).parents[1] / "samples" / "state-1", "old"))
    assert shown.list("all").click("#rows .title").text(".text")


@both_widths
def test_several_sources_are_one_report_with_the_worst_first(report, night, width):
    shutil.copytree(night(), "all/harbour & co")
    write_state(
        Path("all/a <b>"), [("https://a.test/fish", "Fish", "Ten mackerel", "Six mackerel")]
    )
    for name in ("missing", "damaged"):
        Path("all", name).mkdir()
    Path("all/damaged", FILE_NAME).write_text("Not a database" * 100)
    done = sitesheaf("report", "all", "-o", "report.html")
    assert (done.status, done.stderr.count("is left out")) == (1, 2)

    shown = report(width=width)
    assert shown.texts("#sources h3") == ["damaged", "missing", "harbour & co", "a <b>"]
    assert shown.texts("#sources .headline") == ["Cannot be read", "Missing", "Healthy", "Healthy"]
    assert {"Fish", "Where to eat"} <= set(shown.search("mackerel").titles)
    shown.click("#rows .title >> text=Fish")
    assert shown.texts("#record :is(del, ins)") == ["Six", "Ten"]

    shown.back().click("#sources >> text=2 broken links to fix")
    assert (shown.text("#verdict h2"), len(shown.titles)) == ("Healthy", 2)
    assert "Fish" not in shown.list("all").search("mackerel").titles
    assert "Fish" in shown.click("#wider a").titles
    assert shown.click("#sources h3 >> text=a <b>").list("changed").titles == ["Fish"]
    assert shown.text("#source h2").startswith("a <b>")
    assert shown.texts("#types th[scope=row]") == ["html"]
    assert shown.click("#source .back").tab.is_visible("#sources")
