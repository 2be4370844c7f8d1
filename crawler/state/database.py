"""Open the store's database."""

import sqlite3
from pathlib import Path

SCHEMA_VERSION = 1
FILE_NAME = "sitesheaf.sqlite"

_SCHEMA = f"""
BEGIN;
-- Every URL or path that the run has come across.
CREATE TABLE queue (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    is_sitemap INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    parent TEXT,
    barren_chain INTEGER NOT NULL,
    -- 'waiting', 'taken', 'done', or why it gave no record
    status TEXT NOT NULL DEFAULT 'waiting',
    UNIQUE (source, is_sitemap)
);
CREATE INDEX queue_waiting ON queue (depth, id) WHERE status = 'waiting';

CREATE TABLE records (
    source TEXT PRIMARY KEY,
    is_named INTEGER NOT NULL,
    url TEXT,
    type TEXT,
    error_code TEXT,
    place TEXT,
    text_fingerprint TEXT,
    item TEXT NOT NULL
);
CREATE INDEX records_by_url ON records (url);
CREATE INDEX records_by_place ON records (place, text_fingerprint);
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""


def open_database(folder: Path) -> sqlite3.Connection:
    database = sqlite3.connect(folder / FILE_NAME)
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("PRAGMA synchronous = NORMAL")
    database.executescript(_SCHEMA)
    return database
