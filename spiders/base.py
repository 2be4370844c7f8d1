"""The bases of the spiders: for all of them, for those on the web, and for those with records."""

import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import closing
from time import time
from typing import Any, ClassVar, Generic, Self, TypeVar

from pydantic import ValidationError
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import UsageError
from scrapy.utils.serialize import ScrapyJSONEncoder

from ..corpus.chunks.chunker import Chunker
from ..corpus.errors import storage_error
from ..corpus.store.database import exclusive_state, open_database
from ..corpus.store.store import Store
from ..crawler.addon import ManagedSpider
from ..crawler.components import Resources, share, shared
from ..crawler.deliver.delivery import Delivery, DeliveryOptions
from ..crawler.deliver.feeds.extension import only_prints_items, print_unless_feed
from ..crawler.deliver.feeds.rows import CHUNK_COLUMNS, RECORD_COLUMNS
from ..crawler.deliver.outcome import Outcome
from ..crawler.download.hosts import HostPolicy, is_under
from ..crawler.download.pace import Paces
from ..crawler.download.size import SizeLimits
from ..crawler.gather.gatherer import Gatherer
from ..crawler.signin.cookies import Jars
from ..crawler.signin.credentials import Credentials
from ..crawler.signin.login import FormLogin
from ..crawler.signin.own_secrets import Secrets
from ..crawler.signin.session import Session
from ..crawler.workers.extractor import Extractor
from ..crawler.workers.jobs import warm_up
from ..crawler.workers.pool import Pool, open_pool, open_single_worker
from ..crawler.workers.unpacker import Unpacker
from ..formats import Options
from ..formats.readers import readers
from .arguments import Arguments, CorpusArguments, explain
from .scrapy_settings import apply_settings
from .web_arguments import WebArguments

Model = TypeVar("Model", bound=Arguments)
WebModel = TypeVar("WebModel", bound=WebArguments)
CorpusModel = TypeVar("CorpusModel", bound=CorpusArguments)
OwnGatherer = TypeVar("OwnGatherer", bound=Gatherer)

_REMEMBERED_STARTS = 20


class BaseSpider(ManagedSpider, Generic[Model]):
    """A spider with validated arguments, and workers to read with."""

    arguments: ClassVar[type[Arguments]]
    args: Model
    outcome: Outcome
    workers: Pool
    # The content of a failed item.
    fallback = ""

    @classmethod
    def from_crawler(cls, crawler: Crawler, *_: Any, **given: Any) -> Self:
        spider = super().from_crawler(crawler)
        # Load the readers now, so that another package's broken one stops the run at its start.
        readers()
        # Scrapyd passes arguments of its own, such as `_job`.
        spider.args = cls.validate({name: given[name] for name in given if name[:1] != "_"})
        if crawler.settings["JOBDIR"]:
            raise UsageError("JOBDIR loses pages after a crash; use the argument state instead")
        print_unless_feed(crawler.settings)
        spider.outcome = shared(crawler, Outcome)
        if spider.args.on_error == "continue":
            spider.outcome.tolerates_failures = True
            spider.fallback = spider.args.fallback
        elif spider.args.fallback:
            spider.logger.warning("fallback has no effect without on_error=continue")
        pool = open_pool(crawler.settings, shared(crawler, Resources))
        spider.workers = share(crawler, Pool, pool)
        spider.prepare()
        return spider

    @classmethod
    def validate(cls, given: dict[str, Any]) -> Any:
        try:
            return cls.arguments.model_validate(given)
        except ValidationError as error:
            raise UsageError(explain(error, cls.arguments)) from None

    def prepare(self) -> None:
        """Set up the run from the arguments, while the settings can still be changed."""

    def share_network(
        self,
        hosts: HostPolicy,
        limits: SizeLimits,
        credentials: Credentials,
        sign_in: Callable[[int], Awaitable[None]] | None = None,
    ) -> None:
        """Share all that the downloader's middlewares need."""
        crawler, settings = self.crawler, self.crawler.settings
        self.hosts = share(crawler, HostPolicy, hosts)
        self.credentials = share(crawler, Credentials, credentials)
        self.secrets = share(crawler, Secrets, Secrets(credentials, hosts.named_hosts))
        share(crawler, SizeLimits, limits)
        per_host = settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        self.paces = share(crawler, Paces, Paces(per_host, settings.getfloat("LONGEST_WAIT")))
        jars = share(crawler, Jars, Jars(credentials.saved_session.cookies))
        share(crawler, Session, Session(credentials, jars, sign_in))


class WebSpider(BaseSpider[WebModel]):
    """A spider that requests URLs, signed in if the arguments say so."""

    def prepare(self) -> None:
        apply_settings(self.crawler.settings, self.args)
        crawler, args, credentials = self.crawler, self.args, self.args.credentials()
        self.workers.warm_up(warm_up)
        crawler.settings.setdict(args.settings(), "cmdline")
        if credentials.has_session and not crawler.settings.getbool("COOKIES_ENABLED"):
            raise UsageError("`cookies` and `login` need the COOKIES_ENABLED setting")
        form = args.login and FormLogin(
            args.login,
            credentials,
            lambda request: crawler.engine.download_async(request),
            self.workers.run,
            lambda login, jar: self.extractor.sign_in(login, jar),
        )
        self.share_network(args.hosts(), args.size_limits(), credentials, form and form.sign_in)
        if not form:
            self._note_useless_cookies()
        extractor = Extractor(crawler, self.workers, args.render, args.wait_for, args.expand)
        self.extractor = share(crawler, Extractor, extractor)

    def request(
        self,
        url: str,
        callback: Callable[..., Any],
        errback: Callable[..., Any],
        meta: dict[str, Any],
    ) -> Request:
        # Our URLs are already spelled as a browser would send them.
        meta = meta | {"verbatim_url": True}
        return Request(url, callback, errback=errback, meta=meta, dont_filter=True)

    def _note_useless_cookies(self) -> None:
        saved, hosts = self.credentials.saved_session, self.hosts.named_hosts
        own = [
            cookie
            for cookie in saved.cookies
            if any(is_under(host, [cookie.domain.removeprefix("www.")]) for host in hosts)
        ]
        if saved.cookies and not own:
            self.outcome.add_note("None of the cookies in `cookies` is for a site that was named")
        elif expired := sum(1 for each in own if each.expires and each.expires < time()):
            self.outcome.add_note(f"{expired} of the site's cookies in `cookies` had expired")


class CorpusSpider(BaseSpider[CorpusModel]):
    """A spider that gathers into a store, and delivers records from it."""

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
            database = resources.enter_context(
                exclusive_state(folder)
                if args.state
                else closing(open_database(folder, is_temporary=True))
            )
            gatherer = build(Store(database, folder, ScrapyJSONEncoder()))
            resumed_at = gatherer.begin(self.name, args.plan(starts))
        except sqlite3.DatabaseError as error:
            raise storage_error(folder, error) from error
        self.outcome.remembered.update(
            starts=starts[:_REMEMBERED_STARTS],
            format=args.format,
            chunk_size=args.chunk_size,
            history=args.history,
        )
        if args.chunk_size:
            self.columns = CHUNK_COLUMNS
            share(crawler, Chunker, Chunker(args.chunk_size, args.format == "markdown"))
        if resumed_at is not None:
            self.outcome.add_note(f"Resumed an interrupted run at {resumed_at:,} records")
        options = DeliveryOptions(
            has_state=bool(args.state),
            is_streaming=not args.state and only_prints_items(crawler.settings),
            stale_after=args.stale_after,
            history=args.history,
            accepts_changes=args.accept_changes,
            fallback=self.fallback,
        )
        share(crawler, Options, args.options())
        share(crawler, Gatherer, gatherer)
        share(crawler, Unpacker, Unpacker(open_single_worker(crawler.settings, resources)))
        share(crawler, Delivery, Delivery(crawler, gatherer, options))
        return gatherer
