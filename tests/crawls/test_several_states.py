"""`export` and `diff` on a jobs file whose jobs read folders that overlap."""

import re
import shutil
from pathlib import Path

import pytest

from sitesheaf.corpus.store.database import FILE_NAME
from support.command import read_lines, sitesheaf

JOBS = """
[defaults]
spider = "files"
path = "{share}"
state = "state/{{job}}"
output = "{{job}}.jsonl"
[jobs.north]
include = ["north*", "both*", "{leaving}"]
[jobs.south]
include = ["south*", "both*", "leaving*"]
"""


def cursor_in(done):
    return re.search(r"pass --since (\S+)", done.stderr)[1]


def told(items):
    return [(Path(each["source"]).stem, each["change"], each["content"]) for each in items]


@pytest.fixture(scope="module")
def nights(tmp_path_factory):
    """The folder after two nights, and the time to pass after the first."""
    folder = tmp_path_factory.mktemp("nights")
    share, jobs = folder / "share", folder / "jobs.toml"
    share.mkdir()
    for name in ("north", "south", "both", "both-gone", "leaving"):
        (share / f"{name}.txt").write_text(f"The {name} quay")
    jobs.write_text(JOBS.format(share=share, leaving="leaving*"))
    assert sitesheaf("schedule", jobs, "--once").status == 0
    first = sitesheaf("export", jobs)
    for name in ("south", "both"):
        (share / f"{name}.txt").write_text(f"The {name} quay is closed")
    (share / "both-gone.txt").unlink()
    (share / "both-new.txt").write_text("A new quay")
    jobs.write_text(JOBS.format(share=share, leaving="nothing"))
    assert sitesheaf("schedule", jobs, "--once").status == 0
    return folder, cursor_in(first)


@pytest.fixture
def since(nights):
    shutil.copytree(nights[0], ".", dirs_exist_ok=True)
    return nights[1]


def test_each_source_comes_once_and_stays_while_a_state_has_it(since):
    assert told(sitesheaf("export", "state").items) == [
        ("both-gone", "removed", ""),
        ("both-new", "new", "A new quay"),
        ("both", "changed", "The both quay is closed"),
        ("leaving", "unchanged", "The leaving quay"),
        ("north", "unchanged", "The north quay"),
        ("south", "changed", "The south quay is closed"),
    ]
    then = told(sitesheaf("export", "jobs.toml", "--at", since).items)
    assert [text for _, _, text in then] == [
        f"The {name} quay" for name in ("both-gone", "both", "leaving", "north", "south")
    ]


def test_the_cursor_gives_each_change_once(since):
    done = sitesheaf("export", "jobs.toml", "--since", since)
    assert told(done.items) == [
        ("both-gone", "removed", ""),
        ("both-new", "new", "A new quay"),
        ("both", "changed", "The both quay is closed"),
        ("leaving", "changed", "The leaving quay"),
        ("south", "changed", "The south quay is closed"),
    ]
    again = sitesheaf("export", "jobs.toml", "--since", cursor_in(done))
    assert (again.status, again.items) == (0, [])


def test_diff_shows_what_changed_in_the_whole(since):
    done = sitesheaf("diff", "jobs.toml")
    assert re.findall(r"^(\w+) \S+/(\S+)\.txt", done.stdout, re.M) == [
        ("removed", "both-gone"),
        ("added", "both-new"),
        ("edited", "both"),
        ("edited", "south"),
    ]
    shutil.rmtree("state/north")
    done = sitesheaf("diff", "jobs.toml", "--since", since, "--include", "/south*")
    assert (done.status, done.stdout.count("edited /")) == (1, 1)
    assert "north is left out. state/north holds no state" in done.stderr


@pytest.mark.parametrize("command", [["export"], ["diff"], ["report", "-o", "report.html"]])
def test_several_states_take_no_run_number(since, command):
    done = sitesheaf(*command, "state", "--since", 1)
    assert done.status == 2
    assert "no run number for several states" in done.stderr


def test_a_broken_state_shrinks_no_feed_and_moves_no_cursor(since):
    Path("state/south", FILE_NAME).write_bytes(b"Not a database" * 100)
    Path("old.jsonl").write_text("Yesterday's")
    done = sitesheaf("export", "state", "-O", "old.jsonl", "-O", "new.jsonl")
    assert (done.status, Path("old.jsonl").read_text()) == (1, "Yesterday's")
    assert ("north", "unchanged", "The north quay") in told(read_lines("new.jsonl"))
    assert "south is left out. The state in state/south is damaged" in done.stderr
    assert "--since" not in done.stderr
    done = sitesheaf("export", "state", "--since", since, "-O", "old.jsonl")
    assert (done.status, cursor_in(done)) == (1, since)
    assert ("both-new", "new", "A new quay") in told(read_lines("old.jsonl"))


def test_each_state_has_a_folder_whose_files_outlast_its_failure(since):
    def files():
        return {str(file.relative_to("pages")) for file in Path("pages").rglob("*.md")}

    assert sitesheaf("export", "jobs.toml", "--folder", "pages").status == 0
    whole = files()
    assert len(whole) == 5
    assert whole > {"north/north.txt.md", "south/south.txt.md", "south/leaving.txt.md"}
    Path("state/south").rename("away")
    assert sitesheaf("export", "jobs.toml", "--folder", "pages").status == 1
    assert files() >= whole
    Path("away").rename("state/south")
    assert sitesheaf("export", "jobs.toml", "--folder", "pages").status == 0
    assert files() == whole
