"""`recheck` spares the pages whose `lastmod` in the sitemap is unchanged."""

import sqlite3
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from support.changing import changes, feed, harvest
from support.command import crawl, sitesheaf
from support.handbook import NAMES, article, everywhere, handbook, maintenance, prose, sign_in, wall
from support.members import Members
from support.server import Reply, redirect

LONG_AGO = "2020-03-01"
A, B, C = NAMES[:3]


def sitemap(site, lastmods, delay=0):
    entries = "".join(
        f"<url><loc>{site.url(path)}</loc>{lastmod and f'<lastmod>{lastmod}</lastmod>'}</url>"
        for path, lastmod in lastmods.items()
    )
    body = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'
    return Reply(body, type="application/xml", delay=delay)


def list_pages(site, **lastmods):
    """List all pages as changed long ago. `topic_a=None` leaves one out."""
    listed = dict.fromkeys(["/", *NAMES], LONG_AGO)
    listed |= {f"/{name.replace('_', '-')}": lastmod for name, lastmod in lastmods.items()}
    site.routes["/sitemap.xml"] = sitemap(site, {p: t for p, t in listed.items() if t is not None})


def asked(site):
    return {path for path in site.paths if path.startswith("/topic")}


def let_hours_pass(hours):
    with closing(sqlite3.connect("state/sitesheaf.sqlite")) as database, database:
        database.execute(
            "UPDATE accepted SET seen_at = seen_at - ?1,"
            # A lastmod of long ago stays as the sitemap has it.
            " lastmod = iif(lastmod > seen_at - 3 * 86400, lastmod - ?1, lastmod)",
            (hours * 3600,),
        )


@pytest.fixture
def site(serve):
    """A site that has been harvested once, without `recheck`."""
    site = serve(handbook())
    list_pages(site)
    harvest(site)
    return site


def test_only_what_the_sitemap_announces_is_requested(site):
    site.routes |= {A: article(A, 2, "/topic-new"), "/topic-new": article("/topic-new")}
    del site.routes[B]
    list_pages(site, topic_a="2020-03-02T08:00:00+01:00", topic_b=None, topic_c="")
    done = harvest(site, recheck="7d")
    assert done.status == 0
    assert asked(site) == {A, B, C, "/topic-new"}
    assert "lastmod is unchanged (recheck): 18" in done.stderr
    assert {path: change for path, change in changes().items() if change != "unchanged"} == {
        A: "changed",
        B: "removed",
        "/topic-new": "new",
    }
    assert len(feed()) == 23
    harvest(site, recheck="7d")
    assert asked(site) == {B, C, "/topic-new"}


def test_without_recheck_every_page_is_requested(site):
    harvest(site)
    assert asked(site) == set(NAMES)


def test_a_page_is_requested_once_the_time_since_its_last_request_is_over(site):
    site.routes[A] = article(A, 2)
    for _ in range(2):
        let_hours_pass(3 * 24)
        harvest(site, recheck="7d")
        assert asked(site) == set()
    let_hours_pass(25)
    done = harvest(site, recheck="7d")
    assert asked(site) == set(NAMES)
    assert changes()[A] == "changed"
    assert f"same lastmod, which recheck finds late: 1, such as {site.url(A)}" in done.stderr
    harvest(site, recheck="7d")
    assert asked(site) == set()


def test_a_second_edit_under_the_same_date_is_found_the_next_night(site):
    now = datetime.now(UTC).timestamp()

    def list_as_edited(hours_ago):
        list_pages(
            site, topic_a=datetime.fromtimestamp(int(now) - hours_ago * 3600, UTC).isoformat()
        )

    site.routes[A] = article(A, 2)
    list_as_edited(0)
    harvest(site, recheck="30d")
    site.routes[A] = article(A, 3)
    harvest(site, recheck="30d")
    assert asked(site) == set()
    let_hours_pass(24)
    list_as_edited(24)
    done = harvest(site, recheck="30d")
    assert asked(site) == {A}
    assert changes()[A] == "changed"
    assert "finds late" not in done.stderr


def test_pages_wait_for_slow_and_nested_sitemaps(site):
    index = f"<sitemapindex><sitemap><loc>{site.url('/pages.xml')}</loc></sitemap></sitemapindex>"
    site.routes["/pages.xml"] = sitemap(site, dict.fromkeys(NAMES, LONG_AGO), delay=0.5)
    site.routes["/sitemap.xml"] = Reply(index, type="application/xml", delay=0.5)
    harvest(site, recheck="7d")
    assert asked(site) == set()


def test_without_its_sitemap_a_site_is_requested_whole(site):
    site.routes["/sitemap.xml"] = Reply(status=500)
    done = harvest(site, recheck="7d")
    assert asked(site) == set(NAMES)
    assert "recheck had no effect" in done.stderr


def test_other_options_read_every_page_again(site):
    harvest(site, recheck="7d", format="markdown")
    assert asked(site) == set(NAMES)


@pytest.mark.parametrize("way", ["login", "headers"])
def test_what_a_guest_read_is_read_again_as_a_member(serve, way):
    def teaser(seen):
        return article(seen.path, 2) if seen.path in NAMES else members.pages.get(seen.path)

    members = Members(serve, handbook(), teaser)
    site = members.site
    members.pages["/sitemap.xml"] = sitemap(site, dict.fromkeys(NAMES, LONG_AGO))
    harvest(site, recheck="7d")
    harvest(site, recheck="7d", max_pages=3, **members.credentials(way))
    assert len(first := asked(site)) == 2
    harvest(site, recheck="7d", **members.credentials(way))
    assert asked(site) >= set(NAMES) - first
    assert all(prose((name[-7:], 1)) in feed()[name]["content"] for name in NAMES)
    harvest(site, recheck="7d", **members.credentials(way))
    assert asked(site) == set()


def test_a_failed_page_is_tried_again_under_the_same_lastmod(site):
    site.routes[A] = Reply(status=500)
    list_pages(site, topic_a="2020-03-02")
    harvest(site, recheck="7d")
    site.routes[A] = article(A, 2)
    harvest(site, recheck="7d")
    assert asked(site) == {A}
    assert changes()[A] == "changed"


def test_robots_txt_and_exclude_reach_spared_pages(site):
    site.routes["/robots.txt"] = Reply(f"User-agent: *\nDisallow: {A}", type="text/plain")
    harvest(site, recheck="7d", exclude=B)
    assert asked(site) == set()
    assert {path for path, change in changes().items() if change == "removed"} == {A, B}


def test_a_link_without_the_last_slash_is_spared_too(serve):
    site = serve({"/": article("/", 1, A), A: redirect(f"{A}/", 301), f"{A}/": article(A)})
    site.routes["/sitemap.xml"] = sitemap(site, {f"{A}/": LONG_AGO})
    harvest(site, recheck="7d")
    harvest(site, recheck="7d")
    assert asked(site) == set()
    assert list(changes().values()) == ["unchanged"] * 2


@pytest.mark.parametrize("night", [{"*": maintenance}, wall("/login", sign_in())])
def test_a_bad_night_is_held_back_though_the_sitemap_is_as_ever(site, night):
    site.routes = night | {"/robots.txt": None, "/sitemap.xml": site.routes["/sitemap.xml"]}
    done = harvest(site, recheck="7d")
    assert done.status == 1
    assert asked(site) == set(NAMES)
    assert Counter(changes().values()) == {"stale": 22}
    assert "finds late" not in done.stderr


def test_a_bad_night_is_held_back_though_spared_pages_fill_max_pages(site):
    site.routes = everywhere(maintenance) | {"/sitemap.xml": site.routes["/sitemap.xml"]}
    assert harvest(site, recheck="7d", max_pages=10).status == 1
    assert Counter(changes().values()) == {"stale": 10, "unchanged": 12}


def test_a_rewritten_start_page_costs_only_a_sample(site):
    site.routes["/"] = article("/", 2, *NAMES)
    assert harvest(site, recheck="7d").status == 0
    assert len(asked(site)) == 5
    assert Counter(changes().values()) == {"changed": 1, "unchanged": 21}


def test_the_report_counts_no_spared_page_as_not_looked_at(site):
    let_hours_pass(24)
    harvest(site, recheck="7d", max_pages=10)
    assert sitesheaf("report", "state", "-o", "report.html").status == 0
    assert "12 records not looked at" in Path("report.html").read_text()


def test_it_needs_a_state(serve):
    done = crawl("harvest", url=serve().url(), recheck="7d")
    assert done.status == 2
    assert "recheck needs state" in done.stderr
