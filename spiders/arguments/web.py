"""Arguments of the spiders that use the web."""

import re
import sys
from base64 import b64encode
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

from pydantic import Field, InstanceOf, field_validator, model_validator

from ...crawler.extraction.extractor import Render
from ...crawler.policy.access import Access
from ...crawler.policy.credentials import Login, SavedSession
from ...crawler.policy.hosts import HostPolicy, PrivateAddresses, is_under, normal_domain
from ...crawler.policy.urls import host_of, origin
from ...formats.errors import ErrorCode
from ...formats.text.decoding import decode
from .common import Arguments, CommaList, Duration, Selector, Size, read_text
from .sign_in import json_argument, parse_login, read_cookies
from .url_list import NamedUrl, parse_named_url, parse_url_list

_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]")


class WebArguments(Arguments):
    url: str | list[str] | None = Field(None, repr=False, description="One URL")
    urls: str | None = Field(None, description="A file with one URL a line; - for standard input")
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
    max_response_size: Size = Field(5_000_000, description="Bytes, or 5MB; after decompression too")
    render: Render = Field("auto", description="Use a browser: auto (where needed), never, always")
    wait_for: Selector | None = Field(None, description="Render, and wait for this CSS selector")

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

    def access(self) -> Access:
        urls = [named.url for named in self.named_urls if not named.problem]
        headers: dict[str, Mapping[str, str]] = dict.fromkeys(map(origin, urls), self.headers)
        for named in self.named_urls:
            if named.credentials:
                basic = {"Authorization": f"Basic {b64encode(named.credentials).decode()}"}
                headers[origin(named.url)] = basic | self.headers
        sign_in_pages = {self.login.url} if self.login else set()
        hosts = HostPolicy(
            allowed=set(self.allowed_domains) or None,
            blocked=frozenset(self.blocked_domains),
            private_addresses=self.private_addresses,
            named_hosts=frozenset(map(host_of, (*urls, *sign_in_pages))),
            named_domains=frozenset(self.allowed_domains),
        )
        return Access(
            hosts,
            headers,
            self.max_response_size,
            saved_session=self.cookies or SavedSession(),
            signed_in_domains=self._signed_in_domains(set(map(host_of, urls))),
            sign_in_pages=sign_in_pages,
            logged_in=self.logged_in or "",
        )

    def _signed_in_domains(self, named_hosts: set[str]) -> set[str]:
        saved = self.cookies or SavedSession()
        hosts = {cookie.domain for cookie in saved.cookies} | set(map(host_of, saved.local_storage))
        if self.login:
            hosts.add(host_of(self.login.url))
        domains = {host.removeprefix("www.") for host in hosts}
        # They are for a single sign-on service, which the named sites then rely on.
        if domains and not any(is_under(host, domains) for host in named_hosts):
            domains |= {host.removeprefix("www.") for host in named_hosts}
        return domains

    def settings(self) -> dict[str, Any]:
        """The Scrapy settings that the given arguments stand for."""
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
        return self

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
