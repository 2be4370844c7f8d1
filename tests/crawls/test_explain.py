"""`explain` shows what became of every URL, and a profile or `take` changes that."""

from pathlib import Path

import pytest

from support.changing import feed, harvest
from support.command import crawl, sitesheaf
from support.handbook import prose
from support.server import Reply, redirect, titled

NAMES = [f"/notes/{number}" for number in range(8)]
PROFILE = r"""
name = "Notes"
selector = "main:is(main, div) > h1"

[links]
content = ['/notes/\d+/print$']
lists = ['/notes/0$']
views = ['/notes/7']

[article]
body = "main > p"
"""


@pytest.fixture
def site(serve):
    routes = {
        "/": titled("Notes", links={path: prose(path, 2) for path in NAMES} | {"/gone": "Gone"})
    }
    for path in NAMES:
        links = {f"{path}/print": "Print", f"{path}/delete": "Delete", "http://127.0.0.2/": "Out"}
        routes[path] = titled(prose(path, 2), prose(path), links)
        routes[f"{path}/print"] = titled(f"Print {path}", prose(path))
    return serve(routes)


def test_each_pattern_has_its_count_its_fate_and_a_glob_that_overrules_it(site):
    done = harvest(site)
    assert f"8 {site.url('/notes/{id}/print')} (other view)" in done.stderr
    patterns = {row["glob"]: row for row in sitesheaf("explain", "state", "--json").items}
    assert {glob: (row["count"], row["fate"]) for glob, row in patterns.items()} == {
        "/$": (1, "record"),
        "/notes/{id}": (8, "record"),
        "/notes/*/print": (8, "other_view"),
        "/notes/*/delete": (8, "acts"),
        "/{name}": (1, "failed"),
        "/*$": (1, "outside_host"),
    }
    assert "Delete" in patterns["/notes/*/delete"]["why"]
    assert "/notes/{id}/print" in sitesheaf("explain", "state").stdout
    harvest(site, take="/notes/*/print,/notes/{id}")
    assert not any("delete" in path for path in site.paths)
    assert {f"{path}/print" for path in NAMES} <= set(feed())


@pytest.mark.parametrize(
    ("path", "is_record", "words"),
    [
        ("/notes/1", True, "is a record"),
        ("/notes/1/delete#top", False, "has a verb"),
        ("/gone", False, "404"),
        ("/never", False, "no page that was read links to it"),
    ],
)
def test_one_url_is_explained(site, path, is_record, words):
    harvest(site)
    assert words in sitesheaf("explain", "state", site.url(path)).stdout
    assert sitesheaf("explain", "state", path, "--json").item["is_record"] is is_record


def test_explain_needs_a_state():
    done = sitesheaf("explain", "nowhere")
    assert (done.status, "holds no state" in done.stderr) == (1, True)


def test_a_users_profile_says_what_is_content_and_where_the_article_is(site):
    Path("notes.toml").write_text(PROFILE)
    found = crawl("harvest", url=site.url(), platform="notes.toml").by_path
    assert set(found) == {"/", "/gone", *NAMES[1:7], *(f"{path}/print" for path in NAMES[:7])}
    assert found["/notes/1"]["content"] == prose("/notes/1")


def test_a_users_profile_cuts_no_page_that_it_does_not_recognise(site):
    Path("own.toml").write_text("selector = 'body.desk'\n[article]\nbody = 'h1'\nis_wiki = true")
    found = crawl("harvest", url=site.url(), platform="own.toml").by_path
    assert prose("/notes/1") in found["/notes/1"]["content"]


def test_a_redirect_is_not_followed_to_a_control_of_a_profile(site):
    Path("own.toml").write_text("[links]\ncontrols = ['/scuttle$']")
    site.routes |= {"/notes/1": redirect("/ships/1/scuttle"), "/notes/2": redirect("/ships/2/crew")}
    crawl("harvest", url=site.url(), platform="own.toml")
    assert (len(site.seen("/ships/1/scuttle")), len(site.seen("/ships/2/crew"))) == (0, 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "cannot read"),
        ("name = ", "line 1"),
        ("[links]\nveiws = []", "did you mean views?"),
        ("[links]\nviews = '/a'", "must be a list"),
        ("[links]\nviews = ['(']", "no regular expression"),
        ("[article]\nbody = 'p['", "body is not a valid CSS selector"),
    ],
)
def test_a_bad_profile_is_refused_with_its_cause(site, text, cause):
    if text:
        Path("own.toml").write_text(text + "\n")
    done = crawl("harvest", url=site.url(), platform="own.toml")
    assert cause in done.stderr
    assert (done.status, site.requests) == (2, [])


def test_platform_none_leaves_the_choice_to_the_general_rules(serve):
    routes = {
        "/": titled("Wiki", links={"/wiki/Special:Tides": "Tides"}),
        "/wiki/Special:Tides": titled("Tides", prose(1)),
    }
    site = serve(
        {path: each.replace("<body>", '<body class="mediawiki">') for path, each in routes.items()}
    )
    assert set(crawl("harvest", url=site.url()).by_path) == {"/"}
    assert set(crawl("harvest", url=site.url(), platform="none").by_path) == set(routes)


def test_a_list_of_a_profile_that_is_down_is_a_failure(site):
    Path("notes.toml").write_text(PROFILE)
    site.routes["/notes/0"] = Reply(status=500)
    found = crawl("harvest", url=site.url(), platform="notes.toml", retries=0).by_path
    assert found["/notes/0"]["status"] == 500
