"""Turn a harvest's responses and failures into captures, or settle them as skipped."""

from dataclasses import replace
from urllib.parse import urljoin

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from ...corpus.records import Problem, Record
from ...corpus.skips import Skip
from ...corpus.store.observations import Absence
from ...corpus.store.queue import Entry
from ...corpus.urls import WEB_SCHEMES, canonical, without_signature
from ...formats.detection import HEAD_SIZE, sniff
from ...formats.errors import ErrorCode
from .. import meta
from ..download.failures import (
    DocumentTooLarge,
    NotFollowed,
    Refusal,
    describe,
    failed_request,
    failed_response,
)
from ..download.policy import AccessMiddleware
from ..download.responses import Download, Validators, media_type, payload_of, validators_of
from ..download.robots import RobotsMiddleware
from ..links.actions import without_tokens
from ..links.scope import Reach
from ..links.views import judge_link, variation_of
from .gatherer import Capture
from .site import SiteGatherer

# 451 is "Unavailable For Legal Reasons".
_GONE = (404, 410, 451)


def capture_response(site: SiteGatherer, response: Response) -> Capture | None:
    entry: Entry = response.meta[meta.ENTRY]
    source = site.known_as(entry)
    cached = site.cached(source)
    if response.status == 304 and cached:
        if _is_page_outside(site, entry, cached.url or "", cached.type == "html"):
            return None
        validators = Validators(cached.etag, cached.last_modified)
        return Capture(entry, Record(source), None, validators, cached=cached, is_unchanged=True)
    payload = payload_of(response)
    url = payload.source.url
    is_page = sniff(response.body[:HEAD_SIZE], media_type(response)) == "page"
    if _is_page_outside(site, entry, url, is_page):
        payload.discard()
        return None
    if not is_page:
        url = without_signature(url)
        payload = replace(payload, source=replace(payload.source, url=url))
    record = Record(
        source,
        url=url,
        parent_url=entry.parent,
        status=response.status,
        media_type=media_type(response) or None,
        size=payload.size,
        sha256=payload.sha256,
    )
    download = Download(payload, response.request, not _wants_sign_in_page(site, entry, url))
    return Capture(entry, record, download, validators_of(response), cached=cached)


def capture_failure(site: SiteGatherer, failure: Failure) -> Capture | None:
    request, response = failed_request(failure), failed_response(failure)
    entry: Entry = request.meta[meta.ENTRY]
    url = without_tokens(without_signature(canonical(request.url) or request.url))
    if isinstance(failure.value, NotFollowed):
        site.skip(entry, failure.value.reason, url.partition("?")[0])
        return None
    problem = describe(failure.value, request)
    is_forbidden = problem["code"] == ErrorCode.ROBOTS_DISALLOWED and not _is_transient(failure)
    reason = None if entry.is_named else _reason_to_skip(site, entry, failure, problem)
    if reason and not site.store.accepted.record(entry.source):
        site.skip(entry, reason)
        return None
    status = response.status if response else None
    record = Record(
        site.known_as(entry), error=problem, url=url, parent_url=entry.parent, status=status
    )
    # A forbidden sign-in page says nothing about the page that redirects to it.
    is_gone = status in _GONE or (is_forbidden and "redirect_urls" not in request.meta)
    return Capture(entry, record, absence=Absence.GONE if is_gone else Absence.NONE)


async def find_sitemaps(crawler: Crawler, start: Response) -> list[tuple[str, str | None]]:
    """Each with the robots.txt that lists it, or None if it is only a guess."""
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


class ScopeMiddleware(AccessMiddleware):
    def process_request(self, request: Request) -> None:
        if "redirect_urls" not in request.meta or not request.url.startswith(WEB_SCHEMES):
            return
        if request.meta.get(meta.IS_START):
            self.access.admit_start_host(request.url)
        elif request.meta.get(meta.IS_LINK) and self.access.scope:
            if reason := self.access.check_effect(request.url, is_redirect=True):
                raise NotFollowed(reason)
            if self.access.scope.judge(request.url) is Reach.EXCLUDED:
                raise NotFollowed(Skip.EXCLUDED)


def _is_page_outside(site: SiteGatherer, entry: Entry, url: str, is_page: bool) -> bool:
    """Whether it has turned out to be a page outside the scope; if so, it is settled."""
    if entry.is_named or not is_page:
        return False
    reach = site.scope.judge(url)
    if reach in (Reach.RECORD, Reach.LINKS_ONLY):
        return False
    site.skip(entry, reach.skip, url.partition("?")[0] if url != entry.source else None)
    return True


def _wants_sign_in_page(site: SiteGatherer, entry: Entry, url: str) -> bool:
    """`follow=all` takes the site's own sign-in page, but never one in another page's place."""
    if not site.bounds.follows_all or entry.is_named or url != entry.source:
        return False
    is_tool = Skip.TOOL in (judge_link(url), variation_of(url).suggests)
    return is_tool and not site.access.is_signed_in(url)


def _is_transient(failure: Failure) -> bool:
    return not isinstance(failure.value, Refusal) or failure.value.is_transient


def _reason_to_skip(
    site: SiteGatherer, entry: Entry, failure: Failure, problem: Problem
) -> Skip | None:
    """A link that the harvest was never meant to follow is not a failed record."""
    is_refused = not _is_transient(failure)
    if problem["code"] == ErrorCode.ROBOTS_DISALLOWED and is_refused:
        return Skip.ROBOTS
    response = failed_response(failure)
    is_final = response is not None and response.status < 500 and response.status not in (408, 429)
    is_dead_end = is_refused or is_final
    is_document = isinstance(failure.value, DocumentTooLarge)
    if is_dead_end and not is_document and site.scope.judge(entry.source) is Reach.DOCUMENT_ONLY:
        return Skip.OUTSIDE_FOLDER
    return None
