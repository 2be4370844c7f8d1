"""A response, in the form in which a worker reads it."""

from dataclasses import dataclass
from email.message import Message
from functools import lru_cache

from scrapy import Request
from scrapy.http import Response

from ...formats.source import Source
from ...formats.text.dates import parse_date
from .. import meta
from ..http.responses import header_text, media_type
from ..policy.urls import canonical, file_name
from .payloads import Payload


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
