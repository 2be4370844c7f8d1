"""Open a state's database, for a run or for reading."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import RunError, storage_error
from .schema import FORMAT, migrate

FILE_NAME = "sitesheaf.sqlite"

_MOST_COPIES = 5


def open_database(folder: Path, is_temporary: bool = False) -> sqlite3.Connection:
    """Open the folder's database for writing. Create or migrate its tables if need be."""
    database = sqlite3.connect(folder / FILE_NAME)
    found = _format(database, folder)
    if not is_temporary:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA journal_size_limit = 16000000")
        database.execute("PRAGMA synchronous = NORMAL")
        # What is deleted, such as a token that an earlier format stored, must leave the file too.
        database.execute("PRAGMA secure_delete = ON")
    else:
        # Nothing reads a temporary store after a crash, so it need not be durable.
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        database.execute("PRAGMA journal_mode = MEMORY")
        database.execute("PRAGMA synchronous = OFF")
    if found < FORMAT:
        migrate(database, found)
        if found:
            # An earlier release left deleted texts in the file's free space.
            database.execute("VACUUM")
    return database


@contextmanager
def read_state(folder: Path) -> Iterator[sqlite3.Connection]:
    """Open a snapshot of the state, which later runs do not change. It needs no write access."""
    path = folder.expanduser().resolve() / FILE_NAME
    no_state = RunError(f"{folder} holds no state. Name the folder that was given as `state`.")
    with ExitStack() as stack:
        try:
            if not path.is_file():
                raise no_state
            database = stack.enter_context(closing(_open_read_only(path, stack)))
            database.execute("BEGIN")
            if (found := _format(database, folder)) == 0:
                raise no_state
            if found < FORMAT:
                # Only a run, which holds the lock, may migrate the state itself.
                old, database = database, stack.enter_context(closing(sqlite3.connect("")))
                old.backup(database)
                migrate(database, found)
        except (OSError, sqlite3.DatabaseError) as error:
            raise storage_error(folder, error) from error
        yield database


@contextmanager
def exclusive_state(folder: Path) -> Iterator[sqlite3.Connection]:
    """Lock the state folder for one run, and open its database."""
    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            # The system releases it when the process ends, however it ends.
            stack.enter_context(FileLock(folder / "lock", timeout=0))
            database = stack.enter_context(closing(open_database(folder)))
        except Timeout:
            message = f"The state in {folder} is locked by another run. Wait for that one to end."
            raise RunError(message) from None
        except (OSError, sqlite3.DatabaseError) as error:
            raise storage_error(folder, error) from error
        yield database


def is_owner(path: Path) -> bool:
    """True if we own the file, or are root, who can give a new file beside it to its owner."""
    return os.geteuid() in (0, path.stat().st_uid)


def _open_read_only(path: Path, stack: ExitStack) -> sqlite3.Connection:
    """Open the database where it is if that harms no run, and otherwise a copy of it."""
    for _ in range(_MOST_COPIES):
        if database := _open_in_place(path) or _open_copy(path, stack):
            return database
    raise RunError(f"The state in {path.parent} kept changing while it was read. Try again.")


def _open_in_place(path: Path) -> sqlite3.Connection | None:
    # SQLite reads through a log and its index beside the database. While no run is going it creates
    # them, and leaves them behind. If a run cannot write to them, it fails.
    log, index = Path(f"{path}-wal"), Path(f"{path}-shm")
    may_create = is_owner(path) and os.access(path, os.W_OK)
    if not (may_create or (log.exists() and index.exists())):
        return None
    uri = f"{path.as_uri()}?mode=ro&readonly_shm={not may_create:d}"
    database = sqlite3.connect(uri, uri=True)
    try:
        database.execute("PRAGMA user_version")
    except sqlite3.OperationalError:
        database.close()
        # If a run has ended since we looked, SQLite has made a log before it missed the index.
        with suppress(OSError):
            status = log.stat()
            is_ours = status.st_uid == os.getuid() and not may_create
            if is_ours and not status.st_size and not index.exists():
                log.unlink()
        return None
    return database


def _open_copy(path: Path, stack: ExitStack) -> sqlite3.Connection | None:
    """Copy the database and its log. Return None if a run has written to either meanwhile."""
    with ExitStack() as attempt:
        folder = Path(attempt.enter_context(TemporaryDirectory(prefix="sitesheaf-")))
        files = [path, Path(f"{path}-wal")]
        before = list(map(_stamp, files))
        for file in files:
            with suppress(FileNotFoundError):
                shutil.copyfile(file, folder / file.name)
        if list(map(_stamp, files)) != before:
            return None
        stack.push(attempt.pop_all())
    return sqlite3.connect(folder / path.name)


def _stamp(path: Path) -> tuple[int, ...] | None:
    """Return what changes with every write to a file, or None if it does not exist."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _format(database: sqlite3.Connection, folder: Path) -> int:
    try:
        (found,) = database.execute("PRAGMA user_version").fetchone()
    except sqlite3.DatabaseError as error:
        raise storage_error(folder, error) from error
    if found > FORMAT:
        raise RunError(
            f"The state in {folder} was written by a newer sitesheaf (format {found}; this one "
            f"reads {FORMAT}). Upgrade sitesheaf."
        )
    return found
