"""The benchmark's verdicts on the real servers that install within two minutes."""

import shutil
from base64 import b64encode
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from benchmarks.real_servers import reset, running, score
from support.command import by_path, crawl, read_lines
from support.platforms import PASSWORD

FROM_CONDA_FORGE = {"gitea", "docusaurus", "spa"}


def server(name):
    """The tests of one server run in one process, and so share its installation."""
    is_missing = name in FROM_CONDA_FORGE and not shutil.which("micromamba")
    skip = pytest.mark.skipif(is_missing, reason=f"{name} needs conda-forge: install micromamba")
    return pytest.param(name, marks=[pytest.mark.xdist_group(name), skip])


def servers(*names):
    return [server(name) for name in names]


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    # A short path, since MariaDB's socket lies in it.
    return tmp_path_factory.mktemp("w")


@pytest.mark.parametrize("name", servers("gitea", "fossil", "spirit"))
def test_a_guest_an_administrator_and_a_second_night_get_just_the_articles(name, work):
    runs = score(name, work)
    assert [run.name for run in runs] == ["guest", "signed-in", "again"]
    for run in runs:
        assert run.passed, repr(run)


@pytest.mark.parametrize("name", servers("gitea"))
def test_closing_an_issue_is_one_change(name, work):
    def night():
        arguments = {"allowed_domains": "127.0.0.1", "state": "state", "emit": "changes"}
        assert crawl("harvest", "-O", "out.jsonl", url=origin, **arguments).status == 0
        return by_path(read_lines("out.jsonl"))

    reset(name, work / name)
    with running(name, work / name) as origin:
        before = night()["/acme/platform/issues/1"]
        request = Request(f"{origin}/api/v1/repos/acme/platform/issues/1", b'{"state": "closed"}')
        request.add_header(
            "Authorization", f"Basic {b64encode(f'boss:{PASSWORD}'.encode()).decode()}"
        )
        request.add_header("Content-Type", "application/json")
        request.method = "PATCH"
        build_opener(ProxyHandler({})).open(request).close()
        after = night()
    assert {path: item["change"] for path, item in after.items()} == {
        "/acme/platform/issues/1": "changed"
    }
    opening = "Invoice export times out #1\n\n{}\nLabels: bug\n\nopened 20"
    assert before["content"].startswith(opening.format("Open"))
    assert after["/acme/platform/issues/1"]["content"].startswith(opening.format("Closed"))
    assert (before["properties"]["author"], before["properties"]["keywords"]) == ("boss", ["bug"])


@pytest.mark.parametrize("name", servers("docusaurus"))
def test_a_manual_gives_its_current_version_in_each_language_night_after_night(name, work):
    runs = score(name, work)
    assert [(run.name, run.passed) for run in runs] == [("guest", True), ("again", True)], runs


@pytest.mark.parametrize("name", servers("spa"))
def test_an_application_is_signed_in_to_and_its_lists_are_opened(name, work):
    runs = score(name, work)
    assert [(run.name, run.passed) for run in runs] == [("signed-in", True), ("again", True)], runs


@pytest.mark.parametrize(
    "name", servers("gitea", "fossil", "spirit", "mediawiki", "dokuwiki", "wordpress")
)
def test_without_its_profile_nothing_is_written_and_no_article_is_lost(name, work):
    only = ["signed-in"] if name == "mediawiki" else ["guest", "signed-in"]
    runs = score(name, work, platform="none", only=only)
    assert [(run.name, run.wrote, run.lost) for run in runs] == [(run, [], []) for run in only]
