"""What each rendered page loaded, so that a later run can tell without a browser if it changed."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .observations import Validators


@dataclass(frozen=True)
class Load:
    """A request that can be made again, and what it gave."""

    url: str
    # A hash of the answer, or the code of the failure.
    outcome: str
    validators: Validators = field(default_factory=Validators)
    method: str = "GET"
    # None stands for the session's token.
    headers: Mapping[str, str | None] = field(default_factory=dict)
    # Of one page that got this outcome. If the answer varies by it, it is among the headers.
    referer: str = ""
    # Its row, once it is stored.
    id: int = 0


class Inputs(NamedTuple):
    """All that a rendered page was made of."""

    # A hash of what no request gives, such as the cookies that its scripts found.
    context: str
    # In the order in which it asked for them.
    loads: Sequence[Load]


class Renderings:
    """The `renderings` and `loads` tables. Callers own the transactions.

    Inputs belong to a stored text, so they are accepted, held back and dropped with it.
    """

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def add(self, text_id: int, inputs: Inputs) -> None:
        loads = json.dumps([self.put_load(load) for load in inputs.loads], separators=(",", ":"))
        insert = "INSERT INTO renderings VALUES (?, ?, ?)"
        self._database.execute(insert, (text_id, inputs.context, loads))

    def put_load(self, load: Load) -> int:
        """Store a load, or give its row new validators, and return its id."""
        headers = json.dumps(load.headers, sort_keys=True)
        return self._database.execute(
            "INSERT INTO loads VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)"
            " ON CONFLICT (url, outcome, method, headers)"
            " DO UPDATE SET etag = excluded.etag, last_modified = excluded.last_modified"
            " RETURNING id",
            (load.url, load.outcome, *load.validators, load.method, headers, load.referer),
        ).fetchall()[0][0]

    def get(self, text_id: int) -> Inputs | None:
        rows = self._database.execute(
            "SELECT context, url, outcome, etag, last_modified, method, headers, referer, loads.id"
            " FROM renderings, json_each(load_ids) JOIN loads ON loads.id = value"
            " WHERE text_id = ? ORDER BY key",
            (text_id,),
        ).fetchall()
        loads = [
            Load(url, outcome, Validators(etag, modified), method, json.loads(headers), *rest)
            for _, url, outcome, etag, modified, method, headers, *rest in rows
        ]
        return Inputs(rows[0][0], loads) if rows else None

    def drop_unused(self) -> None:
        self._database.execute(
            "DELETE FROM renderings WHERE text_id IN (SELECT text_id FROM renderings"
            " EXCEPT SELECT text_id FROM accepted EXCEPT SELECT text_id FROM staged)"
        )
        self._database.execute(
            "DELETE FROM loads WHERE id NOT IN (SELECT value FROM renderings, json_each(load_ids))"
        )
