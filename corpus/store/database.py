"""Open a state's database, for a run or for reading."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import RunError, storage_error
from .schema import FORMAT, migrate

FILE_NAME = "sitesheaf.sqlite"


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


def _open_read_only(path: Path, stack: ExitStack) -> sqlite3.Connection:
    database = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)
    try:
        database.execute("PRAGMA user_version")
    except sqlite3.OperationalError:
        # While no run is going, SQLite must create files beside the database to read it.
        database.close()
        copy = Path(stack.enter_context(TemporaryDirectory(prefix="sitesheaf-"))) / FILE_NAME
        shutil.copyfile(path, copy)
        with suppress(FileNotFoundError):
            shutil.copyfile(f"{path}-wal", f"{copy}-wal")
        return sqlite3.connect(copy)
    return database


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
