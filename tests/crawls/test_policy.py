import gzip
import itertools
import json
import threading
import zlib
from pathlib import Path

import brotli
import psutil
import pytest
import trustme

from support.command import code, crawl, crawl_words, descendants, start, wait_until
from support.pdf import pdf
from support.server import Reply, page, redirect


def robots(text):
    return Reply(text, type="text/plain")


def sitemap(*urls):
    entries = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
    return Reply(f"<urlset>{entries}</urlset>", type="application/xml")


def ways_to(other):
    """Every way in which one host can send a crawler to another."""
    refresh = f'<meta http-equiv="refresh" content="0;url={other.url("/refreshed")}">'
    return {
        "/": page("Start", "/redirect", "/refresh", "/header", other.url("/linked.pdf")),
        "/redirect": redirect("/hop"),
        "/hop": redirect(other.url("/redirected")),
        "/refresh": page(head=refresh),
        "/header": Reply(page(), headers={"Refresh": f"0;url={other.url('/header')}"}),
        "/robots.txt": redirect(other.url("/robots.txt")),
        "/sitemap.xml": sitemap(other.url("/listed")),
    }


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({}, "domain_not_allowed"),
        (
            {"allowed_domains": "127.0.0.1,127.0.0.2", "blocked_domains": "127.0.0.2"},
            "domain_blocked",
        ),
    ],
)
def test_no_way_leads_to_a_host_that_is_not_allowed(serve, arguments, expected):
    other = serve({"*": page("Other")}, host="127.0.0.2")
    done = crawl("harvest", url=serve(ways_to(other)).url(), **arguments)
    assert other.requests == []
    assert {path: code(item) for path, item in done.by_path.items()} == {
        "/": None,
        **dict.fromkeys(["/redirect", "/refresh", "/header"], expected),
    }
    assert done.status == 0


def test_domains_match_whole_labels_in_any_spelling(serve):
    site = serve({"*": page("Hello")})
    hosts = {
        "shop.localhost": None,
        "EU.Shop.localhost.": None,
        "bücher.localhost": None,
        "notshop.localhost": "domain_not_allowed",
        "ads.shop.localhost": "domain_blocked",
    }
    done = crawl(
        "fetch",
        urls=[site.url(host=host) for host in hosts],
        allowed_domains="SHOP.localhost:80,xn--bcher-kva.localhost",
        blocked_domains="ads.shop.localhost.",
    )
    assert {item["url"]: code(item) for item in done.items} == {
        site.url(host=host): expected for host, expected in hosts.items()
    }
    assert len(site.seen("/")) == 3


def test_a_private_address_is_reached_only_if_it_was_named(serve):
    other = serve({"*": page("Internal")}, host="127.0.0.2")
    site = serve({"/ip": redirect(other.url()), "/": page("Named"), "/secret": page("Internal")})
    site.routes["/name"] = redirect(site.url("/secret", host="inner.localhost"))
    urls = [site.url(path) for path in ("/", "/ip", "/name")]
    assert sorted(str(code(item)) for item in crawl("fetch", urls=urls).items) == [
        "None",
        "private_address",
        "private_address",
    ]
    assert other.requests == site.seen("/secret") == []
    assert all(
        item["success"] for item in crawl("fetch", urls=urls, private_addresses="allow").items
    )
    site.requests.clear()
    assert code(crawl("fetch", url=site.url(), private_addresses="deny").item) == "private_address"
    assert site.requests == []


def test_only_http_is_fetched(serve):
    secret = Path("secret.html").resolve()
    secret.write_text(page("Local secret"))
    site = serve(
        {
            "/": page("Start", secret.as_uri(), "/away"),
            "/away": redirect(secret.as_uri()),
            "/sitemap.xml": sitemap(secret.as_uri()),
        }
    )
    named = [secret.as_uri(), "data:text/html,<p>x", f"ftp://127.0.0.1:{site.port}/", site.url()]
    done = crawl("harvest", urls=named)
    assert [code(item) for item in done.items].count("unsupported_protocol") == 4
    assert "Local secret" not in done.stdout


def test_headers_stay_with_the_named_origin(serve):
    other = serve({"/": page("Other")}, host="127.0.0.2")
    same_host = serve({"/": redirect(other.url())})
    site = serve(
        {
            "/": redirect("/next", **{"Set-Cookie": "visit=1"}),
            "/next": redirect(same_host.url()),
        }
    )
    headers = json.dumps({"X-Api-Key": "hush", "Cookie": "id=hush"})
    assert crawl("fetch", url=site.url(), headers=headers, private_addresses="allow").status == 0
    sent = site.seen("/next")[0].headers
    assert (sent["X-Api-Key"], sent["Cookie"]) == ("hush", "id=hush; visit=1")
    assert other.seen("/")
    assert not any("hush" in str(seen.headers) for seen in other.requests + same_host.requests)


def test_nothing_listens(serve):
    release = threading.Event()
    site = serve({"/": lambda _: release.wait(60) and page("Hello")})
    process = start(*crawl_words("fetch", url=site.url()))
    wait_until(lambda: site.seen("/"))
    family = [psutil.Process(process.pid), *descendants(process)]
    states = [socket.status for member in family for socket in member.net_connections()]
    release.set()
    assert states == [psutil.CONN_ESTABLISHED] * len(states) != []
    assert process.wait() == 0


def test_certificates_are_verified(serve):
    authority = trustme.CA()
    authority.cert_pem.write_to_path("authority.pem")
    sites = {
        "trusted": serve({"*": page("Safe")}, certificate=authority.issue_cert("127.0.0.1")),
        "misnamed": serve({"*": page("x")}, certificate=authority.issue_cert("other.localhost")),
        "unknown": serve({"*": page("x")}, certificate=trustme.CA().issue_cert("127.0.0.1")),
    }
    urls = [site.url(f"/{name}") for name, site in sites.items()]
    done = crawl("fetch", urls=urls, retries=0, env={"SSL_CERT_FILE": "authority.pem"})
    assert {path: code(item) for path, item in done.by_path.items()} == {
        "/trusted": None,
        "/misnamed": "tls_error",
        "/unknown": "tls_error",
    }


def test_size_is_limited_however_the_body_arrives(serve):
    big, small = page("word " * 40_000).encode(), page("Small").encode()

    def encoded(coding, body):
        return Reply(body, headers={"Content-Encoding": coding})

    site = serve(
        {
            "/announced": big,
            "/endless": lambda _: Reply(itertools.repeat(big)),
            "/gzip": encoded("gzip", gzip.compress(big)),
            "/br": encoded("br", brotli.compress(big)),
            "/cut": encoded("gzip", gzip.compress(small)[:-12]),
            "/ok/gzip": encoded("gzip", gzip.compress(small)),
            "/ok/deflate": encoded("deflate", zlib.compress(small)),
            "/ok/br": encoded("br", brotli.compress(small)),
        }
    )
    done = crawl("fetch", urls=[site.url(path) for path in site.routes], max_response_size="100KB")
    assert {path: code(item) for path, item in done.by_path.items()} == {
        **dict.fromkeys(["/announced", "/endless", "/gzip", "/br"], "too_large"),
        **dict.fromkeys(["/ok/gzip", "/ok/deflate", "/ok/br"]),
        "/cut": "corrupt",
    }


def test_documents_have_a_limit_of_their_own(serve):
    def padded(size):
        return Reply(pdf("Report", info=f"/Filler ({'x' * size})"), type="text/html")

    site = serve(
        {
            "/": page("Start", "/big-page", "/fits", "/huge"),
            "/big-page": page("word " * 40_000),
            "/fits": padded(1_500_000),
            "/huge": padded(2_500_000),
        }
    )
    done = crawl("harvest", url=site.url(), max_response_size="100KB", max_document_size="2MB")
    items = done.by_path
    assert items["/fits"]["content"] == "Report"
    assert "max_response_size" in items["/big-page"]["error"]["message"]
    assert "max_document_size" in items["/huge"]["error"]["message"]


@pytest.mark.parametrize(
    "answer", [robots("\ufeffUser-agent: *\nDisallow: /"), Reply(status=503)], ids=["BOM", "503"]
)
def test_robots_can_forbid_everything(serve, answer):
    site = serve({"/robots.txt": answer, "*": page("Hello")})
    done = crawl("harvest", url=site.url(), retries=0)
    assert (done.status, code(done.item)) == (1, "robots_disallowed")
    assert set(site.paths) == {"/robots.txt"}


def test_robots_rules_hold_for_links_and_redirects(serve):
    site = serve(
        {
            "/robots.txt": robots("User-agent: sitesheaf\nDisallow: /private"),
            "/": page("Start", "/private/a", "/moved"),
            "/moved": redirect("/private/b"),
        }
    )
    done = crawl("harvest", url=site.url())
    assert list(done.by_path) == ["/"]
    assert not any(path.startswith("/private") for path in site.paths)
    assert "2 disallowed by robots.txt" in done.stderr


def test_crawl_delay_spaces_requests(serve):
    site = serve({"/robots.txt": robots("User-agent: *\nCrawl-delay: 1"), "*": page("Hello")})
    crawl("fetch", urls=[site.url(f"/{number}") for number in range(4)])
    assert site.requests[-1].at - site.requests[0].at > 3.5


def test_retry_after_is_waited_for_unless_it_is_endless(serve):
    replies = iter([Reply(status=429, headers={"Retry-After": 3}), page("Welcome")])
    site = serve({"/": lambda _: next(replies)})
    closed = serve({"/x": Reply(status=503, headers={"Retry-After": 86400})}, host="127.0.0.2")
    items = crawl("fetch", urls=[site.url(), closed.url("/x")]).by_path
    first, second = site.seen("/")
    assert items["/"]["success"]
    assert second.at - first.at >= 3
    assert "Retry-After" in items["/x"]["error"]["message"]
    assert len(closed.seen("/x")) == 1


def test_at_most_eight_requests_are_in_flight(serve):
    site = serve({"*": lambda seen: Reply(page(seen.path), delay=0.3)})
    assert crawl("fetch", urls=[site.url(f"/{number}") for number in range(40)]).status == 0
    assert 1 < site.most_in_flight <= 8
