"""Send the user's headers and cookies, and keep those that sites set."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from http.cookiejar import Cookie, DefaultCookiePolicy
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from ...corpus.urls import host_of, origin
from .. import meta
from ..components import shared
from ..download.hosts import is_localhost
from .credentials import Credentials, SavedCookie, Storage, may_be_key

if TYPE_CHECKING:
    from .scrapy_cookies import ScrapyCookies

# A browser ignores these attributes; the standard library drops the cookie that has them.
_IGNORED_ATTRIBUTE = re.compile(
    rb";\s*(?:max-age\s*(?:=(?!\s*-?\d+\s*(?:;|$))[^;]*)?|domain\s*=?\s*\.?\s*"
    rb"|(?:version|port)\s*(?:=[^;]*)?)(?=;|$)",
    re.I,
)


class Jar(CookieJar):
    """Scrapy's cookie jar, corrected where the standard library's departs from RFC 6265.

    It also holds the rest of a session that a browser has opened.
    """

    def __init__(self, saved: Iterable[SavedCookie] = ()) -> None:
        super().__init__(_Policy())
        # Both by origin: what the site's scripts stored, and the headers that they send it in.
        self.storage: dict[str, Storage] = {}
        self.tokens: dict[str, dict[str, str]] = {}
        self.add(saved)

    def add(self, saved: Iterable[SavedCookie]) -> None:
        for cookie in saved:
            self.set_cookie(_from_saved(cookie))

    def make_cookies(self, response: Response, request: Request) -> Sequence[Cookie]:
        headers = response.headers.getlist("Set-Cookie")
        lines = [_IGNORED_ATTRIBUTE.sub(b"", line) for line in headers]
        return super().make_cookies(Response(request.url, headers={"Set-Cookie": lines}), request)

    def set_cookie_if_ok(self, cookie: Cookie, request: Request) -> None:
        domain, host = cookie.domain.removeprefix("."), host_of(request.url)
        if cookie.domain_specified and _is_public_suffix(domain):
            if domain != host:
                return
            cookie.domain, cookie.domain_specified = _jar_name(host), False
        super().set_cookie_if_ok(cookie, request)

    def for_browser(self, url: str) -> list[dict[str, Any]]:
        """Return the cookies of the URL's host, in the form that Playwright takes."""
        host = host_of(url)
        return [
            {
                "name": cookie.name,
                "value": cookie.value or "",
                "domain": cookie.domain if cookie.domain_specified else host,
                "path": cookie.path,
                "secure": cookie.secure,
                "httpOnly": any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly"))),
            }
            for cookie in self
            if not cookie.is_expired() and _is_for(cookie, host)
        ]


class Jars(dict[Any, Jar]):
    """The jars, by the `cookiejar` key of a request's meta. Each starts with the saved cookies.

    A request that goes without the session has a jar itself as its key, which is not kept here.
    """

    def __init__(self, saved: Sequence[SavedCookie] = ()) -> None:
        self.saved = saved

    def __missing__(self, key: Any) -> Jar:
        return key if isinstance(key, Jar) else self.setdefault(key, Jar(self.saved))


class HeadersMiddleware:
    """Attaches the user's headers and the session's tokens hop by hop, each to its own origin."""

    def __init__(self, credentials: Credentials, jars: Jars) -> None:
        self._credentials, self._jars = credentials, jars

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(shared(crawler, Credentials), shared(crawler, Jars))

    def process_request(self, request: Request) -> None:
        # Guests are in no session, and a page's scripts send their token themselves.
        if (jar := self._jars.get(request.meta.get(meta.SESSION, 0))) is not None:
            is_by_script = request.meta.get(meta.IS_RESOURCE)
            for name, value in jar.tokens.get(origin(request.url), {}).items():
                if not is_by_script or (
                    name in request.headers and meta.IS_REPEATED in request.meta
                ):
                    request.headers[name] = value
        # A redirect starts with no headers, and a retry goes to the same origin.
        for name, value in self._credentials.headers_for(request.url).items():
            if request.meta.get(meta.IS_GUEST) and may_be_key(name):
                request.headers.pop(name, None)
            else:
                request.headers[name] = value


class CookiesMiddleware:
    """Merges three sources of cookies: the jar, a page's scripts, and the user's header.

    Scrapy's own middleware would drop the user's Cookie header. It is slow to import, so the first
    cookie loads it.
    """

    def __init__(self, crawler: Crawler, credentials: Credentials, jars: Jars) -> None:
        self._crawler, self._credentials, self.jars = crawler, credentials, jars

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        return cls(crawler, shared(crawler, Credentials), shared(crawler, Jars))

    def process_request(self, request: Request) -> None:
        has_own_jar = isinstance(request.meta.get("cookiejar"), Jar)
        if has_own_jar or request.meta.get(meta.IS_GUEST):
            # Each guest has its own jar, so that a link that signs one in does so for no other.
            if not has_own_jar:
                request.meta["cookiejar"] = Jar()
            self._scrapy_cookies.process_request(request)
            return
        by_scripts = request.meta.get(meta.SCRIPT_COOKIES, "")
        has_cookies = self.jars or self.jars.saved or request.cookies or by_scripts
        if not has_cookies or request.meta.get("dont_merge_cookies"):
            return
        self._scrapy_cookies.process_request(request)
        given = self._credentials.headers_for(request.url).get("Cookie", "")
        # The site's value wins, because it may have renewed the user's session.
        pairs = _pairs(request.headers.get("Cookie") or b"")
        for other in (by_scripts, given):
            taken = {pair.partition(b"=")[0] for pair in pairs}
            pairs[:0] = [p for p in _pairs(other.encode()) if p.partition(b"=")[0] not in taken]
        if pairs:
            request.headers["Cookie"] = b"; ".join(pairs)

    def process_response(self, request: Request, response: Response) -> Response:
        if "Set-Cookie" in response.headers:
            self._scrapy_cookies.process_response(request, response)
        return response

    @cached_property
    def _scrapy_cookies(self) -> "ScrapyCookies":
        from .scrapy_cookies import ScrapyCookies

        # COOKIES_DEBUG would write the user's session into the log.
        debug = (
            self._crawler.settings.getbool("COOKIES_DEBUG") and not self._credentials.has_secrets
        )
        return ScrapyCookies(self._crawler, self.jars, debug)


class _Policy(DefaultCookiePolicy):
    def return_ok_domain(self, cookie: Cookie, request: Any) -> bool:
        return _is_for(cookie, host_of(request.get_full_url()))

    def return_ok_secure(self, cookie: Cookie, request: Any) -> bool:
        """Count loopback as secure, as browsers and curl do."""
        host = host_of(request.get_full_url())
        is_secure = request.type == "https" or is_localhost(host) or host == "127.0.0.1"
        return is_secure or not cookie.secure


def _pairs(header: bytes) -> list[bytes]:
    return [pair.strip() for pair in header.split(b";") if pair.strip()]


def _from_saved(saved: SavedCookie) -> Cookie:
    has_subdomains = saved.includes_subdomains and not _is_public_suffix(saved.domain)
    return Cookie(
        version=0,
        name=saved.name,
        value=saved.value,
        port=None,
        port_specified=False,
        domain=f".{saved.domain}" if has_subdomains else _jar_name(saved.domain),
        domain_specified=has_subdomains,
        domain_initial_dot=has_subdomains,
        path=saved.path,
        path_specified=True,
        secure=saved.is_secure,
        expires=saved.expires,
        discard=False,
        comment=None,
        comment_url=None,
        rest={"HttpOnly": ""} if saved.is_http_only else {},
    )


def _is_for(cookie: Cookie, host: str) -> bool:
    """True if the cookie goes to this host. One without a Domain is for its own host alone."""
    if cookie.domain_specified:
        return f".{host}".endswith(cookie.domain)
    return cookie.domain == _jar_name(host)


def _jar_name(host: str) -> str:
    """Return the name that the standard library files a host's cookies under."""
    return host if "." in host else f"{host}.local"


def _is_public_suffix(domain: str) -> bool:
    """True if unrelated sites share it, as with `co.uk`, or if it is an IP address."""
    if "." not in domain or domain.rpartition(".")[2].isdigit():
        return True
    return not _public_suffixes()(domain).domain


@cache
def _public_suffixes() -> Any:
    """Load the list that comes with tldextract. Scrapy's would download a fresh one."""
    from tldextract import TLDExtract

    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)
