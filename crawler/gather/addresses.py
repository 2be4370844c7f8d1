"""Request a link at its real address, which holds a secret and so is kept only in memory."""

import asyncio
from collections import defaultdict
from collections.abc import Coroutine, Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http.request import NO_CALLBACK

from ...corpus.records import new_problem
from ...corpus.store.observations import Observation
from ...corpus.store.queue import Entry, Mark
from ...corpus.store.store import Store
from ...corpus.store.texts import Links
from ...corpus.urls import REDACTED, canonical
from ...formats.errors import ErrorCode
from ...formats.source import Options
from .. import meta
from ..components import find_shared, shared
from ..download.failures import Refusal
from ..download.responses import Download
from ..signin.own_secrets import Secrets
from ..signin.secrets import Redactor, tagged, untagged, without_tokens
from ..workers.extractor import Extractor
from ..workers.jobs import extract_record
from .gatherer import HIDES_LINKS, Gatherer

_NO_ADDRESS = "Its address has a token, which is not stored, and "
_UNLINKED = new_problem(ErrorCode.NOT_FOUND, f"{_NO_ADDRESS}no page links to it any more.")
_UNREAD = new_problem(
    ErrorCode.HTTP_ERROR, f"{_NO_ADDRESS}the page that links to it was not read. Try again later."
)


class Unlinked(Refusal):
    """No page gives the record's real address any more, so it is gone."""


class Superseded(Refusal):
    """An earlier version stored it under a source with a token, and it now has another."""


class Addresses:
    """The real addresses of the sources that have been redacted."""

    def __init__(self, secrets: Secrets) -> None:
        self.secrets = secrets
        self._real: dict[str, str] = {}
        # The first source of each real address, and the sources that differ only in their tags.
        self._sources: dict[str, str] = {}
        self._siblings = defaultdict[str, set[str]](set)
        # Hashes of the sources that pages link to as they are. No hidden link may replace them.
        self._plain: set[int] = set()

    def real(self, source: str) -> str | None:
        return self._real.get(source)

    def siblings(self, source: str) -> list[str]:
        return sorted(self._siblings.get(untagged(source), ()))

    def redacted(self, url: str) -> str:
        url = self.secrets.redactor.url(url)
        return canonical(url) or url

    def hide(self, urls: Iterable[str]) -> list[str]:
        """Return the sources of a list's URLs, and keep the real addresses."""
        sources = []
        for url in urls:
            if (source := self.redacted(url)) != url or REDACTED in source:
                count = len(self._siblings[source])
                source = self._sources.get(url) or (tagged(source, count) if count else source)
                self.keep(source, url)
            sources.append(source)
        return sources

    def adopt(self, links: Links, hidden: dict[str, str], store: Store) -> Links:
        """Keep the real addresses of a page's links, and return the links to follow."""
        if self.secrets.redactor.values:
            self._plain.update(
                hash(url) for url in links if url not in hidden and REDACTED not in url
            )
        renamed = {}
        for source, url in hidden.items():
            # Pages that link to the very same address lead to one download.
            if url in self._sources and not store.accepted.record(source):
                renamed[source] = self._sources[url]
            self.keep(renamed.get(source, source), url)
        return {renamed.get(url, url): link for url, link in links.items()} if renamed else links

    def keep(self, source: str, url: str) -> None:
        if hash(source) in self._plain:
            return
        self._real[source] = url
        self._sources.setdefault(url, source)
        self._siblings[untagged(source)].add(source)


def final_url(entry: Entry, url: str, redactor: Redactor) -> str:
    """Return the URL that an entry has led to, as it is stored."""
    if (redacted := redactor.url(url)) == url:
        return url
    redacted = canonical(redacted) or redacted
    return entry.source if redacted == untagged(entry.source) else tagged(redacted, entry.source)


class RevealMiddleware:
    """Replaces the URL of a harvest's request with the real address, if it has been redacted."""

    def __init__(self, crawler: Crawler, addresses: Addresses) -> None:
        self._crawler, self._addresses = crawler, addresses
        self._gatherer = shared(crawler, Gatherer)
        self._store = self._gatherer.store
        self._rereadings: dict[str, asyncio.Task[None]] = {}
        # A page's links are requested one after another, and it may have thousands.
        self._links = lru_cache(maxsize=8)(self._store.texts.links)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if (addresses := find_shared(crawler, Addresses)) is None:
            raise NotConfigured
        return cls(crawler, addresses)

    def process_request(self, request: Request) -> Coroutine[Any, Any, Request | None] | None:
        entry: Entry | None = request.meta.get(meta.ENTRY)
        if entry is None or meta.IS_REVEALED in request.meta or "redirect_urls" in request.meta:
            return None
        # Most requests are spared the cost of a coroutine.
        may_be_hidden = "=" in entry.source or self._gatherer.is_resumed
        is_hidden = may_be_hidden or self._addresses.real(entry.source)
        return self._reveal(request, entry) if is_hidden else None

    async def _reveal(self, request: Request, entry: Entry) -> Request | None:
        addresses, source = self._addresses, entry.source
        if addresses.real(source) and self._is_linked_plainly(entry):
            return None
        if not addresses.real(source) and (page := self._page_to_reread(entry)):
            if page.source not in self._rereadings:
                self._rereadings[page.source] = asyncio.create_task(self._reread(page))
            await self._rereadings[page.source]
        if not (url := addresses.real(source) or self._address_of_unlinked(entry)):
            return None
        if request.meta.get(meta.IS_GUEST):
            url = addresses.secrets.redactor.without_values(url)
        return request.replace(url=url, meta=request.meta | {meta.IS_REVEALED: True})

    def _linking_page(self, entry: Entry) -> Observation | None:
        return self._store.staged.known_as(entry.parent or "")

    def _is_linked_plainly(self, entry: Entry) -> bool:
        """True if it was found on a page with no hidden links, which `adopt` never sees."""
        page = None if entry.is_named or REDACTED in entry.source else self._linking_page(entry)
        if not (page and page.digest) or page.version == HIDES_LINKS:
            return False
        return entry.source in self._links(page.text_id or 0)

    def _page_to_reread(self, entry: Entry) -> Observation | None:
        """Return the page that links to it, if this process may not have seen the real link."""
        is_redacted = f"={REDACTED}" in entry.source
        page = self._linking_page(entry) if is_redacted or self._gatherer.is_resumed else None
        if not (page and page.digest and page.depth < entry.depth):
            return None
        may_hide = is_redacted or page.version == HIDES_LINKS
        return page if may_hide and entry.source in self._links(page.text_id or 0) else None

    async def _reread(self, page: Observation) -> None:
        crawler, queued = self._crawler, self._store.queue.get(page.source)
        entry = queued[0] if queued else Entry(page.source)
        request_meta = {
            meta.ENTRY: entry,
            meta.IS_START if entry.is_named else meta.IS_LINK: True,
            meta.IS_GUEST: bool(entry.marks & Mark.AS_GUEST),
            "verbatim_url": True,
        }
        # If it fails, so do the links that have waited for it.
        with suppress(Exception):
            request = Request(page.source, NO_CALLBACK, meta=request_meta)
            download = Download.of(await crawler.engine.download_async(request))
            options = shared(crawler, Options)
            read = await shared(crawler, Extractor).read(extract_record, download, options)
            for source, url in read.hidden_links.items():
                self._addresses.keep(source, url)

    def _address_of_unlinked(self, entry: Entry) -> str | None:
        """Return the address for a source that no link has led to. Raises Refusal."""
        addresses, store, source = self._addresses, self._store, entry.source
        if (redacted := without_tokens(source)) != source:
            if any(map(store.staged.record, addresses.siblings(redacted))):
                raise Superseded(_UNLINKED)
            return None
        if f"={REDACTED}" not in source:
            return None
        # Its link may have moved to another page, or have another label.
        before = store.accepted.record(source)
        for seen in filter(None, map(store.staged.record, addresses.siblings(source))):
            if before and seen.digest == before.digest and not store.accepted.record(seen.source):
                return addresses.real(seen.source)
        page = self._linking_page(entry)
        is_read = page and (page.absence or not page.error)
        if page and is_read and source not in self._links(page.text_id or 0):
            raise Unlinked(_UNLINKED)
        raise Refusal(_UNREAD, is_transient=True)
