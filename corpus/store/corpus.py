"""Read the delivered corpus of a state, without running a crawl."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from ..errors import RunError
from ..moments import Moment
from ..records import STALE, Record, has_text, timestamp
from .damage import reading_state
from .database import read_state
from .delivered import DeliveredRecords
from .history import Change, History
from .runs import Runs

_VERSIONS = "SELECT source, text_id || ' ' || digest FROM records WHERE digest != ''"


class TextVersion(NamedTuple):
    # The record's key in the state. A pipeline may have delivered it under another `source`.
    source: str
    # Differs whenever the text does, even between a state and one that has replaced it.
    version: str


class Corpus:
    def __init__(self, database: sqlite3.Connection, folder: Path) -> None:
        """Raises RunError if no run has stored its records yet."""
        self.runs = runs = Runs(database)
        self.history = History(database)
        latest = runs.latest_judged()
        self._database, self._records = database, DeliveredRecords(database)
        # Why the records are not a whole corpus; None if they are.
        self.why_incomplete = None
        if not runs.has_whole_run():
            self.why_incomplete = (
                f"The first run on the state in {folder} was interrupted, or is still going, so "
                "there is no whole corpus yet. Run the same command again, and let it finish."
            )
        if latest is None:
            raise RunError(self.why_incomplete)
        self.run, self.judged = latest.id, latest.judged
        self._keeps_history = latest.summary.get("history") != 0
        # Changes whenever the records do.
        self.stamp = f"{latest.id} {latest.plan} {latest.started} {latest.judged} {latest.counts}"
        self.chunk_size: int | None = latest.summary.get("chunk_size")
        self.is_markdown: bool = latest.summary.get("format") == "markdown"
        self.starts: list[str] = latest.summary.get("starts", [])

    def records(self, since: Moment | None = None) -> Iterator[Record]:
        """Yield all records, or those that were added, changed or removed since then."""
        if since is None:
            return self._records.feed()
        return self._records.since(self.runs.number(since))

    def run_at(self, moment: Moment) -> int:
        """Return the run whose corpus stood at that moment. Raises RunError if it is not kept."""
        run = self.runs.number(moment)
        if run < self.run and not self._keeps_history:
            raise RunError("The state keeps no earlier versions, because history is 0d.")
        self.history.check_reach(run)
        if not run:
            raise RunError(f"There was no corpus before {self.runs.history()[0].judged}.")
        return run

    def changes(self, since: int) -> Iterator[tuple[str, Change]]:
        """Yield the `source` of each record whose text is not as after that run, and the change."""
        self.history.check_reach(since)
        for key in self.history.sources(since):
            if change := self.history.net_change(key, since):
                record = change.after or change.before or self._records.removal(key)
                yield record.source if record else key, change

    def texts(self) -> Iterator[Record]:
        """Yield the records that have text: neither failed nor removed."""
        return filter(has_text, self._records.feed())

    def text(self, source: str) -> Record | None:
        record = self._records.record(source)
        return record if record and has_text(record) else None

    def find(self, names: list[str]) -> str | None:
        """Return the key of the record with text whose delivered `source` or `url` first fits."""
        return next(filter(None, map(self._find, names)), None)

    def _find(self, name: str) -> str | None:
        if (record := self.text(name)) and record.source == name:
            return name
        # It was redirected, is a member of a container, or a pipeline has renamed it.
        query = (
            "SELECT source FROM records JOIN texts ON texts.id = text_id WHERE digest != '' AND"
            " ? IN (json_extract(fields, '$.source'), json_extract(fields, '$.url'))"
        )
        row = self._database.execute(query, (name,)).fetchone()
        return row and row[0]

    def changed_at(self, source: str) -> str | None:
        """Return the time of the run that stored a record's text, or None if it has no text."""
        query = (
            "SELECT coalesce(judged, '') FROM records LEFT JOIN runs ON runs.id = run"
            " WHERE source = ? AND digest != ''"
        )
        return next((time for (time,) in self._database.execute(query, (source,))), None)

    def freshness(self, source: str) -> tuple[str | None, bool]:
        """Return when a record last changed, and whether it is stale.

        The time is what the document says; or else that of the run that saw it change, the date of
        its publication, or the time of the run that found it.
        """
        stated, published, is_edited, change = self._database.execute(
            "SELECT json_extract(fields, '$.modified_at'),"
            " json_extract(fields, '$.properties.publish_at'), run > first_run, change"
            " FROM records JOIN texts ON texts.id = text_id WHERE source = ?",
            (source,),
        ).fetchone()
        if published and not (stated or is_edited):
            # A pipeline may have put anything there.
            with suppress(TypeError, ValueError, OverflowError, OSError):
                stated = timestamp(datetime.fromtimestamp(published, UTC))
        return stated or self.changed_at(source) or None, change == STALE

    def versions(self) -> Iterator[TextVersion]:
        """Yield the version of each record that has text."""
        return map(TextVersion._make, self._database.execute(f"{_VERSIONS} ORDER BY source"))

    def version(self, source: str) -> str | None:
        row = self._database.execute(f"{_VERSIONS} AND source = ?", (source,)).fetchone()
        return row and row[1]


def starts_of(corpora: Iterable[Corpus]) -> list[str]:
    """Return where a glob may start. A file that two states have may lie below a start of each."""
    return sorted({start for corpus in corpora for start in corpus.starts})


@contextmanager
def open_corpus(folder: Path) -> Iterator[Corpus]:
    """Open a snapshot of a whole corpus. Raises RunError for any failure."""
    with reading_state(folder), read_state(folder) as database:
        corpus = Corpus(database, folder)
        if corpus.why_incomplete:
            raise RunError(corpus.why_incomplete)
        yield corpus
