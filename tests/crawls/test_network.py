"""Odd, slow and guarded servers, proxies, and Scrapy's HTTP cache."""

import gzip
import json
import resource
import socket
import threading
import time
from base64 import b64encode
from datetime import datetime
from itertools import count
from pathlib import Path

import trustme

from support.command import code, crawl, crawl_words, sitesheaf
from support.server import Reply, page, redirect


def messages(done):
    return {path: item["error"] and item["error"]["message"] for path, item in done.by_path.items()}


def test_what_browsers_read_is_read(serve):
    site = serve(
        {
            "/robots.txt": Reply("User-agent: site\nDisallow: /", type="text/plain"),
            "/tail": Reply(gzip.compress(b"<p>Hi") + b"\r\n", headers={"Content-Encoding": "gzip"}),
            "/policy": Reply("<p>Hi", headers={"Content-Security-Policy": "x" * 100_000}),
            "/endless": Reply("<p>Hi", headers={"Content-Security-Policy": "x" * 400_000}),
            "/e/set": redirect("/e/get", **{"Set-Cookie": ["a=1; Path=/", "a=2; Max-Age=x"]}),
            "/e/get": lambda seen: page(seen.headers["Cookie"]),
        }
    )
    done = crawl(
        "fetch", urls=[site.url(path) for path in ("/tail", "/policy", "/endless", "/e/set")]
    )
    found = {path: code(item) or item["data"]["content"] for path, item in done.by_path.items()}
    assert found == {"/tail": "Hi", "/policy": "Hi", "/endless": "too_large", "/e/set": "a=2; a=1"}


OWN_REQUESTS = """
from scrapy import Request

class Posting:
    def process_request(self, request):
        if "/form" in request.url and request.method == "GET":
            return request.replace(method="POST", body="secret", cookies={"own": "1"})
"""


def test_a_users_own_post_and_cookies_are_honoured(serve):
    other = serve({"*": page("Other")})
    site = serve({"/form/see": redirect("/done", 303), "/form/away": redirect(other.url(), 307)})
    site.routes["/done"] = page("Done")
    Path("posting.py").write_text(OWN_REQUESTS)
    flags = ("-s", "DOWNLOADER_MIDDLEWARES=" + json.dumps({"posting.Posting": 200}))
    urls = [site.url("/form/see"), site.url("/form/away")]
    done = crawl("fetch", *flags, urls=urls, env={"PYTHONPATH": "."})
    (landing,) = site.seen("/done")
    assert (landing.method, landing.body) == ("GET", b"")
    assert site.seen("/form/see")[0].headers["Cookie"] == "own=1"
    assert (code(done.by_path["/form/away"]), other.requests) == ("http_error", [])


def test_a_certificates_fault_is_named(serve):
    root = trustme.CA()
    root.cert_pem.write_to_path("root.pem")
    alone = root.create_child_ca().issue_cert("127.0.0.1")
    del alone.cert_chain_pems[1:]
    alone.private_key_and_cert_chain_pem = trustme.Blob(
        alone.private_key_pem.bytes() + alone.cert_chain_pems[0].bytes()
    )
    certificates = {
        "intermediate": alone,
        "expired": root.issue_cert("127.0.0.1", not_after=datetime(2020, 1, 1)),
        "authority": trustme.CA().create_child_ca().issue_cert("127.0.0.1"),
        "another-name": root.issue_cert("other.localhost"),
    }
    sites = {name: serve({"*": page("x")}, certificate=each) for name, each in certificates.items()}
    named = serve({"*": page("x")}, certificate=root.create_child_ca().issue_cert("a.localhost"))
    urls = [site.url(f"/{name}") for name, site in sites.items()]
    urls += [f"https://{host}.localhost:{named.port}/{host}" for host in "ab"]
    found = messages(crawl("fetch", urls=urls, retries=0, env={"SSL_CERT_FILE": "root.pem"}))
    assert all(name.replace("-", " ") in found[f"/{name}"] for name in sites), found
    assert found["/a"] is None
    assert "another name" in found["/b"]
    assert not any(site.requests for site in sites.values())


def test_a_proxy_is_used_for_each_hop_that_no_proxy_does_not_name(serve):
    direct, behind = serve({"/direct": page("Direct")}), serve()
    direct.routes["/back"] = redirect(behind.url("/page"))
    key = "Basic " + b64encode(b"ada:hush").decode()
    pages = {
        behind.url("/page"): page("Proxied"),
        behind.url("/moved"): redirect("/page"),
        behind.url("/out"): redirect(direct.url("/direct")),
    }
    proxy = serve(
        {
            "*": lambda seen: (
                pages.get(seen.path)
                if seen.headers["Proxy-Authorization"] == key
                else Reply(status=407)
            )
        }
    )
    address = f"127.0.0.1:{proxy.port}"
    env = {"http_proxy": f"http://ada:hush@{address}", "no_proxy": f"127.0.0.1:{direct.port}"}
    urls = [behind.url("/moved"), behind.url("/out"), direct.url("/back")]
    done = crawl("fetch", "-L", "DEBUG", urls=urls, env=env)
    found = {path: item["data"]["content"] for path, item in done.by_path.items()}
    assert found == {"/moved": "Proxied", "/out": "Direct", "/back": "Proxied"}
    assert behind.requests == []
    assert not any("Proxy-Authorization" in seen.headers for seen in direct.requests)
    assert "hush" not in done.stderr

    urls = [behind.url("/page"), f"https://127.0.0.1:{behind.port}/tunnel"]
    env = dict.fromkeys(["http_proxy", "https_proxy"], f"ada:wrong@{address}")
    refused = messages(crawl("fetch", urls=urls, retries=0, env=env))
    assert all(f"proxy {address} asks for a password" in each for each in refused.values())

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        dead = messages(crawl("fetch", urls=urls, retries=0, env=dict.fromkeys(env, address)))
    assert all(f"proxy {address} cannot be reached" in each for each in dead.values())


def test_the_http_cache_replays_a_site_with_and_without_state(serve):
    def validated(seen):
        if seen.headers["If-None-Match"]:
            return Reply(status=304)
        return Reply(page("Start", "/moved", "/flaky"), headers={"ETag": '"1"'})

    packed = Reply(gzip.compress(page("Packed").encode()), headers={"Content-Encoding": "gzip"})
    site = serve({"/": validated, "/moved": redirect("/packed"), "/packed": packed})
    site.routes["/flaky"] = page("Flaky")
    first = crawl("harvest", url=site.url(), state="state")
    replies = iter([Reply(status=500), page("Flaky")])
    site.routes["/flaky"] = lambda _: next(replies)
    cache = ("-s", "HTTPCACHE_ENABLED=1", "-s", f"HTTPCACHE_DIR={Path('cache').absolute()}")
    second = crawl("harvest", *cache, url=site.url(), state="state")
    assert [item["change"] for item in second.items] == ["unchanged"] * 3
    site.requests.clear()
    third = crawl("harvest", *cache, url=site.url())
    assert site.requests == []
    assert sorted(item["content"] for item in third.items) == sorted(
        item["content"] for item in first.items
    )


def test_idle_connections_do_not_use_up_the_open_files(serve):
    site = serve({"*": page("Hello")})
    Path("urls.txt").write_text("\n".join(site.url(host=f"h{n}.localhost") for n in range(300)))
    done = sitesheaf(
        *crawl_words("metadata", urls="urls.txt", retries=0),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200)),
    )
    assert [code(item) for item in done.items] == [None] * 300


def test_a_body_that_keeps_arriving_outlasts_the_timeout_but_a_drip_does_not(serve):
    def slowly(size, count, pause=0.25):
        def chunks():
            for _ in range(count):
                yield b"word " * size
                time.sleep(pause)

        return lambda _: Reply(chunks(), type="text/plain")

    site = serve({"/steady": slowly(4000, 28), "/drip": slowly(1, 400)})
    site.routes["/stops"] = slowly(200_000, 2, pause=60)
    done = crawl("fetch", urls=[site.url(path) for path in site.routes], timeout="3s", retries=0)
    found = {path: code(item) for path, item in done.by_path.items()}
    assert found == {"/steady": None, "/drip": "timeout", "/stops": "timeout"}


def test_a_stalled_host_is_given_up(serve):
    release = threading.Event()
    stalled = serve({"/robots.txt": None, "*": lambda _: release.wait(120) and None})
    done = crawl("metadata", urls=[stalled.url(f"/{n}") for n in range(200)], timeout="2s")
    release.set()
    assert [code(item) for item in done.items] == ["timeout"] * 200
    assert len(stalled.requests) < 25


def test_a_stalled_host_holds_up_no_other(serve):
    others_are_done = threading.Event()

    def answer(_):
        if len(healthy.requests) > 30:
            others_are_done.set()
        return page("Hello")

    healthy = serve({"/robots.txt": None, "*": answer}, host="127.0.0.2")
    # It answers only once the other host is through, so holding that one up would time out.
    stalled = serve({"/robots.txt": None, "*": lambda _: others_are_done.wait(120) and page("Hi")})
    urls = [stalled.url(f"/{n}") for n in range(100)] + [healthy.url(f"/ok/{n}") for n in range(30)]
    done = crawl("metadata", urls=urls, retries=0)
    others_are_done.set()
    assert [code(item) for item in done.items] == [None] * 130


def test_a_limiters_site_is_harvested_whole(serve):
    """`units/test_pace.py` checks on a simulated clock how well the limiter's rate is found."""
    numbers = count()

    def limited(seen):
        if next(numbers) % 40 >= 34:
            return Reply(status=429)
        if seen.path == "/":
            return page("Start", *(f"/{a}{b}" for a in "abcdefghijkl" for b in "mnopqrstuv"))
        return page(f"This is about {seen.path}.") if len(seen.path) == 3 else None

    site = serve({"*": limited})
    done = crawl("harvest", url=site.url())
    assert [code(item) for item in done.items] == [None] * 121
    assert sum(seen.status == 429 for seen in site.requests) >= 18
