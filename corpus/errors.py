"""The error that ends a run or a command without being a usage error or a bug."""

import sqlite3
from pathlib import Path


class RunError(Exception):
    """The message names the cause and what to do about it. No traceback is shown."""


def storage_error(folder: Path, error: sqlite3.DatabaseError | OSError) -> RunError:
    """Explain why the state in `folder` cannot be read or written."""
    if isinstance(error, OSError):
        return RunError(f"Cannot keep state in {folder}: {error.strerror}.")
    if isinstance(error, sqlite3.OperationalError):
        advice = "Free some disk space or check its permissions, then run the same command again."
        return RunError(f"Cannot use the state in {folder}: {error}. {advice}")
    return RunError(f"The state in {folder} is damaged ({error}). Restore it, or use a new folder.")
