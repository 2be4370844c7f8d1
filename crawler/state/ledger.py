"""Enter what a run finds into the records."""

from dataclasses import replace
from time import time

from ..capture import Capture
from ..items import Problem, Record
from .changes import CHANGED, REMOVED, STALE, UNCHANGED, Standing, next_standing
from .records import Records, Row, failure_of


class Ledger:
    """Callers own the transactions."""

    def __init__(self, records: Records, run: int, recipe: str | None) -> None:
        """With no recipe the store is temporary, so nothing is kept for the sake of a next run."""
        self._records = records
        self._run = run
        self._recipe = recipe

    def reusable(self, source: str) -> Row | None:
        """Its row, if reading the same bytes again would give the same text."""
        row = self._records.row(source) if self._recipe else None
        return row if row and row.recipe == self._recipe else None

    def enter(self, capture: Capture, place: str = "") -> None:
        """Put the capture in the corpus, and leave in it the record that the feed will hold."""
        record, before = capture.record, self._records.row(capture.entry.source)
        finding = "read" if record.success else "gone" if capture.is_gone else "failed"
        digest = capture.fingerprints.digest
        standing = next_standing(before and before.standing, finding, digest)
        if before and standing.change == STALE:
            failure = {"failure": failure_of(record), "depth": capture.entry.depth}
            self._records.put_row(self._touched(before, **failure, **vars(standing)))
            capture.record = self._records.record(record.source)
        elif before and before.digest and standing.change == REMOVED:
            self._remove(before, record.error, record.status, capture.entry.depth)
            capture.record = self._records.record(record.source)
        else:
            record.change = standing.change
            self._put(capture, before, standing, place, is_listed=True)

    def enter_unlisted(self, capture: Capture, why: Problem) -> None:
        before = self._records.row(capture.entry.source)
        if before and before.digest:
            self.withdraw(before, why)
        elif not (before and before.pending == REMOVED):
            self._put(capture, before, Standing("", UNCHANGED, None), "", is_listed=False)

    def withdraw(self, row: Row, why: Problem) -> None:
        """Take a record out of the corpus; silently, if no earlier feed can have held it."""
        if row.first_run < self._run:
            self._remove(row, why, None, max(row.depth, 1))
        else:
            unlisted = Standing("", UNCHANGED, None)
            self._records.put_row(self._touched(row, is_listed=False, **vars(unlisted)))

    def keep(self, row: Row) -> None:
        self._records.put_row(self._touched(row))

    def _remove(self, row: Row, why: Problem | None, status: int | None, depth: int) -> None:
        last = self._records.last_reading(row.source)
        record = Record(row.source, last.type, error=why, properties=last.properties, status=status)
        record = replace(record, url=last.url, parent_url=last.parent_url, file_path=last.file_path)
        gone = vars(next_standing(row.standing, "gone")) | {"recipe": "", "depth": depth}
        self._records.put_row(self._touched(row, failure=failure_of(record), **gone))
        self._records.put_text(record, {})

    def _put(
        self, capture: Capture, before: Row | None, standing: Standing, place: str, is_listed: bool
    ) -> None:
        entry, record, fingerprints = capture.entry, capture.record, capture.fingerprints
        row = Row(
            source=entry.source,
            run=self._run,
            first_run=before.first_run
            if before and (before.digest or before.pending == REMOVED)
            else self._run,
            seen_at=time(),
            depth=entry.depth,
            parent=entry.parent,
            url=record.url,
            type=record.type,
            is_listed=is_listed,
            failure=failure_of(record),
            place=place,
            text_fingerprint=fingerprints.text,
            wording=fingerprints.wording,
            recipe=(self._recipe or "") if capture.is_lasting else "",
            sha256=record.sha256,
            etag=capture.validators.etag,
            last_modified=capture.validators.last_modified,
            **vars(standing),
        )
        self._records.put_row(row)
        if not capture.is_reused:
            links = capture.links if self._recipe else {}
            self._records.put_text(record, links, keeps_earlier=standing.change == CHANGED)

    def _touched(self, row: Row, **changes: object) -> Row:
        return replace(row, run=self._run, seen_at=time(), **changes)
