"""Write a verdict into the state: first what was read, then what the pipelines made of it."""

import heapq
import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from time import time

from ...formats.containers.members import containers_of
from ...formats.errors import ErrorCode
from ..records import NEW, REMOVED, UNCHANGED, Problem, Record, new_problem
from ..similarity import record_digest, word_list
from ..skips import GUESSED, Skip
from ..store.delivered import ChangeStatus, Condition, DeliveredRecord, next_status
from ..store.observations import Observation, Severity
from ..store.store import Store
from .verdict import Verdict

_DROPPED = new_problem(ErrorCode.OUT_OF_SCOPE, "An item pipeline now drops it.")
_NOTICE = new_problem(
    ErrorCode.NOT_FOUND, "It now shows the same notice as other pages, and nothing links to it."
)


@dataclass
class PendingRecord:
    """A record on its way to the user's pipelines."""

    record: Record
    condition: Condition
    observation: Observation
    # What the run before had read.
    earlier_observation: Observation | None
    last_delivered: DeliveredRecord | None
    is_visited: bool


class Ledger:
    """Applies one run's verdict. The caller holds one transaction, so readers see whole runs."""

    def __init__(
        self, store: Store, verdict: Verdict, site_of: Callable[[str], str], is_cut_short: bool
    ) -> None:
        self._store, self._verdict, self._site_of = store, verdict, site_of
        self._is_cut_short = is_cut_short
        # These must be opened again, or a member that is ignored tonight would never be met.
        self._unfinished = {
            each for source in verdict.ignored for each in containers_of(source, "")
        }

    def pending_records(self) -> Iterator[PendingRecord]:
        """Accept what the verdict allows, and yield the whole corpus in the order of `source`."""
        store = self._store
        tagged = (
            ((each.source, 0, each) for each in store.accepted.all()),
            ((each.source, 1, each) for each in store.staged.all()),
        )
        for source, group in groupby(heapq.merge(*tagged), key=lambda row: row[0]):
            found = {table: each for _, table, each in group}
            before, seen = found.get(0), None if source in self._verdict.ignored else found.get(1)
            last_delivered = store.records.get(source) if before else None
            after = self._accept(before, seen, last_delivered)
            if after and source in self._unfinished:
                after = after.changed(version="")
            if after is None:
                store.accepted.delete(source)
            elif after is not before:
                store.accepted.put(after)
            if after and (condition := _condition(after, before, last_delivered)):
                yield self._pending(
                    after, before, last_delivered, condition, is_visited=seen is not None
                )
            else:
                self._replace(source, last_delivered, None)

    def store_result(
        self, pending: PendingRecord, record: Record | None, is_edited: bool
    ) -> Record | None:
        """Store the pipelines' `record` (None if they dropped it), and return the feeds' item."""
        store, last, source = self._store, pending.last_delivered, pending.observation.source
        condition, is_dropped = pending.condition, record is None
        if record is None:
            # Whoever has its text must learn that it is gone, and nothing else about it.
            known_as = store.texts.record(last.text_id).source if last else source
            record, condition = Record(known_as, error=_DROPPED), Condition.GONE
        digest = pending.observation.digest
        if digest and is_edited:
            extra = json.loads(store.texts.fields_json(record))["extra"]
            digest = record_digest(record.content, record.properties, extra)
        status, row = next_status(last and last.status, condition, digest), None
        if status:
            record.change = status.change
            record.run = last.run if last and last.digest == status.digest else store.run
            if status.change == REMOVED:
                store.records.add_removal(source, record.run, store.texts.fields_json(record))
            elif status.undelivered_change == NEW and status.digest:
                store.records.undo_removal(source)
        if status and not (is_dropped and pending.condition is Condition.GONE):
            is_own_text = is_edited or is_dropped
            text_id = self._text_id(record, last) if is_own_text else pending.observation.text_id
            first_run = last.first_run if last and (last.digest or not status.digest) else store.run
            row = DeliveredRecord.of(
                record, text_id or 0, status.digest, status.undelivered_change, first_run
            )
            row = replace(row, source=source)
        self._replace(source, last, row)
        if pending.condition is Condition.GONE:
            is_secret = pending.observation.is_withdrawn
        else:
            is_secret = is_dropped or (
                is_edited and self._is_newly_redacted(pending, record, digest)
            )
        if is_secret:
            store.history.erase(source, store.run)
        return record if row else None

    def _replace(
        self, source: str, old: DeliveredRecord | None, new: DeliveredRecord | None
    ) -> None:
        if new == old:
            return
        self._store.history.add(source, self._store.run, old, new)
        if new:
            self._store.records.put(new)
        else:
            self._store.records.delete(source)

    def _is_newly_redacted(self, pending: PendingRecord, record: Record, digest: str) -> bool:
        """True if the pipelines now take out words that they delivered last time."""
        texts, last, before = self._store.texts, pending.last_delivered, pending.earlier_observation
        if not (last and before and digest and last.digest not in ("", digest)):
            return False
        delivered = _word_counts(texts.record(last.text_id))
        taken = _word_counts(texts.record(pending.observation.text_id or 0)) - _word_counts(record)
        taken_before = _word_counts(texts.record(before.text_id or 0)) - delivered
        if before.digest == pending.observation.digest:
            return bool(taken - taken_before)
        return any(word in delivered and word not in taken_before for word in taken)

    def _accept(
        self,
        before: Observation | None,
        seen: Observation | None,
        last_delivered: DeliveredRecord | None,
    ) -> Observation | None:
        """Return the observation to keep for one source; `before` itself if that is unchanged."""
        if before and before.is_record:
            return self._accept_for_record(before, seen) if seen else before
        if (
            before
            and last_delivered
            and last_delivered.undelivered_change == REMOVED
            and not (seen and seen.is_record)
        ):
            return before
        if seen and seen.left_out is None:
            return seen
        is_unsure = self._is_unhealthy((seen or before or Observation("")).source)
        if is_unsure or (seen is None and self._is_cut_short):
            return before
        # A failed link or a duplicate that nothing leads to any more is forgotten.
        return seen if seen and seen.text_id else None

    def _accept_for_record(self, before: Observation, seen: Observation) -> Observation:
        verdict, now = self._verdict, time()
        hold = verdict.holds.get(seen.source)
        # The time for which a whole site was down does not count against its pages.
        is_timed = hold and hold.severity < Severity.TOTAL
        held_since = (before.held_since or now) if is_timed else None
        if seen.source in verdict.held:
            message = verdict.held[seen.source]
            problem = new_problem(ErrorCode.SUSPECT_CHANGE, message) if message else seen.error
            return before.as_stale(seen, problem or _NOTICE, None, held_since, hold)
        if seen.left_out:
            return self._removal(before, seen, _removal_problem(seen))
        if seen.absence or seen.source in verdict.expired:
            return self._removal(before, seen, seen.error or _NOTICE)
        if seen.error is None:
            return seen
        since = None if self._is_unhealthy(seen.source) else before.failing_since or now
        return before.as_stale(seen, seen.error, since, held_since, hold)

    def _removal(self, before: Observation, seen: Observation, why: Problem) -> Observation:
        last = self._store.texts.record(before.text_id or 0)
        status = seen.status if seen.error else None
        record = Record(
            before.source, last.type, error=why, status=status, container=last.container
        )
        if not seen.is_withdrawn:
            record.properties = last.properties
        record.url, record.parent_url, record.file_path = last.url, last.parent_url, last.file_path
        return Observation(
            before.source,
            seen.depth if seen.error else max(seen.depth, 1),
            seen.parent,
            root=before.root,
            type=last.type,
            text_id=self._store.texts.add(record),
            error=why,
            status=status,
            left_out=Skip.REMOVED,
            destination=seen.destination,
        )

    def _pending(
        self,
        after: Observation,
        before: Observation | None,
        last_delivered: DeliveredRecord | None,
        condition: Condition,
        is_visited: bool,
    ) -> PendingRecord:
        # A record that was streamed out is only counted, so its text is not needed.
        if after.is_sent:
            record = Record(after.source, after.type, status=after.status)
        else:
            record = self._store.texts.record(after.text_id or 0)
        if after.error:
            record.success, record.error, record.status = False, after.error, after.status
        # Pipelines see a `change` that compares the texts as read; `store_result` corrects it.
        read_before = before.digest if before and before.is_record else ""
        earlier = (
            ChangeStatus(
                read_before, UNCHANGED, last_delivered and last_delivered.undelivered_change
            )
            if before
            else None
        )
        status = next_status(earlier, condition, after.digest)
        record.change = status.change if status else REMOVED
        record.run = (
            last_delivered.run
            if last_delivered and read_before == after.digest
            else self._store.run
        )
        return PendingRecord(record, condition, after, before, last_delivered, is_visited)

    def _text_id(self, record: Record, last_delivered: DeliveredRecord | None) -> int:
        if last_delivered:
            last = self._store.texts.record(last_delivered.text_id)
            encode = self._store.texts.fields_json
            if last.content == record.content and encode(last) == encode(record):
                return last_delivered.text_id
        return self._store.texts.add(record)

    def _is_unhealthy(self, source: str) -> bool:
        sites = self._verdict.unhealthy_sites
        return bool(sites) and self._site_of(source) in sites


def _condition(
    after: Observation, before: Observation | None, last_delivered: DeliveredRecord | None
) -> Condition | None:
    """Return how the source stands, or None if it does not belong in a feed."""
    if after.left_out is Skip.REMOVED:
        is_undelivered = after is not before or (
            last_delivered and last_delivered.undelivered_change == REMOVED
        )
        return Condition.GONE if is_undelivered else None
    if after.left_out:
        return None
    if not after.digest:
        return Condition.FAILED
    return Condition.KEPT if after.error else Condition.CURRENT


def _word_counts(record: Record) -> Counter[str]:
    text = " ".join(map(str, (record.content, *record.properties.values())))
    # `word_list` skips the targets of links, and a pipeline may redact those too.
    return Counter(word_list(text.replace("](", "] (")))


def _removal_problem(seen: Observation) -> Problem:
    if seen.left_out is Skip.DUPLICATE:
        message = f"It is now the same as {seen.destination}. Use that record."
        return new_problem(ErrorCode.DUPLICATE, message)
    reason = seen.left_out.value if seen.left_out else ""
    advice = "Pass it to `take`" if seen.left_out in GUESSED else "Widen the arguments"
    message = f"It is no longer in scope ({reason}). {advice} to have it back."
    return new_problem(ErrorCode.OUT_OF_SCOPE, message)
