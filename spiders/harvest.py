"""A whole site and the documents it links to."""

from collections.abc import AsyncIterator

from pydantic import Field
from scrapy import Request, signals
from scrapy.http import Response
from twisted.python.failure import Failure

from ..crawler.capture import Capture
from ..crawler.failures import describe, failed_request
from ..crawler.feeds.rows import RECORD_COLUMNS
from ..crawler.harvest.answers import capture_failure, capture_response
from ..crawler.harvest.site import Limits, SiteCorpus
from ..crawler.harvest.sitemaps import find_sitemaps
from ..crawler.items import Record
from ..crawler.policy.globs import Globs
from ..crawler.policy.scope import Scope
from ..crawler.policy.urls import canonical, host_of, origin
from ..crawler.state.queue import Entry
from ..crawler.workers.jobs import read_sitemap
from ..formats import ExtractionError
from ..formats.source import Keep
from .arguments.corpus import CorpusArguments
from .arguments.text import KEEP_HELP
from .arguments.web import WebArguments
from .store import open_store
from .web import WebSpider

# Twice what the sitemap protocol allows.
_SITEMAP_SIZE = 100_000_000
# Asking the store for several entries costs as little as asking for one.
_BATCH = 8


class HarvestArguments(CorpusArguments, WebArguments):
    keep: Keep = Field("main", description=KEEP_HELP)
    max_pages: int | None = Field(None, ge=1, description="Stop after this many records")
    max_depth: int | None = Field(None, ge=0, description="Follow at most this many links in a row")


class HarvestSpider(WebSpider[HarvestArguments]):
    """A whole site and the documents it links to."""

    name = "harvest"
    arguments = HarvestArguments
    columns = RECORD_COLUMNS

    def prepare(self) -> None:
        super().prepare()
        args, run, settings = self.args, self.run, self.crawler.settings
        starts = list(filter(None, (canonical(named.url) for named in args.named_urls)))
        scope = run.access.scope = Scope(starts, Globs(args.include), Globs(args.exclude))
        run.access.max_document_size = args.max_document_size
        if not args.allowed_domains:
            run.access.hosts.allowed = {host_of(url).removeprefix("www.") for url in starts}
            run.access.follows_start = True
        run.options = args.options()
        traps = settings.getint("TRAP_REPEATS"), settings.getint("TRAP_CHAIN")
        limits = Limits(args.max_pages, args.max_depth, *traps)
        store = open_store(run, self.name, args, starts)
        self.site = run.corpus = site = SiteCorpus(store, run.outcome, run.access, scope, limits)
        with site.database:
            site.queue.add(map(Entry, starts))
        self._most_in_flight = settings.getint("CONCURRENT_REQUESTS") + 2 * run.workers.size
        self.crawler.signals.connect(self._request_more, signals.scheduler_empty)

    async def start(self) -> AsyncIterator[Capture]:
        for named in self.args.named_urls:
            if named.problem:
                yield Capture(Entry(named.given), Record(named.given, error=named.problem))

    def _request_more(self) -> None:
        room = self._most_in_flight - len(self.site.queue.in_flight)
        if room < min(_BATCH, self._most_in_flight // 4):
            return
        try:
            entries = self.site.take(min(_BATCH, room))
        except Exception as error:
            # Scrapy only logs the errors of a signal handler.
            self.run.abort_on(error)
            return
        for entry in entries:
            self.crawler.engine.crawl(self._request(entry))

    def _request(self, entry: Entry) -> Request:
        if entry.is_sitemap:
            handlers = self._sitemap_answered, self._sitemap_failed
            return self.request(entry.source, *handlers, entry=entry, max_size=_SITEMAP_SIZE)
        request = self.request(entry.source, self._answered, self._failed, entry=entry)
        # Some sites serve their documents only to their own pages.
        if entry.parent and origin(entry.parent) == origin(entry.source):
            request.headers["Referer"] = entry.parent
        return request

    async def _answered(self, response: Response) -> Capture | None:
        capture = capture_response(self.site, response)
        if capture and capture.entry.is_named:
            capture.sitemaps = await find_sitemaps(self.crawler, response)
        return capture

    def _failed(self, failure: Failure) -> Capture | None:
        return capture_failure(self.site, failure)

    async def _sitemap_answered(self, response: Response) -> None:
        entry = response.meta["entry"]
        try:
            found = await self.run.workers.run(read_sitemap, response.body, response.url)
        except ExtractionError as error:
            self.site.give_up_sitemap(entry, error.message)
            return
        pages, sitemaps, is_damaged = found
        if is_damaged:
            self.run.outcome.add_note(f"The sitemap {entry.source} is damaged; it was read in part")
        self.site.commit_sitemap(entry, pages, sitemaps)

    def _sitemap_failed(self, failure: Failure) -> None:
        request = failed_request(failure)
        self.site.give_up_sitemap(
            request.meta["entry"], describe(failure.value, request)["message"]
        )
