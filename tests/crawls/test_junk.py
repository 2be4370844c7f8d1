"""Other views of a page are no records, and no real page is lost over that."""

import re
import threading
from datetime import date, timedelta
from itertools import product
from urllib.parse import parse_qsl, urlencode, urlsplit

from support.changing import changes, feed, harvest
from support.command import code, crawl
from support.handbook import NAMES, article, handbook, prose, sign_in
from support.pdf import pdf
from support.server import Reply, page

FACETS = {
    "hue": ["red", "blue", "green"],
    "fit": ["s", "m"],
    "maker": ["ada", "bo", "cy", "di", "ed"],
}
PRODUCTS = [dict(zip(FACETS, values, strict=True)) for values in product(*FACETS.values())]


def shop(seen):
    path, chosen = urlsplit(seen.path).path, dict(parse_qsl(urlsplit(seen.path).query))
    if path.startswith("/item/"):
        return page(prose(path), "/shop", title=path)
    if path != "/shop":
        return None
    number, order = int(chosen.pop("page", 1)), chosen.pop("sort", None)
    found = [n for n, item in enumerate(PRODUCTS) if chosen.items() <= item.items()]
    shown = sorted(found, reverse=bool(order))[10 * number - 10 : 10 * number]
    options = [{name: value} for name, values in FACETS.items() for value in values]
    options += [{"sort": "price"}, *[{"page": number + 1}] * (len(found) > 10 * number)]
    items = "".join(f'<li><a href="/item/{n}">Mug no{n}</a> costs {n}.50</li>' for n in shown)
    links = (f"/shop?{urlencode(chosen | option)}" for option in options)
    return page(f"Our mugs</p><ul>{items}</ul><p>", *links, title="Shop")


def test_a_shop_gives_its_products_and_its_plain_list(serve):
    site = serve({"*": shop})
    done = crawl("harvest", "-O", "out.jsonl", url=site.url("/shop"))
    lists = {"/shop", "/shop?page=2", "/shop?page=3"}
    assert set(feed()) == lists | {f"/item/{number}" for number in range(30)}
    assert len(site.requests) < 70
    assert "sorted or filtered copies" in done.stderr
    everything = crawl("harvest", url=site.url("/shop"), follow="all", max_pages=100)
    assert len(everything.items) == 100


def test_the_views_of_a_wiki_that_no_table_knows(serve):
    hidden = '<meta name="robots" content="noindex">'
    back = '<link rel="canonical" href="/w/Fees">'
    editor = "<html><body><form><textarea>== Fees ==</textarea></form></body></html>"
    unrequested = ["/w/Fees/edit", "/w/Fees/history", "/w/Fees?act=diff", "/w/Fees?print=1"]
    unrequested += ["/search?q=fees", "/w/Fees?sid=0123456789abcdef0123"]
    junk = {
        "/w/Fees?v=1": page("A first draft", head=hidden),
        "/w/Fees?stand=3": page("A second draft", head=hidden + back),
        "/print/w/Fees": page(prose("fees")),
        "/w/Rules/edit": editor,
        "/account/login": sign_in(),
        "/prefs/colours": "<h1>Colours</h1><form><input name=theme></form>",
        "/w/Fees?format=pdf": Reply(pdf(prose("fees")[:60].rpartition(" ")[0])),
    }
    content = {
        "/w/Fees": page(prose("fees"), *unrequested, title="Fees"),
        "/w/Rules": page(prose("rules"), head=hidden),
        "/about/history": page(prose("history")),
        "/about?format=pdf": Reply(pdf("The whole annual report")),
        "/about": page(prose("about")),
        "/docs/edit": page(prose("edit")),
        "/show.php": page(prose("show")),
        "/show.php?id=4": page(prose(4), head='<link rel="canonical" href="/show.php">'),
        "/show.php?artikel=5": page(prose(5), head='<link rel="canonical" href="/show.php">'),
        "/show.php?page=2": page(prose(6), head=hidden),
        "/boxed": page(prose("boxed")).replace(
            "<main>", '<aside><input type="password"></aside><main>'
        ),
    }
    site = serve({"/": page("Start", *junk, *content), **junk, **content})
    crawl("harvest", "-O", "out.jsonl", url=site.url())
    assert set(feed()) == {"/", *content}
    assert not set(unrequested) & set(site.paths)


def test_an_archive_is_read_for_its_links(serve):
    def post(name):
        return f"<html><title>Post {name}</title><body><main><h1>Post {name}</h1><p>{prose(name)}"

    def archive(*names):
        teasers = "".join(
            f'<h2><a href="/posts/{n}">Post {n}</a></h2><p>{prose(n)[:80]}</p>' for n in names
        )
        return f"<html><title>Archive</title><body><main><h1>Archive</h1>{teasers}</main></body>"

    archives = {
        "/tag/tides/": archive("ebb", "flood"),
        "/2024/05/": archive("neap"),
        "/page/2/": archive("ebb"),
    }
    essay = {"/tag/essays/": archive("ebb") + f"<main><p>{prose('essay', 120)}</p>"}
    posts = {f"/posts/{name}": post(name) for name in ("ebb", "flood", "neap", "listed")}
    index = {"/index": page("Index", "/posts/listed")}
    site = serve(
        {"/": page("Start", *archives, *essay, *index), **archives, **essay, **posts, **index}
    )
    done = crawl("harvest", url=site.url(), follow_only="/index", keep="body")
    assert set(done.by_path) == {"/", *posts, *essay}
    assert "3 archives that only repeat posts" in done.stderr


def test_a_year_of_tide_tables_is_not_a_trap(serve):
    def tides(seen):
        if not seen.path.startswith("/tides/2025-"):
            return None
        day = date.fromisoformat(seen.path[-10:])
        minutes = day.toordinal() * 47 % 745
        text = (
            f"High water on {day} is at {minutes // 60}:{minutes % 60:02}, at {minutes % 31 / 10} m"
        )
        return page(text, *[f"/tides/{day + timedelta(1)}"] * (day < date(2025, 12, 31)))

    done = crawl("harvest", url=serve({"*": tides}).url("/tides/2025-01-01"))
    assert len(done.items) == 365


def test_a_page_that_says_it_is_missing_is_removed(serve):
    site = serve(handbook())
    site.routes["/errors/404"] = page("The server sends this status.", title="404 Not Found")
    site.routes["/"] = article("/", 1, *NAMES, "/errors/404")
    harvest(site)
    notice = page("Diese Seite existiert nicht. Nutzen Sie die Suche.", title="Handbuch")
    site.routes |= dict.fromkeys(NAMES[:3], notice)
    # No table has these words, but an address that cannot exist gets them too.
    del site.routes[NAMES[3]]
    site.routes |= {
        "*": lambda seen: page(f"Æ, hér er ekkert að sjá: {seen.path}"),
        "/robots.txt": None,
    }
    assert harvest(site, emit="changes").status == 0
    assert {path: (item["change"], code(item)) for path, item in feed().items()} == dict.fromkeys(
        NAMES[:4], ("removed", "not_found")
    )
    harvest(site, emit="changes")
    assert changes() == {}


def test_a_page_under_its_old_name_is_one_record(serve):
    moved = '<link rel="canonical" href="/Holidays">'
    site = serve(
        {
            "/": page("Start", "/Vacation", "/Other"),
            "/Vacation": page(
                f"Redirected from Vacation. {prose(1)}", title="Holidays", head=moved
            ),
            "/Holidays": page(prose(1), title="Holidays"),
            "/Other": page(prose(2), head='<link rel="canonical" href="/nowhere">'),
        }
    )
    assert set(crawl("harvest", url=site.url()).by_path) == {"/", "/Holidays", "/Other"}


def test_each_start_has_its_own_folder_and_pace(serve):
    many = [f"/{number}" for number in range(40)]
    slow = serve({"/docs/": page("Docs", "/blog/a.html", *(f"/docs{path}" for path in many[:3]))})
    quick_is_done = threading.Event()

    def quickly(seen):
        if set(many) <= set(quick.paths):
            quick_is_done.set()
        return page(f"Page {seen.path}")

    # Its pages come only once the other site is through, so holding that one up would lose them.
    slow.routes |= {
        "*": lambda seen: page(seen.path) if quick_is_done.wait(25) else None,
        "/sitemap.xml": None,
        "/docs/sitemap.xml": None,
    }
    slow.routes["/robots.txt"] = Reply("User-agent: *\nCrawl-delay: 1.5", type="text/plain")
    quick = serve({"/": page("Home", *many), **dict.fromkeys(many, quickly)})
    done = crawl("harvest", urls=[slow.url("/docs/"), quick.url()])
    assert [code(item) for item in done.items] == [None] * (4 + 41)
    assert "/blog/a.html" not in slow.paths


def test_a_site_that_ignores_part_of_an_address_loses_no_page_to_a_probe(serve):
    def answer(seen):
        if number := re.match(r"/(?:item/|show\?id=)([12])\b", seen.path):
            return page(prose(seen.path[:5] + number[1]))
        return page("Hér er ekkert að sjá, því miður.")

    links = [
        "/item/1/mug",
        "/item/1/blue-mug",
        "/item/2/cup",
        "/show?id=1&via=home",
        "/show?id=1&via=a",
    ]
    site = serve({"/": page("Start", *links, "/gone"), "/robots.txt": None, "*": answer})
    found = crawl("harvest", url=site.url()).items
    assert [item["source"] for item in found if not item["success"]] == [site.url("/gone")]
    assert {prose("/item1"), prose("/item2"), prose("/show1")} < {item["content"] for item in found}
