"""What a response's headers say about its body."""

from typing import NamedTuple

from scrapy.http import Headers, Response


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
