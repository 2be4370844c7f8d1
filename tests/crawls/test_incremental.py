import sqlite3
import uuid
from contextlib import closing
from pathlib import Path

import pytest

from support.changing import changes, feed, harvest, pages, validated
from support.command import code, crawl, read_lines, sitesheaf
from support.server import HANG_UP, Reply, page, redirect


def test_an_unchanged_site_is_neither_downloaded_nor_extracted(serve):
    site = serve(pages("a", "b", "index.html", "moved"))
    site.routes |= {"/index.html": site.routes["/"], "/moved": redirect("/c")}
    site.routes["/c"] = validated(page("C"))
    assert "'extraction/read': 5" in harvest(site, "-L", "INFO").stderr
    first = feed()
    assert "extraction/read" not in harvest(site, "-L", "INFO").stderr
    assert {request.status for request in site.requests} == {302, 304, 404}
    assert feed() == {path: item | {"change": "unchanged"} for path, item in first.items()}


def test_an_edit_an_addition_a_deletion_and_a_503(serve):
    site = serve(pages("same", "edited", "deleted", "gone", "down", "token"))
    site.routes["/token"] = lambda _: page("Same words", head=f"<!-- {uuid.uuid4()} -->")
    harvest(site)
    site.routes |= {
        "/edited": validated(page("New words", "/added")),
        "/added": page("Added"),
        "/deleted": None,
        "/gone": Reply(status=410),
        "/down": Reply(status=503),
    }
    assert harvest(site).status == 0
    assert changes() == {
        **dict.fromkeys(["/", "/same", "/token"], "unchanged"),
        **dict.fromkeys(["/deleted", "/gone"], "removed"),
        "/edited": "changed",
        "/added": "new",
        "/down": "stale",
    }
    down = feed()["/down"]
    assert (down["content"], down["success"], down["status"]) == ("About down", False, 503)
    assert feed()["/deleted"]["content"] == ""
    harvest(site, emit="changes")
    assert changes() == {"/down": "stale"}
    site.routes |= {"/down": page("About down"), "/deleted": page("Back")}
    harvest(site, emit="changes")
    assert changes() == {"/deleted": "new"}


def test_a_page_that_lost_its_links_is_still_asked_for(serve):
    site = serve(pages("orphan", "deleted"))
    harvest(site)
    site.routes |= {"/": page("Start"), "/deleted": None}
    harvest(site)
    assert changes() == {"/": "unchanged", "/orphan": "unchanged", "/deleted": "removed"}
    harvest(site)
    assert list(changes()) == ["/", "/orphan"]


def test_robots_scope_and_a_redirect_to_another_record_remove(serve):
    site = serve(pages("a", "private", "old", "merged"))
    harvest(site)
    site.routes["/robots.txt"] = Reply("User-agent: *\nDisallow: /private", type="text/plain")
    site.routes["/merged"] = redirect("/a")
    harvest(site, exclude="/old", emit="changes")
    assert {path: (item["change"], code(item)) for path, item in feed().items()} == {
        "/private": ("removed", "robots_disallowed"),
        "/old": ("removed", "out_of_scope"),
        "/merged": ("removed", "duplicate"),
    }


@pytest.mark.parametrize("answer", [Reply(status=503), HANG_UP, None], ids=["503", "down", "404"])
def test_an_outage_loses_nothing(serve, answer):
    site = serve(healthy := pages("a", "b"))
    harvest(site)
    yesterday = Path("out.jsonl").read_text()
    site.routes = {"*": answer}
    assert harvest(site).status == 1
    assert Path("out.jsonl").read_text() == yesterday
    site.routes = healthy
    harvest(site)
    assert (changes()["/a"], changes()["/b"], len(changes())) == ("unchanged", "unchanged", 3)


def test_a_failed_start_keeps_the_scope_that_it_had(serve):
    site = serve({"/old/": redirect("/new/"), "/new/": page("New", "a"), "/new/a": page("A")})
    harvest(site, url=site.url("/old/"))
    site.routes["/old/"] = Reply(status=500)
    assert harvest(site, url=site.url("/old/")).status == 1
    assert changes() == {"/old/": "stale", "/new/a": "unchanged"}


@pytest.mark.parametrize("limit", [{"max_pages": 2}, {"max_depth": 0}])
def test_a_run_that_stops_at_a_limit_removes_nothing(serve, limit):
    site = serve(pages("a", "b", "c"))
    harvest(site)
    harvest(site, **limit)
    assert list(changes().values()) == ["unchanged"] * 4


def test_other_options_read_the_pages_again(serve):
    site = serve({"/": validated(page("<b>Bold</b>"))})
    harvest(site)
    harvest(site, format="markdown")
    assert (changes(), feed()["/"]["content"]) == ({"/": "changed"}, "**Bold**")


def test_secrets_stay_out_of_the_state(serve):
    site = serve(pages("a"))
    url = site.url().replace("//", "//me:hush@")
    assert harvest(site, url=url, headers='{"X-Key": "hush"}', password="hush").status == 0
    assert not any(b"hush" in file.read_bytes() for file in Path("state").iterdir())


def test_the_state_does_not_grow_with_the_nights(serve):
    site, sizes = serve(), []
    for night in range(6):
        site.routes = pages(*map(str, range(30)))
        site.routes |= {f"/{n}": page(f"Page {n} in night {night} " * 300) for n in range(30)}
        harvest(site)
        sizes.append(sum(file.stat().st_size for file in Path("state").iterdir()))
    assert sizes[-1] < 1.15 * sizes[2]


def test_export_gives_the_last_feed_with_no_network(serve):
    site = serve(pages("a", "b"))
    site.routes["/b"] = None
    harvest(site)
    site.requests.clear()
    assert sitesheaf("export", "state", "-O", "copy.jsonl", "-O", "copy.xlsx").status == 0
    assert (read_lines("copy.jsonl"), site.requests) == (read_lines("out.jsonl"), [])
    missing = sitesheaf("export", "elsewhere", "-O", "copy.jsonl")
    assert missing.status == 1
    assert "holds no state" in missing.stderr


def test_a_state_that_cannot_be_used_is_refused_clearly(serve):
    site = serve(pages())
    harvest(site)
    assert "belongs to the harvest spider" in crawl("files", path=".", state="state").stderr
    with closing(sqlite3.connect("state/sitesheaf.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    newer = harvest(site)
    assert newer.status == 1
    assert "newer sitesheaf" in newer.stderr
    assert site.requests == []
    Path("state/sitesheaf.sqlite").write_text("not a database, " * 100)
    assert "is damaged" in harvest(site).stderr


def test_a_date_and_a_signed_picture_that_differ_each_night_are_no_change(serve):
    def night(day):
        picture = f'<meta property="og:image" content="/photo.jpg?signature={day}">'
        footer = f'<footer><time datetime="2025-03-0{day}">{day} March 2025</time></footer></body>'
        text = page("The harbour is open to visiting boats all year round.", head=picture)
        site.routes["/"] = text.replace("</body>", footer)
        harvest(site)

    site = serve()
    night(1)
    night(2)
    assert (changes(), feed()["/"]["properties"]["publish_at"]) == ({"/": "unchanged"}, 0)
