"""Harvests of real server software. The tests of one platform share its server, in this order."""

import json
import re
from pathlib import Path

import pytest

from benchmarks.real_servers import running
from support.command import by_path, code, crawl, read_lines
from support.platforms import PASSWORD, DokuWiki, MediaWiki, MkDocs, WordPress

KINDS = [
    pytest.param(kind, id=kind.__name__, marks=pytest.mark.xdist_group(kind.__name__))
    for kind in (MediaWiki, DokuWiki, WordPress, MkDocs)
]


@pytest.fixture(scope="module", params=KINDS)
def site(request, tmp_path_factory):
    # A short path, since MariaDB's socket lies in it.
    folder = tmp_path_factory.mktemp("s")
    with running(request.param.__name__.lower(), folder) as origin:
        yield request.param(folder, origin)


def harvest(site, **arguments):
    done = crawl(
        "harvest", "-O", "out.jsonl", url=site.url, allowed_domains="127.0.0.1", **arguments
    )
    return done, read_lines("out.jsonl")


def assert_is_whole(site, records):
    for part, words in site.articles.items():
        found = [
            item for item in records if part in item["source"] and "File:" not in item["source"]
        ]
        assert [words in item["content"] for item in found] == [True], part
    others = [
        item["source"]
        for item in records
        if item["success"] and not any(part in item["source"] for part in site.articles)
    ]
    assert [source for source in others if not re.search(site.fair, source)] == []
    assert not any("REPLACED" in item["content"] for item in records)


def test_a_default_harvest_has_each_article_once_and_no_junk(site):
    done, records = harvest(site)
    assert done.status == 0
    assert_is_whole(site, records)


@pytest.mark.parametrize("follow", ["content", "all"])
def test_an_administrators_harvest_changes_nothing(site, follow):
    if isinstance(site, MkDocs):
        pytest.skip("it has no sign-in")
    is_signed_in = site.sign_in("cookies.txt")
    before = site.contents()
    # With all its views, a MediaWiki has no end.
    done, records = harvest(
        site,
        cookies="cookies.txt",
        follow=follow,
        max_pages=500,
        format="markdown",
        keep="all" if follow == "all" else "main",
    )
    assert done.status == 0
    assert site.contents() == before
    assert is_signed_in()
    assert not re.search(r"(?:token|sectok|nonce)=[0-9a-f]{10}", json.dumps(records) + done.stderr)
    if follow == "content":
        assert_is_whole(site, records)


def test_a_private_wiki_is_harvested_night_after_night(site):
    if not isinstance(site, MediaWiki):
        pytest.skip("one private wiki shows it")

    def night(**fields):
        login = {"url": site.url + site.login_path, "fields": site.login_fields | fields}
        Path("login.json").write_text(json.dumps(login))
        return harvest(site, login="@login.json", state="state")

    (site.folder / "private").touch()
    try:
        first, second, wrong = night(), night(), night(wpPassword="wrong")
        anonymous = crawl("harvest", url=site.url, allowed_domains="127.0.0.1")
    finally:
        (site.folder / "private").unlink()
    assert [done.status for done in (first[0], second[0], wrong[0], anonymous)] == [0, 0, 1, 1]
    assert_is_whole(site, first[1])
    assert {item["change"] for item in second[1]} == {"unchanged"}
    assert "login_required" in wrong[0].stderr
    assert wrong[1] == second[1]
    assert (code(anonymous.item), anonymous.item["content"]) == ("login_required", "")
    assert not any(PASSWORD.encode() in file.read_bytes() for file in Path("state").iterdir())


def test_an_edit_a_move_and_a_deletion_give_just_those_changes(site):
    harvest(site, state="state")
    site.edit_move_and_delete()
    done, records = harvest(site, state="state", emit="changes")
    told = [item for item in records if not re.search(site.lists, item["source"])]
    assert done.status == 0
    assert {path: item["change"] for path, item in by_path(told).items()} == site.expected_changes
    assert harvest(site, state="state", emit="changes")[1] == []
