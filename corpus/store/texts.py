"""The stored texts, each with the other fields of its record, and its links with their labels."""

import json
import sqlite3
from typing import NamedTuple

from ...formats.hints import Link, LinkFlag
from ...formats.text.characters import well_formed
from ..records import Record

# `content` has its own column, `change` and `run` belong to a run, and chunks are cut on demand.
_NOT_STORED = ("content", "change", "run", "chunks")
# Characters. Enough to tell what a page is about, at a cost that does not grow with it.
_OPENING = 20_000


# A page's links in their order, by URL.
Links = dict[str, Link]


class Opening(NamedTuple):
    title: str
    content: str


class Texts:
    """The `texts` table. Callers own the transactions."""

    def __init__(
        self, database: sqlite3.Connection, encoder: json.JSONEncoder | None = None
    ) -> None:
        """`encoder` handles what pipelines may put into a record, such as dates and sets."""
        self._database, self._encoder = database, encoder or json.JSONEncoder()

    def fields_json(self, record: Record) -> str:
        """Return the fields that are stored beside the record's content."""
        fields = {name: value for name, value in vars(record).items() if name not in _NOT_STORED}
        return self._encoder.encode(fields)

    def add(self, record: Record, links: str = "") -> int:
        insert = "INSERT INTO texts (fields, links, content) VALUES (?, ?, ?)"
        values = self.fields_json(record), well_formed(links), well_formed(record.content)
        return self._database.execute(insert, values).lastrowid or 0

    def record(self, text_id: int) -> Record:
        query = "SELECT fields, content FROM texts WHERE id = ?"
        return record_from(*self._database.execute(query, (text_id,)).fetchone())

    def opening(self, text_id: int, length: int = _OPENING) -> Opening:
        """Return a text's title, and the start of its content."""
        query = (
            "SELECT json_extract(fields, '$.properties.title'), substr(content, 1, ?)"
            " FROM texts WHERE id = ?"
        )
        return Opening(*self._database.execute(query, (length, text_id)).fetchone())

    def links(self, text_id: int) -> Links:
        query = "SELECT links FROM texts WHERE id = ?"
        return decode_links(self._database.execute(query, (text_id,)).fetchone()[0])

    def drop_unused(self) -> None:
        self._database.execute(
            "DELETE FROM texts WHERE id IN (SELECT id FROM texts"
            " EXCEPT SELECT text_id FROM accepted EXCEPT SELECT text_id FROM staged"
            " EXCEPT SELECT text_id FROM records)"
        )


def record_from(fields: str, content: str) -> Record:
    return Record(**json.loads(fields), content=content)


def encode_links(links: Links) -> str:
    return "\n".join([f"{url}\t{flags:d}\t{label}" for url, (label, flags) in links.items()])


def decode_links(text: str) -> Links:
    # Format 2 stored no labels, and no flags where there were none.
    rows = (f"{line}\t\t".split("\t") for line in text.split("\n") if line)
    return {url: Link(label, LinkFlag(int(flags or 0))) for url, flags, label, *_ in rows}
