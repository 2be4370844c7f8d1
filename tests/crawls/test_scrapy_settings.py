"""A setting of a Scrapy component that ours replace is honoured or refused, never ignored."""

from base64 import b64encode
from pathlib import Path

import pytest

from support.command import code, crawl
from support.pdf import pdf
from support.server import Reply, page, redirect


def flags(**settings):
    return [word for name, value in settings.items() for word in ("-s", f"{name}={value}")]


def project(**settings):
    Path("scrapy.cfg").write_text("[settings]\ndefault = own")
    Path("own.py").write_text("\n".join(f"{name} = {value!r}" for name, value in settings.items()))


@pytest.fixture
def chain(serve):
    return serve({"/": page("Start", "/a"), "/a": page("First", "/b"), "/b": page("Second")})


def test_depth_limit_is_the_default_of_max_depth(chain):
    assert set(crawl("harvest", *flags(DEPTH_LIMIT=1), url=chain.url()).by_path) == {"/", "/a"}
    project(DEPTH_LIMIT=1)
    assert len(crawl("harvest", url=chain.url(), max_depth=2).items) == 3
    assert len(crawl("harvest", *flags(DEPTH_LIMIT=0), url=chain.url()).items) == 3


def test_download_maxsize_lowers_both_size_limits_and_raises_neither(serve):
    site = serve({"/": page("Start", "/a", "/b.pdf"), "/a": page("word " * 100)})
    site.routes["/b.pdf"] = Reply(pdf("Report"), type="application/pdf")
    site.routes["/big"] = page("word " * 1_100_000)
    found = crawl("harvest", *flags(DOWNLOAD_MAXSIZE=300), url=site.url()).items
    assert list(map(code, found)).count("too_large") == 2
    project(DOWNLOAD_MAXSIZE=300)
    assert crawl("fetch", url=site.url("/a"), max_response_size="1MB").status == 0
    project(DOWNLOAD_MAXSIZE=0)
    assert code(crawl("fetch", url=site.url("/big")).item) == "too_large"


def test_httpauth_goes_only_to_the_named_origins_of_its_domain(serve):
    other = serve({"*": page("Other")}, host="127.0.0.2")
    unnamed = serve({"*": page("Another port")})
    site = serve({"/": page("Start"), "/away": redirect(unnamed.url())})
    given = flags(HTTPAUTH_USER="ada", HTTPAUTH_PASS="hüsh", HTTPAUTH_DOMAIN="127.0.0.1")
    assert crawl("fetch", *given, urls=[site.url(), site.url("/away"), other.url()]).status == 0
    sent = [each.seen("/")[0].headers["Authorization"] for each in (site, unnamed, other)]
    assert sent == ["Basic " + b64encode(b"ada:h\xfcsh").decode(), None, None]


def test_a_projects_httpauth_for_another_site_is_not_sent(chain):
    project(HTTPAUTH_USER="ada", HTTPAUTH_PASS="hush", HTTPAUTH_DOMAIN="other.localhost")
    assert crawl("fetch", url=chain.url()).status == 0
    assert not any("Authorization" in seen.headers for seen in chain.requests)


def test_the_switches_for_referer_compression_and_refresh_work(chain):
    chain.routes["/a"] = page("First", head='<meta http-equiv="refresh" content="0; url=/b">')
    given = flags(REFERER_ENABLED=0, COMPRESSION_ENABLED=0, METAREFRESH_ENABLED=0)
    assert crawl("harvest", *given, url=chain.url()).by_path["/a"]["content"] == "First"
    (seen,) = chain.seen("/a")
    assert (seen.headers["Referer"], seen.headers["Accept-Encoding"]) == (None, None)


@pytest.mark.parametrize(
    ("setting", "advice"),
    [
        ("URLLENGTH_LIMIT=100", "exclude"),
        ("DEPTH_LIMIT=two", "max_depth"),
        ("HTTPAUTH_USER=ada", "HTTPAUTH_DOMAIN"),
        ("REFERRER_POLICY=no-referrer", "REFERER_ENABLED=0"),
        ("TELNETCONSOLE_ENABLED=1", "-L DEBUG"),
    ],
)
def test_a_setting_that_can_have_no_effect_is_refused(chain, setting, advice):
    done = crawl("harvest", "-s", setting, url=chain.url())
    assert (done.status, chain.requests) == (2, [])
    assert advice in done.stderr


def test_such_a_setting_of_a_project_only_gives_a_warning(chain):
    project(DEPTH_PRIORITY=1)
    defaults = flags(URLLENGTH_LIMIT=2083, TELNETCONSOLE_ENABLED=0, DEPTH_STATS_VERBOSE=0)
    done = crawl("harvest", *defaults, url=chain.url())
    assert (done.status, len(done.items)) == (0, 3)
    assert "DEPTH_PRIORITY has no effect" in done.stderr
