"""No secret reaches a feed, the state or the log, and a new one changes no record."""

import json
import sqlite3
import threading
from contextlib import closing
from pathlib import Path
from secrets import token_hex
from urllib.parse import parse_qsl, urlsplit

import pytest

from support.command import crawl, crawl_words, read_lines, sitesheaf, start, wait_until
from support.server import Reply, page, redirect

TEXTS = {
    "Fees": "Mooring costs ten pounds.",
    "Tides": "High water is at noon.",
    "Rules": "No wake.",
}


class Night:
    """Gives out secrets, and checks that a harvest keeps none of them."""

    def __init__(self):
        self.given = []

    def secret(self):
        self.given.append(f"a1b2{token_hex(14)}")
        return self.given[-1]

    def harvest(self, site, path="/", **arguments):
        flags = "-O", "out.jsonl", "-L", "DEBUG", "-s", "COOKIES_DEBUG=1"
        done = crawl("harvest", *flags, url=site.url(path), state="state", **arguments)
        assert done.status == 0
        self.check(done.stderr + sitesheaf("explain", "state").stdout)
        return read_lines("out.jsonl")

    def check(self, shown):
        files = (path for path in Path().rglob("*") if path.is_file())
        kept = shown + "".join(path.read_bytes().decode("latin-1") for path in files)
        assert [secret for secret in self.given if secret in kept] == []


@pytest.fixture
def night():
    return Night()


def links(targets):
    return " ".join(f'<a href="{url}">{label}</a>' for label, url in targets.items())


def text(words):
    return Reply(words, type="text/plain")


def changes(records):
    return [record["change"] for record in records]


def contents(records):
    return {each["source"]: each["content"] for each in records if each["type"] != "html"}


@pytest.mark.parametrize("form", ["/{name}?sid={sid}", "/{name};s={sid}", "/{sid}/{name}"])
@pytest.mark.parametrize("is_given", [True, False], ids=["given", "set"])
def test_a_session_in_links_is_sent_and_not_stored(serve, night, form, is_given):
    def run():
        sid = night.secret()
        targets = {name: form.format(name=name.lower(), sid=sid) for name in TEXTS}
        home = page(f"Welcome, your session is {sid}. {links(targets)}", title=f"Home {sid}")
        site.routes = {"/": Reply(home, headers={} if is_given else {"Set-Cookie": f"hb={sid}"})}
        site.routes |= {
            url: page(f"{TEXTS[name]} {links(targets)}") for name, url in targets.items()
        }
        headers = {"Cookie": f"hb={sid}; lang=en"} if is_given else {}
        return night.harvest(site, format="markdown", keep="all", headers=json.dumps(headers))

    site = serve()
    records = run()
    assert [urlsplit(each["source"])[2:4] for each in records if each["success"]] == [
        (path, "") for path in ("/", "/fees", "/rules", "/tides")
    ]
    assert changes(run()) == ["unchanged"] * 4


def test_a_link_is_sent_with_the_latest_session(serve, night):
    old, new = night.secret(), night.secret()
    home = page(links({"Fees": f"/fees?sid={old}", "Old tides": f"/tides?sid={old}"}))
    site = serve(
        {
            "/": Reply(home, headers={"Set-Cookie": [f"sid={old}", f"sid={new}"]}),
            f"/fees?sid={new}": page(TEXTS["Fees"]),
            f"/tides?sid={new}": page(TEXTS["Tides"]),
        }
    )
    assert [each["success"] for each in night.harvest(site)] == [True] * 3


def test_a_cookie_that_remembers_a_page_is_no_secret(serve, night):
    article = "/read?id=9f86d081884c7d65"
    reply = Reply(page(TEXTS["Fees"]), headers={"Set-Cookie": "at=9f86d081884c7d65"})
    site = serve({"/": page(links({"Harbour fees": article})), article: reply})
    assert night.harvest(site)[1]["url"] == site.url(article)


def test_tokens_in_redirects_documents_and_markdown(serve, night):
    def run():
        key, signed = night.secret(), f"exp={1700000000 + len(night.given)}&sig={night.secret()}"
        targets = {
            "Harbour fees": f"/fees.txt?access_token={key}",
            "Tide tables": f"/tides.txt?{signed}",
            "Rules of the harbour": f"/index.php?eID=dumpFile&f=12&token={night.secret()}",
            "The office": "/office",
            "The ferry": f"/ferry;jsessionid={night.secret()}",
        }
        picture = f'<img alt="Map" src="/map.png?sesskey={night.secret()}">'
        home = page(f"{links(targets)} {picture}</p><h2>Hours</h2><p>Nine to five.")
        # The page claims to be the same, though its links are not.
        same, etag = Reply(status=304), {"ETag": '"1"'}
        site.routes = {
            "/": lambda seen: same if seen.headers["If-None-Match"] else Reply(home, headers=etag),
            "/office": redirect(f"/desk?access_token={key}"),
            f"/desk?access_token={key}": page("The office opens at nine."),
            "/ferry": page("The ferry leaves hourly."),
        } | dict(zip(targets.values(), map(text, TEXTS.values()), strict=False))
        records = night.harvest(site, format="markdown", keep="all")
        told = sitesheaf("explain", "state", targets["Rules of the harbour"]).stdout
        assert "is a record" in told
        night.check(told)
        return records

    site = serve()
    home, *others = run()
    assert sorted(contents(others).values()) == sorted(TEXTS.values())
    assert home["content"][home["sections"][0]["start"] :].startswith("## Hours")
    assert changes(run()) == ["unchanged"] * 6


def test_links_with_a_token_that_acts_are_not_requested(serve, night):
    acting = [
        f"/bin/delattachment/A/B/fees.pdf?form_token={night.secret()}",
        f"/Fees?action=AttachFile&do=del&ticket={night.secret()}",
        f"/index.php?mark=forums&hash={night.secret()}",
    ]
    targets = dict(zip(TEXTS, acting, strict=True)) | {"Harbour news": "/news"}
    site = serve({"/": page(links(targets)), "/news": redirect(acting[0])})
    headers = json.dumps({"Authorization": f"Bearer {night.secret()}"})
    night.harvest(site, format="markdown", take="*", headers=headers)
    assert set(acting).isdisjoint(site.paths)


def downloads(night, layout):
    """Return routes for pages that link to texts, each by a label and a new token."""
    routes = {"/": page(links({f"Shelf {path}": path for path in layout}))}
    for path, shelf in layout.items():
        urls = [f"/download.txt?token={night.secret()}" for _ in shelf]
        anchors = (links({label: url}) for (label, _), url in zip(shelf, urls, strict=True))
        routes[path] = page(f"On shelf {path}: {' '.join(anchors)}")
        routes |= {url: text(TEXTS[name]) for (_, name), url in zip(shelf, urls, strict=True)}
    return routes


@pytest.mark.parametrize(
    "layout",
    [
        {"/a": [(name, name) for name in TEXTS]},
        {"/a": [("Download", name) for name in TEXTS]},
        {f"/{name.lower()}": [("Download", name)] for name in TEXTS},
        {path: [(name, name) for name in TEXTS] for path in ("/a", "/b")},
    ],
    ids=["labels", "order", "pages", "twice"],
)
def test_downloads_that_differ_only_in_their_tokens(serve, night, layout):
    site = serve(downloads(night, layout))
    first = contents(night.harvest(site))
    assert sorted(first.values()) == sorted(TEXTS.values())
    site.routes = downloads(night, layout)
    records = night.harvest(site)
    assert (contents(records), set(changes(records))) == (first, {"unchanged"})


def test_a_download_may_move_to_another_page_or_go(serve, night):
    fees, tides = ("Fees", "Fees"), ("Tides", "Tides")
    site = serve(downloads(night, {"/a": [fees, tides], "/b": []}))
    night.harvest(site)
    site.routes = downloads(night, {"/a": [], "/b": [fees]})
    records = [each for each in night.harvest(site) if "download" in each["source"]]
    assert sorted(changes(records)) == ["removed", "unchanged"]


def test_a_download_stays_while_its_page_is_down(serve, night):
    site = serve(downloads(night, {"/a": [("Fees", "Fees")], "/b": [], "/c": [], "/d": []}))
    first = contents(night.harvest(site))
    site.routes["/a"] = Reply(status=500)
    assert contents(night.harvest(site, retries=0)) == first


def test_a_resumed_run_finds_the_real_addresses_again(serve, night):
    layout, released = {"/a": [(name, name) for name in TEXTS]}, threading.Event()
    routes = downloads(night, layout)
    site = serve({"/": routes["/"], "/a": routes["/a"]})
    site.routes |= {url: lambda _: released.wait() and None for url in routes if "token" in url}
    process = start(*crawl_words("harvest", "-O", "out.jsonl", url=site.url(), state="state"))
    wait_until(lambda: any("token" in path for path in site.paths))
    process.kill()
    night.check(process.communicate()[1])
    released.set()
    site.routes = downloads(night, layout)
    assert sorted(contents(night.harvest(site)).values()) == sorted(TEXTS.values())
    assert site.paths.count("/") == 1


def test_a_source_that_was_stored_with_its_token_is_replaced(serve, night):
    old = "/fees.txt?token=0ld70ken0ld70ken"
    site = serve({"/": page(links({"Fees": "/fees.txt"})), "/fees.txt": text(TEXTS["Fees"])})
    night.harvest(site)
    with closing(sqlite3.connect("state/sitesheaf.sqlite")) as database, database:
        for table, column in ("accepted", "source"), ("records", "source"), ("texts", "fields"):
            update = f"UPDATE {table} SET {column} = replace({column}, '/fees.txt', ?)"
            database.execute(update, (old,))
    new = f"/fees.txt?token={night.secret()}"
    site.routes = {"/": page(links({"Fees": new}))} | dict.fromkeys((old, new), text(TEXTS["Fees"]))
    records = {each["change"]: each["source"] for each in night.harvest(site)[1:]}
    assert (records.keys(), records["removed"]) == ({"new", "removed"}, site.url(old))


def test_a_named_url_is_requested_as_it_is(serve, night):
    def answer(seen):
        is_allowed = dict(parse_qsl(urlsplit(seen.path).query)) == {"access_token": night.given[-1]}
        return page(TEXTS["Fees"]) if is_allowed else None

    site = serve({"*": answer})
    for change in "new", "unchanged":
        assert changes(night.harvest(site, f"/?access_token={night.secret()}")) == [change]


@pytest.mark.parametrize("spider", ["fetch", "links", "metadata", "extract"])
def test_the_actions_show_no_secret(serve, night, spider):
    key, target = night.secret(), f"/desk?access_token={night.secret()}"
    body = page(f"Your key is {key}. {links({'Desk': target})}", title=key)
    site = serve({"/": redirect(target), target: body})
    more = {"selector": "title"} if spider == "extract" else {}
    done = crawl(spider, "-L", "DEBUG", url=site.url(), headers=json.dumps({"X-Key": key}), **more)
    assert done.item["success"]
    night.check(done.stdout + done.stderr)


def test_a_cookie_with_an_article_s_id_loses_no_page(serve, night):
    article = "/docs/9f86d081-884c-7d65-9a2f-eaa0c55ad015"
    home = page(links({"All documents": "/docs/", "Harbour fees": article}))
    routes = {"/docs/": page(TEXTS["Rules"]), article: page(TEXTS["Fees"])}
    site = serve(routes | {"/": Reply(home, headers={"Set-Cookie": f"at={article[6:]}"})})
    records = {each["source"]: each["content"] for each in night.harvest(site)}
    assert TEXTS["Rules"] in records[site.url("/docs/")]
    assert TEXTS["Fees"] in records[site.url(article)]
