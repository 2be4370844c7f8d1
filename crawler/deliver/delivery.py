"""Judge what was gathered, and send the records through the user's pipelines to the feeds."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, fields, replace
from time import time
from typing import Any

from itemadapter import ItemAdapter, is_item
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.utils.defer import deferred_from_coro

from ...corpus.edits import Edit
from ...corpus.errors import RunError
from ...corpus.judge.comparison import Sameness, comparisons
from ...corpus.judge.ledger import Ledger, Offer
from ...corpus.judge.verdict import Terms, Verdict, judge
from ...corpus.records import Record
from ...corpus.skips import Skip
from ...corpus.store.delivered import REMOVED
from ...corpus.store.observations import Observation
from ...corpus.store.texts import stored_fields
from ...corpus.urls import is_document_name
from ...formats.errors import ErrorCode
from ..components import staged
from ..gather.gatherer import Coverage, Gatherer
from .outcome import Outcome

logger = logging.getLogger(__name__)

# A signal is acted on between so many records.
_RECORDS_AT_A_STRETCH = 200

_FIELDS = frozenset(each.name for each in fields(Record))


@dataclass(frozen=True)
class DeliveryTerms:
    stale_after: float
    accepts_changes: bool
    # With nothing to judge against and no order to keep, records go out as they come.
    is_live: bool
    # The content of a failed record.
    fallback: str
    is_signed_in: Callable[[str], bool]


class Delivery:
    def __init__(
        self, crawler: Crawler, gatherer: Gatherer, outcome: Outcome, terms: DeliveryTerms
    ) -> None:
        self._crawler, self._gatherer, self._outcome, self._terms = (
            crawler,
            gatherer,
            outcome,
            terms,
        )
        self._store = gatherer.store
        self._staged_count = 0
        # What to do with the pipelines' answer for each record that is in them, by its id.
        self._on_the_way: dict[int, Callable[[Record | None, bool], Record | None]] = {}

    async def staged(self, record: Record, final: Observation | None) -> None:
        """`final` is its observation, if nothing that the run may yet see would change it."""
        self._crawler.signals.send_catch_log(staged, item=record)
        if final is None:
            return
        if self._terms.is_live:
            with self._store.database:
                self._store.staged.mark_sent(final.source)
            await self._send(record, lambda edited, _: edited)
            return
        # Scrapy counts items only as they are delivered, which is too late to stop gathering.
        self._staged_count += 1
        if self._staged_count == self._crawler.settings.getint("CLOSESPIDER_ITEMCOUNT"):
            deferred_from_coro(
                self._crawler.engine.close_spider_async(reason="closespider_itemcount")
            )

    async def deliver(self) -> None:
        """One transaction holds it all, so a run that stops here has changed no record."""
        store = self._store
        logger.info("Judging what was gathered")
        coverage = self._gatherer.conclude()
        verdict = self._judge(coverage)
        ledger = Ledger(store, verdict, self._gatherer.site_of, coverage.stop is not None)
        self._note_skipped()
        logger.info("Delivering the records")
        is_any_read = False
        for count, offer in enumerate(ledger.offers(), start=1):
            is_any_read |= self._count(offer)
            if not offer.observation.is_sent:
                await self._send(offer.record, self._settling(ledger, offer))
            if count % _RECORDS_AT_A_STRETCH == 0:
                await asyncio.sleep(0)
            if self._outcome.is_spoiled:
                store.database.rollback()
                return
        self._conclude(coverage, verdict, is_any_read)
        store.database.commit()

    async def through(self, pipelines: Callable[[Any], Awaitable[Any]], item: Any) -> Any:
        """Run an item through the pipelines, and keep what they make of one of our records."""
        if (settle := self._on_the_way.pop(id(item), None)) is None:
            return await pipelines(item)
        original = Original(item, notices_all_edits=self._store.is_kept)
        try:
            edited, is_edited = original.follow(await pipelines(item))
        except DropItem:
            if removal := settle(None, False):
                return removal
            raise
        if (
            record := settle(edited, is_edited or bool(item.error and self._terms.fallback))
        ) is None:
            raise DropItem(
                "it was never delivered, so there is nothing to remove", log_level="DEBUG"
            )
        return record

    async def _send(
        self, record: Record, settle: Callable[[Record | None, bool], Record | None]
    ) -> None:
        if record.error and not record.content and record.change != REMOVED:
            record.content = self._terms.fallback
        self._on_the_way[id(record)] = settle
        await self._crawler.engine.scraper.start_itemproc_async(record, response=None)

    def _settling(
        self, ledger: Ledger, offer: Offer
    ) -> Callable[[Record | None, bool], Record | None]:
        if not self._store.is_kept:
            return lambda edited, _: edited
        return lambda edited, is_edited: ledger.settle(offer, edited, is_edited)

    def _judge(self, coverage: Coverage) -> Verdict:
        store = self._store
        terms = Terms(
            time(),
            self._terms.stale_after,
            self._terms.accepts_changes,
            has_state=store.is_kept,
            has_corpus=store.has_corpus(),
            removes_nothing=coverage.includes_nothing,
        )
        return judge(
            comparisons(store, self._gatherer.site_of), Sameness(store.texts.opening), terms
        )

    def _count(self, offer: Offer) -> bool:
        """Add it to the outcome. True if it could be read tonight, even if it was held back."""
        record, seen = offer.record, offer.observation
        if not offer.is_visited:
            return False
        code = record.error and record.error["code"]
        # A record that is now left out has not failed. It counts among the skipped.
        if code in (ErrorCode.OUT_OF_SCOPE, ErrorCode.DUPLICATE):
            return False
        self._outcome.add_item(record.source, record.type, record.error, named=seen.depth == 0)
        if code == ErrorCode.DOMAIN_NOT_ALLOWED and seen.depth and seen.url:
            self._outcome.add_outside(seen.url, is_document_name(seen.source.partition("?")[0]))
        if code == ErrorCode.LOGIN_REQUIRED and self._terms.is_signed_in(record.source):
            alarm = "The site asked to sign in, so the session has ended or never began."
            if alarm not in self._outcome.alarms:
                self._outcome.alarms.append(alarm)
        return code is None or (
            code == ErrorCode.SUSPECT_CHANGE and record.status in (200, 202, 304)
        )

    def _note_skipped(self) -> None:
        for source, reason in self._store.queue.skipped():
            if reason is not Skip.GUESS:
                self._outcome.add_skipped(source, reason)

    def _conclude(self, coverage: Coverage, verdict: Verdict, is_any_read: bool) -> None:
        store, outcome = self._store, self._outcome
        outcome.stop = coverage.stop
        outcome.alarms += verdict.alarms
        for note in coverage.notes:
            outcome.add_note(note)
        if coverage.includes_nothing:
            outcome.alarms.append("`include` matches nothing, so nothing was removed. Check it.")
        is_short = verdict.is_mostly_failed or coverage.includes_nothing
        if not is_any_read:
            outcome.reason_to_keep_feeds = "Nothing succeeded"
        elif is_short and not (store.is_kept or outcome.tolerates_failures):
            outcome.reason_to_keep_feeds = "Most of a site is missing"
        if store.is_kept:
            outcome.changes = store.records.change_counts()
            store.records.forget_old_removals(store.run)
            store.runs.judge(store.run, outcome.changes, outcome.for_history())


class Original:
    """What a record was before the pipelines, which may change it in place."""

    def __init__(self, record: Record, notices_all_edits: bool) -> None:
        self._source, self._content = record.source, record.content
        self._parts = [part.copy() for part in record.parts]
        self._sections = [section.copy() for section in record.sections]
        self._fields = stored_fields(record) if notices_all_edits else None

    def follow(self, returned: Any) -> tuple[Record, bool]:
        """The record to deliver, and whether it differs from the original."""
        record = self._as_record(returned)
        if record.content == self._content:
            return record, self._fields is not None and stored_fields(record) != self._fields
        edit = Edit(self._content, record.content)
        # A pipeline that has set these itself knows best.
        if record.parts == self._parts:
            record.parts = edit.parts(record.parts)
        if record.sections == self._sections:
            record.sections = edit.sections(record.sections)
        return record, True

    def _as_record(self, returned: Any) -> Record:
        if not is_item(returned):
            raise RunError(
                f"An item pipeline returned {type(returned).__name__} for {self._source}. "
                "Its process_item must return the item, or raise DropItem."
            )
        values = vars(returned) if isinstance(returned, Record) else ItemAdapter(returned).asdict()
        record = returned
        # A field of the pipeline's own has its place in `extra`, which every output has.
        if not isinstance(returned, Record) or values.keys() != _FIELDS:
            known = {name: value for name, value in values.items() if name in _FIELDS}
            record = replace(Record(self._source), **known)
            record.extra |= {name: value for name, value in values.items() if name not in _FIELDS}
        if not isinstance(record.content, str):
            raise RunError(
                f"An item pipeline set the content of {self._source} to something other than text."
            )
        return record
