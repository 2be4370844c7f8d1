"""Turn a harvest's responses and failures into captures, or settle them as skipped."""

from scrapy.http import Response
from twisted.python.failure import Failure

from ...formats.detection import HEAD_SIZE, sniff
from ..capture import Capture, Validators
from ..failures import Refusal, describe, failed_request, failed_response
from ..items import Problem, Record
from ..policy.scope import Verdict
from ..policy.urls import canonical, named_type
from ..responses import media_type, payload_of, validators_of
from ..state.corpus import OUT_OF_SCOPE
from ..state.queue import Entry
from .site import SiteCorpus


def capture_response(site: SiteCorpus, response: Response) -> Capture | None:
    entry: Entry = response.meta["entry"]
    if response.status == 304 and (known := site.ledger.reusable(entry.source)):
        if _is_page_outside(site, entry, known.url or "", known.type == "html"):
            return None
        validators = Validators(known.etag, known.last_modified)
        return Capture(entry, Record(entry.source), validators=validators, is_unmodified=True)
    payload = payload_of(response)
    url = payload.source.url
    is_page = sniff(response.body[:HEAD_SIZE], media_type(response)) == "page"
    if _is_page_outside(site, entry, url, is_page):
        payload.discard()
        return None
    record = Record(
        entry.source,
        url=url,
        parent_url=entry.parent,
        status=response.status,
        media_type=media_type(response) or None,
        size=payload.size,
        sha256=payload.sha256,
    )
    return Capture(entry, record, payload, validators_of(response))


def _is_page_outside(site: SiteCorpus, entry: Entry, url: str, is_page: bool) -> bool:
    """Whether it has turned out to be a page outside the scope; if so, it is settled."""
    if entry.is_named or not is_page:
        return False
    verdict = site.scope.judge(url)
    if verdict in (Verdict.RECORD, Verdict.PASS_THROUGH):
        return False
    site.skip(entry, (Verdict.OUTSIDE if verdict.is_requested else verdict).value)
    return True


def capture_failure(site: SiteCorpus, failure: Failure) -> Capture | None:
    request, response = failed_request(failure), failed_response(failure)
    entry: Entry = request.meta["entry"]
    problem = describe(failure.value, request)
    is_forbidden = problem["code"] == "robots_disallowed" and not _is_passing(failure)
    reason = None if entry.is_named else _reason_to_skip(site, entry, failure, problem)
    if reason and (problem["code"] == OUT_OF_SCOPE or not site.holds(entry.source)):
        site.skip(entry, reason)
        return None
    url = canonical(request.url) or request.url
    if problem["code"] == "domain_not_allowed" and not entry.is_named:
        site.outcome.add_outside(url, is_document=named_type(entry.source) not in (None, "html"))
    status = response.status if response else None
    record = Record(entry.source, error=problem, url=url, parent_url=entry.parent, status=status)
    is_missing = status in (404, 410) and (entry.is_named or not site.has_vanished)
    return Capture(entry, record, is_gone=is_missing or is_forbidden)


def _is_passing(failure: Failure) -> bool:
    return not isinstance(failure.value, Refusal) or failure.value.passing


def _reason_to_skip(
    site: SiteCorpus, entry: Entry, failure: Failure, problem: Problem
) -> str | None:
    """A link that the harvest was never meant to follow is not a failed record."""
    is_refused = not _is_passing(failure)
    if problem["code"] == OUT_OF_SCOPE:
        return problem["message"]
    if problem["code"] == "robots_disallowed" and is_refused:
        return "disallowed by robots.txt"
    response = failed_response(failure)
    is_dead_end = is_refused or (response is not None and response.status < 500)
    was_document = "max_document_size" in problem["message"]
    if is_dead_end and not was_document and site.scope.judge(entry.source) is Verdict.DOCUMENT_ONLY:
        return Verdict.OUTSIDE.value
    return None
