"""Open the store's database."""

import sqlite3
from pathlib import Path

from ..errors import RunError

SCHEMA_VERSION = 1
FILE_NAME = "sitesheaf.sqlite"

_SCHEMA = f"""
BEGIN;
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    spider TEXT NOT NULL,
    -- A hash of the arguments. An unfinished run is resumed by one with the same plan.
    plan TEXT NOT NULL,
    started TEXT NOT NULL,
    finished TEXT,
    counts TEXT
);

-- Every URL or path that the latest run has come across.
CREATE TABLE queue (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    is_sitemap INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    parent TEXT,
    barren_chain INTEGER NOT NULL,
    -- 'waiting', 'done', or why it gave no record
    status TEXT NOT NULL DEFAULT 'waiting',
    UNIQUE (source, is_sitemap)
);
CREATE INDEX queue_waiting ON queue (depth, id) WHERE status = 'waiting';

-- `records.Row` explains the columns.
CREATE TABLE records (
    source TEXT PRIMARY KEY,
    run INTEGER NOT NULL,
    first_run INTEGER NOT NULL,
    seen_at REAL NOT NULL,
    depth INTEGER NOT NULL,
    parent TEXT,
    url TEXT,
    type TEXT,
    is_listed INTEGER NOT NULL,
    digest TEXT NOT NULL,
    change TEXT NOT NULL,
    pending TEXT,
    failure TEXT,
    place TEXT NOT NULL,
    text_fingerprint TEXT NOT NULL,
    wording TEXT NOT NULL,
    recipe TEXT NOT NULL,
    sha256 TEXT,
    etag TEXT NOT NULL,
    last_modified TEXT NOT NULL
);
CREATE INDEX records_by_url ON records (url);
CREATE INDEX records_by_place ON records (place, text_fingerprint);

-- Apart from `records`, so that an unchanged page costs only a small write.
CREATE TABLE texts (
    source TEXT PRIMARY KEY,
    links TEXT NOT NULL,
    item TEXT NOT NULL,
    content TEXT NOT NULL,
    -- The content before the latest change, for the report.
    earlier_content TEXT
);
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""


def open_database(folder: Path, is_kept: bool) -> sqlite3.Connection:
    database = sqlite3.connect(folder / FILE_NAME)
    is_new = _version(database, folder) == 0
    if is_kept:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA journal_size_limit = 16000000")
        database.execute("PRAGMA synchronous = NORMAL")
    else:
        # Nothing reads it after a crash.
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        database.execute("PRAGMA journal_mode = MEMORY")
        database.execute("PRAGMA synchronous = OFF")
    if is_new:
        database.executescript(_SCHEMA)
    return database


def open_snapshot(folder: Path) -> sqlite3.Connection:
    """The store as it is now, whatever a run goes on to do with it."""
    path = folder.expanduser().resolve() / FILE_NAME
    if path.is_file():
        database = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)
        database.execute("BEGIN")
        if _version(database, folder):
            return database
    raise RunError(f"{folder} holds no state. Name the folder that was given as -a state=…")


def _version(database: sqlite3.Connection, folder: Path) -> int:
    try:
        (version,) = database.execute("PRAGMA user_version").fetchone()
    except sqlite3.DatabaseError as error:
        raise storage_error(folder, error) from error
    if version > SCHEMA_VERSION:
        raise RunError(
            f"The state in {folder} was written by a newer sitesheaf (format {version}; this one "
            f"reads {SCHEMA_VERSION}). Upgrade sitesheaf."
        )
    return version


def storage_error(folder: Path, error: sqlite3.DatabaseError | OSError) -> RunError:
    if isinstance(error, OSError):
        return RunError(f"Cannot keep state in {folder}: {error.strerror}.")
    if isinstance(error, sqlite3.OperationalError):
        cure = "Free some disk space or check its permissions, then run the same command again."
        return RunError(f"Cannot use the state in {folder}: {error}. {cure}")
    return RunError(f"The state in {folder} is damaged ({error}). Restore it, or use a new folder.")
