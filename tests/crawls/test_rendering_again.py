"""A rendered page is rendered again only if something that it loaded has changed."""

import json
import secrets
import sqlite3
import threading
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from support.apps import app, data, script
from support.changing import feed, harvest, validated
from support.command import code, crawl, crawl_words, read_lines, start, wait_until
from support.server import Reply, page, redirect

# A run that tries to start a browser then gives `missing_dependency`, and a stale record.
NO_BROWSER = ("-s", "BROWSER_EXECUTABLE=/nowhere")
SHELL = '<!doctype html><div id="app"></div><script type="module" src="/app.js"></script>'
ROUTER = """
const name = location.hash.slice(2) || "home";
const answer = await fetch(`/${name}.txt`);
app.innerHTML = answer.ok
  ? `<nav><a href="#/tides">Tides</a> <a href="#/fees">Fees</a> <a href="#/lost">Lost</a></nav>
     <main><p>${await answer.text()}</p></main>`
  : "<main>404 - Not found</main>";"""
TEXTS = {"home": "Welcome ashore.", "tides": "High water is at six.", "fees": "Mooring is free."}


def routed(validate=validated):
    """A site whose one shell serves all its pages, one of them a broken link."""
    routes = {f"/{name}.txt": validate(text, "text/plain") for name, text in TEXTS.items()}
    return routes | {
        "/": validate(SHELL, "text/html"),
        "/app.js": validate(ROUTER, "text/javascript"),
    }


def night(site, *flags, **arguments):
    """Harvest the site, and return each record's error or else its text, by its path or route."""
    site.requests.clear()
    done = crawl("harvest", *flags, url=site.url(), state="state", retries=0, **arguments)
    return {
        item["source"].removeprefix(site.url()): code(item) or item["content"]
        for item in done.items
    }


def rendered(site, **arguments):
    """Like `night`, but return the paths of the pages that needed a browser, without having one."""
    found = night(site, *NO_BROWSER, **arguments)
    return {path for path, shown in found.items() if shown == "missing_dependency"}


def sql(statement):
    with closing(sqlite3.connect("state/sitesheaf.sqlite")) as database, database:
        return database.execute(statement).fetchall()


def stored_bytes():
    return b"".join(each.read_bytes() for each in Path("state").iterdir() if each.is_file())


def linking(routes):
    """The routes, and a plain start page that links to the pages among them."""
    links = [path for path, route in routes.items() if isinstance(route, str)]
    return routes | {"/": page("The harbour's pages.", *links)}


def test_only_a_change_of_data_script_or_shell_starts_the_browser(serve):
    site = serve(routed())
    first = night(site)
    assert first == {
        "": TEXTS["home"],
        "#/tides": TEXTS["tides"],
        "#/fees": TEXTS["fees"],
        "#/lost": "not_found",
    }
    assert night(site, *NO_BROWSER) == first
    asked = Counter((seen.path, seen.status) for seen in site.requests)
    assert {asked[path, 304] for path in site.routes} == {1}
    assert not any(status == 200 for _, status in asked)
    assert sql("SELECT count(*) FROM loads WHERE url LIKE '%/app.js'") == [(1,)]

    site.routes["/fees.txt"] = validated("Mooring is dear.", "text/plain")
    site.routes["/lost.txt"] = data("Found again.")
    assert night(site) == first | {"#/fees": "Mooring is dear.", "#/lost": "Found again."}
    assert [seen.status for seen in site.seen("/tides.txt")] == [304]

    site.routes["/app.js"] = script(ROUTER.replace("</p>", " Ahoy.</p>"))
    assert night(site)["#/tides"] == f"{TEXTS['tides']} Ahoy."
    site.routes["/"] = validated(f"{SHELL}<script>document.title = 'Port'</script>")
    harvest(site)
    assert {item["properties"]["title"] for item in read_lines("out.jsonl")} == {"Port"}
    assert sql("SELECT count(*) FROM loads") == [(len(site.routes),)]


def test_without_validators_the_bytes_are_compared(serve):
    site = serve(routed(lambda body, kind: Reply(body, type=kind)))
    first = night(site)
    assert night(site, *NO_BROWSER) == first
    assert len(site.seen("/")) == len(site.seen("/app.js")) == 1
    site.routes["/tides.txt"] = data("High water is at ten.")
    site.routes["/fees.txt"] = Reply(status=503)
    assert rendered(site) == {"#/tides", "#/fees"}


def test_a_week_or_other_options_have_it_rendered_again(serve):
    site = serve({"/": app("app.append('Drawn')")})
    night(site)
    assert rendered(site, format="markdown") == {""}
    assert rendered(site, headers=json.dumps({"X-Key": "hush"})) == {""}
    sql("UPDATE accepted SET rendered_at = rendered_at - 6 * 86400")
    assert night(site, *NO_BROWSER) == {"": "Drawn"}
    sql("UPDATE accepted SET rendered_at = rendered_at - 86400")
    assert rendered(site) == {""}


def test_what_cannot_be_asked_again_is_rendered_and_a_beacon_is_no_reason(serve):
    def showing(request, before=""):
        return app(
            f"{before}; app.append(location.pathname, await (await fetch({request})).text())"
        )

    token, post = secrets.token_hex(), '{method: "POST", body: "{}"}'
    unrepeatable = {
        "/posted": showing(f'"/api", {post}'),
        "/posted-by-xhr": app(
            'const asked = new XMLHttpRequest(); asked.open("POST", "/api");'
            "asked.onload = () => app.append('Sent ', asked.response); asked.send()"
        ),
        "/chosen-by-post": showing('"/api"', f'await fetch("/choose", {post})'),
        "/own-header": showing('"/api", {headers: {"X-Tenant": "north"}}'),
        "/own-cookie": showing('"/api"', 'document.cookie = "region=north"'),
        "/timed": showing('"/api?at=" + Date.now()'),
        "/dated": showing('"/api/" + new Date().toISOString().slice(0, 10)'),
        "/tokened": showing(f'"/api?access_token={token}"'),
        "/pushed": showing('"/api"', "new WebSocket(`ws://${location.host}/live`)"),
    }
    repeatable = {
        "/counted": app(
            'app.append("It", await (await fetch("/api")).text());'
            f'fetch("/hit?at=" + Date.now(), {post})'
        ),
        "/numbered": showing('"/api"', 'document.cookie = "_visitor=1." + Date.now()'),
        "/versioned": showing('"/api?v=9f86d081"'),
        "/redirected": showing('"/moved"'),
        "/blocked": showing('"/api"', f'fetch("http://127.0.0.2/hit", {post}).catch(() => 0)'),
    }
    others = {"/moved": redirect("/api"), "/robots.txt": None, "/sitemap.xml": None}
    others |= {"*": data(" has data"), "/hit": Reply(status=204)}
    site = serve(linking(unrepeatable | repeatable | others))
    arguments = {"blocked_domains": "127.0.0.2", "follow": "all", "expand": "never"}
    first = night(site, **arguments)
    assert all(first[path[1:]].endswith("has data") for path in unrepeatable | repeatable)
    assert rendered(site, **arguments) == {path[1:] for path in unrepeatable}
    assert {seen.method for seen in site.requests} == {"GET"}
    assert token.encode() not in stored_bytes()


def test_a_change_that_was_held_back_is_looked_at_again(serve):
    site = serve(routed())
    first = night(site)
    site.routes |= {f"/{name}.txt": data("Down for maintenance, back soon.") for name in TEXTS}
    assert night(site)["#/fees"] == "suspect_change"
    assert rendered(site) == {"", "#/tides", "#/fees"}
    site.routes = routed()
    assert night(site, *NO_BROWSER) == first


def test_what_a_killed_run_has_rendered_counts_after_it_is_resumed(serve):
    site, release = serve(routed()), threading.Event()
    fees = site.routes["/fees.txt"]
    site.routes["/fees.txt"] = lambda seen: release.wait(60) and fees(seen)
    process = start(*crawl_words("harvest", url=site.url(), state="state", retries=0))
    wait_until(lambda: site.seen("/fees.txt"))
    process.kill()
    process.wait()
    release.set()
    resumed = night(site)
    assert not site.seen("/home.txt")
    assert resumed[""] == TEXTS["home"]
    assert night(site, *NO_BROWSER) == resumed


def test_data_that_varies_by_the_asking_page_is_checked_for_each(serve):
    shown = {"one": "No comments.", "two": "No comments."}
    asks = app('app.append(location.pathname, await (await fetch("/comments")).text())')
    site = serve(linking({"/one": asks, "/two": asks}))
    site.routes["/comments"] = lambda seen: data(
        shown[seen.headers["Referer"][-3:]], Vary="Referer"
    )
    night(site)
    shown["two"] = "One comment."
    assert rendered(site) == {"two"}


@pytest.mark.parametrize(
    ("header", "value", "shown"),
    [
        ("X-Total-Count", "{}", 'answer.headers.get("X-Total-Count")'),
        ("X-Next-Page", "{}", 'answer.headers.get("X-Next-Page")'),
        ("Set-Cookie", "berths={}", "document.cookie"),
    ],
)
def test_data_in_a_header_counts_though_the_etag_is_the_same(serve, header, value, shown):
    counts = [20]

    def api(seen):
        reply = validated("[]", "application/json")(seen)
        reply.headers["Set-Cookie"] = f"balancer={secrets.token_hex()}"
        reply.headers[header] = value.format(counts[-1])
        return reply

    asks = f'const answer = await fetch("/api"); app.append(await answer.text(), "Of ", {shown})'
    site = serve({"/": app(asks), "/api": api})
    assert night(site) == night(site, *NO_BROWSER)
    counts.append(21)
    assert night(site)[""].endswith("21")


def test_a_list_is_opened_again_only_if_one_of_its_parts_has_changed(serve):
    def rows(*names):
        return "".join(f"<li>A notice about the {name} of the harbour</li>" for name in names)

    board = (
        f"<main><p>{'The harbour office publishes its notices here. ' * 10}</p>"
        f"<ul id=list>{rows('quay', 'crane', 'lock')}</ul><button id=more>Load more</button></main>"
        "<script>more.onclick = async () => "
        "(more.remove(), list.innerHTML += await (await fetch('/rows')).text())</script>"
    )
    site = serve({"/": board, "/rows": data("")})
    night(site)
    site.routes["/rows"] = data(rows("ferry", "beacon"))
    assert "ferry" in night(site)[""]
    harvest(site, *NO_BROWSER)
    assert [feed()["/"][name] for name in ("change", "warnings")] == ["unchanged", []]
    site.routes["/rows"] = data(rows("ferry", "buoy"))
    assert "buoy" in night(site)[""]


def test_data_is_asked_for_in_each_nights_own_session(serve):
    keys = [secrets.token_hex() for _ in range(3)]
    shown = {f"session={keys[0]}": "For Ada", f"session={keys[1]}": "For Ada"}
    site = serve(
        {
            "/": app('app.append(await (await fetch("/api")).text())'),
            "/api": lambda seen: data(shown.get(seen.headers["Cookie"], "For Bob")),
        }
    )
    first, second, third = ({"headers": json.dumps({"Cookie": f"session={key}"})} for key in keys)
    assert night(site, **first) == night(site, *NO_BROWSER, **second) == {"": "For Ada"}
    assert rendered(site, **third) == {""}
    assert not any(key.encode() in stored_bytes() for key in keys)


def test_unchanged_data_still_shows_that_a_refusal_is_not_the_end_of_the_session(serve):
    def for_members(seen):
        is_member = "session=" in (seen.headers["Cookie"] or "")
        return validated('"Berths"', "application/json")(seen) if is_member else Reply(status=401)

    asks = app('app.append(await (await fetch("/api" + location.pathname)).text())')
    site = serve(linking({"/berths": asks, "/wages": asks}))
    site.routes |= {"/api/berths": for_members, "/api/wages": Reply(status=401)}
    Path("cookies.txt").write_text(f"127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\t{secrets.token_hex()}")
    for _ in range(2):
        assert harvest(site, cookies="cookies.txt").status == 0
        assert code(feed()["/wages"]) == "login_required"


@pytest.mark.parametrize(
    "key",
    ["key_4829174650391827", "3b241101-e2bb-4255-8caf-4136c566a962.json", "Xq7_bT2m-Lw9KpZ4_vNc8A"],
)
def test_a_key_that_a_member_is_handed_is_not_stored(serve, key):
    asks = 'const key = await (await fetch("/key")).text(); const got = await fetch("/api/" + key);'
    routes = {"/key": data(key), f"/api/{key}": data("For members")}
    site = serve(routes | {"/": app(f"{asks} app.append(await got.text())")})
    assert night(site, headers=json.dumps({"Cookie": "session=hush"})) == {"": "For members"}
    assert key.encode() not in stored_bytes()
