"""Take a state folder for one run."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from ..errors import RunError
from .database import open_database, storage_error


@contextmanager
def exclusive_state(folder: Path) -> Iterator[sqlite3.Connection]:
    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            # The system releases it when the process ends, however it ends.
            stack.enter_context(FileLock(folder / "lock", timeout=0))
            database = stack.enter_context(closing(open_database(folder, is_kept=True)))
        except Timeout:
            message = f"The state in {folder} is locked by another run. Wait for that one to end."
            raise RunError(message) from None
        except (OSError, sqlite3.DatabaseError) as error:
            raise storage_error(folder, error) from error
        yield database
