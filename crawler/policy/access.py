"""The terms on which a run uses the web."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from .actions import Effect, effect_of
from .credentials import SavedSession
from .hosts import HostPolicy, is_under
from .links import Mark
from .reasons import Skip
from .scope import Scope
from .sign_in_urls import is_named_sign_in, is_same_page
from .urls import host_of, origin

# Any other header may be a key.
_NOT_CREDENTIALS = ("Accept", "User-Agent", "Referer", "From", "Dnt", "Cache-Control", "Pragma")


@dataclass
class Access:
    hosts: HostPolicy = field(default_factory=HostPolicy)
    headers_by_origin: Mapping[str, Mapping[str, str]] = field(default_factory=dict, repr=False)
    max_response_size: int = 5_000_000
    # None when documents share the pages' limit, as in the actions.
    max_document_size: int | None = None
    scope: Scope | None = None
    # Whether a host that a start URL redirects to becomes an allowed one.
    follows_start: bool = False
    saved_session: SavedSession = field(default_factory=SavedSession, repr=False)
    # Where `cookies` or `login` signs the run in, with their subdomains.
    signed_in_domains: set[str] = field(default_factory=set, repr=False)
    # The addresses of the form that `login` names.
    sign_in_pages: set[str] = field(default_factory=set, repr=False)
    # A CSS selector that every signed-in page matches.
    logged_in: str = ""

    @property
    def has_session(self) -> bool:
        """Whether `cookies` or `login` was given."""
        return bool(self.signed_in_domains)

    @property
    def has_credentials(self) -> bool:
        return self.has_session or any(map(self.is_signed_in, self.headers_by_origin))

    def hosts_for_resources(self) -> HostPolicy:
        """A harvest's default scope limits its records, not where their scripts come from."""
        return replace(self.hosts, allowed=None) if self.follows_start else self.hosts

    def hosts_for_signing_in(self) -> HostPolicy:
        """The user has named the form's host, even if no record may come from there."""
        hosts = self.hosts_for_resources()
        own = set(map(host_of, self.sign_in_pages))
        allowed = None if hosts.allowed is None else hosts.allowed | own
        return replace(hosts, allowed=allowed)

    def admit_start_host(self, url: str) -> None:
        """Take in a host that a start URL has led to, unless the user chose the hosts."""
        if self.follows_start and self.hosts.allowed is not None:
            self.hosts.allowed.add(host_of(url).removeprefix("www."))

    def headers_for(self, url: str) -> Mapping[str, str]:
        """The user's headers go to the named origins, and to the same hosts upgraded to https."""
        named = origin(url)
        if named not in self.headers_by_origin and named.startswith("https://"):
            named = named.replace("https", "http", 1) if named.count(":") == 1 else named
        return self.headers_by_origin.get(named, {})

    def is_signed_in(self, url: str) -> bool:
        if self.signed_in_domains and is_under(host_of(url), self.signed_in_domains):
            return True
        return any(not name.title().startswith(_NOT_CREDENTIALS) for name in self.headers_for(url))

    def is_sign_in_page(self, url: str) -> bool:
        """Going by its address alone, which may also be that of a page about signing in."""
        return is_named_sign_in(url) or any(is_same_page(url, page) for page in self.sign_in_pages)

    def selector_for(self, url: str) -> str:
        """`logged_in` says nothing about a run's other sites, at which it is not signed in."""
        applies = self.logged_in and (self.is_signed_in(url) or not self.has_credentials)
        return self.logged_in if applies else ""

    def check_effect(
        self, url: str, mark: Mark = Mark.NONE, is_redirect: bool = False
    ) -> Skip | None:
        """Why a link that the user did not name must not be requested."""
        # A server signs the address of a download or a sign-in page that it redirects to.
        effect = effect_of(url, mark, heeds_tokens=not is_redirect)
        if effect is Effect.CERTAIN:
            return Skip.ACTS
        return Skip.MIGHT_ACT if effect is Effect.POSSIBLE and self.is_signed_in(url) else None
