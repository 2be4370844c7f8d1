"""Work on all the observations within a container at once. Callers own the transactions."""

import sqlite3
from time import time

from .observations import COLUMNS, IS_RECORD

# "!0" is the first text after all those that start with "!/".
_WITHIN = "source > ?1 || '!/' AND source < ?1 || '!0' AND root IS NOT NULL"
# The `seen_at` of a member that an interrupted run staged, while its container is read again.
_UNCONFIRMED = 0


class StoredMembers:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def conditions(self, container: str) -> list[tuple[str | None, str, bool]]:
        """Return the accepted members' types and versions, and whether they are stale."""
        return self._database.execute(
            "SELECT DISTINCT type, version, digest != '' AND error IS NOT NULL FROM accepted"
            f" WHERE {_WITHIN} AND left_out IS NOT 'REMOVED'",
            (container,),
        ).fetchall()

    def stage_accepted(self, container: str) -> None:
        self._database.execute(f"DELETE FROM staged WHERE {_WITHIN}", (container,))
        values = ", ".join("?2" if name == "seen_at" else name for name in COLUMNS)
        self._database.execute(
            f"INSERT INTO staged ({', '.join(COLUMNS)}) SELECT {values} FROM accepted"
            f" WHERE {_WITHIN} AND left_out IS NOT 'REMOVED'",
            (container, time()),
        )

    def mark_unconfirmed(self, container: str) -> bool:
        """Mark the staged members, and return whether there are any."""
        update = f"UPDATE staged SET seen_at = {_UNCONFIRMED} WHERE {_WITHIN}"
        return self._database.execute(update, (container,)).rowcount > 0

    def drop_unconfirmed(self, container: str) -> None:
        delete = f"DELETE FROM staged WHERE {_WITHIN} AND seen_at = {_UNCONFIRMED}"
        self._database.execute(delete, (container,))

    def drop_unread(self, container: str) -> None:
        """Drop the staged members that have only taken on their container's fate."""
        delete = f"DELETE FROM staged WHERE {_WITHIN} AND text_id IS NULL"
        self._database.execute(delete, (container,))

    def drop_orphans(self) -> None:
        """Drop the staged members of containers that are unfinished, gone or left out."""
        self._database.execute(
            "DELETE FROM staged WHERE root IS NOT NULL AND NOT is_sent AND NOT EXISTS"
            " (SELECT 1 FROM staged AS outermost WHERE outermost.source = staged.root"
            " AND NOT absence AND coalesce(left_out, 'MEMBERS_ONLY') = 'MEMBERS_ONLY')"
        )

    def has_records(self, container: str) -> bool:
        query = f"SELECT 1 FROM accepted WHERE {_WITHIN} AND {IS_RECORD}"
        return self._database.execute(query, (container,)).fetchone() is not None

    def lacks_any(self, container: str, besides: str) -> bool:
        """True if an accepted record has not been staged, apart from one and those within it."""
        query = (
            f"SELECT 1 FROM accepted WHERE {_WITHIN} AND {IS_RECORD}"
            " AND source NOT BETWEEN ?2 AND ?2 || '!0'"
            f" AND source NOT IN (SELECT source FROM staged WHERE seen_at != {_UNCONFIRMED})"
        )
        return self._database.execute(query, (container, besides)).fetchone() is not None
