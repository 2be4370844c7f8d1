"""What a response's headers say about its body."""

from email.message import Message
from functools import lru_cache

from scrapy.http import Headers, Response

from ..formats.dates import parse_date
from ..formats.source import Source
from .capture import Validators
from .policy.urls import canonical, file_name
from .workers.jobs import Payload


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


@lru_cache(maxsize=100)
def _name_and_charset(content_type: str, disposition: str) -> tuple[str, str]:
    headers = Message()
    headers["Content-Type"] = " ".join(content_type.split())
    headers["Content-Disposition"] = " ".join(disposition.split())
    return headers.get_filename(""), headers.get_content_charset("")


def payload_of(response: Response) -> Payload:
    stated = (
        header_text(response.headers, name) for name in ("Content-Type", "Content-Disposition")
    )
    name, charset = _name_and_charset(*stated)
    modified = parse_date(header_text(response.headers, "Last-Modified"))
    # Only the request's address has a script's route.
    url = (response.request or response).url
    spooled = response.meta.get("spooled")
    source = Source(
        data=b"" if spooled else response.body,
        name=name or file_name(response.url),
        url=canonical(url) or url,
        media_type=media_type(response),
        charset=charset,
        modified=int(modified.timestamp()) if modified else 0,
    )
    return Payload(source, spooled)
