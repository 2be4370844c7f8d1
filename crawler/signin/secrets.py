"""Find the tokens in an address, and redact them."""

import re
from urllib.parse import unquote, urlsplit

from ...corpus.urls import has_signature_or_expiry, is_document_name, query_pairs
from ..links.words import COMMAND_PARAMETERS, DOWNLOAD_WORDS, VERBS, keyword_of, words_of

# What stands in for a token's value in everything that is kept or shown.
REDACTED = "REDACTED"

_CSRF_PARAMETER = re.compile(
    r".*(?:csrf|xsrf|nonce).*|sectok|sesskey|sesc|formkey|formhash|mypostkey|logout(?:key|hash)"
    r"|pauth|transientkey|(?:authenticity|atl|form|security|xf|logout|requestverification"
    r"|antiforgery|edit|action)token"
)
# With a random value, these are a CSRF token or a key. A token for the next page is neither.
_SECRET_PARAMETER = re.compile(
    r"(?!.*(?:page|paging|next|prev|continu|cursor|skip|scroll|resumption)).*token|apikey"
)
_RANDOM_VALUE = re.compile(r"(?=.*\d)(?=.*[a-z])[\w+/=.:\\ -]{8,}|[\w+/=.:\\ -]{16,}", re.I)
_JOOMLA_TOKEN = re.compile(r"[0-9a-f]{32}")

Pairs = list[tuple[str, str]]


def has_csrf_token(url: str) -> bool:
    """True if the URL holds a token that lets it act, redacted or not."""
    address, _, query = url.partition("?")
    return bool(query and _tokens(unquote(urlsplit(address).path), query_pairs(query)))


def without_tokens(url: str) -> str:
    """Return the URL with its tokens redacted."""
    address, _, query = url.partition("?")
    names = _tokens(unquote(urlsplit(address).path), query_pairs(query)) if query else ()
    for name in names:
        if _JOOMLA_TOKEN.fullmatch(name):
            query = query.replace(f"{name}=1", f"csrf={REDACTED}")
        query = re.sub(rf"(?<![^&;])({re.escape(name)}=)[^&;#]*", rf"\1{REDACTED}", query)
    return f"{address}?{query}" if names else url


def _tokens(path: str, pairs: Pairs) -> list[str]:
    """Return the names of the parameters that hold a token, unless the URL is a download."""
    # The address of a private feed holds the user's key.
    if path.endswith((".atom", ".rss")):
        return [name for name, value in pairs if name == "key" or _is_token(name, value)]
    names = [name for name, value in pairs if _is_token(name, value)]
    return [] if names and _is_download(path, pairs) else names


def _is_token(name: str, value: str) -> bool:
    keyword = keyword_of(name)
    # "annonce" is French for an advertisement.
    if name == "_token" or (_CSRF_PARAMETER.fullmatch(keyword) and "annonce" not in keyword):
        return bool(value)
    if _SECRET_PARAMETER.fullmatch(keyword):
        return value == REDACTED or bool(_RANDOM_VALUE.fullmatch(value))
    return value == "1" and bool(_JOOMLA_TOKEN.fullmatch(name))


def _is_download(path: str, pairs: Pairs) -> bool:
    commands = [value for name, value in pairs if keyword_of(name) in COMMAND_PARAMETERS]
    if commands:
        return all(not DOWNLOAD_WORDS.isdisjoint(words_of(value)) for value in commands)
    names = [keyword_of(name) for name, _ in pairs]
    if not VERBS.isdisjoint([*names, *map(keyword_of, path.split("/")[:-1])]):
        return False
    return (
        is_document_name(path)
        or not DOWNLOAD_WORDS.isdisjoint((*words_of(path), *names))
        or has_signature_or_expiry(names)
        or ("token" in names and any(is_document_name(value) for _, value in pairs))
    )
