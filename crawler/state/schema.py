"""The tables of a state, in the current format."""

FORMAT = 2

# `observations.Observation` explains the columns.
_OBSERVATION = """(
    source TEXT PRIMARY KEY,
    depth INTEGER NOT NULL,
    parent TEXT,
    seen_at REAL NOT NULL,
    url TEXT,
    type TEXT,
    media_type TEXT,
    text_id INTEGER,
    digest TEXT NOT NULL,
    error TEXT,
    status INTEGER,
    absence INTEGER NOT NULL,
    left_out TEXT,
    destination TEXT,
    place TEXT NOT NULL,
    family TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    words TEXT NOT NULL,
    figures TEXT NOT NULL,
    signs INTEGER NOT NULL,
    canonical TEXT,
    version TEXT NOT NULL,
    sha256 TEXT,
    etag TEXT NOT NULL,
    last_modified TEXT NOT NULL,
    is_sent INTEGER NOT NULL,
    failing_since REAL,
    held_since REAL
)"""

STATEMENTS = (
    """CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    spider TEXT NOT NULL,
    -- A hash of the arguments. An unfinished run is resumed by one with the same plan.
    plan TEXT NOT NULL,
    started TEXT NOT NULL,
    -- When its records were stored, and when its feeds had been written too.
    judged TEXT,
    finished TEXT,
    -- JSON: the records by `change`, and what the run had to say.
    counts TEXT,
    summary TEXT
)""",
    # Every URL or path that the latest run has come across. `queue.Entry` explains the columns.
    """CREATE TABLE queue (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    kind INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    parent TEXT,
    lane TEXT NOT NULL,
    level INTEGER NOT NULL,
    mark INTEGER NOT NULL,
    empty_run REAL NOT NULL,
    -- 'waiting', 'done', or the name of the reason why it was not requested
    status TEXT NOT NULL DEFAULT 'waiting',
    UNIQUE (source, kind)
)""",
    "CREATE INDEX queue_waiting ON queue (lane, level, depth, id) WHERE status = 'waiting'",
    # What the current run has seen, and what the judge has accepted from earlier runs.
    f"CREATE TABLE staged {_OBSERVATION}",
    f"CREATE TABLE accepted {_OBSERVATION}",
    "CREATE INDEX accepted_by_url ON accepted (url)",
    "CREATE INDEX staged_by_url ON staged (url)",
    "CREATE INDEX staged_by_place ON staged (place, fingerprint)",
    "CREATE INDEX staged_by_family ON staged (family)",
    # What was delivered, after the user's pipelines. `records.Delivered` explains the columns.
    """CREATE TABLE records (
    source TEXT PRIMARY KEY,
    text_id INTEGER NOT NULL,
    earlier_text_id INTEGER,
    digest TEXT NOT NULL,
    change TEXT NOT NULL,
    due TEXT,
    run INTEGER NOT NULL,
    first_run INTEGER NOT NULL,
    outcome TEXT NOT NULL
)""",
    # Removed records, for `export --since`. `record` is JSON.
    "CREATE TABLE removals (source TEXT PRIMARY KEY, run INTEGER NOT NULL, record TEXT NOT NULL)",
    # One row: the oldest run since which all removals are known.
    "CREATE TABLE horizon (run INTEGER NOT NULL)",
    "INSERT INTO horizon VALUES (0)",
    # A row never changes, and its id is never used again, so all tables can share it.
    """CREATE TABLE texts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    fields TEXT NOT NULL,
    links TEXT NOT NULL,
    content TEXT NOT NULL
)""",
)
