"""Other views of a page are no records, and no real page is lost over that."""

import re
import threading
from datetime import date, timedelta
from itertools import product
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from support.changing import changes, feed, harvest
from support.command import code, crawl
from support.handbook import NAMES, article, handbook, prose
from support.server import Reply, page, redirect, titled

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


def wiki(words):
    """Twelve pages, each with a history of three revisions, diffs, a raw copy and a print view."""
    history, revision, diff, raw, printed = words.split()
    names = [prose(number, 1)[4:-1].capitalize() for number in range(12)]
    routes = {"/": titled("Wiki", links={f"/w/{name}": name for name in names})}
    for name in names:
        path, text = f"/w/{name}", prose(name, 60)
        tabs = {f"{path}/{word}": word.capitalize() for word in (history, raw, printed)}
        routes[path] = titled(name, f"{text} It costs 12 euros.").replace(
            "<main>",
            titled("", links=tabs)
            .partition("<ul>")[2]
            .partition("</ul>")[0]
            .join(("<nav>", "</nav><main>")),
        )
        routes[f"{path}/{raw}"] = Reply(f"= {name} =\n{text} It costs 12 euros.", type="text/plain")
        routes[f"{path}/{printed}"] = titled(f"{name}, on paper", f"{text} It costs 12 euros.")
        log = {}
        for number in range(3):
            log[f"{path}?{revision}={number}"] = f"2026-03-0{number + 1} 10:1{number}"
            log[f"{path}?{diff}={number}"] = diff
            routes[f"{path}?{revision}={number}"] = titled(
                name, f"{text} It cost {number} REPLACED."
            )
            routes[f"{path}?{diff}={number}"] = titled(
                name, f'<b class="diff-del">{prose(number)}</b>'
            )
        routes[f"{path}/{history}"] = titled(f"{history} {name}", links=log)
    return {"/", *(f"/w/{name}" for name in names)}, routes


@pytest.mark.parametrize("words", ["history rev diff raw print", "sozak mipu tefo gulam nirep"])
def test_the_views_of_a_wiki_are_no_records_in_any_language(serve, words):
    pages, routes = wiki(words)
    site = serve(routes)
    assert set(crawl("harvest", url=site.url()).by_path) == pages
    assert len(site.requests) < len(routes) * 0.7


def test_a_page_with_text_or_figures_of_its_own_is_a_record(serve):
    back, hidden = '<link rel="canonical" href="/fees">', '<meta name="robots" content="noindex">'
    links = {
        "/taxa?order=Primates": "Primates",
        "/parts?part=X1&rev=B": "Bracket X1",
        "/?q=about/profile": "Who we are",
        "/cli/diff": "diff",
        "/cli/export": "export",
        "/services/print": "Print",
        "/services/export": "Export",
        "/feed": "Feed",
        "/about/history": "History",
        "/_layouts/15/Doc.aspx?id=3": "Budget",
        "/show.php?id=4": "Crane survey",
    }
    routes = {path: titled(label, prose(path, 12)) for path, label in links.items()}
    fees = "A mooring for a small boat costs {} euros a night, and water is included."
    routes["/fees"] = titled("Fees", fees.format(14), {"/fees?year=2023": "Last year"})
    routes["/fees?year=2023"] = titled("Fees", fees.format(12), head=back)
    routes["/rules"] = titled("Rules", prose("rules"), head=hidden)
    guide = titled("Guide", prose("guide", 200), {"/fees": "Fees"})
    routes["/category/guide/"] = guide.replace("<body>", '<body class="archive category">')
    links |= {"/fees": "Fees", "/rules": "Rules", "/category/guide/": "Guide"}
    routes["/"] = titled("Start", links=links)
    assert set(crawl("harvest", url=serve(routes).url()).by_path) == set(routes)


def test_a_post_is_a_record_though_a_list_shows_it_whole(serve):
    posts = {f"/?p={number}": (f"On {prose(number, 1)}", prose(-number)) for number in range(1, 5)}
    form = "<form><textarea></textarea></form>"

    def listing(paths, more=""):
        items = (f'<h2><a href="{p}">{posts[p][0]}</a></h2><p>{posts[p][1]}</p>' for p in paths)
        return titled("Blog", links=more).replace("<ul>", "".join(items) + "<ul>")

    routes = {path: titled(*post, {"/?m=202401": "January"}) + form for path, post in posts.items()}
    routes["/"] = listing(list(posts)[:2], {"/?tag=old": "old"})
    routes["/?tag=old"] = routes["/?m=202401"] = listing(list(posts)[2:])
    assert set(crawl("harvest", url=serve(routes).url()).by_path) == {"/", *posts}


@pytest.mark.parametrize("form", ["/blog/page/{}", "/blog?p={}", "/blog?sivu={}", "/blog?page={}"])
def test_a_list_of_bare_titles_is_followed_to_its_end(serve, form):
    routes, posts = {"/": titled("Home", links={"/blog": "Our blog"})}, set()
    for number in range(1, 41):
        links = {
            f"/post/{prose((number, n), 1)[4:-1]}{number}x": prose((number, n), 2) for n in "ab"
        }
        routes |= {path: titled(label, prose(path)) for path, label in links.items()}
        posts |= links.keys()
        links |= {form.format(n): n for n in (number - 1, number + 1) if 1 < n < 41}
        routes[form.format(number) if number > 1 else "/blog"] = titled("Blog", links=links)
    assert posts <= set(crawl("harvest", url=serve(routes).url()).by_path)


def test_a_threads_second_page_is_a_record_though_its_authors_profile_quotes_it(serve):
    answer, byline = prose("answer", 12), '<p><a href="/members/3">veteran</a></p>'
    routes = {
        "/": titled("Forum", links={"/t/1": "Slugs"}),
        "/t/1": titled("Slugs", prose("question"), {"/t/1?page=2": "2"}),
        "/t/1?page=2": titled("Slugs", f"{byline}<p>{answer}</p>{byline}"),
        "/members/3": titled("veteran", f"{prose('about', 40)}</p><p>{answer}"),
    }
    assert set(crawl("harvest", url=serve(routes).url()).by_path) == set(routes)


@pytest.mark.parametrize("form", ["/files/{}.csv", "/download?id={}"])
def test_documents_are_told_apart_by_their_text_however_they_are_linked(serve, form):
    paths = [form.format(name) for name in ("fees", "minutes", "rota")]
    routes = {path: Reply(f"topic,text\nall,{prose(path)}\n", type="text/csv") for path in paths}
    icons = "".join(f'<a href="{path}"><img src="/icon.png" alt=""></a>' for path in paths[1:])
    routes["/"] = titled("Papers", f"{prose('papers')} {icons}", {paths[0]: "Fees for cranes"})
    assert set(crawl("harvest", url=serve(routes).url()).by_path) == set(routes)


def manual(serve, versions):
    chapters, routes = "install configure upgrade backup restore logs tuning faq".split(), {}
    for version, figure in versions.items():
        links = {f"{other}/install": other for other in versions}
        links |= {f"{version}/{name}": name.capitalize() for name in chapters}
        for name in chapters:
            text = f"{prose((name, version.startswith('/de')))} It takes {figure} seconds."
            routes[f"{version}/{name}"] = titled(name.capitalize(), text, links)
    return serve(routes | {"/": titled("Relay", links=links)})


@pytest.mark.parametrize(
    ("current", "old"),
    [
        ("/docs /de/docs", "/docs/1.0 /de/docs/1.0 /docs/next"),
        ("/en/v2.10", "/en/v2.9 /en/v1.0"),
        ("/docs/current", "/docs/15 /docs/9.6"),
    ],
)
def test_superseded_versions_are_no_records_and_translations_are(serve, current, old):
    site = manual(serve, dict.fromkeys(old.split(), 9) | dict.fromkeys(current.split(), 3))
    done = crawl("harvest", url=site.url())
    assert set(done.by_path) == {
        "/",
        *(p for p in site.routes if p.rpartition("/")[0] in current.split()),
    }
    assert "superseded versions" in done.stderr
    start = old.split()[0]
    within = crawl("harvest", url=site.url(f"{start}/install"), include="/*")
    assert sum(path.rpartition("/")[0] == start for path in within.by_path) == 8


def test_numbered_things_with_the_same_parts_are_no_versions(serve):
    parts = ("Scope", "Rules", "Notes")
    links = {f"/code/{n}/{part.lower()}": part for n in ("1.0", "1.1", "2", "3") for part in parts}
    routes = {path: titled(label, prose(path)) for path, label in links.items()}
    site = serve(routes | {"/": titled("Start", links=links)})
    assert set(crawl("harvest", url=site.url()).by_path) == {"/", *links}


def test_months_of_quiet_bulletins_are_not_a_trap(serve):
    first = date(2025, 1, 1)

    def bulletin(seen):
        day = date.fromisoformat(seen.path[-10:])
        text = "No incidents" if 80 <= (day - first).days < 144 else prose(day)
        earlier = {f"/bulletins/{day - timedelta(1)}": "Previous day"} if day > first else {}
        return titled(f"Bulletin of {day}", text, earlier)

    site = serve(
        {"*": bulletin, "/robots.txt": None, "/sitemap.xml": None, "/bulletins/sitemap.xml": None}
    )
    assert len(crawl("harvest", url=site.url(f"/bulletins/{first + timedelta(149)}")).items) == 150


def test_short_pages_about_things_that_are_missing_are_records(serve):
    pages = {
        "/help/a": ("File not found after upgrading", "Move your files to the new folder."),
        "/help/b": ("File not found", "Check the drive letter."),
        "/route?id=17": ("404", "From the harbour to the station, every 20 minutes."),
        "/api/get": ("get", "Throws KeyError where the item does not exist"),
    }
    routes = {path: titled(*each) for path, each in pages.items()}
    site = serve(routes | {"/": titled("Start", links={path: pages[path][0] for path in pages})})
    assert [code(item) for item in crawl("harvest", url=site.url()).items] == [None] * 5


def test_a_start_that_leads_to_a_page_on_a_shared_host_takes_only_that_page_and_below(serve):
    links = ("/our-club/fixtures", "/other-club", "/")
    shared = serve({"*": lambda seen: page(prose(seen.path), *links)}, host="127.0.0.2")
    shared.routes |= {"/robots.txt": None, "/sitemap.xml": None}
    site = serve({"/": redirect(shared.url("/our-club"))})
    done = crawl("harvest", url=site.url(), private_addresses="allow")
    assert {item["url"] for item in done.items} == set(map(shared.url, ("/our-club", links[0])))


def test_a_dollar_names_a_list_without_what_is_below_it(serve):
    routes = {"/": page("Start", "/issues"), "/issues": page("List", "/issues/1")}
    site = serve(routes | {"/issues/1": page("One")})
    assert set(crawl("harvest", url=site.url(), follow_only="/issues$").by_path) == {
        "/",
        "/issues/1",
    }


def test_at_max_pages_the_known_records_are_checked_first(serve):
    known = [f"/known/deep/{number}" for number in range(5)]
    site = serve({"/": page("Start", *known), "*": lambda seen: page(prose(seen.path))})
    site.routes |= {"/robots.txt": None, "/sitemap.xml": None}
    harvest(site)
    site.routes["/"] = page("Start", *(f"/fresh{number}" for number in range(9)), *known[1:])
    site.requests.clear()
    harvest(site, max_pages=7)
    assert set(known) <= set(site.paths)
    assert list(changes().values()).count("new") == 1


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
