"""Keep a rendered page's text, without a browser, for as long as all that it loaded is the same."""

import asyncio
from dataclasses import replace
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.utils.datatypes import LocalCache

from ...corpus.store.observations import Observation, Validators
from ...corpus.store.queue import Entry, Mark
from ...corpus.store.renderings import Inputs, Load
from ...corpus.urls import canonical, origin
from .. import meta
from ..browser.loads import (
    Profile,
    answered,
    digest,
    holds_secret,
    resource_request,
    would_sign_out,
)
from ..components import find_shared, shared
from ..download.failures import describe
from ..download.responses import Download, validators_of
from ..signin.credentials import Credentials
from ..signin.own_secrets import Secrets
from ..signin.session import Session
from ..workers.notices import is_notice
from .gatherer import Capture, Gatherer

_NOT_MODIFIED = 304
# So many loads' answers are remembered. Those that pages share stay, since they are in use.
_MOST_REMEMBERED = 20_000


def inputs_to_store(crawler: Crawler, capture: Capture, first: Download) -> Inputs | None:
    """Return what a capture was rendered from, its document first; None if it cannot be repeated.

    `first` is its download as it was before.
    """
    inputs = capture.download and capture.download.inputs
    document = _document(first, capture.validators)
    if not inputs or holds_secret(document, shared(crawler, Secrets).redactor):
        return None
    context = _context(crawler, capture.entry, first.source.url, inputs.context)
    return Inputs(context, [document, *inputs.loads])


class RenderedMiddleware:
    """Answers 304 for a rendered page if, and only if, its document and its loads are unchanged."""

    def __init__(self, crawler: Crawler, gatherer: Gatherer) -> None:
        self._crawler, self._store = crawler, gatherer.store
        self._session, self._credentials = shared(crawler, Session), shared(crawler, Credentials)
        self._secrets = shared(crawler, Secrets)
        # Both by a load's id: whether it is the same, and the documents that have proved so.
        self._checks: LocalCache[int, asyncio.Task[bool]] = LocalCache(_MOST_REMEMBERED)
        self._same_documents: LocalCache[int, bool] = LocalCache(_MOST_REMEMBERED)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if (gatherer := find_shared(crawler, Gatherer)) is None:
            raise NotConfigured
        return cls(crawler, gatherer)

    def process_request(self, request: Request) -> Response | None:
        if not (inputs := self._inputs(request)):
            return None
        document, url = inputs.loads[0], canonical(request.url) or ""
        is_its_address = url.partition("#")[0] == document.url
        validators = document.validators if is_its_address else Validators()
        cached = request.meta[meta.CACHED]
        request.meta[meta.CACHED] = replace(cached, url=url, validators=validators)
        # One document serves all of a site's routes, such as `#/guide`.
        if is_its_address and document.id in self._same_documents:
            # The HTTP cache would store this answer as the page.
            request.meta["dont_cache"] = True
            return Response(request.url, status=_NOT_MODIFIED)
        return None

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if response.status not in (200, _NOT_MODIFIED) or not (inputs := self._inputs(request)):
            return response
        document = inputs.loads[0]
        if response.status == 200:
            download = Download.of(response.replace(request=request))
            if not self._is_same(document, _document(download, validators_of(response))):
                return response
        if (canonical(request.url) or "").partition("#")[0] == document.url:
            self._same_documents[document.id] = True
            if await self._is_unchanged(request, inputs):
                request.meta["handle_httpstatus_list"] = [_NOT_MODIFIED]
                return response.replace(status=_NOT_MODIFIED, body=b"")
        return response if response.status == 200 else _unconditional(request)

    def _inputs(self, request: Request) -> Inputs | None:
        cached: Observation | None = request.meta.get(meta.CACHED)
        if cached is None or not cached.rendered_at:
            return None
        return self._store.renderings.get(cached.text_id or 0)

    async def _is_unchanged(self, request: Request, inputs: Inputs) -> bool:
        url, jar = canonical(request.url) or "", await self._session.ready_jar()
        profile = Profile.at(url, jar, self._credentials).without_secrets(self._secrets.redactor)
        if inputs.context != _context(self._crawler, request.meta[meta.ENTRY], url, profile):
            return False
        # One at a time: after a change, the page might not ask for the rest at all.
        for load in inputs.loads[1:]:
            check = self._checks.pop(load.id, None) or asyncio.create_task(self._check(load))
            self._checks[load.id] = check
            if not await check:
                return False
        return True

    async def _check(self, load: Load) -> bool:
        """Make the request again. True if it gives the same."""
        jar = await self._session.ready_jar()
        tokens = jar.tokens.get(origin(load.url), {})
        headers = {"Referer": load.referer} if load.referer else {}
        for name, stored in load.headers.items():
            if (value := tokens.get(name) if stored is None else stored) is None:
                return False
            headers[name] = value
        if would_sign_out(load.url, self._credentials):
            return False
        request = resource_request(self._crawler, load.url, load.method, headers)
        url = canonical(request.url)
        request.meta[meta.CACHED] = Observation(load.url, url=url, validators=load.validators)
        try:
            response = await self._crawler.engine.download_async(request)
        except Exception as error:
            return describe(error, request)["code"] == load.outcome
        if response.status == _NOT_MODIFIED:
            return any(load.validators)
        return self._is_same(load, answered(load, response, self._credentials))

    def _is_same(self, load: Load, fresh: Load) -> bool:
        """True if the answer is the same. Its validators may be new, as after a deployment."""
        if (fresh.url, fresh.outcome) != (load.url, load.outcome):
            return False
        if fresh.validators != load.validators and not holds_secret(fresh, self._secrets.redactor):
            with self._store.database:
                self._store.renderings.put_load(fresh)
        return True


def _document(download: Download, validators: Validators) -> Load:
    source = download.source
    outcome = digest(source.media_type, source.charset, download.sha256)
    return Load(source.url.partition("#")[0], outcome, validators)


def _context(crawler: Crawler, entry: Entry, url: str, profile: str) -> str:
    """Hash what decides a page besides its loads and the reading's version."""
    access = shared(crawler, Credentials).is_signed_in(url), bool(entry.marks & Mark.AS_GUEST)
    # These decide what becomes of a page that says that it was not found.
    standing = (
        entry.is_named,
        is_notice(entry.label),
        shared(crawler, Gatherer).members.rules.version,
    )
    browser = crawler.settings["USER_AGENT"], crawler.settings.getint("EXPAND_LIMIT")
    return digest(url, profile, access, standing, browser)


def _unconditional(request: Request) -> Request:
    dropped = (meta.CACHED, *meta.PER_HOP)
    kept = {key: value for key, value in request.meta.items() if key not in dropped}
    again = request.replace(meta=kept, dont_filter=True)
    for name in ("If-None-Match", "If-Modified-Since"):
        again.headers.pop(name, None)
    return again
