"""Which states a corpus has, and what their records give together."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

import sitesheaf
from sitesheaf.corpus.snapshots import open_snapshots
from sitesheaf.corpus.states import find_states, is_corpus
from sitesheaf.corpus.store.database import FILE_NAME
from support.stored import record, write_state


def names(*corpora):
    return [state.name for state in find_states(*corpora)]


def change(state, statement, *values):
    with closing(sqlite3.connect(Path(state, FILE_NAME))) as database, database:
        database.execute(statement, values)


def run_on(day, state, *records):
    """Add a run on that day of January 2020."""
    Path(state).mkdir(parents=True, exist_ok=True)
    write_state(state, records)
    latest = "UPDATE runs SET started = ?1, judged = ?1 WHERE id = (SELECT max(id) FROM runs)"
    change(state, latest, f"2020-01-{day:02}T00:00:00Z")


def test_a_folder_has_the_states_below_it_and_those_that_have_lost_their_files():
    for state in ("all/wiki", "all/team/site", "all/wiki/nested", "all/.trash/old"):
        run_on(1, state)
    for folder in ("emptied", "lost+found", "feeds", "locked"):
        Path("all", folder).mkdir()
    for file in ("locked/lock", "feeds/wiki.jsonl", "notes.txt"):
        Path("all", file).touch()
    Path("all/unmounted").symlink_to("/no/such/folder")
    assert names("all") == ["emptied", "locked", "team/site", "unmounted", "wiki"]
    assert names("all/wiki") == ["wiki"]
    assert names("all/team", "all/team/site") == ["site"]
    assert [is_corpus(Path(each)) for each in ("all", "all/feeds", "all/notes.txt", "~x y")] == [
        True,
        *[False] * 3,
    ]


def test_a_jobs_file_has_the_states_of_its_jobs():
    Path("etc").mkdir()
    Path("etc/jobs.toml").write_text("""
        defaults.state = "state/{job}"
        jobs.wiki = {}
        jobs.share = { spider = "files", state = "/var/{job}" }
        jobs.titles = { spider = "metadata" }
        jobs.own = { spider = "own" }
    """)
    assert find_states("etc/jobs.toml") == [
        ("wiki", Path("etc/state/wiki")),
        ("share", Path("/var/share")),
    ]
    run_on(1, "etc/state/own")
    assert names("etc/jobs.toml") == ["wiki", "share", "own"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{"source": "a"}', "not valid TOML"), ("a = 1", "has no job"), ("[jobs.a]", "has a state")],
)
def test_a_file_that_names_no_state_is_refused(text, cause):
    Path("file").write_text(text)
    with pytest.raises(sitesheaf.RunError, match=cause):
        sitesheaf.records("file")


def test_a_shared_source_comes_once_with_the_text_that_changed_last():
    run_on(1, "all/a", record("/x", "Old x"), record("/y", "Old y"), record("/z", "Only a"))
    run_on(2, "all/b", record("/x", "New x"), record("/y", "Old y"), record("/a", "Only b"))
    run_on(3, "all/a", record("/y", "New y"))
    run_on(4, "all/b")
    found = sitesheaf.records(state="all", chunk_size=100)
    texts = ["Only b", "New x", "New y", "Only a"]
    assert [each.chunks[0]["text"] for each in found] == texts


def test_sources_are_those_that_the_pipelines_delivered():
    run_on(1, "all/a", record("/a/1", "First"), record("/a/2", "Second"), record("/a/3", "Third"))
    run_on(2, "all/b", record("/b/1", "Later"))
    rename = "UPDATE texts SET fields = json_set(fields, '$.source', ?) WHERE id = ?"
    for state, source, number in (("a", "z", 1), ("a", "m", 2), ("a", "m", 3), ("b", "z", 1)):
        change(f"all/{state}", rename, source, number)
    assert [each.content for each in sitesheaf.records("all")] == ["Second", "Third", "Later"]


def test_a_state_adds_nothing_before_its_first_run():
    run_on(1, "all/a", record("/a", "A"))
    run_on(9, "all/b", record("/b", "B"))
    assert [each.source for each in sitesheaf.records("all", at="2020-01-05")] == ["/a"]
    with pytest.raises(sitesheaf.RunError, match="no corpus before 2020-01-01"):
        sitesheaf.records("all", at="2019-01-01")
    with pytest.raises(ValueError, match="no run number for several states"):
        sitesheaf.records("all", since=1)


@pytest.mark.parametrize(
    "damage", ["DROP TABLE texts", "UPDATE texts SET fields = '{' WHERE id = 2", "DELETE FROM runs"]
)
def test_the_loop_gets_the_other_states_and_then_an_error(damage):
    run_on(1, "all/a", record("/a", "A"), record("/c", "C"))
    run_on(1, "all/b", record("/b", "B"))
    change("all/a", damage)
    found = sitesheaf.records("all")
    assert next(found).source == "/b"
    with pytest.raises(sitesheaf.RunError, match=r"^a is left out"):
        next(found)
    Path("all/b", FILE_NAME).unlink()
    with pytest.raises(sitesheaf.RunError, match=r"a is left out.*\nb is left out"):
        sitesheaf.records("all")


def cursor():
    with open_snapshots(find_states("all")) as snapshots:
        return snapshots.cursor()


def test_the_cursor_is_before_a_run_that_is_going():
    run_on(1, "all/slow", record("/slow", "Old"))
    run_on(5, "all/quick", record("/quick", "Quick"))
    assert cursor() == "2020-01-05T00:00:00Z"
    going = (
        "INSERT INTO runs (id, spider, plan, started) VALUES (2, '', '', '2020-01-03T00:00:00Z')"
    )
    change("all/slow", going)
    since = cursor()
    # It had taken its time before the other state's run, and commits only now.
    change("all/slow", "DELETE FROM runs WHERE id = 2")
    run_on(3, "all/slow", record("/slow", "New"))
    assert "New" in [each.content for each in sitesheaf.records("all", since=since)]


def test_the_cursor_is_never_later_than_the_clock():
    run_on(1, "all/a")
    run_on(1, "all/b")
    change("all/b", "UPDATE runs SET judged = '2999-01-01T00:00:00Z'")
    assert datetime.fromisoformat(cursor()) < datetime.now(UTC)
