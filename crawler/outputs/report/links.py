"""Which pages link to an address that does not exist."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence

from ...policy.reasons import Skip
from ...state.changes import REMOVED
from ...state.texts import Texts
from .entries import Entry

# An entry's number, or the address of a sitemap or of a page that is read only for its links.
Referrer = int | str


def referrers(database: sqlite3.Connection, entries: Sequence[Entry]) -> dict[int, list[Referrer]]:
    """By the number of each missing entry, going by the links that the pages had when last read."""
    numbers = {entry.key: number for number, entry in enumerate(entries)}
    missing = {entry.key: number for number, entry in enumerate(entries) if entry.is_missing}
    if not missing:
        return {}
    found: defaultdict[int, list[Referrer]] = defaultdict(list)
    texts, pages = Texts(database), set[str]()
    rows = "SELECT source, url, text_id, digest, left_out, parent FROM accepted ORDER BY source"
    parents = {}
    for source, url, text_id, digest, left_out, parent in database.execute(rows):
        pages.update((source, url))
        if source in missing:
            parents[missing[source]] = parent
        # A page that a pipeline has dropped must not be named.
        is_delivered = source in numbers and entries[numbers[source]].status != REMOVED
        if digest and (is_delivered or left_out == Skip.LINKS_ONLY.name):
            for link in texts.links(text_id).keys() & missing.keys():
                found[missing[link]].append(numbers[source] if is_delivered else source)
    for number, parent in parents.items():
        # A parent that is no page is a sitemap. A removed record's may be from an earlier run.
        if parent and parent not in pages and entries[number].status != REMOVED:
            found[number].append(parent)
    return dict(found)
