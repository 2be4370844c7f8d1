"""Note what a page loads, and decide whether all of it can be asked for again without a browser."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from hashlib import sha256
from typing import Any, NamedTuple, Self
from urllib.parse import unquote, urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from ...corpus.records import Problem
from ...corpus.store.observations import Validators
from ...corpus.store.renderings import Inputs, Load
from ...corpus.urls import host_of, origin, parse_url, query_pairs, request_url, without_session_id
from ...formats.errors import ErrorCode
from .. import meta
from ..components import shared
from ..download.responses import media_type, validators_of
from ..download.size import SizeLimits
from ..links.commands import signs_out
from ..links.patterns import address_of
from ..signin.cookies import Jar
from ..signin.credentials import Credentials, Storage
from ..signin.own_secrets import Secrets, is_named_as_secret, secrets_in
from ..signin.secrets import Redactor, is_random_key

# As Chromium names the kinds of request.
STATIC = ("Script", "Stylesheet")
_DATA = ("XHR", "Fetch", "Preflight")

# These are the same for every page, or are kept in another way.
_UNSTORED_HEADER = re.compile("User-Agent|Sec-.*|Cookie|Referer")
# Any other header may be a secret, or differ on each visit.
_STORED_HEADER = re.compile(
    "Accept(-Language)?|Origin|Cache-Control|Pragma|Content-Type|X-Requested-With"
    "|Access-Control-Request-.*"
)
# The headers of an answer that may change what a page shows.
_TELLING_HEADER = re.compile(rb"Content-Type|Location|Access-Control-Allow-.*")
# So may these, which say how long a list is, or how it goes on.
_PAGING_HEADER = re.compile(
    rb"Link|Content-Range|.*((total|count|pages?|cursor|next|more)\b|pagination).*", re.I
)
# A key is one long word, perhaps after a prefix, or is in several pieces, as a UUID is.
_KEYS = re.compile(r"[A-Za-z\d]{16,}"), re.compile(r"[\w-]{16,}", re.A)
_DATE_OR_WORD = re.compile(r"\d{4}(?:[-/.]\d\d?){1,2}|(?:\d\d?[-/.]){2}\d{4}|[A-Za-z\d]{5,}")
_REFUSED_HOST = (ErrorCode.DOMAIN_BLOCKED, ErrorCode.DOMAIN_NOT_ALLOWED, ErrorCode.PRIVATE_ADDRESS)
# In bytes.
_LARGEST_RECEIPT = 1000
_MOST_SEARCHED = 50_000_000


class Profile(NamedTuple):
    """What a page's scripts find in the browser, as they would in the user's."""

    cookies: Sequence[Any] = ()
    storage: Storage = Storage()

    @classmethod
    def at(cls, url: str, jar: Jar, credentials: Credentials) -> Self:
        saved = Storage(credentials.saved_session.local_storage.get(origin(url), {}))
        return cls(jar.for_browser(url), jar.storage.get(origin(url), saved))

    def without_secrets(self, redactor: Redactor) -> str:
        """Return what scripts can read of it, less the secrets, which each session has anew."""
        cookies = [(each["name"], each["value"]) for each in self.cookies if not each["httpOnly"]]
        items = [*cookies, *self.storage.local.items(), *self.storage.session.items()]
        shown = (
            (name, "" if is_named_as_secret(name) else redactor.text(value))
            for name, value in items
        )
        return json.dumps(sorted(shown))


@dataclass
class Exchange:
    """One of a page's requests."""

    # As the page's scripts know it.
    url: str
    # Without its outcome, until it is answered. None if it cannot be made again faithfully.
    load: Load | None
    is_data: bool
    # How many requests the page had made when it was answered; None until then.
    answered_after: int | None = None
    # Its answer is short, and does nothing unless a script reads it.
    is_receipt: bool = False


class Loads:
    """One page's requests. Once it has been taken, `inputs` is None unless all can be repeated."""

    def __init__(self, crawler: Crawler, url: str, document: bytes) -> None:
        self._url, self._document = url, document
        self._credentials, self._secrets = shared(crawler, Credentials), shared(crawler, Secrets)
        self.inputs: Inputs | None = None

    def begin(self, jar: Jar) -> None:
        """Start afresh, in the session of that jar."""
        self._jar, self.inputs = jar, None
        self.profile = Profile.at(self._url, jar, self._credentials)
        self._context = self.profile.without_secrets(self._secrets.redactor)
        self._exchanges: list[Exchange] = []
        # All that the page has been given. Whatever else is in an address, a script has made up.
        self._given = [self._document, unquote(self._url).encode(), self._context.encode()]
        # It has had content in a way that leaves no trace here.
        self.has_other_source = False

    def note_request(
        self, url: str, method: str, headers: Mapping[str, str], kind: str, is_own: bool
    ) -> Exchange:
        """Note a request as the page has made it. Unless `is_own`, it may be another page's."""
        stored, load = self._stored_headers(url, headers), None
        is_personal = kind not in STATIC and (
            self._has_own_cookie(headers.get("Cookie", "")) or self._may_hold_key(url)
        )
        is_doubtful = is_personal or self._is_made_up(url)
        if method in ("GET", "OPTIONS") and stored is not None and not is_doubtful:
            load = Load(url, "", Validators(), method, stored, headers.get("Referer", ""))
        self._exchanges.append(exchange := Exchange(url, load, is_own and kind in _DATA))
        return exchange

    def note_answer(self, exchange: Exchange, answer: Response | Problem) -> None:
        exchange.answered_after, load = len(self._exchanges), exchange.load
        if not isinstance(answer, Response):
            if answer["code"] in _REFUSED_HOST:
                # Whatever it was, it cannot matter until its host is allowed.
                load = Load(f"{origin(exchange.url)}/", "", method="OPTIONS")
            exchange.load = load and replace(load, outcome=answer["code"])
            return
        if sum(map(len, self._given)) < _MOST_SEARCHED:
            self._given += [answer.body, answer.headers.to_string()]
        is_own_site = host_of(exchange.url) == host_of(self._url)
        has_effect = "Location" in answer.headers or (
            is_own_site and "Set-Cookie" in answer.headers
        )
        exchange.is_receipt = len(answer.body) <= _LARGEST_RECEIPT and not has_effect
        if load and re.search(rb"referer|\*", b",".join(answer.headers.getlist("Vary")), re.I):
            load = replace(load, headers={**load.headers, "Referer": load.referer})
        exchange.load = load and answered(load, answer, self._credentials)

    def finish(self, read_urls: Collection[str] | None) -> None:
        """Set `inputs`. `read_urls` are those whose answers scripts have looked at, if known."""
        loads: dict[str, Load] = {}
        for exchange in self._exchanges:
            load = exchange.load
            if read_urls is not None and self._is_beacon(exchange, read_urls):
                continue
            if not (load and load.outcome) or holds_secret(load, self._secrets.redactor):
                return
            # Two answers to one request show that it changes by itself.
            request = ascii((load.method, load.url, load.headers))
            if loads.setdefault(request, load).outcome != load.outcome:
                return
        if not self.has_other_source:
            self.inputs = Inputs(self._context, list(loads.values()))

    def _is_beacon(self, exchange: Exchange, read_urls: Collection[str]) -> bool:
        """True if the page has neither read its answer, nor asked that server for data since."""
        later = self._exchanges[exchange.answered_after :]
        return (
            exchange.is_data
            and exchange.is_receipt
            and exchange.url not in read_urls
            and not any(
                each.url in read_urls and origin(each.url) == origin(exchange.url) for each in later
            )
        )

    def _stored_headers(self, url: str, headers: Mapping[str, str]) -> dict[str, str | None] | None:
        """Return the headers to send again, or None if a script has added one of its own."""
        tokens = {
            name.title(): value for name, value in self._jar.tokens.get(origin(url), {}).items()
        }
        stored: dict[str, str | None] = {}
        for name, value in headers.items():
            if _STORED_HEADER.fullmatch(name):
                stored[name] = value
            elif tokens.get(name) == value:
                stored[name] = None
            elif not _UNSTORED_HEADER.fullmatch(name):
                return None
        return stored

    def _has_own_cookie(self, header: str) -> bool:
        """True if a script has set a cookie that may choose the data, unlike a visitor's number."""
        known = {cookie.name for cookie in self._jar}
        pairs = (pair.strip().partition("=") for pair in header.split(";") if pair.strip())
        return any(
            name not in known and not self._has_new(re.findall(r"[A-Za-z\d]{9,}", value))
            for name, _, value in pairs
        )

    def _may_hold_key(self, url: str) -> bool:
        """True if a member's request may carry a key that the site has handed out, by any name."""
        found = (word for shape in _KEYS for word in shape.findall(unquote(url)))
        words = (re.sub("[-_]", "", word) for word in found if word not in unquote(self._url))
        return self._credentials.is_signed_in(self._url) and any(map(is_random_key, words))

    def _is_made_up(self, url: str) -> bool:
        """True if the address may hold the time or a random value, and be another tomorrow."""
        parts = urlsplit(url)
        address = unquote(f"{parts.path}?{parts.query}")
        values = " ".join(value for _, value in query_pairs(parts.query))
        numbered = [word for word in _DATE_OR_WORD.findall(address) if not word.isalpha()]
        words = numbered + _DATE_OR_WORD.findall(values)
        return date.today().isoformat() in address or self._has_new(words)

    def _has_new(self, words: list[str]) -> bool:
        return not all(any(word.encode() in text for text in self._given) for word in words)


def resource_request(
    crawler: Crawler, url: str, method: str, headers: Mapping[str, str], body: bytes = b""
) -> Request:
    """Return the downloader's request for something that a page loads."""
    sent = dict(headers)
    request_meta = {
        meta.IS_RESOURCE: True,
        "verbatim_url": True,
        meta.MAX_SIZE: shared(crawler, SizeLimits).page,
        "dont_obey_robotstxt": True,
        "dont_retry": method != "GET",
        meta.SCRIPT_COOKIES: sent.pop("Cookie", ""),
    }
    return Request(request_url(parse_url(url)), NO_CALLBACK, method, sent, body, meta=request_meta)


def would_sign_out(url: str, credentials: Credentials) -> bool:
    """True for what a page's script may ask for after some idle time, to end our session."""
    return credentials.is_signed_in(url) and signs_out(address_of(url))


def answered(load: Load, response: Response, credentials: Credentials) -> Load:
    """Return the load with this response's outcome and validators."""
    headers = sorted(response.headers.items())
    telling = [pair for pair in headers if _TELLING_HEADER.fullmatch(pair[0])]
    paging = [pair for pair in headers if _PAGING_HEADER.fullmatch(pair[0])]
    data = [*paging, *_readable_cookies(response)]
    outcome = digest(response.status, telling, data, sha256(response.body).hexdigest())
    # A member's JSON may have to show that the session works, which a 304 cannot.
    may_be_witness = "json" in media_type(response) and credentials.is_signed_in(load.url)
    # Validators vouch for the body alone, not for the data in its headers.
    is_conditional = response.status == 200 and not (data or may_be_witness)
    validators = validators_of(response) if is_conditional else Validators()
    return replace(load, outcome=outcome, validators=validators)


def _readable_cookies(response: Response) -> Iterator[tuple[str, str]]:
    """Yield the cookies that it sets for scripts, less the secrets, which each session has anew."""
    for line in response.headers.getlist("Set-Cookie"):
        pair, _, attributes = line.decode("latin-1").partition(";")
        name, _, value = pair.partition("=")
        is_secret = is_named_as_secret(name) or secrets_in(name, value)
        if not (is_secret or "httponly" in attributes.lower()):
            yield name, value


def holds_secret(load: Load, redactor: Redactor) -> bool:
    headers = json.dumps([load.headers, load.validators])
    return redactor.text(headers) != headers or any(
        without_session_id(redactor.url(url)) != url for url in (load.url, load.referer)
    )


def digest(*values: object) -> str:
    return sha256(ascii(values).encode()).hexdigest()[:32]
