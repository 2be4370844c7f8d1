"""What the user gives to sign in with, and how a sign-in page is known by its URL.

No repr shows a secret.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from urllib.parse import unquote, urlsplit

from ...corpus.urls import host_of, origin, query_pairs
from ..download.hosts import is_under
from ..links.words import ALL_SIGN_IN, is_return_parameter, keyword_of

_ANY_ENDING = re.compile(r"\.\w{2,6}$")

# Any header but these may be a key.
_NOT_CREDENTIALS = ("Accept", "User-Agent", "Referer", "From", "Dnt", "Cache-Control", "Pragma")


@dataclass(frozen=True, repr=False)
class Login:
    # The page with the password form.
    url: str
    # By a field's name, or a CSS selector.
    fields: Mapping[str, str]

    @property
    def page(self) -> str:
        """Return the URL as messages name it: without its query, which may hold a ticket."""
        return self.url.partition("?")[0]


@dataclass(frozen=True, repr=False)
class SavedCookie:
    name: str
    value: str
    # Without a leading dot.
    domain: str
    includes_subdomains: bool = False
    path: str = "/"
    is_secure: bool = False
    is_http_only: bool = False
    # Unix time; None if it lasts as long as the browser is open.
    expires: int | None = None


@dataclass(frozen=True, repr=False)
class Storage:
    """What a browser holds for one origin in `localStorage` and `sessionStorage`."""

    local: Mapping[str, str] = field(default_factory=dict)
    session: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, repr=False)
class SavedSession:
    cookies: Sequence[SavedCookie] = ()
    # By origin, then by name.
    local_storage: Mapping[str, Mapping[str, str]] = field(default_factory=dict)


@dataclass(frozen=True, repr=False)
class Credentials:
    """What the run signs in with, and where."""

    headers_by_origin: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    saved_session: SavedSession = field(default_factory=SavedSession)
    # Where `cookies` or `login` signs the run in, subdomains included. `Session` adds to these.
    signed_in_domains: set[str] = field(default_factory=set)
    # The URLs of the form that `login` names. `FormLogin` adds the one that it redirects to.
    sign_in_pages: set[str] = field(default_factory=set)
    # Those of them that ask only for a name, and so have no password field to be known by.
    name_pages: set[str] = field(default_factory=set)
    # A CSS selector that every signed-in page matches.
    logged_in: str = ""

    @property
    def has_session(self) -> bool:
        """True if `cookies` or `login` was given."""
        return bool(self.signed_in_domains)

    @property
    def has_secrets(self) -> bool:
        """True if there is a session, or a header that may be a key."""
        return self.has_session or any(map(self.is_signed_in, self.headers_by_origin))

    def outline(self, user_agent: str) -> str:
        """Hash whether the run has a session, and its headers, but no value that may be a key."""
        headers = {
            (name.title(), "" if may_be_key(name) else value)
            for each in self.headers_by_origin.values()
            for name, value in each.items()
        }
        described = ascii((self.has_session, sorted(headers), user_agent))
        return blake2b(described.encode(), digest_size=12).hexdigest()

    def headers_for(self, url: str) -> Mapping[str, str]:
        """Return the user's headers for a named origin, or for its host upgraded to https."""
        named = origin(url)
        if named not in self.headers_by_origin and named.startswith("https://"):
            named = named.replace("https", "http", 1) if named.count(":") == 1 else named
        return self.headers_by_origin.get(named, {})

    def is_signed_in(self, url: str) -> bool:
        if self.signed_in_domains and is_under(host_of(url), self.signed_in_domains):
            return True
        return any(map(may_be_key, self.headers_for(url)))

    def is_sign_in_page(self, url: str) -> bool:
        """True if the URL looks like one. It may also be a page about signing in."""
        return looks_like_sign_in(url) or any(
            is_same_page(url, page) for page in self.sign_in_pages
        )

    def is_sent_to_form(self, requested: str, url: str) -> bool:
        """True if a request for another page has ended at one that asks for the account's name."""

        def is_form(address: str, page: str) -> bool:
            routes = [urlsplit(each).fragment.partition("?")[0] for each in (address, page)]
            return is_same_page(address, page) and routes[0] == routes[1]

        return any(is_form(url, page) and not is_form(requested, page) for page in self.name_pages)

    def logged_in_selector(self, url: str) -> str:
        """Return `logged_in`, unless the run has credentials and they are for other sites."""
        applies = self.logged_in and (self.is_signed_in(url) or not self.has_secrets)
        return self.logged_in if applies else ""


def may_be_key(header_name: str) -> bool:
    return not header_name.title().startswith(_NOT_CREDENTIALS)


def looks_like_sign_in(url: str) -> bool:
    """True for `/users/sign_in` and `?do=login`, but also for a manual's `/commands/login`."""
    parts = urlsplit(url)
    steps = [step for step in unquote(f"{parts.path}/{parts.fragment}").split("/") if step]
    values = [value for name, value in query_pairs(parts.query) if not is_return_parameter(name)]
    names = (_ANY_ENDING.sub("", name).rpartition(":")[2] for name in (*steps[-2:], *values))
    return not ALL_SIGN_IN.isdisjoint(map(keyword_of, names))


def has_return_url(url: str) -> bool:
    """True if the URL says where to send its reader afterwards, as `?next=/a` does."""
    return any(is_return_parameter(name) for name, _ in query_pairs(urlsplit(url).query))


def leads_back_to(url: str, page: str) -> bool:
    """True if the URL's return parameter names that page, as a login redirect's does."""
    targets = (
        value for name, value in query_pairs(urlsplit(url).query) if is_return_parameter(name)
    )
    path = unquote(urlsplit(page).path)
    return any(unquote(target).partition("?")[0].endswith(path) for target in targets)


def is_same_page(url: str, page: str) -> bool:
    """True if the URL is `page`, with any return parameter and any further parameters."""
    one, other = urlsplit(url), urlsplit(page)
    if (one.netloc, one.path.rstrip("/")) != (other.netloc, other.path.rstrip("/")):
        return False
    given, needed = (
        {pair for pair in query_pairs(parts.query) if not is_return_parameter(pair[0])}
        for parts in (one, other)
    )
    # Where one script serves a whole site, its bare address is a page of its own.
    return needed <= given if needed else not given or has_return_url(url)
