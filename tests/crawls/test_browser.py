import base64
import hashlib
import json
import os
import signal
import threading

import pytest

from sitesheaf.crawler.browser.chromium import find_chromiums, is_headless_shell, launch_options
from support.apps import app, data, script
from support.changing import changes, feed, harvest, validated
from support.command import (
    code,
    crawl,
    crawl_words,
    descendants,
    have_ended,
    sitesheaf,
    start,
    wait_until,
)
from support.pdf import pdf
from support.server import Reply, page, redirect

SHOWS_DATA = app('app.innerHTML = await (await fetch("/data")).text()')


def contents(done):
    return {path: code(item) or item["data"]["content"] for path, item in done.by_path.items()}


def test_content_is_waited_for_wherever_it_comes_from(serve):
    site = serve(
        {
            "/fetched": SHOWS_DATA,
            "/data": Reply("<p>From data</p>", delay=1),
            "/timer": app('app.append("Soon"); setTimeout(() => app.append(" and late"), 1500)'),
            "/shadow": app(
                'app.innerHTML = "<b>slotted</b>";'
                'app.attachShadow({mode: "open"}).innerHTML = "<p>Shadow <slot></slot></p>"'
            ),
            "/clock": app(
                "setInterval(() => app.textContent = `At ${Date.now()}`.slice(0, 5), 50)"
            ),
            "/polling": app(
                'app.append("Polling"); setInterval(() => fetch("/data?" + Date.now()), 100)'
            ),
            "/posted": app('app.append(await (await fetch("/echo", {method: "POST"})).text())'),
            "/echo": data("Posted"),
            "/moves": "<html><script>location.href = '/static'</script></html>",
            "/static": page("Static"),
            "/to-pdf": "<html><script>location.href = '/a.pdf'</script></html>",
            "/a.pdf": Reply(pdf("A document"), type="application/pdf"),
        }
    )
    expected = {
        "/fetched": "From data",
        "/timer": "Soon and late",
        "/shadow": "Shadow slotted",
        "/polling": "Polling",
        "/posted": "Posted",
        "/moves": "Static",
        "/to-pdf": "A document",
    }
    found = contents(crawl("fetch", urls=[site.url(path) for path in [*expected, "/clock"]]))
    assert found.pop("/clock").startswith("At ")
    assert found == expected
    assert len(site.seen("/fetched")) == len(site.seen("/a.pdf")) == 1


def test_every_action_renders(serve):
    markup = '<h1>Hi</h1><a href="/next">Next</a>'
    url = serve({"/": app(f"app.innerHTML = '{markup}'; document.title = 'Set'")}).url()
    assert crawl("extract", url=url, selector="h1").item["data"]["elements"][0]["text"] == "Hi"
    assert crawl("links", url=url).item["data"]["links"] == [{"text": "Next", "url": f"{url}next"}]
    assert crawl("metadata", url=url).item["data"]["title"] == "Set"


def test_always_never_and_wait_for(serve):
    late = 'let n = 0; setInterval(() => ++n == 20 && (app.innerHTML = "<p id=late>Late</p>"), 100)'
    site = serve(
        {
            "/": app(late, f"<p>{'Enough words to stand alone. ' * 20}</p>"),
            "/a.pdf": Reply(pdf("A document"), type="application/pdf"),
        }
    )
    assert "Late" not in crawl("fetch", url=site.url()).item["data"]["content"]
    assert "Late" in crawl("fetch", url=site.url(), wait_for="#late").item["data"]["content"]
    assert code(crawl("fetch", url=site.url(), wait_for="#no", timeout="4s").item) == "timeout"
    assert contents(crawl("fetch", url=site.url("/a.pdf"), render="always")) == {
        "/a.pdf": "A document"
    }
    assert crawl("fetch", url=site.url(), render="never", wait_for="p").status == 2


def test_a_static_site_never_imports_playwright(serve):
    site = serve({"/": page("Short, with a counter", head='<script src="/count.js"></script>')})
    done = crawl("harvest", url=site.url(), env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.item["content"] == "Short, with a counter"
    assert "twisted" in done.stderr
    assert "playwright" not in done.stderr


def test_without_a_browser_a_shell_fails_and_its_links_are_followed(serve):
    site = serve({"/": app("", '<nav><a href="/a">A</a></nav>'), "/a": page("A")})
    items = crawl("harvest", "-s", "BROWSER_EXECUTABLE=/nowhere", url=site.url()).by_path
    assert (code(items["/"]), code(items["/a"])) == ("missing_dependency", None)
    assert "BROWSER_EXECUTABLE" in items["/"]["error"]["message"]


@pytest.mark.parametrize("prefix", ["#/", "/"])
def test_a_harvest_follows_client_side_routes(serve, prefix):
    router = (
        "const name = (location.hash || location.pathname).split('/').pop().split('?')[0];"
        f"app.innerHTML = `<nav><a href='{prefix}one'>1</a><a href='{prefix}two'>2</a>"
        f"<a href='{prefix}'>H</a></nav><main><p>This is page ${{name || 'home'}}.</p></main>`"
    )
    site = serve({"*": app(router), "/robots.txt": None, "/sitemap.xml": None})
    assert {item["source"]: item["content"] for item in crawl("harvest", url=site.url()).items} == {
        site.url(): "This is page home.",
        site.url() + prefix.lstrip("/") + "one": "This is page one.",
        site.url() + prefix.lstrip("/") + "two": "This is page two.",
    }


@pytest.fixture(params=["the preferred browser", "a full browser"])
def either_browser(request):
    """The flags that choose it. The preferred one is the headless shell, if that is installed."""
    if request.param == "the preferred browser":
        return ()
    preferred, *others = find_chromiums(None, "")
    if not (is_headless_shell(preferred) and others):
        pytest.skip("Only one kind of browser is installed")
    return "-s", f"BROWSER_EXECUTABLE={others[-1]}"


def reaching_for(other):
    """A page that tries every way there is to reach another host."""
    url = other.url
    attempts = f"""
        fetch("{url("/fetch")}").catch(() => {{}}); fetch("/bounce").catch(() => {{}});
        navigator.sendBeacon("{url("/beacon")}"); new EventSource("{url("/events")}");
        new WebSocket("{url("/socket").replace("http", "ws")}");
        new Worker("/worker.js"); new SharedWorker("/worker.js");
        navigator.serviceWorker.register("/worker.js").catch(() => {{}});
        window.open("{url("/popup")}"); document.getElementById("out").click();
        app.append("Tried"); setTimeout(() => {{}}, 2500);"""
    body = (
        f'<iframe src="{url("/frame")}"></iframe><script src="{url("/script")}"></script>'
        f'<link rel="stylesheet" href="{url("/style")}"><link rel="preconnect" href="{url()}">'
        f'<link rel="prefetch" href="{url("/prefetch")}">'
        f'<a id="out" target="_blank" href="{url("/tab")}"></a>'
    )
    worker = f'fetch("{url("/worker")}"); new WebSocket("{url("/w").replace("http", "ws")}")'
    return {
        "/": app(attempts, body),
        "/bounce": redirect(url("/bounced")),
        "/worker.js": script(worker),
    }


@pytest.mark.parametrize(
    "rule",
    [
        {"blocked_domains": "127.0.0.2", "private_addresses": "allow"},
        {"allowed_domains": "127.0.0.1", "private_addresses": "allow"},
        {"private_addresses": "named"},
    ],
    ids=["blocked", "not allowed", "private"],
)
def test_a_forbidden_host_gets_not_even_a_connection(serve, rule, either_browser):
    other = serve(host="127.0.0.2")
    site = serve(reaching_for(other))
    done = crawl("fetch", *either_browser, url=site.url(), render="always", **rule)
    assert other.connections == 0
    assert site.seen("/bounce")
    assert contents(done) == {"/": "Tried"}


def test_a_script_that_leaves_for_a_blocked_host_gives_that_error(serve):
    other = serve(host="127.0.0.2")
    site = serve({"/": app(f"location.href = '{other.url()}'")})
    done = crawl("fetch", url=site.url(), blocked_domains="127.0.0.2")
    assert (code(done.item), other.connections) == ("domain_blocked", 0)


@pytest.mark.parametrize(("user", "expected"), [(0, False), (1000, True)])
def test_the_sandbox_is_on_unless_running_as_root(monkeypatch, user, expected):
    monkeypatch.setattr("os.geteuid", lambda: user)
    assert launch_options("chromium", 1)["chromium_sandbox"] is expected


def program(path, code=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{code}\n")
    path.chmod(0o755)
    return str(path)


def test_a_headless_shell_is_preferred_unless_a_browser_is_set(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    shell, own_shell, full, own = (
        program(tmp_path / name)
        for name in (
            "chromium-headless-shell",
            "chromium_headless_shell-12/chrome-headless-shell-linux64/chrome-headless-shell",
            "chromium",
            "chromium-12/chrome-linux64/chrome",
        )
    )
    found = [each for each in find_chromiums(None, own) if each.startswith(str(tmp_path))]
    assert found == [shell, own_shell, full, own]
    assert find_chromiums("chromium", own) == [full]


def test_a_shell_that_cannot_start_gives_way_to_the_next_browser(serve, tmp_path):
    program(tmp_path / "bin/chromium-headless-shell", f"touch {tmp_path}/tried")
    path = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    url = serve({"/": app("app.append('Drawn')")}).url()
    assert contents(crawl("fetch", url=url, env=path)) == {"/": "Drawn"}
    assert (tmp_path / "tried").exists()


def test_doctor_finds_chromium():
    assert "ok       Chromium" in sitesheaf("doctor").stdout
    assert "missing  Chromium" in sitesheaf("doctor", "-s", "BROWSER_EXECUTABLE=/nowhere").stdout


def test_an_allowed_host_is_reached_but_without_the_users_headers(serve):
    other = serve({"*": data("")}, host="127.0.0.2")
    site = serve(reaching_for(other))
    headers = json.dumps({"X-Key": "hush", "Cookie": "id=hush"})
    crawl("harvest", url=site.url(), render="always", headers=headers, private_addresses="allow")
    assert {"/fetch", "/bounced", "/script", "/socket", "/worker"} <= set(other.paths)
    assert not any("hush" in str(request.headers) for request in other.requests)
    assert site.seen("/bounce")[0].headers["X-Key"] == "hush"


def test_content_can_come_by_websocket(serve):
    def accept(seen):
        key = seen.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        proof = base64.b64encode(hashlib.sha1(key.encode()).digest()).decode()
        headers = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Accept": proof}
        return Reply(b"\x81\x06Pushed", 101, None, headers)

    listens = "new WebSocket(`ws://${location.host}/live`).onmessage = (m) => app.append(m.data)"
    site = serve({"/": app(listens), "/live": accept})
    assert contents(crawl("fetch", url=site.url())) == {"/": "Pushed"}


def test_images_media_and_fonts_are_not_loaded(serve):
    font = "<style>@font-face {font-family: f; src: url(/f.woff)} div {font-family: f}</style>"
    site = serve({"/": app('app.innerHTML = `Text<img src="/i.png"><video src="/v.mp4">`', font)})
    assert crawl("fetch", url=site.url()).status == 0
    assert set(site.paths) == {"/", "/robots.txt"}


def test_a_page_that_goes_wrong_costs_one_record(serve):
    site = serve(
        {
            "/busy": app("while (true) {}"),
            "/endless": app("setInterval(() => app.append('more '), 20)"),
            "/swells": app("app.append('word '.repeat(100_000))"),
            "/big-data": SHOWS_DATA,
            "/data": data("word " * 100_000),
            "/bad-data": app('app.append("Sorry"); await fetch("/down")'),
            "/down": Reply(status=503),
            "/crashes": app("const all = []; while (true) all.push(new Array(1e6).fill(1.5))"),
            "/good": app("app.append('Good')"),
        }
    )
    paths = [path for path in site.routes if path not in ("/data", "/down")]
    limits = {"timeout": "12s", "max_response_size": "100KB", "retries": 0}
    found = contents(crawl("fetch", urls=list(map(site.url, paths)), **limits))
    assert found.pop("/crashes") in ("extractor_crashed", "timeout")
    assert found == {
        **dict.fromkeys(["/busy", "/endless"], "timeout"),
        **dict.fromkeys(["/swells", "/big-data"], "too_large"),
        "/bad-data": "http_error",
        "/good": "Good",
    }


def browser_of(process):
    return [child for child in descendants(process) if "chrom" in child.name().lower()]


def test_a_killed_browser_is_started_again(serve):
    release = threading.Event()
    site = serve({"/": SHOWS_DATA, "/data": lambda _: release.wait(60) and data("Survived")})
    process = start(*crawl_words("harvest", "-O", "out.jsonl", url=site.url()))
    wait_until(lambda: site.seen("/data"))
    browser_of(process)[0].kill()
    release.set()
    assert (process.wait(), feed()["/"]["content"]) == (0, "Survived")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_chromium_outlives_the_run(serve, number):
    site = serve({"/": app("await fetch('/ready'); while (true) {}"), "/ready": data("")})
    process = start(*crawl_words("fetch", url=site.url()))
    wait_until(lambda: site.seen("/ready"))
    family = descendants(process)
    assert browser_of(process)
    process.send_signal(number)
    assert wait_until(lambda: have_ended(family))


def test_an_unchanged_shell_with_new_data_is_changed(serve):
    site = serve({"/": validated(SHOWS_DATA), "/data": data("<p>Monday</p>")})
    harvest(site)
    harvest(site)
    assert changes() == {"/": "unchanged"}
    site.routes["/data"] = data("<p>Tuesday</p>")
    harvest(site)
    assert (changes(), feed()["/"]["content"]) == ({"/": "changed"}, "Tuesday")
    site.routes["/data"] = Reply(status=503)
    stale = crawl("harvest", url=site.url(), state="state", retries=0).item
    assert (stale["change"], stale["content"]) == ("stale", "Tuesday")


def test_a_page_fails_with_another_origins_data_but_not_with_its_beacon(serve):
    down = Reply(status=503, headers={"Access-Control-Allow-Origin": "*"})
    api = serve({"*": down})
    beacon = f'fetch("{api.url("/beacon")}", {{method: "POST"}});'
    site = serve(
        {
            "/needs": app(
                f'app.append("Prices"); const answer = await fetch("{api.url("/prices")}");'
                'app.textContent = answer.ok ? await answer.text() : "Something went wrong"'
            ),
            "/reports": app(f'{beacon} app.textContent = await (await fetch("/data")).text()'),
            "/inline": app(f'{beacon} app.append("Inline")'),
            "/data": "From data",
        }
    )
    done = crawl("fetch", urls=[site.url(path) for path in ("/needs", "/reports", "/inline")])
    assert contents(done) == {"/needs": "http_error", "/reports": "From data", "/inline": "Inline"}


def test_xhtml_and_undeclared_utf8_are_read_as_without_rendering(serve):
    xhtml = (
        '<?xml version="1.0" encoding="iso-8859-1"?><html xmlns="http://www.w3.org/1999/xhtml">'
        '<head><script src="/add.js"/></head><body><p>Grüße{}<![CDATA[<b>]]></p></body></html>'
    )
    kind = "application/xhtml+xml"
    site = serve(
        {
            "/xhtml": Reply(xhtml.format(" ").encode("latin-1"), type=kind),
            "/ill-formed": Reply(xhtml.format(" & ").encode("latin-1"), type=kind),
            "/undeclared": Reply('<script src="/add.js"></script><p>Grüße', type="text/html"),
            "/add.js": script('onload = () => document.querySelector("p").append("!")'),
        }
    )
    done = crawl("fetch", urls=[site.url(path) for path in list(site.routes)[:3]], render="always")
    assert contents(done) == {
        "/xhtml": "Grüße <b>!",
        "/ill-formed": "Grüße & <b>!",
        "/undeclared": "Grüße!",
    }


def test_a_browser_that_cannot_start_is_reported_with_its_own_reason(serve, tmp_path):
    broken = program(tmp_path / "chromium", "echo '[1:0:FATAL:a.cc:3] Socket path too long' >&2")
    url = serve({"/": page("Hello")}).url()
    done = crawl("fetch", "-s", f"BROWSER_EXECUTABLE={broken}", url=url, render="always")
    assert "did not start (Socket path too long)" in done.item["error"]["message"]
