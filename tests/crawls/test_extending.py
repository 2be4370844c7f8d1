"""Scrapy's extension points work as in any project."""

import csv
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import openpyxl
import pytest
from pyarrow import parquet

from support.changing import changes, feed, harvest, pages, validated
from support.command import TESTS, code, crawl, read_lines, sitesheaf
from support.server import Reply, page, redirect


def pipelines(**priorities):
    chosen = {f"support.components.{name}": priority for name, priority in priorities.items()}
    return "-s", f"ITEM_PIPELINES={json.dumps(chosen)}"


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.mark.parametrize("order", [(100, 300, 900), (300, 900, 100), (900, 100, 300)])
def test_pipelines_redact_drop_and_store_over_two_nights(serve, order):
    flags = pipelines(**dict(zip(("Redact", "DropDrafts", "Database"), order, strict=True)))
    site = serve(pages("draft", "deleted", "edited", "plan"))
    site.routes["/plan"] = validated(
        "<h1>A secret</h1><p>It is secret.</p><h2>Next</h2><p>More</p>"
    )
    harvest(site, *flags, "-O", "out.csv", keep="all")
    site.routes |= {"/deleted": None, "/edited": page("Another secret")}
    assert harvest(site, *flags, "-O", "out.csv", keep="all").status == 0
    expected = {"/": "unchanged", "/plan": "unchanged", "/deleted": "removed", "/edited": "changed"}
    assert changes() == expected
    plan = feed()["/plan"]
    assert plan["content"] == "A [x]\n\nIt is [x].\n\nNext\n\nMore (checked)"
    assert [(each["title"], each["start"]) for each in plan["sections"]] == [
        ("A [x]", 0),
        ("Next", 19),
    ]
    assert plan["extra"] == {"length": 39}
    assert sitesheaf("export", "state", *flags).items == read_lines("out.jsonl")
    sitesheaf("report", "state", "-o", "report.html")
    assert "/draft" not in Path("out.csv").read_text()
    assert "Another secret" not in Path("out.csv").read_text() + Path("report.html").read_text()
    with closing(sqlite3.connect("own.sqlite")) as database:
        rows = database.execute("SELECT * FROM seen WHERE source NOT LIKE '%draft'").fetchall()
    assert {row[0] for row in rows} == {"Record"}
    assert [row[2] for row in rows[:4]] == ["new"] * 4
    assert {source.removeprefix(site.origin): change for _, source, change in rows[4:]} == expected


def test_a_new_pipeline_reaches_readers_of_changes(serve):
    site = serve(pages("draft", "a"))
    harvest(site)
    harvest(site, *pipelines(DropDrafts=0), emit="changes")
    assert changes() == {"/draft": "removed"}
    harvest(site, *pipelines(DropDrafts=0, Redact=1000), emit="changes")
    assert changes() == {"/": "changed", "/a": "changed"}
    assert sitesheaf("export", "state", "--since", 1).by_path["/draft"]["change"] == "removed"


def test_pipelines_act_on_standard_output_and_on_files():
    write(
        {f"d/{name}{number}.txt": "A secret" for name in ("draft", "final") for number in range(40)}
    )
    done = crawl("files", *pipelines(Redact=100, DropDrafts=50), path="d")
    assert (done.status, [item["content"] for item in done.items]) == (0, ["A [x] (checked)"] * 40)
    forgetful = crawl("files", "-O", "out.json", *pipelines(ForgetsToReturn=1), path="d")
    assert forgetful.status == 1
    assert not Path("out.json").exists()
    assert "must return the item" in forgetful.stderr


@pytest.mark.parametrize("way", ["flag", "settings module"])
def test_a_users_middleware_adds_to_the_policy(serve, way):
    other = serve({"*": page("Other")}, host="127.0.0.2")
    site = serve({"/": page("Start", "/private", "/away"), "/away": redirect(other.url())})
    site.routes["/robots.txt"] = Reply("User-agent: *\nDisallow: /private", type="text/plain")
    setting = 'DOWNLOADER_MIDDLEWARES={"support.components.Stamp": 500}'
    flags = ("-s", setting, "-s", "EXTENSIONS={}", "-s", "ADDONS={}")
    if way == "settings module":
        write({"scrapy.cfg": "[settings]\ndefault = own", "own.py": f"{setting}\nADDONS = {{}}"})
        flags = ()
    done = crawl("harvest", *flags, url=site.url())
    assert {path: code(item) for path, item in done.by_path.items()} == {
        "/": None,
        "/away": "domain_not_allowed",
    }
    assert (other.requests, site.seen("/private")) == ([], [])
    assert site.seen("/")[0].headers["X-Stamp"] == "ours"


SPIDER = """
import scrapy

class Sizes(scrapy.Spider):
    name = "sizes"

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        yield {"path": response.url.rpartition("/")[2], "size": len(response.body)}
        yield from response.follow_all(css="a")
"""


def test_a_plain_spider_gets_ordinary_feeds_and_whole_bodies(serve):
    big = page("word " * 1_500_000, "/big")
    site = serve({"/big": big})
    write({"scrapy.cfg": "[settings]\ndefault = own", "own.py": "SPIDER_MODULES = ['sizes']"})
    write({"sizes.py": SPIDER, "out.csv": "yesterday"})
    done = crawl("sizes", "-O", "out.csv", "-O", "out.xlsx", url=site.url("/big"))
    assert done.status == 0, done.stderr
    assert list(csv.reader(Path("out.csv").read_text().splitlines())) == [
        ["path", "size"],
        ["big", str(len(big))],
    ]
    assert crawl("fetch", url=site.url("/none")).item["status"] == 404


ENTRY_POINTS = "[sitesheaf.readers]\nmirror = mirror:READER"
READER = """
from sitesheaf.formats import Paragraph, Reader, Reading

def read(source, options):
    return Reading([Paragraph(source.data[::-1].decode().strip("\\0"))])

READER = Reader("mirror", read, extensions=".mirror", version={version})
"""


def test_another_package_supplies_a_reader_and_its_version_rereads_only_its_type(serve):
    installed = {
        "PYTHONPATH": f"{Path('packages').resolve()}:{TESTS}",
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    write(
        {
            "packages/mirror.py": READER.format(version=1),
            "packages/mirror-1.dist-info/METADATA": "Name: mirror\nVersion: 1",
            "packages/mirror-1.dist-info/entry_points.txt": ENTRY_POINTS,
        }
    )
    mirrored = validated("\0" * 50 + "sedit")
    site = serve({"/docs/": validated(page("Start", "/a.mirror")), "/a.mirror": mirrored})
    arguments = {"url": site.url("/docs/"), "state": "state", "env": installed}
    record = crawl("harvest", **arguments).by_path["/a.mirror"]
    assert (record["type"], record["content"]) == ("mirror", "tides")
    write({"packages/mirror.py": READER.format(version=2)})
    site.requests.clear()
    assert {item["change"] for item in crawl("harvest", **arguments).items} == {"unchanged"}
    assert [site.seen(path)[0].status for path in ("/docs/", "/a.mirror")] == [304, 200]
    write({"packages/mirror.py": "import nothing_of_the_kind"})
    broken = crawl("harvest", **arguments)
    assert broken.status == 1
    assert "The reader mirror" in broken.stderr
    assert "Traceback" not in broken.stderr


def test_a_spider_middleware_that_swallows_a_page_fails_the_run(serve):
    done = harvest(
        serve(pages("a", "b")), "-s", 'SPIDER_MIDDLEWARES={"support.components.DropsOutput": 5}'
    )
    assert done.status == 1
    assert "spider middlewares" in done.stderr
    assert not Path("out.jsonl").exists()


def test_scrapys_own_limits_end_a_harvest_with_what_it_has(serve):
    done = harvest(serve(pages(*map(str, range(200)))), "-s", "CLOSESPIDER_ITEMCOUNT=5")
    assert done.status == 0
    assert 5 <= len(feed()) < 100
    assert "Stopped early" in done.stderr


@pytest.mark.parametrize("value", ["['-v']", "None", "dict"])
def test_a_plain_spider_may_have_an_attribute_called_arguments(serve, value):
    write({"scrapy.cfg": "[settings]\ndefault = own", "own.py": "SPIDER_MODULES = ['sizes']"})
    write({"sizes.py": f"{SPIDER}\n    arguments = {value}"})
    url = serve({"/a": page("Hello")}).url("/a")
    assert "harvest" in sitesheaf("--help").stdout
    assert sitesheaf("crawl", "sizes", "--help").stdout.strip() == "sizes:"
    assert sitesheaf("fetch", url).item["data"] == {"content": "Hello"}
    assert crawl("sizes", "-O", "-:jsonl", url=url).item["path"] == "a"


def test_numpy_values_are_numbers_in_every_feed_and_in_the_state(serve):
    scores = {"count": 3, "score": 0.5, "is_long": False, "vector": [[1, 0], [0, 1]]}
    scores["topics"] = {"1": [2]}
    extra, site = scores | {"own": 2}, serve(pages())
    fields = ["extra.count", "extra.score", "extra.vector"]
    feeds = {f"out.{kind}": {"format": kind, "fields": fields} for kind in ("csv", "xlsx")}
    feeds |= {f"out.{kind}": {"format": kind} for kind in ("jsonl", "parquet")}
    flags = *pipelines(Scores=1), "-s", f"FEEDS={json.dumps(feeds)}"
    assert crawl("harvest", *flags, url=site.url(), state="state", chunk_size=99).status == 0
    assert feed()["/"]["extra"] == sitesheaf("export", "state").item["extra"] == extra
    assert feed()["/"]["chunks"][0]["vector"] == [1, 1]
    assert json.loads(parquet.read_table("out.parquet")["extra"][0].as_py()) == extra
    vector = "[[1.0, 0.0], [0.0, 1.0]]"
    assert list(openpyxl.load_workbook("out.xlsx").active.values)[1] == (3, 0.5, vector)
    assert Path("out.csv").read_text().splitlines()[1] == f'3,0.5,"{vector}"'
    harvest(site, *pipelines(Scores=1))
    assert changes() == {"/": "unchanged"}
    fetched = crawl("fetch", *pipelines(Scores=1), url=site.url())
    assert fetched.item["data"] == {"content": "Start", **scores}
