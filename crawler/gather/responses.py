"""Turn a harvest's redirects, responses and failures into captures, or skip them."""

from dataclasses import replace
from typing import Self
from urllib.parse import urljoin

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from twisted.python.failure import Failure

from ...corpus.records import Problem, Record, new_problem
from ...corpus.skips import Skip
from ...corpus.store.observations import GONE_STATUSES, Absence, Observation
from ...corpus.store.queue import Entry
from ...corpus.urls import WEB_SCHEMES, canonical, without_signature
from ...formats.detection import HEAD_SIZE, sniff
from ...formats.errors import ErrorCode
from ...formats.html.platforms import LinkRole
from .. import meta
from ..components import find_shared
from ..download.failures import (
    DocumentTooLarge,
    NotFollowed,
    Refusal,
    describe,
    failed_request,
    failed_response,
)
from ..download.responses import Download, media_type, validators_of
from ..download.robots import RobotsMiddleware
from ..links.commands import acts_without_label, may_act_without_label
from ..links.following import LinkPolicy
from ..links.patterns import address_of
from ..links.scope import Reach
from ..links.views import suspicion_of
from ..signin.credentials import looks_like_sign_in
from ..signin.secrets import Redactor, has_csrf_token, untagged
from ..workers.notices import is_notice
from .addresses import Superseded, Unlinked, final_url
from .gatherer import Capture
from .recheck import NotDue
from .site import SiteGatherer


class ScopeMiddleware:
    """Holds a link's redirects to the rules for links, and lets a start URL's reach a new host."""

    def __init__(self, policy: LinkPolicy) -> None:
        self._policy = policy

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        # Only a harvest follows links.
        if (policy := find_shared(crawler, LinkPolicy)) is None:
            raise NotConfigured
        return cls(policy)

    def process_request(self, request: Request) -> None:
        policy, url = self._policy, request.url
        if "redirect_urls" not in request.meta or not url.startswith(WEB_SCHEMES):
            return
        if request.meta.get(meta.IS_START):
            policy.hosts.admit_start_host(url)
        elif request.meta.get(meta.IS_LINK):
            if policy.scope.reach(url) is Reach.EXCLUDED:
                raise NotFollowed(Skip.EXCLUDED)
            if has_csrf_token(url) and not looks_like_sign_in(url):
                raise NotFollowed(Skip.ACTS)
            address, first = address_of(url), address_of(request.meta["redirect_urls"][0])
            # A redirect that only adds a slash or changes the host leads to what was decided.
            if policy.take.match_url(url) or address.tokens == first.tokens:
                return
            if acts_without_label(address):
                raise NotFollowed(Skip.ACTS)
            has_credentials = policy.is_signed_in(url) and not request.meta.get(meta.IS_GUEST)
            may_act = may_act_without_label(address) and not may_act_without_label(first)
            if platform := request.meta.get(meta.PLATFORM):
                is_control = policy.role_of(url, platform) is LinkRole.CONTROL
            else:
                is_control = policy.is_control(url)
            if (is_control or (has_credentials and may_act)) and not looks_like_sign_in(url):
                raise NotFollowed(Skip.ACTS)


def capture_response(
    gatherer: SiteGatherer, response: Response, redactor: Redactor
) -> Capture | None:
    entry: Entry = response.meta[meta.ENTRY]
    cached = gatherer.cached(entry.source)
    if response.status == 304 and cached:
        return _capture_unchanged(gatherer, entry, cached)
    download = Download.of(response)
    url, is_page = final_url(entry, download.source.url, redactor), download.is_page()
    if _skip_if_outside(gatherer, entry, url, is_page):
        download.discard()
        return None
    url = url if is_page else without_signature(url)
    refuses_sign_in = not _wants_sign_in_page(gatherer, entry, url)
    is_titled_so = is_notice(entry.label) and url == entry.source
    is_known_page = is_titled_so or gatherer.policy.take.match_url(entry.source)
    # A page's links are relative to its real address, and a browser must open that.
    base = download.source.url if is_page else untagged(url)
    download.source = replace(
        download.source, url=base, refuses_sign_in=refuses_sign_in, is_known_page=is_known_page
    )
    record = Record(
        entry.source,
        url=url,
        parent_url=entry.parent,
        status=response.status,
        media_type=media_type(response) or None,
        size=download.size,
        sha256=download.sha256,
    )
    validators = validators_of(response)
    validators = validators._replace(etag=redactor.text(validators.etag))
    return Capture(entry, record, download, validators, cached)


def capture_failure(gatherer: SiteGatherer, failure: Failure, redactor: Redactor) -> Capture | None:
    request, response = failed_request(failure), failed_response(failure)
    entry: Entry = request.meta[meta.ENTRY]
    if isinstance(failure.value, NotDue) and (cached := gatherer.cached(entry.source)):
        return _capture_unchanged(gatherer, entry, cached, is_spared=True)
    url = without_signature(final_url(entry, canonical(request.url) or request.url, redactor))
    if isinstance(failure.value, Superseded):
        gatherer.skip(entry, Skip.DUPLICATE)
        return None
    if isinstance(failure.value, NotFollowed):
        gatherer.skip(entry, failure.value.reason, url.partition("?")[0])
        return None
    problem = describe(failure.value, request)
    problem = new_problem(ErrorCode(problem["code"]), redactor.text(problem["message"]))
    is_forbidden = problem["code"] == ErrorCode.ROBOTS_DISALLOWED and not _is_transient(failure)
    reason = None if entry.is_named else _reason_to_skip(gatherer, entry, failure, problem)
    if reason and not gatherer.store.is_known(entry.source):
        gatherer.skip(entry, reason)
        return None
    status = response.status if response else None
    record = Record(
        entry.source,
        error=problem,
        url=url,
        parent_url=entry.parent,
        status=status,
    )
    # A forbidden sign-in page says nothing about the page that redirects to it.
    is_gone = status in GONE_STATUSES or (is_forbidden and "redirect_urls" not in request.meta)
    is_gone |= isinstance(failure.value, Unlinked)
    return Capture(entry, record, absence=Absence.GONE if is_gone else Absence.NONE)


async def find_sitemaps(crawler: Crawler, start: Response) -> list[tuple[str, str | None]]:
    """Return each sitemap's URL, with the robots.txt that lists it or None if it is a guess."""
    head = start.body[:HEAD_SIZE]
    if start.status != 304 and sniff(head, media_type(start)) != "page":
        is_sitemap = b"<urlset" in head or b"<sitemapindex" in head or ".xml.gz" in start.url
        return [(start.url, start.url)] if is_sitemap else []
    robots = crawler.get_downloader_middleware(RobotsMiddleware)
    robots_url = urljoin(start.url, "/robots.txt")
    listed = await robots.sitemaps(start.url) if robots else []
    found: list[tuple[str, str | None]] = [(link, robots_url) for link in listed]
    found += [("/sitemap.xml", None), ("sitemap.xml", None)]
    return [(url, parent) for link, parent in found if (url := canonical(link, start.url))]


def _capture_unchanged(
    gatherer: SiteGatherer, entry: Entry, cached: Observation, is_spared: bool = False
) -> Capture | None:
    if _skip_if_outside(gatherer, entry, cached.url or "", cached.type == "html"):
        return None
    record, validators = Record(entry.source), cached.validators
    return Capture(entry, record, None, validators, cached, is_unchanged=True, is_spared=is_spared)


def _skip_if_outside(gatherer: SiteGatherer, entry: Entry, url: str, is_page: bool) -> bool:
    """Skip an entry that has turned out to be a page outside the scope. True if it did."""
    if entry.is_named or not is_page:
        return False
    reach = gatherer.scope.reach(url)
    if reach in (Reach.RECORD, Reach.LINKS_ONLY):
        return False
    gatherer.skip(entry, reach.skip, url.partition("?")[0] if url != entry.source else None)
    return True


def _wants_sign_in_page(gatherer: SiteGatherer, entry: Entry, url: str) -> bool:
    """True if a sign-in page may be a record: with `follow=all`, as a guest, linked directly."""
    if not gatherer.policy.follows_all or entry.is_named or url != entry.source:
        return False
    is_tool = suspicion_of(address_of(url)) is Skip.TOOL
    return is_tool and not gatherer.credentials.is_signed_in(url)


def _is_transient(failure: Failure) -> bool:
    return not isinstance(failure.value, Refusal) or failure.value.is_transient


def _reason_to_skip(
    gatherer: SiteGatherer, entry: Entry, failure: Failure, problem: Problem
) -> Skip | None:
    """Return a reason to skip a failed link that the harvest was never meant to follow."""
    is_refused = not _is_transient(failure)
    if problem["code"] == ErrorCode.ROBOTS_DISALLOWED and is_refused:
        return Skip.ROBOTS
    response = failed_response(failure)
    is_final = response is not None and response.status < 500 and response.status not in (408, 429)
    is_dead_end = is_refused or is_final
    is_document = isinstance(failure.value, DocumentTooLarge)
    if (
        is_dead_end
        and not is_document
        and gatherer.scope.reach(entry.source) is Reach.DOCUMENT_ONLY
    ):
        return Skip.OUTSIDE_FOLDER
    return None
