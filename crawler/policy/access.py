"""The terms on which a run uses the web."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from .actions import Effect, effect_of
from .hosts import HostPolicy
from .links import Mark
from .scope import Scope
from .urls import origin

# Any other header may be a key.
_NOT_CREDENTIALS = ("Accept", "User-Agent", "Referer", "From", "Dnt", "Cache-Control", "Pragma")
ACTING = "links that act (sign out, delete, vote)"
MAYBE_ACTING = "links that might act for a signed-in user (name one in urls to take it)"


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

    def headers_for(self, url: str) -> Mapping[str, str]:
        """The user's headers go to the named origins, and to the same hosts upgraded to https."""
        named = origin(url)
        if named not in self.headers_by_origin and named.startswith("https://"):
            named = named.replace("https", "http", 1) if named.count(":") == 1 else named
        return self.headers_by_origin.get(named, {})

    def is_signed_in(self, url: str) -> bool:
        return any(not name.title().startswith(_NOT_CREDENTIALS) for name in self.headers_for(url))

    def check_effect(self, url: str, mark: Mark = Mark.NONE) -> str | None:
        """Why a link that the user did not name must not be requested."""
        effect = effect_of(url, mark)
        if effect is Effect.CERTAIN:
            return ACTING
        return MAYBE_ACTING if effect is Effect.POSSIBLE and self.is_signed_in(url) else None
