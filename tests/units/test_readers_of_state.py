"""Whoever reads a state leaves nothing in it that its owner cannot write to."""

import multiprocessing
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from sitesheaf import RunError, records, search
from sitesheaf.corpus.store.database import FILE_NAME, open_database
from support.stored import record, write_state

OWNER, COLLEAGUE, GROUP = 61001, 61002, 61000


def night(text, folder="state"):
    return write_state(folder, [record("a", text)])


def texts(folder="state"):
    return [each.content for each in records(folder)]


def names():
    return {path.name for path in Path("state").iterdir()}


@pytest.fixture
def as_colleague(monkeypatch):
    other = os.geteuid() + 1
    monkeypatch.setattr(os, "geteuid", lambda: other)


def test_a_colleague_creates_no_file(as_colleague):
    night("old words")
    assert texts() == ["old words"]
    assert [hit["text"] for hit in search("state", "old")] == ["old words"]
    assert names() == {FILE_NAME}


def test_a_colleague_reads_in_place_while_a_run_is_going(as_colleague, monkeypatch):
    with closing(open_database(night("old words"))):
        night("new words")
        monkeypatch.delattr(shutil, "copyfile")
        assert texts() == ["new words"]


def test_a_run_that_ends_just_before_the_reading_gets_no_new_log(as_colleague, monkeypatch):
    run, connect = open_database(night("old words")), sqlite3.connect

    def connect_late(*arguments, **options):
        run.close()
        return connect(*arguments, **options)

    monkeypatch.setattr(sqlite3, "connect", connect_late)
    assert texts() == ["old words"]
    assert names() == {FILE_NAME}


@pytest.mark.parametrize("runs", [1, 100])
def test_a_copy_that_a_run_has_torn_is_never_read(as_colleague, monkeypatch, runs):
    night("old words")
    nights, copy = [f"new words {number} " * 2000 for number in range(runs)], shutil.copyfile

    def copy_during_a_run(source, target):
        if not nights or Path(source).name != FILE_NAME:
            return copy(source, target)
        start = Path(source).read_bytes()[:8192]
        night(nights.pop())
        return Path(target).write_bytes(start + Path(source).read_bytes()[8192:])

    monkeypatch.setattr(shutil, "copyfile", copy_during_a_run)
    if runs == 1:
        assert texts() == ["new words 0 " * 2000]
    else:
        with pytest.raises(RunError, match="kept changing"):
            texts()


def succeeds_as(user, action):
    def act():
        os.setgroups([GROUP])
        os.setgid(user)
        os.setuid(user)
        action()

    process = multiprocessing.get_context("fork").Process(target=act)
    process.start()
    process.join()
    return process.exitcode == 0


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as two users")
@pytest.mark.parametrize("reader", [COLLEAGUE, 0], ids=["colleague", "root"])
def test_the_owner_runs_and_indexes_after_another_user_has_read(reader):
    # This imports what the users need, since they may not be able to read the installation.
    assert search(night("words"), "words") and texts()
    # Only its owner may enter pytest's own folder.
    with TemporaryDirectory() as name:
        folder = Path(name)
        os.chown(folder, OWNER, GROUP)
        folder.chmod(0o775)
        assert succeeds_as(OWNER, lambda: night("old words", folder))
        assert succeeds_as(reader, lambda: texts(folder) and search(folder, "old"))
        assert succeeds_as(OWNER, lambda: search(night("new words", folder), "new"))
        assert {path.stat().st_uid for path in folder.iterdir()} == {OWNER}
