"""How a run's pages link to the URLs whose fate had to be decided."""

import sqlite3
from collections.abc import Iterable
from enum import IntFlag
from typing import Literal, NamedTuple

# So many links show how a pattern is labelled, however large it is.
_MOST_COMPARED = 60


class Clue(IntFlag):
    """What a link's place shows about it. States store the numbers."""

    NONE = 0
    # Its URL is that of its subject, with a fixed word or a parameter more.
    AIMED = 1
    # The subject lies in a folder, as `/users/alice` does.
    AT_MEMBER = 2
    # The subject is known by a number.
    AT_NUMBER = 4
    # The subject is the page that holds the link.
    ON_SUBJECT = 8
    # It only adds a number to a linked page's URL, or only changes one in this page's.
    NUMBERED = 16
    # It is another page of the list or article that holds it.
    PAGING = 32
    # A sitemap lists it.
    SITEMAP = 64
    # It is a record of an earlier run, and no link has led to it in this one.
    EARLIER = 128
    # Only `rel=canonical` names it.
    CANONICAL = 256
    # The page that holds it is no record, but a list or a view.
    FROM_LIST = 512
    FROM_VIEW = 1024
    # The profile of that page's platform gives it a role.
    CONTENT = 2048
    LIST = 4096
    CONTROL = 8192
    VIEW = 16384
    # That page is one of the site's tools.
    FROM_TOOL = 32768
    # Only its number labels it, on a numbered page: it may be a part of that page, as a comment is.
    PART = 65536
    # That page was read as a guest, because it may be a control's. With `EARLIER`, it was itself.
    FROM_GUEST = 131072


class Lead(NamedTuple):
    """One way in which a URL is linked."""

    source: str
    # Two patterns of the URL: with wildcards for its subject, and with one for its last word.
    template: str
    folder: str
    # The URL of the page that it is aimed at, if that is known.
    subject: str
    label: str
    # The label's words, without those that only name the subject.
    wording: str
    flags: int
    clues: int


class Leads:
    """The `leads` table. Callers own the transactions."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def add(self, leads: Iterable[Lead]) -> list[Lead]:
        """Store the leads, and return those that are new."""
        insert = "INSERT OR IGNORE INTO leads VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        return [lead for lead in leads if self._database.execute(insert, lead).rowcount]

    def to(self, source: str) -> list[Lead]:
        return self._where("source", source)

    def is_unlinked(self, source: str) -> bool:
        """True if it was requested only because an earlier run took it."""
        leads = self.to(source)
        return bool(leads) and all(lead.clues & Clue.EARLIER for lead in leads)

    def like(self, column: Literal["template", "folder"], pattern: str) -> list[Lead]:
        """Return the first leads of a pattern, in the order of their URLs."""
        return self._where(column, pattern)

    def is_shared(self, lead: Lead) -> bool:
        """True if another URL of its folder is linked with the same words."""
        query = "SELECT 1 FROM leads WHERE folder = ? AND wording = ? AND source != ?"
        found = self._database.execute(query, (lead.folder, lead.wording, lead.source))
        return found.fetchone() is not None

    def clear(self) -> None:
        self._database.execute("DELETE FROM leads")

    def _where(self, column: str, value: str) -> list[Lead]:
        order = "source, template, wording, flags, clues"
        query = f"SELECT * FROM leads WHERE {column} = ? ORDER BY {order} LIMIT {_MOST_COMPARED}"
        return list(map(Lead._make, self._database.execute(query, (value,))))
