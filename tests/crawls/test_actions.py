import json
from pathlib import Path

import pytest

from support.command import code, crawl
from support.pdf import pdf
from support.server import HANG_UP, Reply, page, redirect

ARTICLE = """<!doctype html><html lang="en"><head><title>Tides | Harbour</title>
<base href="/base/"><meta name="description" content="When the water turns">
<meta property="og:title" content="Tides"><meta property="og:image" content="wave.png">
<link rel="canonical" href="/tides"><style>p {color: red}</style></head>
<body><header><a href="/">Home</a></header><nav><a href="/menu">Menu</a></nav>
<main><h1>Tides</h1><p class="lead" id="first">High water is <b>at six</b>.</p>
<p>See <a href="chart.pdf">the chart</a> and <a href="../more#top">more</a>.</p></main>
<aside>Related</aside><footer><a href="/legal">Legal</a></footer><script>var x = 1</script>
</body></html>"""


def test_fetch_gives_the_text_without_the_page_furniture(serve):
    site = serve({"/a": redirect("/b"), "/b": ARTICLE})
    done = crawl("fetch", url=site.url("/a"))
    assert done.status == 0
    assert done.item == {
        "url": site.url("/a"),
        "final_url": site.url("/b"),
        "status": 200,
        "success": True,
        "error": None,
        "data": {"content": "Tides\n\nHigh water is at six.\n\nSee the chart and more.\n\nRelated"},
    }
    assert site.seen("/b")[0].headers["User-Agent"].startswith("sitesheaf/")


def test_fetch_as_markdown_with_selectors(serve):
    site = serve({"/": ARTICLE})
    done = crawl(
        "fetch", url=site.url(), format="Markdown", content_selector="main", drop_selector=".lead"
    )
    assert done.item["data"]["content"] == (
        f"# Tides\n\nSee [the chart]({site.url('/base/chart.pdf')})"
        f" and [more]({site.url('/more#top')})."
    )


@pytest.mark.parametrize("query", [{"selector": "p.lead"}, {"xpath": "//p[@id='first']"}])
def test_extract(serve, query):
    done = crawl("extract", url=serve({"/": ARTICLE}).url(), **query)
    assert done.item["data"]["elements"] == [
        {
            "text": "High water is at six.",
            "html": "High water is <b>at six</b>.",
            "attributes": {"class": "lead", "id": "first"},
        }
    ]


def test_links_are_absolute_and_outside_navigation(serve):
    site = serve({"/": ARTICLE})
    assert crawl("links", url=site.url()).item["data"]["links"] == [
        {"text": "the chart", "url": site.url("/base/chart.pdf")},
        {"text": "more", "url": site.url("/more#top")},
    ]


def test_links_of_the_main_content_or_of_all_the_page(serve):
    url = serve({"/": ARTICLE.replace("Related", '<a href="/related">Related posts</a>')}).url()
    main, every = (
        crawl("links", url=url, keep=keep).item["data"]["links"] for keep in ("main", "all")
    )
    assert [link["text"] for link in main] == ["the chart", "more"]
    assert len(every) == 6


def test_metadata(serve):
    site = serve({"/": ARTICLE, "/bare": "<html><body>Hello</body></html>"})
    items = crawl("metadata", urls=[site.url(), site.url("/bare")]).by_path
    data = items["/"]["data"]
    assert data.pop("properties")["language"] == "en"
    assert data == {
        "title": "Tides | Harbour",
        "metaDescription": "When the water turns",
        "ogTitle": "Tides",
        "ogDescription": None,
        "ogImage": site.url("/base/wave.png"),
        "canonical": site.url("/tides"),
    }
    assert {value for name, value in items["/bare"]["data"].items() if name in data} == {None}


def test_every_input_gives_exactly_one_item(serve):
    long_path = "/" + "x" * 3000
    site = serve(
        {
            "/one": redirect("/target"),
            "/two": redirect("/target"),
            "/target": page("Target"),
            long_path: page("Long"),
            "/loop": redirect("/loop"),
            "/down": Reply("<html>Sorry</html>", 500),
            "/hang-up": HANG_UP,
            "/slow": Reply("late", delay=20),
            "/short": Reply(page("Cut"), headers={"Content-Length": 5000}),
            "/junk": Reply(bytes(range(256)) * 9, type="application/octet-stream"),
        }
    )
    expected = {
        "/one": None,
        "/two": None,
        long_path: None,
        "/loop": "http_error",
        "/down": "http_error",
        "/missing": "http_error",
        "/hang-up": "connection_error",
        "/slow": "timeout",
        "/short": "connection_error",
        "/junk": "unsupported_type",
    }
    done = crawl("fetch", urls=[site.url(path) for path in expected], timeout="4s", retries=0)
    assert {path: code(item) for path, item in done.by_path.items()} == expected
    assert all(item["data"] is None for item in done.items if not item["success"])
    assert done.by_path["/missing"]["status"] == 404
    assert done.status == 1
    assert "Traceback" not in done.stderr


def test_on_error_continue_gives_the_fallback_and_exit_0(serve):
    done = crawl("fetch", url=serve().url(), on_error="continue", fallback="n/a")
    assert (done.status, done.item["success"], done.item["data"]) == (0, False, {"content": "n/a"})


def test_a_passing_failure_is_tried_again(serve):
    replies = iter([Reply(status=503), HANG_UP, page("Third time")])
    site = serve({"/": lambda _: next(replies)})
    assert crawl("fetch", url=site.url()).item["data"]["content"] == "Third time"


def test_only_an_immediate_refresh_is_followed(serve):
    def refresh(seconds):
        return page("Real", head=f'<meta http-equiv="refresh" content="{seconds};url=/other">')

    site = serve({"/now": refresh(0), "/later": refresh(60), "/other": page("Other")})
    items = crawl("fetch", urls=[site.url("/now"), site.url("/later")]).by_path
    assert items["/now"]["data"]["content"] == "Other"
    assert items["/later"]["data"]["content"] == "Real"


def test_the_bytes_decide_the_type_and_the_page_its_charset(serve):
    japanese = '<html><head><meta charset="Shift_JIS"></head><body>日本語のページ</body></html>'
    xhtml = (
        '<?xml version="1.0" encoding="ISO-8859-1"?><html xmlns="http://www.w3.org/1999/xhtml">'
        '<head><script src="a.js"/></head><body><p>Café</p></body></html>'
    )
    site = serve(
        {
            "/as-html": Reply(pdf("Mislabelled"), type="text/html"),
            "/download": Reply(pdf("No extension"), type=None),
            "/page.pdf": Reply(page("A page"), type="application/pdf"),
            "/sjis": Reply(japanese.encode("shift_jis"), type="text/html"),
            "/xhtml": Reply(xhtml.encode("latin-1"), type="application/xhtml+xml"),
        }
    )
    items = crawl("fetch", urls=[site.url(path) for path in site.routes]).items
    assert sorted(item["data"]["content"] for item in items) == sorted(
        ["Mislabelled", "No extension", "A page", "日本語のページ", "Café"]
    )


def test_headers_and_user_agent_are_sent_and_never_shown(serve):
    site = serve({"/": page("Hello")})
    Path("headers.json").write_text(json.dumps({"X-Api-Key": "hush-1", "Cookie": "id=hush-2"}))
    url = site.url().replace("//", "//me:hush-3@")
    done = crawl("fetch", "-L", "DEBUG", url=url, headers="@headers.json", user_agent="probe/1")
    sent = site.seen("/")[0].headers
    assert (sent["X-Api-Key"], sent["Cookie"]) == ("hush-1", "id=hush-2")
    assert (sent["User-Agent"], sent["Authorization"]) == ("probe/1", "Basic bWU6aHVzaC0z")
    assert "hush" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("spider", "arguments", "message"),
    [
        ("fetch", {"time_out": "5s"}, "unknown argument time_out; did you mean timeout?"),
        ("fetch", {"timeout": "30"}, "argument timeout: 30 is ambiguous"),
        ("fetch", {"format": "markdwn"}, "did you mean markdown?"),
        ("fetch", {"headers": "X-Key: hush"}, "argument headers: it is not JSON"),
        ("fetch", {"drop_selector": "p["}, "argument drop_selector"),
        ("extract", {}, "give either selector"),
        ("extract", {"xpath": "//p["}, "argument xpath"),
        ("harvest", {"max_pages": "0"}, "argument max_pages"),
        ("harvets", {}, "did you mean harvest?"),
    ],
)
def test_a_usage_error_names_its_cause_before_any_request(serve, spider, arguments, message):
    site = serve()
    done = crawl(spider, url=site.url(), **arguments)
    assert (done.status, done.stdout, site.requests) == (2, "", [])
    assert message in done.stderr
    assert "hush" not in done.stderr


def test_a_table_gives_its_column_of_urls(serve):
    site = serve({"/p1": page("One"), "/p2": page("Two")})
    rows = [f"{site.url('/p1')},First page", f"{site.url('/p2')},Second page"]
    done = crawl("fetch", urls=rows)
    assert (done.status, set(done.by_path)) == (0, {"/p1", "/p2"})
