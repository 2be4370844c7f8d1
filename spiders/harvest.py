"""The `harvest` spider: a whole site and the documents it links to."""

from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Literal, Self

from pydantic import Field, PrivateAttr, model_validator
from scrapy import Request, signals
from scrapy.exceptions import DontCloseSpider
from scrapy.http import Response
from scrapy.utils.asyncio import create_looping_call
from twisted.python.failure import Failure

from ..corpus.errors import RunError
from ..corpus.globs import Globs, glob_targets
from ..corpus.records import Record
from ..corpus.store.observations import Observation
from ..corpus.store.queue import Entry, Kind, Mark
from ..corpus.store.store import ReadingVersions, Store
from ..corpus.urls import canonical, host_of, origin
from ..crawler import meta
from ..crawler.components import fail_run, share
from ..crawler.deliver.feeds.guard import FeedGuard
from ..crawler.download.failures import describe, failed_request
from ..crawler.download.hosts import HostPolicy
from ..crawler.download.responses import media_type
from ..crawler.download.size import SizeLimits
from ..crawler.gather.addresses import Addresses
from ..crawler.gather.gatherer import Capture
from ..crawler.gather.members import MemberRules
from ..crawler.gather.recheck import Rechecks
from ..crawler.gather.responses import capture_failure, capture_response, find_sitemaps
from ..crawler.gather.site import Frontier, SiteGatherer
from ..crawler.links.following import LinkPolicy
from ..crawler.links.scope import Scope
from ..crawler.links.traps import Traps
from ..crawler.workers.jobs import read_sitemap
from ..formats import ExtractionError
from ..formats.html.platforms import check_profile, platforms
from ..formats.source import Keep, Options
from .arguments import KEEP_HELP, CommaList, CorpusArguments, DurationOrZero, read_text
from .base import CorpusSpider, WebSpider
from .web_arguments import EXPAND_HELP, WebArguments

# Twice what the sitemap protocol allows.
_SITEMAP_SIZE = 100_000_000
# Asking the store for several entries costs as little as asking for one.
_BATCH = 8
# No signal marks the end of a pause that a site has asked for, so the queue is polled.
_POLL_SECONDS = 0.2


class HarvestArguments(CorpusArguments, WebArguments):
    keep: Keep = Field("main", description=KEEP_HELP)
    expand: str = Field("auto", description=EXPAND_HELP)
    follow: Literal["content", "all"] = Field(
        "content", description="all: also edit forms, histories, sorted lists and archives"
    )
    follow_only: CommaList = Field([], description="Globs; these are read only for their links")
    take: CommaList = Field([], description="Globs; these are records, whatever the rules guess")
    platform: str = Field("auto", description="auto; none: use no profile; or a profile's file")
    max_pages: int | None = Field(None, ge=1, description="Stop after this many records")
    max_depth: int | None = Field(None, ge=0, description="Follow at most this many links in a row")
    recheck: DurationOrZero = Field(
        0,
        description="Ask for a page whose lastmod in the sitemap is unchanged only after this long",
    )

    _profile: str = PrivateAttr("")

    def options(self) -> Options:
        return replace(super().options(), profile=self._profile)

    @model_validator(mode="after")
    def _recheck_needs_state(self) -> Self:
        if self.recheck and not self.state:
            raise ValueError("recheck needs state, which remembers when each page was read")
        return self

    @model_validator(mode="after")
    def _read_profile(self) -> Self:
        if self.platform.strip().lower() in ("auto", "none"):
            self.platform = self.platform.strip().lower()
            return self
        try:
            self._profile = read_text(self.platform.removeprefix("@"))
            check_profile(self._profile)
        except ValueError as error:
            raise ValueError(f"argument platform: {error}; give auto, none or a profile") from None
        return self

    def hosts(self) -> HostPolicy:
        """Return the policy, which without `allowed_domains` keeps to the start URLs' hosts."""
        if self.allowed_domains:
            return super().hosts()
        allowed = {host_of(url).removeprefix("www.") for url in self.valid_urls}
        return replace(super().hosts(), allowed=allowed, follows_start=True)

    def size_limits(self) -> SizeLimits:
        return SizeLimits(self.max_response_size, self.max_document_size)


class HarvestSpider(CorpusSpider[HarvestArguments], WebSpider[HarvestArguments]):
    name = "harvest"
    arguments = HarvestArguments

    def prepare(self) -> None:
        super().prepare()
        args = self.args
        self._addresses = share(self.crawler, Addresses, Addresses(self.secrets))
        named = filter(None, (canonical(named.url) for named in args.named_urls))
        starts = self._addresses.hide(named)
        globs = Globs(args.include), Globs(args.exclude), Globs(args.follow_only)
        self._scope = share(self.crawler, Scope, Scope(starts, *globs))
        self.site = self.gather(starts, self._gatherer)
        if not (args.state or args.accept_changes or self.outcome.tolerates_failures):
            share(self.crawler, FeedGuard, FeedGuard(self.crawler, self._scope))
        self._polling = create_looping_call(self._request_more)
        self.crawler.signals.connect(self._request_more, signals.scheduler_empty)
        self.crawler.signals.connect(self._wait_for_paused, signals.spider_idle)

    async def start(self) -> AsyncIterator[Capture]:
        self._polling.start(_POLL_SECONDS, now=False)
        for named in self.args.named_urls:
            if named.problem:
                yield Capture(Entry(named.given), Record(named.given, error=named.problem))

    def closed(self, reason: str) -> None:
        if self._polling.running:
            self._polling.stop()

    def _gatherer(self, store: Store) -> SiteGatherer:
        args, settings = self.args, self.crawler.settings
        most_in_flight = settings.getint("CONCURRENT_REQUESTS") + 2 * self.workers.size
        page_arguments = args.model_dump(include={"render", "wait_for", "logged_in", "expand"})
        options = args.options()
        known = () if args.platform == "none" else platforms(options.profile)
        policy = LinkPolicy(
            self.hosts,
            self._scope,
            self.credentials.is_signed_in,
            Globs(args.take),
            # The user's own profile comes first, and wins if it has the name of one of ours.
            {platform.name: platform for platform in reversed(known)},
            follows_all=args.follow == "all",
            max_pages=args.max_pages,
            max_depth=args.max_depth,
        )
        visitor = self.credentials.outline(args.user_agent or "")
        rechecks = Rechecks(store, args.recheck, self._scope.site_of, visitor)
        self.outcome.remembered.update(rechecks.remembered)
        return SiteGatherer(
            store,
            ReadingVersions(options, page_arguments),
            self.credentials,
            share(self.crawler, LinkPolicy, policy),
            Frontier(store.queue, self.paces, most_in_flight, waits_for_sitemaps=args.recheck > 0),
            Traps(settings.getint("TRAP_REPEATS"), settings.getint("TRAP_CHAIN")),
            MemberRules(
                Globs(args.include),
                Globs(args.exclude),
                args.max_document_size,
                glob_targets,
                (args.take, args.follow),
            ),
            share(self.crawler, Rechecks, rechecks),
            retries_throttled=settings.getint("RETRY_TIMES") > 0,
        )

    def _request_more(self) -> None:
        most = self.site.frontier.most_in_flight
        room = most - self.site.store.queue.in_flight_count
        # `needs_backout` is also true while the spider closes, when delivery is using the store.
        if room < min(_BATCH, most // 4) or self.crawler.engine.needs_backout():
            return
        try:
            for entry in self.site.take(min(_BATCH, room)):
                self.crawler.engine.crawl(self._request(entry))
        except Exception as error:
            # Scrapy only logs the errors of a signal handler.
            fail_run(self.crawler, error)

    def _wait_for_paused(self) -> None:
        if lost := self.site.store.queue.in_flight_count:
            message = f"{lost:,} requests got no answer. Check your own spider middlewares."
            fail_run(self.crawler, RunError(message))
        if self.site.has_more and not self.outcome.faults:
            raise DontCloseSpider

    def _request(self, entry: Entry) -> Request:
        request_meta = {meta.ENTRY: entry, meta.IS_START if entry.is_named else meta.IS_LINK: True}
        if entry.kind == Kind.SITEMAP:
            request_meta = {meta.ENTRY: entry, meta.MAX_SIZE: _SITEMAP_SIZE}
            return self.request(
                entry.source, self._on_sitemap, self._on_sitemap_failure, request_meta
            )
        cached = self.site.cached(entry.source)
        request_meta |= {meta.MAY_SPOOL: True, meta.CACHED: _if_conditional(entry, cached)}
        if page := self.site.store.staged.known_as(entry.parent or "") or cached:
            request_meta[meta.PLATFORM] = page.platform
        if cached and self.site.rechecks.spares(entry, cached):
            request_meta[meta.IS_SPARED] = True
        if entry.marks & Mark.AS_GUEST:
            request_meta[meta.IS_GUEST] = True
        request = self.request(entry.source, self._on_response, self._on_failure, request_meta)
        # Some sites serve their documents only to their own pages.
        is_own_link = entry.parent and origin(entry.parent) == origin(entry.source)
        if is_own_link and self.settings.getbool("REFERER_ENABLED"):
            request.headers["Referer"] = entry.parent
        return request

    async def _on_response(self, response: Response) -> Capture | None:
        capture = capture_response(self.site, response, self.secrets.redactor)
        if capture and capture.entry.is_named:
            hide = self._addresses.hide
            for url, parent in await find_sitemaps(self.crawler, response):
                capture.sitemaps.append((hide([url])[0], parent and hide([parent])[0]))
        return capture

    def _on_failure(self, failure: Failure) -> Capture | None:
        return capture_failure(self.site, failure, self.secrets.redactor)

    async def _on_sitemap(self, response: Response) -> None:
        entry = response.meta[meta.ENTRY]
        try:
            found = await self.workers.run(read_sitemap, response.body, response.url)
        except ExtractionError as error:
            if media_type(response) == "text/html":
                self.site.probes.catch_all_origins.add(origin(entry.source))
            self._give_up_sitemap(entry, error.message)
            return
        pages, sitemaps, is_damaged = found
        if is_damaged:
            self.outcome.add_note(f"The sitemap {entry.source} is damaged; it was read in part")
        hide = self._addresses.hide
        lastmods = dict(zip(hide(pages), pages.values(), strict=True))
        self.site.stage_sitemap(entry, lastmods, hide(sitemaps))

    def _on_sitemap_failure(self, failure: Failure) -> None:
        request = failed_request(failure)
        self._give_up_sitemap(request.meta[meta.ENTRY], describe(failure.value, request)["message"])

    def _give_up_sitemap(self, entry: Entry, reason: str) -> None:
        # A sitemap without a parent was only a guess, so its absence is not worth a note.
        if entry.parent:
            reason = self.secrets.redactor.text(reason)
            self.outcome.add_note(f"The sitemap {entry.source} was not read: {reason}")
        self.site.skip(entry, None)


def _if_conditional(entry: Entry, cached: Observation | None) -> Observation | None:
    """Return the earlier observation if the request can be conditional on it."""
    if cached is None or not (any(cached.validators) or cached.rendered_at):
        return None
    # Only its body shows that a start URL is a sitemap, so one that may be XML is downloaded.
    if entry.is_named and cached.type in ("xml", None):
        return None
    return cached
