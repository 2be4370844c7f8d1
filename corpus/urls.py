"""Parse URLs, and give each one spelling, by which it is queued, stored and compared."""

import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote, unquote, unquote_plus, urlsplit

from ada_url import URL

from ..formats.readers import type_of_name

WEB_SCHEMES = ("http://", "https://")
# What stands in for a secret in everything that is kept or shown.
REDACTED = "REDACTED"
SCRIPT_ENDING = re.compile(r"\.(?:php\d?|aspx?|ashx|jspa?|cgi|pl|cfm|do|action)$", re.I)

_TRACKING = re.compile(
    r"(?:utm_\w+|mtm_\w+|pk_(?:campaign|kwd|source|medium)|fbclid|gclid|gclsrc|dclid|gbraid|wbraid"
    r"|msclkid|yclid|twclid|ttclid|igshid|srsltid|gad_source|mc_cid|mc_eid|mkt_tok|_ga|_gl|_hsenc"
    r"|_hsmi|__hstc|__hssc|__hsfp)(?:=|$)",
    re.I,
)
_SESSION_NAME = r"(?:jsessionid|phpsessid|aspsessionid\w*|oscsid|zenid|cfid|cftoken)"
# These may also name a conference session or a story, so they count only with a long value.
_SESSION = re.compile(_SESSION_NAME + r"=|(?:session_?id|sessid)=[\w-]{20,}$", re.I)
_SESSION_IN_PATH = re.compile(rf";{_SESSION_NAME}=[^/?#]*|/\(S\([a-z0-9]{{20,}}\)\)", re.I)
_SIGNATURE = re.compile(r"(?:x-?amz-?|x-?goog-?|oauth_)?signature|sig|hmac", re.I)
_EXPIRES = re.compile(r"(?:x-?amz-?|x-?goog-?)?expires", re.I)
# `exp` may also number an experiment, so it is dropped only if its value is a time.
_EXPIRY = re.compile(r"exp|expiry", re.I)
_EXPIRY_TIME = re.compile(rf"(?:{_EXPIRY.pattern})=(?:\d{{9}}|\d{{4}}-\d\d-\d\d|{REDACTED})", re.I)
# The other parameters of a signed URL, as Amazon, Google and Azure name them.
_BESIDE_SIGNATURE = re.compile(
    r"x-(?:amz|goog)-.*|policy|key-pair-id|awsaccesskeyid|googleaccessid|s[vetpr]|spr"
    r"|sk(?:[ot]id|[tesv])",
    re.I,
)
_ROUTE = re.compile(r"#[/!]([^?#]*)[^#]*")
_ANCHOR_IN_ROUTE = re.compile(r"\?id=[^&]*[^\d&][^&]*$")
_ESCAPE = re.compile("%[0-9a-fA-F]{2}")
# An origin, and a path with no escape, dot segment or session id, which has only one spelling.
_PLAIN_URL = re.compile(r"(https?://[\w.:-]++/)((?:[\w~-][\w.~-]*+/?)++)", re.A)
# The scheme, host, path, query and fragment of a URL as the parser writes it.
_WEB_URL = re.compile(r"(https?://)(?:[^/@]*+@)?([^/]*+)([^?#]*+)\??([^#]*+)(.*)")
_UNRESERVED = re.compile("[A-Za-z0-9._~-]")


def parse_url(text: str, base: str | None = None) -> URL:
    """Parse a URL as a browser does. Raises ValueError."""
    url = URL(text, base)
    if url.hostname.endswith("."):
        url.hostname = url.hostname.rstrip(".")
    return url


def request_url(url: URL) -> str:
    """Return the URL to request: without credentials, and without an anchor."""
    if url.username or url.password:
        url = URL(url.href)
        url.username = url.password = ""
    return url.href.partition("#")[0] + _route(url.hash)


@lru_cache(maxsize=20_000)
def canonical(text: str, base: str | None = None) -> str | None:
    """Return the URL without anchor, credentials, tracking or session id. None if not HTTP(S)."""
    # Most URLs are plain, and parsing their origin once is far quicker than parsing each.
    if (plain := _PLAIN_URL.fullmatch(text)) and (root := canonical(plain[1])):
        return root + plain[2]
    try:
        # One match is quicker than asking the parser for each part.
        parts = _WEB_URL.fullmatch(parse_url(text, base).href)
    except ValueError:
        return None
    if not parts:
        return None
    scheme, host, path, query, fragment = parts.groups()
    path = _ESCAPE.sub(_normal_escape, _SESSION_IN_PATH.sub("", path)) or "/"
    pairs = filter(None, query.split("&"))
    query = "&".join(pair for pair in pairs if not (_TRACKING.match(pair) or _SESSION.match(pair)))
    return f"{scheme}{host}{path}{'?' if query else ''}{query}{_route(fragment)}"


def is_signature(name: str) -> bool:
    return bool(_SIGNATURE.fullmatch(name))


def has_signature_or_expiry(names: Iterable[str]) -> bool:
    """True if these query parameters make a token beside them part of a signed download."""
    return any(each.fullmatch(name) for name in names for each in (_SIGNATURE, _EXPIRES, _EXPIRY))


def is_signature_part(pair: str) -> bool:
    """True if a signed URL's `name=value` may differ each time that the URL is made."""
    name = pair.partition("=")[0]
    is_named = any(each.fullmatch(name) for each in (_SIGNATURE, _EXPIRES, _BESIDE_SIGNATURE))
    return is_named or bool(_EXPIRY_TIME.match(pair))


def without_signature(url: str) -> str:
    """Return a signed download URL without the parameters that differ each time it is made."""
    address, _, query = url.partition("?")
    names = (pair.partition("=")[0] for pair in query.split("&"))
    if not any(is_signature(name) or _EXPIRES.fullmatch(name) for name in names):
        return url
    kept = [pair for pair in query.split("&") if not is_signature_part(pair)]
    # By itself, a signature may be all that says which document is meant.
    if not (kept or is_document_name(address) or re.search(r"\d[^/]*$", urlsplit(address).path)):
        return url
    return f"{address}?{'&'.join(kept)}" if kept else address


def without_session_id(url: str) -> str:
    """Return the URL without the session ids that are known by their names."""
    if "=" not in url and "(" not in url:
        return url
    rest, mark, fragment = url.partition("#")
    path, _, query = rest.partition("?")
    kept = "&".join(pair for pair in query.split("&") if not _SESSION.match(pair))
    bare = _SESSION_IN_PATH.sub("", path)
    is_same = (bare, kept) == (path, query)
    return url if is_same else f"{bare}{'?' if kept else ''}{kept}{mark}{fragment}"


def origin(url: str) -> str:
    return _origin(root_of(url))


def site_host(url: str) -> str:
    """Return the URL's host with its port, and without `www.`."""
    return "".join(url.split("/", 3)[2:3]).removeprefix("www.")


def host_of(url: str) -> str:
    return _hostname(root_of(url))


def root_of(url: str) -> str:
    """Return all before the URL's path. Many URLs share it, so it is the key of caches."""
    return url[:end] if (end := url.find("/", url.find("//") + 2)) > 0 else url


def file_name(url: str) -> str:
    return unquote(urlsplit(url).path.rstrip("/").rpartition("/")[2])


def named_type(url: str) -> str | None:
    """Return the document type that the URL's ending suggests."""
    return type_of_name(url.partition("#")[0].partition("?")[0][len(root_of(url)) :])


def is_document_name(name: str) -> bool:
    """True if a path or a file's name ends like a document's, rather than a page's."""
    return type_of_name(name) not in (None, "html")


def member_address(container_url: str, name: str) -> str:
    """Return a URL that opens a container, and whose fragment names a member within it."""
    return f"{container_url.partition('#')[0]}#{quote(name, safe='!/@$=+', errors='replace')}"


def query_pairs(query: str) -> list[tuple[str, str]]:
    """Return the decoded names and values. Older forums separate them with semicolons."""
    pairs = (pair.partition("=") for pair in re.split("[&;]", query) if pair)
    return [(unquote_plus(name), unquote_plus(value)) for name, _, value in pairs]


@lru_cache(maxsize=1000)
def _origin(root: str) -> str:
    parts = urlsplit(root)
    return f"{parts.scheme}://{parts.netloc}"


@lru_cache(maxsize=1000)
def _hostname(root: str) -> str:
    return urlsplit(root).hostname or ""


def _route(fragment: str) -> str:
    """Return the fragment if it is a route such as `#/guide`, which names a page of its own."""
    route = _ROUTE.match(fragment)
    return _ANCHOR_IN_ROUTE.sub("", route[0]) if route and route[1].strip("/") else ""


def _normal_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if _UNRESERVED.match(character) else escape[0].upper()
