"""Read a response's headers, make conditional requests, and wrap a body for the workers."""

from dataclasses import dataclass, replace
from email.message import Message
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Headers, Response

from ...corpus.records import Problem
from ...corpus.store.observations import Observation, Validators
from ...corpus.store.renderings import Inputs
from ...corpus.urls import canonical, file_name
from ...formats.detection import HEAD_SIZE, sniff
from ...formats.source import Source
from ...formats.text.dates import parse_date
from .. import meta


class SpooledBody(NamedTuple):
    path: str
    size: int
    sha256: str


@dataclass
class Download:
    """A response or a local file, on its way to a worker."""

    source: Source
    size: int
    sha256: str
    # The last hop of the request that fetched it; None for a local file.
    request: Request | None = None
    # True once it no longer holds the first response: it was rendered, or fetched again.
    is_replaced: bool = False
    # True if it has a list that may grow, though its own bytes stay the same.
    has_more: bool = False
    # What kept that list from being opened to its end, unless it was a limit.
    list_fault: Problem | None = None
    # What its record must say about that list.
    list_warning: str = ""
    # What the browser made of the first response with, if all of that can be asked for again.
    inputs: Inputs | None = None

    @classmethod
    def of(cls, response: Response, refuses_sign_in: bool = False) -> Self:
        headers, body = response.headers, response.body
        name, charset = _name_and_charset(
            header_text(headers, "Content-Type"), header_text(headers, "Content-Disposition")
        )
        modified = parse_date(header_text(headers, "Last-Modified"))
        # The response's URL has lost a route such as `#/guide`, which the request's has.
        url = (response.request or response).url
        path, size, checksum = response.meta.get(meta.SPOOLED) or ("", len(body), _hash(body))
        source = Source(
            data=b"" if path else body,
            path=path,
            name=name or file_name(response.url),
            url=canonical(url) or url,
            media_type=media_type(response),
            charset=charset,
            modified=int(modified.timestamp()) if modified else 0,
            refuses_sign_in=refuses_sign_in,
        )
        return cls(source, size, checksum, response.request)

    def is_page(self) -> bool:
        head = self.source.data[:HEAD_SIZE]
        if self.source.path:
            with Path(self.source.path).open("rb") as file:
                head = file.read(HEAD_SIZE)
        return sniff(head, self.source.media_type) == "page"

    def set_response(self, response: Response) -> None:
        """Replace the body with that of a later response."""
        later = self.of(response, self.source.refuses_sign_in)
        self._replace(later.source, later.size, later.sha256)
        self.has_more, self.list_fault, self.list_warning, self.inputs = False, None, "", None

    def set_rendered(self, url: str, markup: bytes) -> None:
        """Replace the body with the markup that the browser built from it."""
        source = replace(self.source, data=markup, path="", url=url, is_rendered=True)
        source = replace(source, media_type="text/html", charset="utf-8")
        self._replace(source, len(markup), _hash(markup))

    def discard(self) -> None:
        """Delete the temporary file that a large response was written to."""
        # A local file has no request, and must never be deleted.
        if self.request and self.source.path:
            Path(self.source.path).unlink(missing_ok=True)

    def _replace(self, source: Source, size: int, checksum: str) -> None:
        self.discard()
        self.source, self.size, self.sha256, self.is_replaced = source, size, checksum, True


class ConditionalMiddleware:
    """Asks for a body only if it differs from the `cached` observation in the request's meta."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        # The cache would store a 304 as the page, and give it to runs that have no text for it.
        if crawler.settings.getbool("HTTPCACHE_ENABLED"):
            raise NotConfigured
        return cls()

    def process_request(self, request: Request) -> None:
        cached: Observation | None = request.meta.get(meta.CACHED)
        # Validators hold only for the URL that gave them, which may be a redirect's target.
        if cached and cached.url == canonical(request.url):
            etag, last_modified = cached.validators
            headers = {"If-None-Match": etag, "If-Modified-Since": last_modified}
            for name, value in headers.items():
                if value:
                    # An earlier release stored them as UTF-8, so they may hold any character.
                    request.headers[name] = value.encode("latin-1", "replace")
            request.meta["handle_httpstatus_list"] = [304]


def header_text(headers: Headers, name: str) -> str:
    return (headers.get(name) or b"").decode("utf-8", "replace").strip()


def header_media_type(headers: Headers) -> str:
    return header_text(headers, "Content-Type").partition(";")[0].strip().lower()


def media_type(response: Response) -> str:
    return header_media_type(response.headers)


def content_codings(headers: Headers) -> list[str]:
    """Return the body's content codings, in the order in which to undo them."""
    header = b",".join(headers.getlist("Content-Encoding")).decode("latin-1").lower()
    return [coding.strip() for coding in reversed(header.split(",")) if coding.strip()]


def validators_of(response: Response) -> Validators:
    # They must go back byte for byte, and only Latin-1 has a character for every byte.
    etag, modified, date = (
        (response.headers.get(name) or b"").decode("latin-1")
        for name in ("ETag", "Last-Modified", "Date")
    )
    # If it was modified this very second, another edit could follow under the same date.
    is_reliable = modified != date
    return Validators(etag, modified if is_reliable else "")


@lru_cache(maxsize=100)
def _name_and_charset(content_type: str, disposition: str) -> tuple[str, str]:
    headers = Message()
    headers["Content-Type"] = " ".join(content_type.split())
    headers["Content-Disposition"] = " ".join(disposition.split())
    return headers.get_filename(""), headers.get_content_charset("")


def _hash(data: bytes) -> str:
    return sha256(data).hexdigest()
