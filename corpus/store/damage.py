"""Tell a damaged file from one that is only busy, full or closed to us."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import storage_error
from .history import zstd

# SQLite has no checksums, so damage within a row shows only when its value is decoded.
READ_ERRORS = (sqlite3.DatabaseError, json.JSONDecodeError, UnicodeDecodeError, zstd.ZstdError)
# The first is for errors that Python raises; the second for malformed JSON or a lost table.
_DAMAGE_CODES = (0, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


@contextmanager
def reading_state(folder: Path) -> Iterator[None]:
    """Turn a failure to read the state in this folder into RunError."""
    try:
        yield
    except READ_ERRORS as error:
        if isinstance(error, sqlite3.DatabaseError) and not is_damage(error):
            raise storage_error(folder, error) from error
        raise storage_error(folder, sqlite3.DatabaseError(error)) from error


def is_damage(error: Exception) -> bool:
    return isinstance(error, READ_ERRORS) and result_code(error) in _DAMAGE_CODES


def result_code(error: Exception) -> int:
    """Return SQLite's primary result code, which is the low byte; 0 if SQLite did not raise it."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
