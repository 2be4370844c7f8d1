"""Enter a verdict into the state: first what was read, then what the pipelines made of it."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from time import time

from ...formats.errors import ErrorCode
from ..records import Problem, Record, new_problem
from ..similarity import record_digest
from ..skips import NOT_CONTENT, Skip
from ..store.delivered import (
    CHANGED,
    NEW,
    REMOVED,
    UNCHANGED,
    Condition,
    Delivered,
    Status,
    next_status,
)
from ..store.observations import Observation
from ..store.store import Store
from ..store.texts import stored_fields
from .verdict import Verdict

_DROPPED = new_problem(ErrorCode.OUT_OF_SCOPE, "An item pipeline now drops it.")


@dataclass
class Offer:
    """A record on its way to the user's pipelines."""

    record: Record
    condition: Condition
    # What it was made from, and what was delivered for it last time.
    observation: Observation
    told: Delivered | None
    is_visited: bool


class Ledger:
    """The caller owns one transaction around it all, so readers see whole runs only."""

    def __init__(
        self, store: Store, verdict: Verdict, site_of: Callable[[str], str], is_cut_short: bool
    ) -> None:
        self._store, self._verdict, self._site_of = store, verdict, site_of
        self._is_cut_short = is_cut_short

    def offers(self) -> Iterator[Offer]:
        """Accept what the verdict allows, and give the whole corpus in the order of its sources."""
        store = self._store
        tagged = (
            ((each.source, 0, each) for each in store.accepted.all()),
            ((each.source, 1, each) for each in store.staged.all()),
        )
        for source, group in groupby(heapq.merge(*tagged), key=lambda row: row[0]):
            found = {table: each for _, table, each in group}
            before, seen = found.get(0), None if source in self._verdict.ignored else found.get(1)
            told = store.records.get(source) if before else None
            after = self._accept(before, seen, told)
            if after is None:
                store.accepted.delete(source)
            elif after is not before and store.is_kept:
                store.accepted.put(after)
            if after and (condition := _condition(after, before, told)):
                yield self._offer(after, before, told, condition, is_visited=seen is not None)
            elif told:
                store.records.delete(source)

    def settle(self, offer: Offer, record: Record | None, is_edited: bool) -> Record | None:
        """Store what the pipelines returned; None if they dropped it. Returns what feeds get."""
        store, told, source = self._store, offer.told, offer.observation.source
        condition, is_dropped = offer.condition, record is None
        if record is None:
            # Readers who have its text must learn that it is gone, and nothing else about it.
            known_as = store.texts.record(told.text_id).source if told else source
            record, condition = Record(known_as, error=_DROPPED), Condition.GONE
        said = offer.observation.digest
        if said and is_edited:
            said = record_digest(record.content, record.properties)
        status = next_status(told and told.status, condition, said)
        if status is None:
            store.records.delete(source)
            return None
        record.change = status.change
        record.run = told.run if told and told.digest == status.digest else store.run
        if status.change == REMOVED:
            store.records.add_removal(record, source)
        elif status.due == NEW and status.digest:
            store.records.undo_removal(source)
        if is_dropped and offer.condition is Condition.GONE:
            store.records.delete(source)
            return None
        text_id = (
            self._text_id(record, told) if is_edited or is_dropped else offer.observation.text_id
        )
        first_run = told.first_run if told and (told.digest or not status.digest) else store.run
        row = Delivered.of(
            record, text_id or 0, _earlier(told, status), status.digest, status.due, first_run
        )
        if (row := replace(row, source=source)) != told:
            store.records.put(row)
        return record

    def _accept(
        self, before: Observation | None, seen: Observation | None, told: Delivered | None
    ) -> Observation | None:
        """What the state is to hold for one source; `before` itself if that is unchanged."""
        if before and before.is_record:
            return self._accept_for_record(before, seen) if seen else before
        if before and told and told.due == REMOVED and not (seen and seen.is_record):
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
        kept = replace(
            before, depth=seen.depth, status=seen.status, failing_since=None, held_since=None
        )
        if message := verdict.held.get(seen.source):
            is_timed = seen.source in verdict.on_probation
            since = (before.held_since or now) if is_timed else None
            return replace(
                kept, error=new_problem(ErrorCode.SUSPECT_CHANGE, message), held_since=since
            )
        if seen.left_out:
            return self._removal(before, seen, _why_left_out(seen))
        if seen.error is None:
            return seen
        if seen.absence or seen.source in verdict.expired:
            return self._removal(before, seen, seen.error)
        # The time for which a whole site was down does not count against its pages.
        since = None if self._is_unhealthy(seen.source) else before.failing_since or now
        return replace(kept, error=seen.error, failing_since=since)

    def _removal(self, before: Observation, seen: Observation, why: Problem) -> Observation:
        last = self._store.texts.record(before.text_id or 0)
        status = seen.status if seen.error else None
        record = Record(
            before.source, last.type, error=why, properties=last.properties, status=status
        )
        record.url, record.parent_url, record.file_path = last.url, last.parent_url, last.file_path
        return Observation(
            before.source,
            seen.depth if seen.error else max(seen.depth, 1),
            seen.parent,
            type=last.type,
            text_id=self._store.texts.add(record),
            error=why,
            status=status,
            left_out=Skip.REMOVED,
        )

    def _offer(
        self,
        after: Observation,
        before: Observation | None,
        told: Delivered | None,
        condition: Condition,
        is_visited: bool,
    ) -> Offer:
        # One that has been sent already is only counted.
        if after.is_sent:
            record = Record(after.source, after.type, status=after.status)
        else:
            record = self._store.texts.record(after.text_id or 0)
        if after.error:
            record.success, record.error, record.status = False, after.error, after.status
        # The pipelines have not had their say, so this goes by what was read.
        read_before = before.digest if before and before.is_record else ""
        earlier = Status(read_before, UNCHANGED, told and told.due) if before else None
        status = next_status(earlier, condition, after.digest)
        record.change = status.change if status else REMOVED
        record.run = told.run if told and read_before == after.digest else self._store.run
        return Offer(record, condition, after, told, is_visited)

    def _text_id(self, record: Record, told: Delivered | None) -> int:
        if told:
            last = self._store.texts.record(told.text_id)
            if last.content == record.content and stored_fields(last) == stored_fields(record):
                return told.text_id
        return self._store.texts.add(record)

    def _is_unhealthy(self, source: str) -> bool:
        sites = self._verdict.unhealthy_sites
        return bool(sites) and self._site_of(source) in sites


def _condition(
    after: Observation, before: Observation | None, told: Delivered | None
) -> Condition | None:
    """None if it has no place in a feed."""
    if after.left_out is Skip.REMOVED:
        is_due = after is not before or (told and told.due == REMOVED)
        return Condition.GONE if is_due else None
    if after.left_out:
        return None
    if not after.digest:
        return Condition.FAILED
    return Condition.KEPT if after.error else Condition.CURRENT


def _earlier(told: Delivered | None, status: Status) -> int | None:
    """The text that readers had before the change that is due."""
    if told is None or status.due != CHANGED:
        return None
    return told.earlier_text_id if told.due == CHANGED else told.text_id


def _why_left_out(seen: Observation) -> Problem:
    if seen.left_out is Skip.DUPLICATE:
        message = f"It is now the same as {seen.destination}. Use that record."
        return new_problem(ErrorCode.DUPLICATE, message)
    reason = seen.left_out.value if seen.left_out else ""
    if seen.left_out in (Skip.ACTS, Skip.MIGHT_ACT):
        cure = "Name it in `urls`"
    else:
        cure = "Pass follow=all" if seen.left_out in NOT_CONTENT else "Widen the arguments"
    message = f"It is no longer in scope ({reason}). {cure} to have it back."
    return new_problem(ErrorCode.OUT_OF_SCOPE, message)
