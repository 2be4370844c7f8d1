"""What the components of one crawl share."""

import sqlite3
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import UsageError
from scrapy.utils.defer import deferred_from_coro
from twisted.python.failure import Failure

from ..formats.source import Options
from .errors import RunError
from .policy.access import Access
from .reporting.outcome import Outcome
from .state.corpus import Corpus
from .state.database import storage_error
from .workers.pool import LocalPool, Pool

if TYPE_CHECKING:
    from .browser.reading import Reader

_runs: "WeakKeyDictionary[Crawler, Run]" = WeakKeyDictionary()


class Run:
    # Set by the spider.
    reader: "Reader"

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self.access = Access()
        self.options = Options()
        self.fallback = ""
        self.outcome = Outcome()
        self.corpus: Corpus | None = None
        self.state_folder = Path()
        # Closed when the crawl ends, however it ends.
        self.resources = ExitStack()
        crawler.signals.connect(self.close, signals.engine_stopped)
        crawler.signals.connect(self._on_error, signals.spider_error)
        crawler.signals.connect(self._on_error, signals.item_error)

    @staticmethod
    def of(crawler: Crawler) -> "Run":
        if crawler not in _runs:
            _runs[crawler] = Run(crawler)
        return _runs[crawler]

    @cached_property
    def scratch(self) -> Path:
        folder = TemporaryDirectory(prefix="sitesheaf-", ignore_cleanup_errors=True)
        return Path(self.resources.enter_context(folder))

    @cached_property
    def workers(self) -> Pool:
        settings = self._crawler.settings
        try:
            if settings["EXTRACTION_CLUSTER"]:
                from .workers.cluster import ClusterPool

                pool = ClusterPool(settings)
            else:
                pool = LocalPool(settings, self.scratch)
        except ModuleNotFoundError:
            cure = "Run `pip install '.[cluster]'` in the sitesheaf checkout."
            raise RunError(f"EXTRACTION_CLUSTER needs Dask. {cure}") from None
        except ValueError as error:
            raise UsageError(f"setting {error}") from None
        self.resources.callback(pool.close)
        return pool

    def abort(self, fault: str) -> None:
        """Stop, because going on would give a feed with silent holes."""
        engine = self._crawler.engine
        if not self.outcome.faults and engine.running:
            deferred_from_coro(engine.close_spider_async(reason="fault"))
        self.outcome.add_fault(fault)

    def abort_on(self, error: BaseException) -> None:
        if isinstance(error, sqlite3.DatabaseError):
            error = self.storage_error(error)
        is_explained = isinstance(error, RunError)
        self.abort(str(error) if is_explained else f"The run stopped on an error: {error!r}")

    def storage_error(self, error: sqlite3.DatabaseError) -> RunError:
        return storage_error(self.state_folder, error)

    def close(self) -> None:
        self.resources.close()

    def _on_error(self, failure: Failure) -> None:
        self.abort_on(failure.value or RuntimeError())
