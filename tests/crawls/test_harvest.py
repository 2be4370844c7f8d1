import gzip
import hashlib
import re
import uuid

import pytest

from support.command import by_path, code, crawl, read_lines, wait_until
from support.pdf import pdf
from support.server import Reply, page, redirect


def document(text):
    return Reply(pdf(text), type="application/pdf")


def test_a_record_has_every_field(serve):
    report = pdf("First", "Second", info="/Title (Annual) /CreationDate (D:20240309120000Z)")
    site = serve({"/": page("Start", "r.pdf"), "/r.pdf": Reply(report, type="application/pdf")})
    record = crawl("harvest", url=site.url()).by_path["/r.pdf"]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", record.pop("fetched_at"))
    assert record == {
        "source": site.url("/r.pdf"),
        "type": "pdf",
        "success": True,
        "error": None,
        "warnings": [],
        "content": "First\n\nSecond",
        "parts": [{"label": "Page 1", "start": 0}, {"label": "Page 2", "start": 7}],
        "properties": {
            **dict.fromkeys(["author", "source", "abstract", "site_name"], ""),
            **dict.fromkeys(["header_image", "language"], ""),
            "title": "Annual",
            "year": "2024",
            "url": site.url("/r.pdf"),
            "site_url": site.origin,
            "keywords": [],
            "publish_at": 1709985600,
            "unread": False,
            "marked": False,
        },
        "url": site.url("/r.pdf"),
        "parent_url": site.url(),
        "status": 200,
        "file_path": None,
        "media_type": "application/pdf",
        "size": len(report),
        "sha256": hashlib.sha256(report).hexdigest(),
        "change": "new",
        "sections": [],
        "modified_at": None,
        "run": 1,
        "extra": {},
        "chunks": [],
        "container": None,
    }


def test_links_resolve_as_in_a_browser(serve):
    site = serve(
        {
            "/": page("Start", "/a/p.shtml", "/old", "/x/", "/wrapper.pdf", "/caf%C3%A9 menu"),
            "/a/p.shtml": page("P", "./f.pdf"),
            "/a/f.pdf": document("F"),
            "/old": redirect("/b/"),
            "/b/": page("B", "c"),
            "/b/c": page("C"),
            "/x/": page("X"),
            "/wrapper.pdf": '<html><body>Viewer<embed src="/real.pdf"></body></html>',
            "/real.pdf": document("Real"),
            "/caf%C3%A9%20menu": page("Menu"),
        }
    )
    contents = sorted(item["content"] for item in crawl("harvest", url=site.url()).items)
    assert contents == ["B", "C", "F", "Menu", "P", "Real", "Start", "Viewer", "X"]


def test_each_page_is_one_record(serve):
    home = page("Home", "/index.html", "/a#top", "/a?utm_source=x", "/a", "/m1", "/m2", "/b", "/c")
    site = serve(
        {
            "/": home,
            "/index.html": home,
            "/a": page("A"),
            "/m1": redirect("/a"),
            "/m2": redirect("/a"),
            "/b": page("Same words, another page"),
            "/c": page("Same words, another page"),
        }
    )
    assert crawl("harvest", "-O", "out.jsonl", url=site.url()).status == 0
    assert sorted(by_path(read_lines("out.jsonl"))) == ["/", "/a", "/b", "/c"]


def test_inline_resources_are_not_records(serve):
    head = '<link rel="stylesheet" href="/s.css"><script src="/s.js"></script>'
    site = serve({"/": page('<img src="/inline.png" alt="x">Text', "/linked.png", head=head)})
    assert sorted(crawl("harvest", url=site.url()).by_path) == ["/", "/linked.png"]
    assert not {"/s.css", "/s.js", "/inline.png"} & set(site.paths)


def test_sitemaps_are_found_everywhere(serve):
    site = serve({"/": page("Start"), "/one": page("1"), "/two": page("2"), "/three": page("3")})

    def listing(path):
        return f"<urlset><url><loc>{site.url(path)}</loc></url></urlset>".encode()

    parts = "".join(f"<sitemap><loc>{site.url(p)}</loc></sitemap>" for p in ("/1.gz", "/2", "/i"))
    site.routes |= {
        "/robots.txt": Reply(f"Sitemap: {site.url('/i')}", type="text/plain"),
        "/i": Reply(f"<sitemapindex>{parts}</sitemapindex>", type="text/xml"),
        "/1.gz": Reply(gzip.compress(listing("/one")), type="application/gzip"),
        "/2": Reply(listing("/two"), type="text/xml"),
        "/sitemap.xml": Reply(listing("/three"), type="text/xml"),
    }
    assert sorted(crawl("harvest", url=site.url()).by_path) == ["/", "/one", "/three", "/two"]


TREE = {
    "/docs/": page("Docs", "a.html", "old/b.html", "/blog/c.html", "/files/d.pdf", "/get?id=1"),
    "/docs/a.html": page("A", "deep.html"),
    "/docs/deep.html": page("Deep", "/files/e.pdf"),
    "/docs/old/b.html": page("B"),
    "/blog/c.html": page("C"),
    "/files/d.pdf": document("D"),
    "/files/e.pdf": document("E"),
    "/get?id=1": document("G"),
}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({}, "A B D Deep Docs E G"),
        ({"exclude": "/docs/old/*,*.PDF"}, "A Deep Docs G"),
        ({"include": "/blog/*,/docs/a*"}, "A C Docs"),
        ({"include": "*.pdf"}, "D Docs E"),
        ({"max_depth": 1}, "A B D Docs G"),
        ({"max_depth": 0}, "Docs"),
    ],
)
def test_scope(serve, arguments, expected):
    done = crawl("harvest", url=serve(TREE).url("/docs/"), **arguments)
    assert " ".join(sorted(item["content"] for item in done.items)) == expected


def test_max_pages_stops_and_says_so(serve):
    done = crawl("harvest", url=serve(TREE).url("/docs/"), max_pages=3)
    assert (done.status, len(done.items)) == (0, 3)
    assert "Stopped at max_pages=3" in done.stderr


def test_the_host_that_the_start_redirects_to_is_in_scope(serve):
    site = serve({"/en/": page("Home", "a"), "/en/a": page("A")})
    site.routes["/"] = redirect(site.url("/en/", host="www.new.localhost"))
    done = crawl("harvest", url=site.url(host="old.localhost"), private_addresses="allow")
    assert sorted(item["content"] for item in done.items) == ["A", "Home"]


def test_the_summary_counts_outcomes_and_names_outside_hosts(serve):
    other = serve(host="127.0.0.2")
    links = ("/gone", "/r.pdf", other.url("/a.pdf"), other.url("/b.docx"), other.url("/page"))
    done = crawl("harvest", url=serve({"/": page("Hi", *links), "/r.pdf": document("R")}).url())
    assert (done.status, code(done.by_path["/gone"])) == (0, "http_error")
    assert done.stderr.startswith("harvest: 2 ok, 1 failed")
    assert "pdf: 1 ok" in done.stderr
    assert re.search(r"hosts that hold linked documents.*\n  127.0.0.2 \(2\)", done.stderr)


def calendar(seen):
    month = int(seen.path.partition("=")[2] or 24_300)
    links = (f"/calendar?month={month - 1}", f"/calendar?month={month + 1}")
    return page(f"Events in {month // 12}-{month % 12 + 1}: none", *links)


def session_loop(seen):
    name, session = seen.path.partition("?")[0], uuid.uuid4().hex
    return page(f"Page {name}", f"/?s={session}", f"/about?s={session}")


def folder_loop(_seen):
    return page("The same page in every folder", "more/")


@pytest.mark.parametrize(("trap", "most"), [(calendar, 300), (session_loop, 30), (folder_loop, 10)])
def test_an_endless_site_ends_and_says_so(serve, trap, most):
    site = serve({"*": trap, "/robots.txt": None, "/sitemap.xml": None})
    done = crawl("harvest", url=site.url())
    assert done.status == 0
    assert len(site.requests) < most
    assert "Cut an endless" in done.stderr


def test_a_long_archive_is_not_taken_for_a_trap(serve):
    def archive(seen):
        number = int(seen.path.partition("=")[2] or 0)
        word = "".join(chr(97 + int(digit)) for digit in str(number))
        return page(f"A story about {word}", *[f"/?month={number + 1}"] * (number < 199))

    done = crawl("harvest", url=serve({"*": archive, "/sitemap.xml": None}).url())
    assert len(done.items) == 200
    assert "Cut" not in done.stderr


def test_a_stop_comes_first_in_the_summary_and_cuts_are_grouped(serve):
    loops = [f"/loop{number}/" for number in range(10)]
    chain = {f"/a/b/c/d?n={n}": page(f"Page {'x' * n}", f"?n={n + 1}") for n in range(60)}
    site = serve(
        {"/": page("Start", *loops, "/a/b/c/d?n=0"), **chain, "*": folder_loop, "/robots.txt": None}
    )
    lines = crawl("harvest", url=site.url(), max_pages=50).stderr.splitlines()
    assert lines[1].startswith("Stopped at max_pages=50")
    assert [line[:37] for line in lines if "Cut an" in line] == [
        "Cut an endless loop of relative links"
    ]


def test_a_lazy_frame_is_followed(serve):
    site = serve({"/": page('Start <iframe data-src="/inner"></iframe>'), "/inner": page("Inner")})
    assert crawl("harvest", url=site.url()).by_path["/inner"]["content"] == "Inner"


def test_a_page_that_was_too_deep_is_taken_once_a_shorter_way_turns_up(serve):
    chain = {"/": page("Start", "/a"), "/a": page("A", "/b"), "/b": page("B", "/deep", "/deeper")}
    quick = serve(chain | {"/deep": page("Deep")})

    def late(_seen):
        wait_until(lambda: quick.seen("/b"))
        return Reply(page("Late", quick.url("/deep")), delay=1)

    slow = serve({"/": page("Other start", "/late"), "/late": late}, host="127.0.0.2")
    done = crawl("harvest", urls=[quick.url(), slow.url()], max_depth=2)
    assert quick.url("/deep") in {item["source"] for item in done.items}
    assert "1 beyond max_depth" in done.stderr
