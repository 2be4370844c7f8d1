"""The arguments of the spiders that use the web. No message repeats a secret."""

import json
import re
import sys
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self
from urllib.parse import unquote_to_bytes

from pydantic import Field, InstanceOf, field_validator, model_validator

from ..corpus.records import Problem, new_problem
from ..corpus.urls import host_of, origin, parse_url, request_url
from ..crawler.download.hosts import (
    HostPolicy,
    PrivateAddresses,
    check_scheme,
    is_localhost,
    is_under,
    normal_domain,
)
from ..crawler.download.size import SizeLimits
from ..crawler.signin.cookie_files import parse_cookies
from ..crawler.signin.credentials import Credentials, Login, SavedSession
from ..crawler.workers.extractor import Render
from ..formats.errors import ErrorCode
from ..formats.loading import checked_option
from ..formats.text.characters import printable
from ..formats.text.decoding import decode
from .arguments import Arguments, CommaList, Duration, Selector, Size, read_text
from .url_files import BARE_HOST, url_cells

_LOGIN_SHAPE = 'write {"url": "https://example.com/login", "fields": {"name": "value"}}'
DEFAULT_RESPONSE_SIZE = 5_000_000
EXPAND_HELP = 'auto: press a list\'s "more" control, and scroll; never; or CSS for the control'

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.I)
_CREDENTIALS = re.compile(r"^([^/?#]*//)?[^/?#]*@")

_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class NamedUrl:
    # As the user typed it, without any password.
    given: str
    url: str = ""
    userinfo: bytes = field(default=b"", repr=False)
    problem: Problem | None = None


def parse_named_url(text: str) -> NamedUrl:
    """Parse a URL as people type it: with spaces around it, or with no scheme."""
    text = printable(text).strip()
    given = _CREDENTIALS.sub(r"\1", text)
    try:
        url = parse_url(_with_scheme(text))
    except ValueError:
        # A password with a slash in it is one reason for a URL not to parse.
        given = re.sub(r"//.*@", "//", given)
        message = f"{given!r} is not a URL. Write one like https://example.com/page."
        return NamedUrl(given, problem=new_problem(ErrorCode.INVALID_URL, message))
    has_userinfo = url.username or url.password
    userinfo = unquote_to_bytes(f"{url.username}:{url.password}") if has_userinfo else b""
    address = request_url(url)
    return NamedUrl(given, address, userinfo, check_scheme(address))


def parse_url_list(text: str) -> list[NamedUrl]:
    """Parse a list of URLs, or a table's column of them, without comments and headers."""
    return list(map(parse_named_url, url_cells(text)))


class WebArguments(Arguments):
    url: str | list[str] | None = Field(None, repr=False, description="One URL")
    urls: str | None = Field(None, description="A list or CSV file of URLs; - for standard input")
    headers: dict[str, str] = Field(
        {}, repr=False, description="JSON object, or @file; sent to the named URLs' origins only"
    )
    cookies: InstanceOf[SavedSession] | None = Field(
        None, repr=False, description="A cookies.txt, or Playwright's storage state"
    )
    login: InstanceOf[Login] | None = Field(
        None, repr=False, description='@file, or JSON: {"url": …, "fields": {"name": "value"}}'
    )
    logged_in: Selector | None = Field(
        None, description="A CSS selector that every signed-in page matches"
    )
    user_agent: str | None = Field(None, description="Instead of sitesheaf/<version>")
    timeout: Duration = Field(
        30, description="Limit for a request, unless its body keeps coming: 30s, 1m"
    )
    retries: int = Field(2, ge=0, description="Further tries after a transient failure")
    allowed_domains: CommaList = Field([], description="Only these hosts and their subdomains")
    blocked_domains: CommaList = Field([], description="Never these hosts or their subdomains")
    private_addresses: PrivateAddresses = Field(
        "named", description="Reach private addresses: only those you named, never, or always"
    )
    max_response_size: Size = Field(
        DEFAULT_RESPONSE_SIZE, description="Bytes, or 5MB; after decompression too"
    )
    render: Render = Field("auto", description="Use a browser: auto (where needed), never, always")
    wait_for: Selector | None = Field(None, description="Render, and wait for this CSS selector")
    expand: str = Field("never", description=EXPAND_HELP)

    @cached_property
    def named_urls(self) -> list[NamedUrl]:
        given = [self.url] if isinstance(self.url, str) else self.url or []
        named = list(map(parse_named_url, given))
        for problem in (each.problem for each in named):
            if problem and problem["code"] == ErrorCode.INVALID_URL:
                raise ValueError(f"argument url: {problem['message']}")
        if self.urls is not None:
            try:
                text = decode(sys.stdin.buffer.read()) if self.urls == "-" else read_text(self.urls)
                named += parse_url_list(text)
            except ValueError as error:
                is_url = "://" in self.urls
                reason = "it takes a file of URLs; for one URL use url" if is_url else error
                raise ValueError(f"argument urls: {reason}") from None
        return named

    @property
    def valid_urls(self) -> list[str]:
        return [named.url for named in self.named_urls if not named.problem]

    def hosts(self) -> HostPolicy:
        sign_in_host = host_of(self.login.url) if self.login else None
        return HostPolicy(
            allowed=set(self.allowed_domains) or None,
            private_addresses=self.private_addresses,
            blocked=frozenset(self.blocked_domains),
            named_hosts=frozenset(filter(None, (*map(host_of, self.valid_urls), sign_in_host))),
            named_domains=frozenset(self.allowed_domains),
            sign_in_host=sign_in_host,
        )

    def size_limits(self) -> SizeLimits:
        return SizeLimits(self.max_response_size)

    def credentials(self) -> Credentials:
        urls = self.valid_urls
        headers: dict[str, Mapping[str, str]] = dict.fromkeys(map(origin, urls), self.headers)
        for named in self.named_urls:
            if named.userinfo:
                basic = {"Authorization": f"Basic {b64encode(named.userinfo).decode()}"}
                headers[origin(named.url)] = basic | self.headers
        return Credentials(
            headers,
            saved_session=self.cookies or SavedSession(),
            signed_in_domains=self._signed_in_domains(set(map(host_of, urls))),
            sign_in_pages={self.login.url} if self.login else set(),
            logged_in=self.logged_in or "",
        )

    def _signed_in_domains(self, named_hosts: set[str]) -> set[str]:
        saved = self.cookies or SavedSession()
        hosts = {cookie.domain for cookie in saved.cookies} | set(map(host_of, saved.local_storage))
        if self.login:
            hosts.add(host_of(self.login.url))
        domains = {host.removeprefix("www.") for host in hosts}
        # If none covers a named site, they are for a single sign-on service that the sites use.
        if domains and not any(is_under(host, domains) for host in named_hosts):
            domains |= {host.removeprefix("www.") for host in named_hosts}
        return domains

    def settings(self) -> dict[str, Any]:
        """Return the Scrapy settings that the given arguments stand for."""
        names = {
            "timeout": "DOWNLOAD_TIMEOUT",
            "retries": "RETRY_TIMES",
            "user_agent": "USER_AGENT",
        }
        return {names[name]: getattr(self, name) for name in self.model_fields_set & set(names)}

    @model_validator(mode="after")
    def _has_urls(self) -> Self:
        if not self.named_urls:
            raise ValueError("give a URL as url, or a file of them as urls")
        if self.wait_for and self.render == "never":
            raise ValueError("argument wait_for: it needs the browser that render=never forbids")
        if self.expand not in ("auto", "never") and self.render == "never":
            raise ValueError("argument expand: it needs the browser that render=never forbids")
        return self

    @field_validator("expand")
    @classmethod
    def _mode_or_selector(cls, given: str) -> str:
        if (mode := given.strip().lower()) in ("auto", "never"):
            return mode
        # As selectors, these would silently match nothing.
        if mode in ("always", "true", "false", "yes", "no", "on", "off", "all", "none"):
            raise ValueError(f"{given!r} is not valid; give auto, never or a CSS selector")
        return checked_option("content_selector", given)

    @field_validator("headers", mode="before")
    @classmethod
    def _parse_headers(cls, given: Any) -> dict[str, str]:
        given = json_argument(given, 'write {"Name": "value"}')
        if not isinstance(given, dict):
            raise ValueError('it must be a JSON object, as in {"Name": "value"}')
        for name, value in given.items():
            if not _HEADER_NAME.fullmatch(name):
                raise ValueError("a header's name holds a space or another forbidden character")
            if type(value) not in (str, int) or _CONTROL.search(str(value).strip()):
                raise ValueError(f"the value of {name} must be text on one line")
        return {name.title(): str(value).strip() for name, value in given.items()}

    @field_validator("cookies", mode="before")
    @classmethod
    def _read_cookies(cls, given: Any) -> SavedSession | None:
        return None if given is None else read_cookies(given)

    @field_validator("login", mode="before")
    @classmethod
    def _parse_login(cls, given: Any) -> Login | None:
        return None if given is None else parse_login(given)

    @field_validator("user_agent")
    @classmethod
    def _one_line(cls, agent: str) -> str:
        if not agent.strip() or _CONTROL.search(agent):
            raise ValueError("it must be text on one line")
        return agent

    @field_validator("allowed_domains", "blocked_domains")
    @classmethod
    def _normal_domains(cls, domains: list[str]) -> list[str]:
        return [normal_domain(domain) for domain in domains]


def json_argument(given: Any, shape: str) -> Any:
    """Parse an argument that is JSON, `@file`, or already a Python value."""
    if not isinstance(given, str):
        return given
    try:
        return json.loads(read_text(given[1:]) if given.startswith("@") else given)
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not JSON ({error}); {shape}") from None


def parse_login(given: Any) -> Login:
    login = json_argument(given, f"{_LOGIN_SHAPE}, or @ and a file's name")
    if not isinstance(login, dict) or login.keys() != {"url", "fields"}:
        raise ValueError(f"it needs url and fields, and nothing else; {_LOGIN_SHAPE}")
    page, fields = parse_named_url(str(login["url"])), login["fields"]
    if page.problem or page.userinfo:
        raise ValueError("its url must be an http or https address, with no password in it")
    if not isinstance(fields, dict) or not fields:
        raise ValueError(
            f"its fields must give the form's fields by name or selector; {_LOGIN_SHAPE}"
        )
    if any(type(value) not in (str, int) for value in fields.values()):
        raise ValueError("the value of each of its fields must be text, in quotes")
    return Login(page.url, {name: str(value) for name, value in fields.items()})


def read_cookies(path: Any) -> SavedSession:
    name = str(path).removeprefix("@")
    try:
        text = read_text(name)
    except ValueError:
        # It may be the cookies themselves, which the usual message would repeat.
        if "=" in name or "{" in name or "\t" in name:
            raise ValueError("it takes a file's name; a Cookie header goes in headers") from None
        raise
    saved = parse_cookies(text)
    if not (saved.cookies or saved.local_storage):
        raise ValueError(f"{name} holds no cookie; save them again while signed in")
    return saved


def _with_scheme(text: str) -> str:
    if _SCHEME.match(text) or not BARE_HOST.match(text):
        return text
    host = host_of(parse_url(f"http://{text}").href)
    is_local = is_localhost(host) or not re.search("[a-z]", host) or ":" in host
    return f"http://{text}" if is_local else f"https://{text}"
