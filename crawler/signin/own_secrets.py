"""Learn the values of the run's own cookies and headers, and keep them out of the log."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Self
from urllib.parse import unquote

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from .. import meta
from ..components import Resources, shared
from ..download.hosts import is_under
from .credentials import Credentials, may_be_key
from .secrets import Redactor, looks_random

# A site may set a new value with each response, and every page is searched for each.
_MOST_LEARNED = 200

_SURE_NAME = re.compile(r"token|secret|csrf|xsrf|jwt|sess(?:ion)?(?:.?id)?$|authorization", re.I)
_LIKELY_NAME = re.compile(r"sess|sid|auth|key|ticket|login|logged|remember|nonce|pass", re.I)
_ORDINARY_NAME = re.compile(
    r"last|recent|view|visit|histor|article|post|page|product|item|return|redirect|path|url"
    r"|name|user(?:.?id)?$|author|mail|lang|locale|theme|version|time|date|expir|keyword",
    re.I,
)
_ADDRESS = re.compile(r"https?://.*|/[a-z0-9/._-]*(?:\?.*)?|[\w.+-]+@[\w.-]+")
_PIECE = re.compile(r"[\w+/-]{16,}")


class Secrets:
    """The values that must not be stored: those that the user gave, and the latest cookies."""

    def __init__(self, credentials: Credentials, hosts: Iterable[str]) -> None:
        saved, hosts = credentials.saved_session, list(hosts)
        given = [pair for items in saved.local_storage.values() for pair in items.items()]
        given += [
            (cookie.name, cookie.value)
            for cookie in saved.cookies
            if any(is_under(host, [cookie.domain]) for host in hosts)
        ]
        for headers in credentials.headers_by_origin.values():
            given += [
                pair for pair in headers.items() if pair[0] != "Cookie" and may_be_key(pair[0])
            ]
            given += _cookies(headers.get("Cookie", ""))
        self._given = {secret for pair in given for secret in secrets_in(*pair)}
        # The names of cookies by their values, the most recently used last.
        self._names: dict[str, str] = {}
        self._ordinary: set[str] = set()
        self._update()

    def learn(self, name: str, value: str, asked_for: str = "") -> None:
        """Note a cookie. `asked_for` is the URL that was requested, if the answer has set it."""
        if value in self._names:
            self._names[value] = self._names.pop(value)
        elif value in self._ordinary or not secrets_in(name, value):
            return
        elif unquote(value) in unquote(asked_for) and not _is_named_as_secret(name):
            # The site only remembers what we have asked for.
            self._ordinary.add(value)
        else:
            self._names[value] = name
            if len(self._names) > _MOST_LEARNED:
                del self._names[next(iter(self._names))]
            self._update()

    def renewed(self, url: str, cookies: dict[str, str]) -> str:
        """Return the URL with these cookies' values in place of their earlier ones."""
        for value, name in self._names.items():
            if value in url and secrets_in(name, cookies.get(name, "")):
                url = url.replace(value, cookies[name])
        return url

    def _update(self) -> None:
        learned = (each for value, name in self._names.items() for each in secrets_in(name, value))
        # A whole value is replaced before its pieces are.
        self.redactor = Redactor(tuple(sorted({*self._given, *learned}, key=len, reverse=True)))


class SecretsMiddleware:
    """Learns the cookies that are sent and set, and redacts the log while the crawl runs."""

    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls(shared(crawler, Secrets))
        for handler in logging.getLogger().handlers:
            handler.addFilter(middleware._redact)
            shared(crawler, Resources).callback(handler.removeFilter, middleware._redact)
        return middleware

    def process_request(self, request: Request) -> Request | None:
        if not (header := request.headers.get("Cookie")):
            return None
        cookies = _cookies(header.decode("latin-1"))
        for name, value in cookies:
            self._secrets.learn(name, value)
        # A link repeats the session that its page was read in, which may have been renewed since.
        if request.meta.get(meta.IS_REVEALED) and "redirect_urls" not in request.meta:
            url = self._secrets.renewed(request.url, dict(cookies))
            return request.replace(url=url) if url != request.url else None
        return None

    def process_response(self, request: Request, response: Response) -> Response:
        for line in response.headers.getlist("Set-Cookie"):
            asked_for = request.meta.get("redirect_urls", [request.url])[0]
            for name, value in _cookies(line.decode("latin-1"))[:1]:
                self._secrets.learn(name, value, asked_for)
        return response

    def _redact(self, record: logging.LogRecord) -> bool:
        redact = self._secrets.redactor.text
        # The handler reports a message whose arguments do not fit it.
        with suppress(TypeError, ValueError, KeyError):
            record.msg, record.args = redact(record.getMessage()), ()
        if record.exc_info:
            record.exc_text = redact(logging.Formatter().formatException(record.exc_info))
        return True


@lru_cache(maxsize=1000)
def secrets_in(name: str, value: str) -> tuple[str, ...]:
    """Return what is secret in a cookie, a header or a browser's stored item.

    That is nothing for `theme=dark`, and for `Bearer 9f86d081884c7d65` also the token by itself.
    """
    value = unquote(value).strip('"')
    if len(value) < 8 or _ADDRESS.fullmatch(value):
        return ()
    if value.startswith("{"):
        return tuple(_secrets_in_json(value))
    if _is_named_as_secret(name):
        value = re.sub(r"^[A-Za-z]+ (?=\S{8,}$)", "", value)
        is_word = len(value) < 16 and not (re.search(r"\d", value) or looks_random(value))
        return () if is_word else (value, *filter(looks_random, _PIECE.findall(value)))
    is_random = len(value) >= 12 and " " not in value and looks_random(value)
    return (value,) if is_random and not _ORDINARY_NAME.search(name) else ()


def _secrets_in_json(text: str) -> Iterator[str]:
    for name, value in re.findall(r'"([\w.-]+)"\s*:\s*"([^"{]+)"', text.replace("\\", "")):
        if _is_named_as_secret(name):
            yield from secrets_in(name, value)


def _is_named_as_secret(name: str) -> bool:
    is_likely = _LIKELY_NAME.search(name) and not _ORDINARY_NAME.search(name)
    return bool(is_likely or _SURE_NAME.search(name))


def _cookies(header: str) -> list[tuple[str, str]]:
    pairs = (pair.partition("=") for pair in header.split(";"))
    return [(name.strip(), value.strip()) for name, _, value in pairs]
