"""What a response's headers say about its body."""

from dataclasses import dataclass
from email.message import Message
from functools import lru_cache
from typing import NamedTuple, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Headers, Response

from ...corpus.urls import canonical, file_name
from ...formats.source import Source
from ...formats.text.dates import parse_date
from .. import meta
from .payloads import Payload


class Validators(NamedTuple):
    """What lets a next run see that the bytes are the same without reading them."""

    etag: str = ""
    last_modified: str = ""
    # The address that gave them, which may be a redirect's target.
    url: str | None = None


def header_text(headers: Headers, name: str) -> str:
    return (headers.get(name) or b"").decode("utf-8", "replace").strip()


def header_media_type(headers: Headers) -> str:
    return header_text(headers, "Content-Type").partition(";")[0].strip().lower()


def media_type(response: Response) -> str:
    return header_media_type(response.headers)


def content_codings(headers: Headers) -> list[str]:
    """In the order in which to undo them."""
    stated = b",".join(headers.getlist("Content-Encoding")).decode("latin-1").lower()
    return [coding.strip() for coding in reversed(stated.split(",")) if coding.strip()]


def validators_of(response: Response) -> Validators:
    etag, modified = (header_text(response.headers, name) for name in ("ETag", "Last-Modified"))
    # A second edit within the same second would not change the date.
    is_settled = modified != header_text(response.headers, "Date")
    return Validators(etag, modified if is_settled else "")


@dataclass
class Download:
    """Its payload becomes the rendered page, or what a script redirects to."""

    payload: Payload
    # The last hop that gave it; None for a local file.
    request: Request | None = None
    # Whether a sign-in page is a failure, rather than what was asked for.
    refuses_sign_in: bool = False
    # Whether the payload is no longer the first response: it was rendered, or fetched again.
    is_replaced: bool = False


def payload_of(response: Response) -> Payload:
    stated = (
        header_text(response.headers, name) for name in ("Content-Type", "Content-Disposition")
    )
    name, charset = _name_and_charset(*stated)
    modified = parse_date(header_text(response.headers, "Last-Modified"))
    # Only the request's address has a script's route.
    url = (response.request or response).url
    spooled = response.meta.get(meta.SPOOLED)
    source = Source(
        data=b"" if spooled else response.body,
        name=name or file_name(response.url),
        url=canonical(url) or url,
        media_type=media_type(response),
        charset=charset,
        modified=int(modified.timestamp()) if modified else 0,
    )
    return Payload(source, spooled)


class ConditionalMiddleware:
    """Sends the `validators` in a request's meta, on the hop to the address that gave them."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        # The cache would store a 304 as the page, and give it to runs that have no text for it.
        if crawler.settings.getbool("HTTPCACHE_ENABLED"):
            raise NotConfigured
        return cls()

    def process_request(self, request: Request) -> None:
        known = request.meta.get(meta.VALIDATORS)
        if known and known.url == canonical(request.url):
            stated = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified}
            request.headers.update({name: value for name, value in stated.items() if value})
            request.meta["handle_httpstatus_list"] = [304]


@lru_cache(maxsize=100)
def _name_and_charset(content_type: str, disposition: str) -> tuple[str, str]:
    headers = Message()
    headers["Content-Type"] = " ".join(content_type.split())
    headers["Content-Disposition"] = " ".join(disposition.split())
    return headers.get_filename(""), headers.get_content_charset("")
