"""What the user gives to sign in with. None of it shows in a repr."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import unquote, urlsplit

from ...corpus.skips import Skip
from ...corpus.store.texts import Mark
from ...corpus.urls import host_of, origin, query_pairs
from ..download.hosts import HostPolicy, is_under
from ..links.actions import Effect, effect_of
from ..links.scope import Scope
from ..links.words import term_of, vocabulary

_SIGN_IN = vocabulary(
    """login logon signin userlogin wp-login servicelogin sso authorize authenticate auth
    anmelden anmeldung einloggen connexion se-connecter iniciar-sesión acceder entrar accedi
    inloggen aanmelden logga-in zaloguj logowanie přihlášení giriş
    вход войти 登录 ログイン 로그인"""
)
_RETURN_PARAMETER = re.compile(
    r"next|continue|destination|dest|goto|service|from|camefrom|samlrequest|osdestination|rd"
    r"|(?:return|redirect|back|callback)(?:to)?(?:ur[il])?"
)
_ANY_ENDING = re.compile(r"\.\w{2,6}$")

# Any other header may be a key.
_NOT_CREDENTIALS = ("Accept", "User-Agent", "Referer", "From", "Dnt", "Cache-Control", "Pragma")


@dataclass(frozen=True, repr=False)
class Login:
    # The page with the password form.
    url: str
    fields: Mapping[str, str]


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
class SavedSession:
    cookies: Sequence[SavedCookie] = ()
    # By origin, then by name.
    local_storage: Mapping[str, Mapping[str, str]] = field(default_factory=dict)


def is_named_sign_in(url: str) -> bool:
    """As `/users/sign_in` and `?do=login` are, but also a manual's `/commands/login`."""
    parts = urlsplit(url)
    steps = [step for step in unquote(f"{parts.path}/{parts.fragment}").split("/") if step]
    values = [value for name, value in query_pairs(parts.query) if not _is_return(name)]
    names = (_ANY_ENDING.sub("", name).rpartition(":")[2] for name in (*steps[-2:], *values))
    return not _SIGN_IN.isdisjoint(map(term_of, names))


def has_way_back(url: str) -> bool:
    """Whether it is told where to send its reader afterwards."""
    return any(_is_return(name) for name, _ in query_pairs(urlsplit(url).query))


def leads_back_to(url: str, page: str) -> bool:
    """Whether it is told to send its reader back to that page, as any wall before a page is."""
    ways = (value for name, value in query_pairs(urlsplit(url).query) if _is_return(name))
    path = unquote(urlsplit(page).path)
    return any(unquote(way).partition("?")[0].endswith(path) for way in ways)


def is_same_page(url: str, page: str) -> bool:
    """Whether it is `page`, with any way back and any further parameters."""
    one, other = urlsplit(url), urlsplit(page)
    if (one.netloc, one.path.rstrip("/")) != (other.netloc, other.path.rstrip("/")):
        return False
    given, needed = (
        {pair for pair in query_pairs(parts.query) if not _is_return(pair[0])}
        for parts in (one, other)
    )
    # Where one script serves a whole site, its bare address is a page of its own.
    return needed <= given if needed else not given or has_way_back(url)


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


def _is_return(name: str) -> bool:
    return bool(_RETURN_PARAMETER.fullmatch(term_of(name)))
