"""The benchmark's verdicts on the real servers that install within two minutes."""

import shutil

import pytest

from benchmarks.real_servers import score

FROM_CONDA_FORGE = {"gitea", "docusaurus"}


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
        # Not `passed`: these print ages such as "5 minutes ago", so a second night may change.
        assert run.is_sound, repr(run)


@pytest.mark.parametrize("name", servers("docusaurus"))
def test_a_manual_gives_its_current_version_in_each_language_night_after_night(name, work):
    runs = score(name, work)
    assert [(run.name, run.passed) for run in runs] == [("guest", True), ("again", True)], runs


@pytest.mark.parametrize(
    "name", servers("gitea", "fossil", "spirit", "mediawiki", "dokuwiki", "wordpress")
)
def test_without_its_profile_nothing_is_written_and_no_article_is_lost(name, work):
    only = ["signed-in"] if name == "mediawiki" else ["guest", "signed-in"]
    runs = score(name, work, platform="none", only=only)
    assert [(run.name, run.wrote, run.lost) for run in runs] == [(run, [], []) for run in only]
