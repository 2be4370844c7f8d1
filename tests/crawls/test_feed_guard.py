"""Without state, the feed that a harvest would replace tells a maintenance night from a change."""

import json
from io import BytesIO
from pathlib import Path

import pytest

from sitesheaf.crawler.deliver.feeds.reading import read_texts
from support.command import crawl, read_lines
from support.handbook import prose
from support.server import Reply, page, redirect, titled

PATHS = [f"/page-{letter}" for letter in "abcdefghijkl"]
NOTICE = "We are down for maintenance, and will be back soon."
OUT = ("-O", "out.jsonl")


def pages(seed="", home=""):
    routes = {path: titled(f"About {path}", prose(seed + path)) for path in PATHS}
    return routes | {"/": page(prose(f"home{home}"), *PATHS)}


def sitemap(site):
    urls = "".join(f"<url><loc>{site.url(path)}</loc></url>" for path in PATHS)
    return Reply(f"<urlset>{urls}</urlset>", type="application/xml")


@pytest.fixture
def site(serve):
    """A site of 13 pages, which out.jsonl holds."""
    site = serve(pages())
    assert crawl("harvest", *OUT, url=site.url()).status == 0
    return site


def test_every_kind_of_feed_outlasts_a_maintenance_page(serve):
    names = [f"out.{ending}" for ending in "jsonl json csv xlsx parquet json.gz csv.gz".split()]
    feeds = {name: {"format": name.split(".")[1], "overwrite": True} for name in names}
    feeds["out.json"]["indent"] = 2
    feeds["out.csv"]["fields"] = {"source": "Address", "content": "Text"}
    feeds["out.csv"]["item_export_kwargs"] = {"delimiter": ";"}
    site = serve(pages())
    crawl("harvest", "-s", f"FEEDS={json.dumps(feeds)}", url=site.url(), chunk_size=100)
    site.routes = {"/": page(NOTICE)}
    for name, options in feeds.items():
        before = Path(name).read_bytes()
        done = crawl("harvest", "-s", f"FEEDS={json.dumps({name: options})}", url=site.url())
        assert (done.status, Path(name).read_bytes()) == (1, before)
        assert f'now says "{NOTICE}", and 13 of the 13 texts in {name}' in done.stderr
        assert "--accept-changes" in done.stderr


@pytest.mark.parametrize("night", ["everywhere", "listed", "numbered", "two", "moved", "blank"])
def test_a_notice_in_any_form_leaves_the_feed(site, night):
    before, listed = Path("out.jsonl").read_text(), {"/sitemap.xml": sitemap(site)}
    numbered = {path: page(f"{NOTICE} Request {id(path)} for {path}") for path in ["/", *PATHS]}
    site.routes = {
        "everywhere": {"*": page(NOTICE)},
        "listed": listed | dict.fromkeys(["/", *PATHS], page(NOTICE)),
        "numbered": listed | numbered,
        "two": listed | dict.fromkeys(PATHS, page(NOTICE)) | {"/": page("Closed for today")},
        "moved": {"/": redirect("/notice.html"), "/notice.html": page(NOTICE)},
        "blank": {"/": page()},
    }[night]
    done = crawl("harvest", *OUT, url=site.url())
    assert (done.status, Path("out.jsonl").read_text()) == (1, before)


def test_a_start_url_that_redirects_is_guarded_too(serve):
    site = serve(pages() | {"/": redirect("/home"), "/home": page(prose(1), "/home", *PATHS)})
    crawl("harvest", *OUT, url=site.url())
    site.routes = {"/": page(NOTICE)}
    assert crawl("harvest", *OUT, url=site.url()).status == 1
    assert len(read_lines("out.jsonl")) == 13


@pytest.mark.parametrize(
    ("flags", "count"),
    [
        ((*OUT, "-a", "accept_changes=true"), 1),
        ((*OUT, "-a", "on_error=continue"), 1),
        (("-o", "out.jsonl"), 14),
    ],
)
def test_the_notice_is_written_when_asked_for_or_when_nothing_is_lost(site, flags, count):
    site.routes = {"/": page(NOTICE)}
    assert crawl("harvest", *flags, url=site.url()).status == 0
    assert len(read_lines("out.jsonl")) == count


@pytest.mark.parametrize(
    ("routes", "arguments", "count"),
    [
        (pages(home="new"), {}, 13),
        (pages("new", "new"), {}, 13),
        (pages(home="new"), {"max_pages": 2}, 2),
        (pages(home="new"), {"exclude": "/page-*"}, 1),
        (pages(), {"format": "markdown", "keep": "all", "max_depth": 0}, 1),
        ({"/": page(prose("home"))}, {}, 1),
    ],
    ids=["new home", "all rewritten", "max_pages", "exclude", "another format", "pages deleted"],
)
def test_a_real_change_replaces_the_feed(site, routes, arguments, count):
    site.routes = routes
    assert crawl("harvest", *OUT, url=site.url(), **arguments).status == 0
    assert len(read_lines("out.jsonl")) == count


def test_another_sites_feed_and_foreign_files_are_replaced(site, serve):
    foreign = {"a.json": '{"source": ', "a.jsonl": '{"source": [1], "content": 2}', "a.csv": "\0"}
    foreign |= dict.fromkeys(("a.xlsx", "a.parquet", "a.jsonl.gz"), "yesterday")
    for name, text in foreign.items():
        Path(name).write_text(text)
    flags = [word for name in foreign for word in ("-O", name)]
    done = crawl("harvest", *OUT, *flags, url=serve({"/": page(NOTICE)}).url())
    assert (done.status, done.stderr.count("Wrote 1 items")) == (0, 7)
    assert "Traceback" not in done.stderr


def test_a_json_feed_is_read_in_pieces_and_only_as_far_as_needed():
    texts = [(f"/{number}", "é" * 40_000 * number) for number in range(1, 9)]
    rows = [{"source": source, "content": content} for source, content in texts]
    file = BytesIO(json.dumps(rows).encode())
    found = read_texts(file, {"format": "json", "fields": None, "encoding": None})
    assert next(found) == texts[0]
    assert file.tell() < len(file.getvalue()) / 10
    assert list(found) == texts[1:]
