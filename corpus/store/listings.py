"""The URLs that a run's sitemaps list, each with the time of its `lastmod`."""

import json
import sqlite3
from collections.abc import Mapping

from .observations import Observation
from .queue import Entry

# Links often leave out the last slash of a listed URL, and are redirected to it.
_LASTMOD = (
    "SELECT max(lastmod) FROM listings"
    " WHERE source IN ({source}, iif({url} = {source} || '/', {url}, NULL))"
)


class Listings:
    """The `listings` table. Callers own the transactions."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def add(self, sitemap: Entry, lastmods: Mapping[str, float]) -> None:
        """Remember the URLs that a sitemap lists. A time of 0 means that it gives none."""
        self._database.execute(
            "INSERT OR IGNORE INTO listings SELECT key, queue.id, nullif(value, 0)"
            " FROM queue, json_each(?) WHERE source = ? AND kind = ?",
            (json.dumps(lastmods), sitemap.source, sitemap.kind),
        )

    def lastmod(self, page: Observation) -> float | None:
        query = _LASTMOD.format(source="?1", url="?2")
        return self._database.execute(query, (page.source, page.url)).fetchone()[0]

    def has_lastmod(self) -> bool:
        query = "SELECT 1 FROM listings WHERE lastmod IS NOT NULL"
        return self._database.execute(query).fetchone() is not None

    def copy_lastmods_to_staged(self) -> None:
        listed = _LASTMOD.format(source="staged.source", url="staged.url")
        update = f"UPDATE staged SET lastmod = ({listed}) WHERE lastmod IS NOT ({listed})"
        self._database.execute(update)

    def sitemaps_of_failures(self) -> dict[str, list[str]]:
        """Return the sitemaps that list each URL which has failed."""
        rows = self._database.execute(
            "SELECT staged.source, json_group_array(queue.source) FROM staged"
            " JOIN listings USING (source) JOIN queue ON queue.id = sitemap"
            " WHERE error IS NOT NULL GROUP BY 1"
        )
        return {source: json.loads(sitemaps) for source, sitemaps in rows}

    def clear(self) -> None:
        self._database.execute("DELETE FROM listings")
