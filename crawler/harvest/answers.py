"""Turn a harvest's responses and failures into captures, or settle them as skipped."""

from scrapy.http import Response
from twisted.python.failure import Failure

from ...formats.detection import HEAD_SIZE, sniff
from ..capture import Capture
from ..failures import Refusal, describe, failed_request, failed_response
from ..items import Problem, Record
from ..middlewares.scope import OUT_OF_SCOPE
from ..policy.scope import Verdict
from ..policy.urls import canonical, named_type
from ..responses import media_type, payload_of
from ..state.queue import Entry
from .site import SiteCorpus


def capture_response(site: SiteCorpus, response: Response) -> Capture | None:
    entry: Entry = response.meta["entry"]
    payload = payload_of(response)
    url = payload.source.url
    if entry.is_named:
        site.scope.follow_start(entry.source, url)
    elif (verdict := site.scope.judge(url)) not in (Verdict.RECORD, Verdict.PASS_THROUGH) and (
        sniff(response.body[:HEAD_SIZE], media_type(response)) == "page"
    ):
        payload.discard()
        site.skip(entry, (Verdict.OUTSIDE if verdict.is_requested else verdict).value)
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
    return Capture(entry, record, payload)


def capture_failure(site: SiteCorpus, failure: Failure) -> Capture | None:
    request, response = failed_request(failure), failed_response(failure)
    entry: Entry = request.meta["entry"]
    problem = describe(failure.value, request)
    if not entry.is_named and (reason := _reason_to_skip(site, entry, failure, problem)):
        site.skip(entry, reason)
        return None
    url = canonical(request.url) or request.url
    if problem["code"] == "domain_not_allowed" and not entry.is_named:
        site.outcome.add_outside(url, is_document=named_type(entry.source) not in (None, "html"))
    status = response.status if response else None
    record = Record(entry.source, error=problem, url=url, parent_url=entry.parent, status=status)
    return Capture(entry, record)


def _reason_to_skip(
    site: SiteCorpus, entry: Entry, failure: Failure, problem: Problem
) -> str | None:
    """A link that the harvest was never meant to follow is not a failed record."""
    is_refused = isinstance(failure.value, Refusal) and not failure.value.passing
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
