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
from ..links.words import words_of
from .credentials import Credentials, may_be_key
from .secrets import Redactor, is_random_key, looks_random
from .session import first_url

# A site may set a new value with each response, and every page is searched for each.
_MOST_LEARNED = 200

_SURE_NAME = re.compile(
    r"token|secret|csrf|xsrf|jwt|sess(?:ion)?(?:.?id)?$|authorization|passw(?:or)?d$"
    r"|(?:api|app|auth|access|private|subscription).?key|^x-(?:auth|key)$",
    re.I,
)
_LIKELY_NAME = re.compile(
    r"sess|sid(?!e)|auth(?!or)|key(?!word)|ticket|login|logged|remember|nonce|pass", re.I
)
# A word of a name, or several run together, as in `lastvisit`.
_ORDINARY_WORD = re.compile(
    r"(?:(?:last|recent|view|visit|visitor|history|article|post|page|product|item|return|redirect"
    r"|path|url|name|user|author|e?mail|lang|language|locale|theme|version|time|timestamp|timezone"
    r"|date|expir(?:e|y|ation)|keyword|current|doc|document|tenant|workspace)(?:s|ed|ly|id)?)+\d*"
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
        keys: set[str] = set()
        for headers in credentials.headers_by_origin.values():
            for name, value in headers.items():
                if name == "Cookie":
                    given += _cookies(value)
                elif may_be_key(name):
                    keys.update(secrets_in(name, value, is_header=True))
        self._given, self._keys = [pair for pair in given if secrets_in(*pair)], keys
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
        elif unquote(value) in unquote(asked_for) and not is_named_as_secret(name):
            # The site only remembers what we have asked for.
            self._ordinary.add(value)
        else:
            self._names[value] = name
            if len(self._names) > _MOST_LEARNED:
                del self._names[next(iter(self._names))]
            self._update()

    def keep(self, items: Iterable[tuple[str, str]]) -> None:
        """Note what a sign-in has stored in the browser. Unlike a cookie, it is never forgotten."""
        self._given += [pair for pair in items if secrets_in(*pair)]
        self._update()

    def renewed(self, url: str, cookies: dict[str, str]) -> str:
        """Return the URL with these cookies' values in place of their earlier ones."""
        for value, name in self._names.items():
            if (
                value in url
                and is_named_as_secret(name)
                and secrets_in(name, cookies.get(name, ""))
            ):
                url = url.replace(value, cookies[name])
        return url

    def _update(self) -> None:
        pairs = [*self._given, *((name, value) for value, name in self._names.items())]
        values = self._keys.union(*(secrets_in(*pair) for pair in pairs))
        named = self._keys.union(
            *(secrets_in(*pair) for pair in pairs if is_named_as_secret(pair[0]))
        )
        # A whole value is replaced before its pieces are.
        self.redactor = Redactor(
            tuple(sorted(values, key=len, reverse=True)), frozenset(values - named)
        )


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
            for name, value in _cookies(line.decode("latin-1"))[:1]:
                self._secrets.learn(name, value, first_url(request))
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
def secrets_in(name: str, value: str, is_header: bool = False) -> tuple[str, ...]:
    """Return what is secret in a cookie, a header or a browser's stored item.

    That is nothing for `theme=dark`, and for `Bearer 9f86d081884c7d65` also the token by itself.
    """
    value = unquote(value).strip('"')
    is_sure, is_likely = _SURE_NAME.search(name), _LIKELY_NAME.search(name)
    # The user has given it as a key, whatever it looks like.
    is_key = is_header and is_sure
    if len(value) < 8 or (_ADDRESS.fullmatch(value) and not is_key):
        return ()
    if value.startswith("{"):
        return (*([value] if is_key else []), *_secrets_in_json(value))
    if not (is_sure or is_likely):
        is_random = len(value) >= 12 and " " not in value and looks_random(value)
        return (value,) if is_random and not _is_ordinary(name) else ()
    value = re.sub(r"^[A-Za-z]+ (?=\S{8,}$)", "", value)
    if is_sure:
        is_secret = is_key or len(value) >= 16 or re.search(r"\d", value)
    else:
        is_secret = re.search(r"\d{9}", value) and not _is_ordinary(name)
    if not (is_secret or is_random_key(value)):
        return ()
    return value, *filter(looks_random, _PIECE.findall(value))


def _secrets_in_json(text: str) -> Iterator[str]:
    for name, value in re.findall(r'"([\w.-]+)"\s*:\s*"([^"{]+)"', text.replace("\\", "")):
        if is_named_as_secret(name):
            yield from secrets_in(name, value)


@lru_cache(maxsize=1000)
def is_named_as_secret(name: str) -> bool:
    # In `doc_key`, the key is a document's.
    rest = name.lower().replace("key", "") if _is_ordinary(name) else name
    return bool(_SURE_NAME.search(name) or _LIKELY_NAME.search(rest))


def _is_ordinary(name: str) -> bool:
    # `user` also begins the names of sessions, as in `user_credentials`.
    words = words_of(re.sub(r"user(?!(?:.?id)?$)", " ", name, flags=re.I))
    return any(map(_ORDINARY_WORD.fullmatch, words))


def _cookies(header: str) -> list[tuple[str, str]]:
    pairs = (pair.partition("=") for pair in header.split(";"))
    return [(name.strip(), value.strip()) for name, _, value in pairs]
