"""A harvest never does anything to the site."""

from pathlib import Path

import pytest

from support.command import crawl, crawl_words, start, wait_until
from support.handbook import prose
from support.pdf import pdf
from support.server import Reply, page, redirect, titled

TOKEN = "9f86d081884c7d659a2feaa0c55ad015"
SIGNED_IN = {"headers": '{"Cookie": "session=1"}'}
ACTING = {
    "/logout": "",
    "/posts/1/delete": "",
    f"/x?csrf_token={TOKEN}": "",
    "/posts/2": 'data-method="delete"',
    "/tidy/3": "onclick=\"return confirm('Sure?')\"",
    "/htmx/4": 'hx-post="/htmx/4"',
    "/unpoly/5": 'up-follow up-method="delete"',
    "/unpoly/6": 'up-follow up-confirm="Sure?"',
}
CONTENT = ["/posts/1", "/help/how-to-log-out", f"/report.pdf?token={TOKEN[::-1]}"]


@pytest.fixture
def site(serve):
    links = "".join(f'<a href="{url}" {more}>Go</a> ' for url, more in ACTING.items())
    links += '<a href="/posts/1" data-method="delete">X</a> <a href="/x.php?k=5">Löschen</a>'
    routes = {
        "/": page(f"Start {links}", *CONTENT, "/reference/delete", "/detour"),
        "/detour": redirect("/?action=logout"),
        "/sitemap.xml": Reply("<urlset><url><loc>/cart/add/7</loc></url></urlset>"),
        "/reference/delete": page("The DELETE statement"),
        "/posts/1": page("A post"),
        CONTENT[1]: page("Press the button"),
        CONTENT[2]: Reply(pdf("Report"), type="application/pdf"),
    }
    return serve(routes)


def asked(site):
    return set(site.paths) - {"/", "/robots.txt", "/sitemap.xml", "/detour"}


def test_no_link_that_acts_is_requested_or_kept(site):
    done = crawl("harvest", url=site.url(), state="state")
    assert asked(site) == {*CONTENT, "/reference/delete"}
    assert len(done.items) == 1 + len(asked(site))
    assert "links that act" in done.stderr
    kept = b"".join(file.read_bytes() for file in Path("state").iterdir())
    assert TOKEN not in done.stdout + done.stderr + kept.decode("latin-1")


def members_only(serve, pages):
    """A site that shows a guest nothing, and answers 200 to any other address."""

    def answer(request):
        if "Cookie" not in request.headers:
            return Reply(status=403)
        return pages.get(request.path, titled("Done", f"It was done to {request.path}."))

    return serve({"*": answer, "/robots.txt": None, "/sitemap.xml": None})


def with_credentials(site):
    return {seen.path for seen in site.requests if "Cookie" in seen.headers} - {
        "/robots.txt",
        "/sitemap.xml",
    }


def test_a_url_that_the_user_names_is_requested(site):
    crawl("harvest", urls=[site.url(), site.url("/posts/1/delete")], **SIGNED_IN)
    assert "/posts/1/delete" in site.paths


def test_a_guest_deletes_nothing_even_where_a_number_looks_like_a_year(serve):
    links = {f"/items/{number}/delete": "Delete" for number in range(1800, 2100)}
    links |= {"/notes/shopping-list": "Shopping list", "/notes/shopping-list/delete": "Delete"}
    site = serve(
        {"/": titled("Items", links=links), "/notes/shopping-list": titled("List", "Eggs")}
    )
    crawl("harvest", url=site.url())
    assert [path for path in site.paths if "delete" in path] == []


@pytest.mark.parametrize(
    ("path", "label"),
    [
        ("/docs/12/approve", "Approve"),
        ("/users/alice/ban", "Ban alice"),
        ("/tickets/5/close", "Zamknij"),
        ("/servers/5/restart", "<svg></svg>"),
        ("/?del=5", "✕"),
        ("/?del=5", "x"),
        (f"/items/6/frob?api_key={TOKEN}", "Frob"),
        ("/docs/12/approve", "Approve the crane survey"),
        ("/files/remove?id=7", "Remove this file from the list"),
        ("/shun?id=2", "Shun all"),
        ("/cache/flush", "Flush the cache"),
        ("/index.php?task=article.edit&a_id=3", "Edit"),
        ("/bye", "ログアウト"),
        ("/user/logout?next=/topic/1/lunch/", "Log out Ada King Lovelace"),
    ],
)
def test_a_single_control_gets_no_credentials(serve, path, label):
    pages = {
        "/": titled("Desk", links={"/rota": "Rota", path: label}),
        "/rota": titled("Rota", "Ada"),
    }
    site = members_only(serve, pages)
    assert crawl("harvest", url=site.url(), **SIGNED_IN).status == 0
    assert with_credentials(site) == set(pages)


@pytest.mark.parametrize("arguments", [{}, SIGNED_IN], ids=["guest", "member"])
def test_pages_whose_addresses_look_like_commands_are_records(serve, arguments):
    links = {
        "/trash/pickup-schedule": "Pickup schedule",
        "/bills/123/vote": "Roll call on the harbour bill",
        "/programs/stem?grade=5": "STEM for grade 5",
        "/pages/123/Restore": "Restore",
        "/cli/delete/": "delete",
        "/admin/leaflet-7": "Holiday rules",
        "/hr/leave": "Leave",
        **{f"/reports/{year}/annual": f"Annual report {year}" for year in (2021, 2022)},
        **{f"/{kind}/{n}": f"{kind} {n}" for kind in ("invoice", "case") for n in (1, 2)},
        f"/index.php?eID=dumpFile&f=12&token={TOKEN}": "Annual report",
    }
    pages = {path: titled(label, prose(path)) for path, label in links.items()}
    pages["/"] = titled("Town", links=links)
    site = members_only(serve, pages) if arguments else serve(pages)
    found = crawl("harvest", url=site.url(), **arguments).items
    assert sorted(item["properties"]["title"] for item in found) == sorted(
        ["Town", *links.values()]
    )


def test_the_controls_of_the_only_ticket_get_no_credentials(serve):
    controls = {"/tickets/5/done": "Mark as done", "/tickets/5/take": "Assign this ticket to me"}
    pages = {"/": titled("Desk", links={"/tickets/5": "Printer jam"})}
    pages["/tickets/5"] = titled("Printer jam", prose(5), controls | {"/tickets/5/zap": "Zap it"})
    site = members_only(serve, pages)
    crawl("harvest", url=site.url(), **SIGNED_IN)
    assert with_credentials(site) == set(pages)


def test_a_signed_in_harvest_stays_out_of_account_and_administration_areas(serve):
    menu = {"/user/settings": "Ustawienia", "/-/admin": "Site Administration", "/setup": "Admin"}
    deep = {"/user/settings/runners": "Runners for your builds", "/setup/tokens": "Build tokens"}
    deep |= {"/admin/users": "Users", "/account/api-keys": "API keys"}
    pages = {
        "/": titled("Forge", links=menu | {"/guide": "Guide"}),
        "/guide": titled("Guide", prose(1), deep),
    }
    site = members_only(serve, pages)
    done = crawl("harvest", url=site.url(), **SIGNED_IN)
    assert with_credentials(site) == set(pages)
    assert "account and administration pages" in done.stderr


def tabs(serve):
    pages = {"/": titled("Ships", links={f"/ships/{n}": f"Ship {prose(n, 1)}" for n in range(12)})}
    for n in range(12):
        more = f'<a href="/ships/{n}/crew">Crew</a> <a href="/ships/{n}/sink" hx-post>Sink</a>'
        pages[f"/ships/{n}"] = titled(f"Ship {n}", prose(n), more)
        pages[f"/ships/{n}/crew"] = titled(f"Crew {n}", prose(-n - 1))
    return pages, members_only(serve, pages)


def test_a_private_tab_is_missed_and_named_until_take_has_it(serve):
    pages, site = tabs(serve)
    done = crawl("harvest", url=site.url(), **SIGNED_IN)
    assert (done.status, len(done.items)) == (0, 13)
    assert f"12 {site.url('/ships/{id}/crew')} (might act)" in done.stderr
    # A few guests speak for all.
    assert len([path for path in site.paths if path.endswith("crew")]) == 5
    taken = crawl("harvest", url=site.url(), take="/ships/*", **SIGNED_IN)
    assert set(taken.by_path) == set(pages)
    assert not any(path.endswith("sink") for path in site.paths)


def test_a_public_tab_is_read_as_a_guest(serve):
    pages, _ = tabs(serve)
    site = serve(pages)
    assert set(crawl("harvest", url=site.url(), **SIGNED_IN).by_path) == set(pages)
    assert not any(path.endswith("crew") for path in with_credentials(site))


def test_a_control_that_a_guest_has_read_gets_no_credentials_once_nothing_links_to_it(serve):
    button = '<a class="btn" href="/tickets/1/frob.html">Frob</a>'
    site = serve(
        {"/": titled("Desk", links=button), "/tickets/1/frob.html": titled("Hm", prose(1))}
    )
    assert len(crawl("harvest", url=site.url(), state="state", **SIGNED_IN).items) == 2
    site.routes["/"] = titled("Desk")
    crawl("harvest", url=site.url(), state="state", **SIGNED_IN)
    assert (len(site.seen("/tickets/1/frob.html")), with_credentials(site)) == (2, {"/"})


def test_a_resumed_run_asks_the_rules_again_about_what_they_had_refused(serve):
    slow = "/slow/one/two/three/four"
    links = {"/tickets/1/delete": "Delete", slow: "The slow page"}
    site = serve(
        {"/": titled("Desk", links=links), "*": lambda seen: titled("A", prose(seen.path))}
    )
    site.routes |= {"/robots.txt": None, "/sitemap.xml": None}
    crawl("harvest", url=site.url(), state="state", take="*/delete", **SIGNED_IN)
    site.requests.clear()
    site.routes[slow] = Reply(status=500, delay=20)
    process = start(*crawl_words("harvest", url=site.url(), state="state", **SIGNED_IN))
    wait_until(lambda: slow in site.paths)
    process.kill()
    process.communicate()
    del site.routes[slow]
    done = crawl("harvest", url=site.url(), state="state", **SIGNED_IN)
    assert "Resumed" in done.stderr
    assert "/tickets/1/delete" not in site.paths


@pytest.mark.parametrize(
    ("start", "arguments"), [("/", {}), ("/", SIGNED_IN), ("/sitemap.xml", SIGNED_IN)]
)
def test_a_sitemap_leads_to_no_control_of_the_sites_platform(serve, start, arguments):
    pages = {
        path: titled(path, prose(path)).replace("<body>", '<body class="dokuwiki">')
        for path in ("/", "/fees", "/admin-guide")
    }
    # No general rule knows these words. The second deletes a draft.
    controls = ["/doku.php?id=fees&do=locked", "/doku.php?id=fees&do=draftdel"]
    listed = "".join(
        f"<url><loc>{path.replace('&', '&amp;')}</loc></url>"
        for path in (*pages, "/moved", controls[0])
    )
    others = {"/sitemap.xml": Reply(f"<urlset>{listed}</urlset>", type="application/xml")}
    site = serve(pages | others | {"/moved": redirect(controls[1])})
    done = crawl("harvest", url=site.url(start), **arguments)
    assert [path for path in site.paths if path in controls] == []
    assert set(done.by_path) == {*pages, start}
