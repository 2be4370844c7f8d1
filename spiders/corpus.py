"""What `harvest` and `files` share: a store to gather into, and delivery from it."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

from ..crawler.outputs.chunks.chunker import Chunker
from ..crawler.outputs.feeds.extension import only_prints_items
from ..crawler.outputs.feeds.rows import CHUNK_COLUMNS, RECORD_COLUMNS
from ..crawler.policy.access import Access
from ..crawler.resources import Resources
from ..crawler.runtime.delivery import Delivery, DeliveryTerms
from ..crawler.shared import share, shared
from ..crawler.sources.gatherer import Gatherer
from ..crawler.state.database import open_database, storage_error
from ..crawler.state.folder import exclusive_state
from ..crawler.state.store import Store
from ..formats import Options
from .arguments.corpus import CorpusArguments
from .base import BaseSpider

Model = TypeVar("Model", bound=CorpusArguments)
OwnGatherer = TypeVar("OwnGatherer", bound=Gatherer)

_REMEMBERED_STARTS = 20


class CorpusSpider(BaseSpider[Model]):
    columns = RECORD_COLUMNS

    @property
    def emits_only_changes(self) -> bool:
        return self.args.emit == "changes"

    def gather(self, starts: list[str], build: Callable[[Store], OwnGatherer]) -> OwnGatherer:
        """Open the store, and begin or resume a run with the gatherer that `build` makes."""
        crawler, args = self.crawler, self.args
        resources = shared(crawler, Resources)
        folder = args.state or resources.scratch
        try:
            opening = (
                exclusive_state(folder) if args.state else closing(open_database(folder, False))
            )
            gatherer = build(Store(resources.enter_context(opening), folder, bool(args.state)))
            resumed_at = gatherer.begin(self.name, args.plan(starts))
        except sqlite3.DatabaseError as error:
            raise storage_error(folder, error) from error
        self.outcome.remembered.update(
            starts=starts[:_REMEMBERED_STARTS], format=args.format, chunk_size=args.chunk_size
        )
        if args.chunk_size:
            self.columns = CHUNK_COLUMNS
            share(crawler, Chunker, Chunker(args.chunk_size, args.format == "markdown"))
        if resumed_at is not None:
            self.outcome.add_note(f"Resumed an interrupted run at {resumed_at:,} records")
        terms = DeliveryTerms(
            args.stale_after,
            args.accept_changes,
            is_live=not args.state and only_prints_items(crawler.settings),
            fallback=self.fallback,
            is_signed_in=shared(crawler, Access).is_signed_in,
        )
        share(crawler, Options, args.options())
        share(crawler, Gatherer, gatherer)
        share(crawler, Delivery, Delivery(crawler, gatherer, self.outcome, terms))
        return gatherer
