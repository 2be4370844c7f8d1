"""Opening a state: from an earlier release, after a kill, and without write access."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from sitesheaf.corpus.similarity import record_digest
from sitesheaf.formats.readers import readers
from support import second_format
from support.changing import changes, feed, harvest, pages
from support.command import PROGRAM, crawl, crawl_words, environment, sitesheaf, start, wait_until
from support.documents import SAMPLES
from support.server import page

KILLED = {
    "/": ("unchanged", "Start"),
    "/added": ("new", "Added"),
    "/deleted": ("removed", ""),
    "/edited": ("changed", "New words"),
    "/same": ("unchanged", "About same"),
    "/unreached": ("unchanged", "About unreached"),
}
READERS_OF_FORMAT_2 = {"html": "1 1.16.5", "csv": "1", "text": "1"}
KILL_IN_MIGRATION = """
import os, signal
from sitesheaf.crawler import cli
from sitesheaf.corpus.store import schema

def copy(database, row, copy=schema._copy_record):
    copy(database, row)
    if row["source"].endswith("/edited"):
        os.kill(os.getpid(), signal.SIGKILL)

schema._copy_record = copy
cli.main()
"""


def exported():
    found = sitesheaf("export", "state").by_path
    return {path: (item["change"], item["content"]) for path, item in found.items()}


def stored_format():
    with closing(sqlite3.connect("state/sitesheaf.sqlite")) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def move_state_to(site, columns_by_table):
    """The sample's own site is long gone."""
    with closing(sqlite3.connect("state/sitesheaf.sqlite")) as database, database:
        (old,) = database.execute("SELECT rtrim(min(source), '/') FROM records").fetchone()
        for table, columns in columns_by_table.items():
            values = ", ".join(f"{name} = replace({name}, ?1, ?2)" for name in columns.split())
            database.execute(f"UPDATE {table} SET {values}", (old, site.origin))


def digests():
    """By the id of each text, its digest as this release computes it."""
    with closing(sqlite3.connect("state/sitesheaf.sqlite")) as database:
        rows = database.execute("SELECT id, content, fields FROM texts").fetchall()
    return {id: record_digest(text, json.loads(fields)["properties"]) for id, text, fields in rows}


def replace_digests(old, new):
    """A record's properties hold its address, so they change when the state is moved."""
    with closing(sqlite3.connect("state/sitesheaf.sqlite")) as database, database:
        for table in ("accepted", "records"):
            update = f"UPDATE {table} SET digest = ? WHERE digest = ?"
            database.executemany(update, [(new[id], old[id]) for id in old])


def test_a_state_of_format_1_opens_whole():
    shutil.copytree(SAMPLES / "state-1", "state")
    exported = sitesheaf("export", "state").by_path
    assert {path: (item["change"], item["content"]) for path, item in exported.items()} == {
        "/": ("unchanged", "Start"),
        "/added": ("new", "Added"),
        "/deleted": ("removed", ""),
        "/down": ("stale", "About down"),
        "/edited": ("changed", "New words"),
    }
    assert sitesheaf("report", "state", "-o", "report.html").status == 0
    # Its site is long gone, so the run is kept from asking for it.
    start = exported["/"]["source"]
    again = crawl("harvest", url=start, state="state", private_addresses="deny").by_path
    assert again["/edited"]["content"] == "New words"


def test_a_killed_state_of_format_1_survives_a_killed_migration_and_goes_on(serve):
    shutil.copytree(SAMPLES / "state-1-killed", "state")
    assert (exported(), stored_format()) == (KILLED, 1)
    site = serve(pages("same", "edited", "deleted", "unreached"))
    site.routes |= {
        "/edited": page("New words", "/added"),
        "/added": page("Added"),
        "/deleted": None,
    }
    move_state_to(site, {"records": "source url parent", "texts": "source links item"})
    words = crawl_words("harvest", url=site.url(), state="state")
    killed = subprocess.run([sys.executable, "-c", KILL_IN_MIGRATION, *words], env=environment())
    assert (killed.returncode, stored_format()) == (-9, 1)
    # The killed run's changes are still due, and the same text is no change.
    assert harvest(site).status == 0
    assert (exported(), stored_format()) == (KILLED, 3)
    harvest(site, emit="changes")
    assert changes() == {}


def test_a_state_of_format_2_opens_whole():
    shutil.copytree(SAMPLES / "state-2", "state")
    assert exported() == {
        "/": ("unchanged", "Start"),
        "/added": ("new", "Added"),
        "/deleted": ("removed", ""),
        "/down": ("stale", "About down"),
        "/edited": ("changed", "New words"),
        "/fees.csv": ("unchanged", "boat\tfee\nsmall\t12"),
        "/moved": ("unchanged", "About moving"),
        "/notes.txt": ("unchanged", "Moor along the north quay."),
        "/same": ("unchanged", "About same"),
    }
    assert sitesheaf("report", "state", "-o", "report.html").status == 0


def test_a_state_of_format_2_is_read_again_only_where_a_reader_has_changed(serve):
    shutil.copytree(SAMPLES / "state-2", "state")
    site = serve(second_format.routes())
    tables = {"records": "source", "accepted": "source parent url destination"}
    before = digests()
    move_state_to(site, tables | {"texts": "fields links", "removals": "source record"})
    replace_digests(before, digests())
    assert harvest(site).status == 0
    records = {path: item for path, item in feed().items() if item["success"]}
    assert {item["change"] for item in records.values()} == {"unchanged"}
    assert {
        path: site.seen(urlsplit(item["url"]).path)[0].status for path, item in records.items()
    } == {
        path: 304
        if readers()[item["type"]].full_version() == READERS_OF_FORMAT_2[item["type"]]
        else 200
        for path, item in records.items()
    }
    assert len(records) == 7


def test_export_says_when_the_first_run_was_interrupted(serve):
    release = threading.Event()
    site = serve(pages("a", "slow") | {"/slow": lambda _: release.wait(60) and page("Slow")})
    process = start(*crawl_words("harvest", url=site.url(), state="state"))
    wait_until(lambda: site.seen("/slow"))
    process.kill()
    process.wait()
    release.set()
    done = sitesheaf("export", "state", "-O", "out.jsonl")
    assert done.status == 1
    assert "interrupted" in done.stderr
    assert not Path("out.jsonl").exists()


def test_export_and_report_need_no_write_access(serve):
    harvest(serve(pages("a")))
    for path in (*Path("state").iterdir(), Path("state")):
        path.chmod(0o555)
    prefix = []
    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("root may write anywhere")
        prefix = ["setpriv", "--bounding-set=-dac_override"]
    assert subprocess.run([*prefix, "touch", "state/file"], capture_output=True).returncode
    for words in (["export", "state", "-O", "copy.jsonl"], ["report", "state", "-o", "r.html"]):
        assert subprocess.run([*prefix, PROGRAM, *words], env=environment()).returncode == 0
    assert Path("copy.jsonl").read_text() == Path("out.jsonl").read_text()
