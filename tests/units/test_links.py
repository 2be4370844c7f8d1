import re
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesheaf.corpus.explanation import glob_of
from sitesheaf.corpus.globs import Globs
from sitesheaf.corpus.similarity import figures_fingerprint
from sitesheaf.corpus.urls import canonical
from sitesheaf.crawler.links.commands import acts_without_label
from sitesheaf.crawler.links.patterns import LinkingContext, address_of
from sitesheaf.crawler.workers.notices import says_missing
from sitesheaf.formats.hints import Link
from sitesheaf.formats.html.platforms import LinkRole, check_profile, platforms

SITE = "https://example.com"
ACTING = """
/logout /user/logout /de/abmelden /auth/sign_out /Account/LogOff /logout.php /выход /?logout=1
/ucp.php?mode=logout /index.php?route=account/logout /index.php?task=user.logout
/index.php/Special:UserLogout /wp-login.php?action=logout /posts/12/delete /posts/delete/12
/delete?id=3 /deleteWidget.php?id=3 /beitrag/7/loeschen /items?delete=5 /?aktion=löschen
/invoices/2019/delete /doku.php?id=start&do=revert&rev=17 /?add-to-cart=12 /cart/add/blue-mug
"""
HARMLESS = """
/ /blog/how-to-delete-your-account /help/logout /docs/sql-delete.html /wiki/Deletion_policy
/doku.php?id=delete /index.php?title=Logout /search?q=delete+a+file /forms/unsubscribe.pdf
/trash/pickup-schedule /bills/123/vote /pages/123/Restore /cli/delete/ /list?like=0
"""


def test_a_url_without_a_label_acts_only_if_it_is_plainly_a_command():
    assert [
        path for path in ACTING.split() if not acts_without_label(address_of(SITE + path))
    ] == []
    assert [path for path in HARMLESS.split() if acts_without_label(address_of(SITE + path))] == []


@pytest.mark.parametrize(
    ("page", "link", "template"),
    [
        ("/tickets/5", "/tickets/5/close", "/tickets/{id}/close"),
        ("/users/alice", "/users/alice/ban", "/users/*/ban"),
        ("/users/alice", "/ban/alice", "/ban/*"),
        ("/wiki/A/B", "/wiki/A/B?action=history", "/wiki/*?action=history"),
        ("/index.php/Fees", "/index.php?title=Fees&oldid=7", "/index.php?title=*&oldid={id}"),
    ],
)
def test_a_controls_pattern_has_a_wildcard_for_its_subject(page, link, template):
    lead = LinkingContext(SITE + page, {}, str).lead(SITE + link, Link("Go"), 0)
    assert (lead.subject, lead.template) == (SITE + page, SITE + template)


PARTS = st.sampled_from(
    ["a", "Fees", "12", "2024-05-01", "8d843ad784", "v1.0", "x.pdf", "a b", "[1],"]
)


@given(
    st.lists(PARTS, max_size=4),
    st.lists(st.tuples(st.sampled_from(["do", "id", "q[]"]), PARTS), max_size=3),
    st.booleans(),
)
def test_the_glob_of_a_pattern_matches_its_url(segments, pairs, has_slash):
    query = "&".join(map("=".join, pairs))
    url = canonical(f"{SITE}/{'/'.join(segments)}{'/' * bool(has_slash and segments)}?{query}")
    lead = LinkingContext(f"{SITE}/a/Fees", {}, str).lead(url, Link("Fees"), 0)
    for pattern in (lead.folder, lead.template):
        for controls in ([], [(url.removeprefix(SITE) + "/more", "other")]):
            assert Globs([glob_of(pattern, url, controls)]).match_url(url), pattern


def test_the_built_in_profiles_are_valid_and_each_says_how_it_is_recognised():
    for path in files("sitesheaf.formats.html.platforms").iterdir():
        if path.name.endswith(".toml"):
            check_profile(path.read_text("utf-8"))
    assert [each.name for each in platforms() if not (each.selector or each.generator)] == []
    assert len({each.name for each in platforms()}) == len(platforms())
    for each in platforms():
        for rules in each.links.values():
            assert all(map(re.compile, rules))


@pytest.mark.parametrize(
    ("name", "path", "is_control"),
    [
        ("Gitea", "/admin/", True),
        ("Gitea", "/admin/notices", True),
        ("Gitea", "/admin/handbook/issues", False),
        ("Gitea", "/ops/handbook/archive/main.tar.gz", True),
        ("Gitea", "/git/ops/archive/issues", False),
        ("Gitea", "/ops/handbook/_edit/main/docs/wiki/a.txt", True),
        ("Gitea", "/git/ops/handbook/_delete/main/issues/4", True),
        ("Spirit", "/comment/poll/close/5/", True),
        ("Spirit", "/category/5/poll/", False),
        ("Redmine", "/watchers/new?object_id=3", True),
        ("Redmine", "/projects/watchers/issues", False),
    ],
)
def test_a_profile_tells_its_controls_from_projects_of_the_same_name(name, path, is_control):
    role = next(each for each in platforms() if each.name == name).role_of(path)
    assert (role is LinkRole.CONTROL) is is_control


@pytest.mark.parametrize(
    ("path", "is_content"),
    [
        ("/ops/handbook/wiki/Home", True),
        ("/git/media/src/issues/4", True),
        ("/ops/handbook/src/branch/main/wiki/a.txt", True),
        ("/ops/handbook/src/commit/1f0c/wiki/a.txt", False),
        ("/ops/handbook/blame/branch/main/issues/4", False),
        ("/ops/handbook/releases/tag/v1", True),
        ("/ops/handbook/src/branch/main/media/a/src/b.txt", True),
        ("/git/ops/media/src/branch/main/src/a.txt", True),
        ("/ops/handbook/_delete/main/releases/tag/x", False),
        ("/ops/handbook/_edit/main/a/src/branch/main/x.txt", False),
        ("/ops/handbook/rss/branch/main/wiki/a.txt", False),
        ("/ops/handbook/compare/main...fix/issues/4", False),
    ],
)
def test_a_repositorys_folder_is_not_taken_for_its_wiki_or_issues(path, is_content):
    role = next(each for each in platforms() if each.name == "Gitea").role_of(path)
    assert (role is LinkRole.CONTENT) is is_content


@pytest.mark.parametrize(
    ("path", "title", "content", "expected"),
    [
        ("/a", "Page not found - Acme", "Try the search.", True),
        ("/a", "Acme", "Oops! That page can’t be found. Try the search.", True),
        ("/a", "Acme", "# 404\n\nGo home.", True),
        ("/404.html", "Erreur", "Cette page n'existe pas.", True),
        ("/a", "ページが見つかりません", "", True),
        ("/errors/404", "404 Not Found", "The server sends this status.", False),
        ("/a", "How to fix Page not found", "Check the link.", False),
        ("/a", "New pages", "If a page does not exist, you can create it.", False),
        ("/a", "File not found", "A long article. " * 200, False),
        ("/rooms/404", "Room 404", "It is on the fourth floor.", False),
    ],
)
def test_a_notice_about_a_missing_page(path, title, content, expected):
    assert says_missing(SITE + path, title, content) is expected


def test_dates_are_not_figures():
    def month(year, number, days):
        grid = " ".join(map(str, range(1, days + 1)))
        return figures_fingerprint(f"{SITE}/cal/{year}/{number}", f"May {year} week 18 {grid}")

    assert month(2025, 2, 28) == month(2031, 7, 31)
    assert figures_fingerprint(f"{SITE}/?d=1", "Monday, 5 January 2026: 0 events") == (
        figures_fingerprint(f"{SITE}/?d=1", "Tuesday, 17 March 2027: 0 events")
    )
    assert figures_fingerprint(SITE, "Rain: 12 mm") != figures_fingerprint(SITE, "Rain: 7 mm")
