"""The terms on which a run uses the web."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from .actions import Effect, effect_of
from .hosts import HostPolicy
from .links import Mark
from .reasons import Skip
from .scope import Scope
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

    def hosts_for_resources(self) -> HostPolicy:
        """A harvest's default scope limits its records, not where their scripts come from."""
        return replace(self.hosts, allowed=None) if self.follows_start else self.hosts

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
        return any(not name.title().startswith(_NOT_CREDENTIALS) for name in self.headers_for(url))

    def check_effect(
        self, url: str, mark: Mark = Mark.NONE, is_redirect: bool = False
    ) -> Skip | None:
        """Why a link that the user did not name must not be requested."""
        # A server signs the address of a download or a sign-in page that it redirects to.
        effect = effect_of(url, mark, heeds_tokens=not is_redirect)
        if effect is Effect.CERTAIN:
            return Skip.ACTS
        return Skip.MIGHT_ACT if effect is Effect.POSSIBLE and self.is_signed_in(url) else None
