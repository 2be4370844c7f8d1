"""Judge what was gathered, and send the records through the user's pipelines to the feeds."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, fields, replace
from functools import partial
from time import time
from typing import Any

from itemadapter import ItemAdapter, is_item
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.utils.defer import deferred_from_coro

from ...corpus.edits import follow_edit
from ...corpus.errors import RunError
from ...corpus.judge.comparison import comparisons
from ...corpus.judge.judging import judge
from ...corpus.judge.ledger import Ledger, PendingRecord
from ...corpus.judge.losses import TextComparer
from ...corpus.judge.verdict import JudgeOptions, Verdict
from ...corpus.records import REMOVED, Record
from ...corpus.skips import GUESSED, Skip
from ...corpus.store.observations import Observation, Severity
from ...corpus.urls import is_document_name
from ...formats.errors import ErrorCode
from ..components import item_staged, shared
from ..gather.gatherer import Coverage, Gatherer
from ..signin.credentials import Credentials
from ..signin.session import Session
from .outcome import Outcome

logger = logging.getLogger(__name__)

# Delivery yields to the event loop after this many records, so that a signal can stop it.
_RECORDS_BETWEEN_PAUSES = 200
_FIELDS = frozenset(each.name for each in fields(Record))

# Takes the pipelines' result (None if dropped) and whether they edited it; returns the feeds' item.
StoreResult = Callable[[Record | None, bool], Record | None]


@dataclass(frozen=True)
class DeliveryOptions:
    # False without the `state` argument: the store is temporary, and nothing reads it afterwards.
    has_state: bool
    # With no state to judge against and no file to order, records go out as they are read.
    is_streaming: bool
    stale_after: float
    history: float
    accepts_changes: bool
    # The content of a failed record.
    fallback: str


class Delivery:
    """Judges a run, and passes its records through the pipelines into the state."""

    def __init__(self, crawler: Crawler, gatherer: Gatherer, options: DeliveryOptions) -> None:
        self._crawler, self._gatherer, self._options = crawler, gatherer, options
        self._outcome, self._credentials = shared(crawler, Outcome), shared(crawler, Credentials)
        self._store = gatherer.store
        self._staged_count = 0
        # By id, the records that are in the pipelines. The value is None if no state keeps them.
        self._in_pipelines: dict[int, StoreResult | None] = {}

    async def on_staged(self, record: Record, final: Observation | None) -> None:
        """Count or stream a staged record. `final` is None if the run may still change it."""
        self._crawler.signals.send_catch_log(item_staged, item=record)
        if final is None:
            return
        if self._options.is_streaming:
            with self._store.database:
                self._store.staged.mark_sent(final.source)
            await self._send(record, None)
            return
        # Scrapy counts items only as they are delivered, which is too late to stop gathering.
        self._staged_count += 1
        if self._staged_count == self._crawler.settings.getint("CLOSESPIDER_ITEMCOUNT"):
            closing = self._crawler.engine.close_spider_async(reason="closespider_itemcount")
            deferred_from_coro(closing)

    async def deliver(self) -> None:
        """Judge and deliver in one transaction, so that a run that stops changes no record."""
        store = self._store
        logger.info("Judging what was gathered")
        coverage = self._gatherer.conclude()
        verdict = self._judge(coverage)
        ledger = Ledger(store, verdict, self._gatherer.site_of, coverage.stop is not None)
        store.queue.note_left_out()
        for source, reason, pattern in store.queue.skipped():
            if reason is not Skip.GUESS:
                self._outcome.add_skipped(source, reason, pattern)
        for member in store.staged.skipped_members():
            if member.left_out and member.left_out not in GUESSED:
                self._outcome.add_skipped(member.source, member.left_out, "")
        logger.info("Delivering the records")
        is_any_read = False
        for count, pending in enumerate(ledger.pending_records(), start=1):
            is_any_read |= self._count(pending)
            if not pending.observation.is_sent:
                store_result = partial(ledger.store_result, pending)
                await self._send(pending.record, store_result if self._options.has_state else None)
            if count % _RECORDS_BETWEEN_PAUSES == 0:
                await asyncio.sleep(0)
            if self._outcome.is_aborted:
                store.database.rollback()
                return
        self._conclude(coverage, verdict, is_any_read)
        store.database.commit()

    async def run_pipelines(self, pipelines: Callable[[Any], Awaitable[Any]], item: Any) -> Any:
        """Run an item through the pipelines. If it is one of our records, store the result."""
        if id(item) not in self._in_pipelines:
            return await pipelines(item)
        store_result, fields_json = self._in_pipelines.pop(id(item)), self._store.texts.fields_json
        original, original_fields = detached_copy(item), store_result and fields_json(item)
        try:
            record = _as_record(await pipelines(item), original.source)
        except DropItem:
            if store_result and (removal := store_result(None, False)):
                return removal
            raise
        follow_edit(record, original)
        if store_result is None:
            return record
        is_edited = record.content != original.content or fields_json(record) != original_fields
        if delivered := store_result(
            record, is_edited or bool(item.error and self._options.fallback)
        ):
            return delivered
        raise DropItem("it was never delivered, so there is nothing to remove", log_level="DEBUG")

    async def _send(self, record: Record, store_result: StoreResult | None) -> None:
        if record.error and not record.content and record.change != REMOVED:
            record.content = self._options.fallback
        self._in_pipelines[id(record)] = store_result
        # Not a documented API, but the only way to hand Scrapy an item while the spider closes.
        await self._crawler.engine.scraper.start_itemproc_async(record, response=None)

    def _judge(self, coverage: Coverage) -> Verdict:
        store = self._store
        is_signed_out = any(map(self._shows_ended_session, store.staged.failures()))
        if is_signed_out:
            alarm = "The site asked to sign in, so the session has ended or never began."
            self._outcome.alarms.append(alarm)
        options = JudgeOptions(
            time(),
            self._options.stale_after,
            self._options.accepts_changes,
            has_state=self._options.has_state,
            has_corpus=store.has_corpus(),
            removes_nothing=coverage.includes_nothing,
            is_signed_out=is_signed_out,
        )
        found = comparisons(store, self._gatherer.site_of)
        return judge(found, TextComparer(store.texts.opening), options)

    def _shows_ended_session(self, seen: Observation) -> bool:
        is_asked = seen.error is not None and seen.error["code"] == ErrorCode.LOGIN_REQUIRED
        if not (is_asked and self._credentials.is_signed_in(seen.source)):
            return False
        return not shared(self._crawler, Session).is_excused(seen.root or seen.source)

    def _count(self, pending: PendingRecord) -> bool:
        """Add a record to the outcome. True if this run could read it, even if it is held back."""
        record, seen = pending.record, pending.observation
        code = record.error and record.error["code"]
        # A record that is now left out has not failed. It counts among the skipped.
        if not pending.is_visited or code in (ErrorCode.OUT_OF_SCOPE, ErrorCode.DUPLICATE):
            return False
        is_held_text = code == ErrorCode.SUSPECT_CHANGE and record.status in (None, 200, 202, 304)
        # Whether a change that is held back fails the run is for the judge to say.
        is_named = seen.depth == 0 and not (is_held_text and seen.hold)
        self._outcome.add_item(record.source, record.type, record.error, is_named)
        if code == ErrorCode.DOMAIN_NOT_ALLOWED and seen.depth and seen.url:
            self._outcome.add_outside(seen.url, is_document_name(seen.source.partition("?")[0]))
        return code is None or is_held_text

    def _conclude(self, coverage: Coverage, verdict: Verdict, is_any_read: bool) -> None:
        store, outcome, has_state = self._store, self._outcome, self._options.has_state
        outcome.stop, outcome.is_mostly_down = coverage.stop, verdict.is_mostly_down
        outcome.alarms += verdict.alarms
        for held in verdict.held_back:
            if held.severity >= Severity.MAJOR:
                outcome.alarms.append(held.message)
            else:
                outcome.add_note(held.message)
            # The report may show only text that the user's pipelines have had the chance to redact.
            has_pipelines = bool(self._crawler.settings.getdict("ITEM_PIPELINES"))
            outcome.held_back.append(held._replace(quote="") if has_pipelines else held)
        for note in coverage.notes:
            outcome.add_note(note)
        if coverage.includes_nothing:
            outcome.alarms.append("`include` matches nothing, so nothing was removed. Check it.")
        is_short = verdict.is_mostly_failed or coverage.includes_nothing
        if not is_any_read:
            outcome.reason_to_keep_feeds = "Nothing succeeded"
        elif is_short and not (has_state or outcome.tolerates_failures):
            outcome.reason_to_keep_feeds = (
                "Nothing was included" if coverage.includes_nothing else "Most of a site is missing"
            )
        outcome.changes = store.records.change_counts()
        outcome.remembered["sitemaps"] = store.listings.sitemaps_of_failures()
        store.expire(self._options.history)
        store.runs.mark_judged(store.run, outcome.changes, outcome.for_history())


def detached_copy(record: Record) -> Record:
    """Return a copy whose text, parts and sections a pipeline cannot change in place."""
    parts = [part.copy() for part in record.parts]
    return replace(record, parts=parts, sections=[section.copy() for section in record.sections])


def _as_record(returned: Any, source: str) -> Record:
    """Turn what the pipelines returned into a Record. Raises RunError if that is impossible."""
    if not is_item(returned):
        raise RunError(
            f"An item pipeline returned {type(returned).__name__} for {source}. "
            "Its process_item must return the item, or raise DropItem."
        )
    values = vars(returned) if isinstance(returned, Record) else ItemAdapter(returned).asdict()
    record = returned
    # Fields of the pipeline's own go into `extra`, which every output has.
    if not isinstance(returned, Record) or values.keys() != _FIELDS:
        known = {name: value for name, value in values.items() if name in _FIELDS}
        record = replace(Record(source), **known)
        record.extra |= {name: value for name, value in values.items() if name not in _FIELDS}
    if not isinstance(record.content, str):
        raise RunError(
            f"An item pipeline set the content of {source} to something other than text."
        )
    return record
