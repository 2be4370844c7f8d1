"""Find the tokens in an address and our own secrets in a text, and redact them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import quote, unquote, unquote_plus
from zlib import crc32

from ...corpus.urls import (
    REDACTED,
    has_signature_or_expiry,
    is_document_name,
    is_signature,
    is_signature_part,
    query_pairs,
    without_session_id,
    without_signature,
)
from ...formats.text.words import CHANGE_VERBS
from ..links.commands import verbs_in
from ..links.patterns import address_of
from ..links.words import (
    COMMAND_PARAMETERS,
    DOWNLOAD_WORDS,
    READING_WORDS,
    keyword_of,
    words_of,
)

# "annonce" is French for an advertisement.
_CSRF_NAME = re.compile(
    r"(?!.*annonce).*(?:csrf|xsrf|nonce).*|sectok|sesskey|sesc|formkey|formhash|mypostkey"
    r"|logout(?:key|hash)|pauth|transientkey|(?:authenticity|atl|form|security|xf|logout"
    r"|requestverification|antiforgery|edit|action)token"
)
_JOOMLA_TOKEN = re.compile(r"(?<=[?&;])[0-9a-f]{32}=1(?![^&;#])")
# These say who asks, and seldom which document is meant.
_KEY_NAME = re.compile(
    r".*(?:access|auth|api|private|session|bearer|refresh|security)token|idtoken"
    r"|(?:api|auth|access)key|clientsecret|auth|password|passwd"
)
# A token for the next page is no secret.
_TOKEN_NAME = re.compile(
    r"(?!.*(?:page|paging|next|prev|continu|cursor|skip|scroll|resumption)).*token|jwt|secret"
)
_TOKEN_VALUE = re.compile(rf"{REDACTED}.*|(?=.*\d).{{8,}}", re.S)
_LETTERS = re.compile(r"[A-Za-z]{20,}")
# A ticket may also be an issue, such as `OPS-1234`.
_ISSUE = re.compile(r"(?:[a-z]+-)?\d+", re.I)
_HEX = re.compile(r"[0-9a-f]{8,}", re.I)
_CHANGE_OF_KIND = re.compile(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z][a-z]?[A-Z\d])")
# An attachment is also what a command deletes.
_DOWNLOADING = DOWNLOAD_WORDS - {"attachment", "attachments"}

_PAIR = re.compile(r"(?<=[?&;#])([^?&;#=]++)=([^&;#]++)")
_TAG = re.compile(rf"(?<=={REDACTED})-[0-9a-f]{{8}}")
# An address in a text. `](` ends the label of a link in Markdown.
_PRINTED_URL = re.compile(r"""https?://(?:[^\s<>"`|()\]]++|\](?!\()|\([^\s()]{0,200}+\))+""")
# While a URL is edited, a null character stands for each of our own secrets in it.
_OWN_PART = re.compile(
    r";(?:[\w.-]+=)?\0(?![^/?#;&])|/\0(?=/)|(?<=/)\0(?![^?#])"
    r"|(?<=[?&])(?:[^?&;#=]*+=)?\0(?:[&;]|(?![^#]))"
)


@dataclass(frozen=True, repr=False)
class Redactor:
    """Takes out tokens, and `values`: those of the run's own cookies and headers."""

    values: tuple[str, ...] = ()
    # Those that only look like secrets. At the end of a path, such a value rather names a page.
    doubtful: frozenset[str] = frozenset()

    def within(self, text: str) -> "Redactor":
        """Return one that is quicker for this text's parts, since it has only their values."""
        values = tuple(value for value in self.values if _longest_run(value) in text)
        return Redactor(values, self.doubtful.intersection(values))

    def url(self, url: str) -> str:
        """Return the URL without the parts that hold our own values, and with no token's value."""
        # A CSRF token may repeat a cookie, and must still be recognised afterwards.
        if self.values and (bare := self.without_values(url)) != url and not has_csrf_token(url):
            url = bare
        return self._replaced(without_tokens(url), REDACTED)

    def without_values(self, url: str) -> str:
        """Return the URL without the parameters and segments that hold our own values."""
        if (marked := self._replaced(url, "\0")) == url:
            return url
        return re.sub(r"[?&](?![^#])", "", _OWN_PART.sub("", marked)).replace("\0", REDACTED)

    def text(self, text: str, is_real: Callable[[str], bool] = bool) -> str:
        """Return the text without our own values, and its links without tokens or session ids.

        An address that is only printed may be a manual's example, and stays unless `is_real`.
        """

        def redact(found: re.Match[str]) -> str:
            if not (own.values or "=" in found[0]):
                return found[0]
            is_target = text.endswith(("](", "](<"), 0, found.start())
            url = found[0] if is_target else found[0].rstrip(".,:!?*'")
            if not (is_target or is_real(url.replace("\\", ""))):
                return found[0]
            return without_session_id(own.url(url)) + found[0][len(url) :]

        own = self.within(text) if self.values else self
        if own.values or "=" in text:
            text = _PRINTED_URL.sub(redact, text)
        return own._replaced(text, REDACTED)

    def _replaced(self, text: str, replacement: str) -> str:
        for value in self.values:
            if _longest_run(value) in text:
                text = _spellings(value, value in self.doubtful).sub(replacement, text)
        return text


def has_csrf_token(url: str) -> bool:
    """True if the URL holds a token that lets it act, redacted or not.

    That is a CSRF token, unless it is a download's, or any token beside a verb or a command.
    """
    if "=" not in url:
        return False
    pairs = _pairs(url := without_tokens(url))
    if any(_is_csrf(name, value) for name, value in pairs):
        return not is_download(url)
    return any(_is_token(name, value, url) for name, value in pairs) and _gives_command(url)


def without_tokens(url: str) -> str:
    """Return the URL with `REDACTED` for each token, and for what expires with one."""
    if "=" not in url:
        return url
    url = _JOOMLA_TOKEN.sub(f"csrf={REDACTED}", url)
    pairs = _pairs(url)
    names = {name for name, _ in pairs}
    is_signed = any(_is_signature(name, value, url, names) for name, value in pairs)
    has_token = any(_is_csrf(*pair) or _is_token(*pair, url) for pair in pairs)
    if not (is_signed or has_token or any("?" in value for _, value in pairs)):
        return url

    def redact(pair: re.Match[str]) -> str:
        name, value = unquote_plus(pair[1]), unquote_plus(pair[2])
        expires = has_token and has_signature_or_expiry([name])
        is_part = (is_signed or expires) and is_signature_part(f"{name}={value}")
        if is_part or _is_csrf(name, value) or _is_token(name, value, url):
            return pair[0] if value.startswith(REDACTED) else f"{pair[1]}={REDACTED}"
        # The value may be another address, such as the one to return to.
        inner = _PAIR.sub(redact, value) if "?" in value and len(value) < 2000 else value
        return pair[0] if inner == value else f"{pair[1]}={quote(inner, safe='')}"

    return _PAIR.sub(redact, url)


def tagged(url: str, *clues: object, also_keys: bool = False) -> str:
    """Add a hash of the clues to a redacted token that may be all that says what is meant.

    So `/download?token=REDACTED` becomes `/download?token=REDACTED-5d41402a`.
    """
    if REDACTED not in url:
        return url
    vague, keys = [], []
    for name, value in _PAIR.findall(without_signature(url)):
        keyword = keyword_of(name)
        if value != REDACTED or _is_csrf(name, value):
            continue
        if _KEY_NAME.fullmatch(keyword):
            keys.append(name)
        elif _TOKEN_NAME.fullmatch(keyword) or keyword == "ticket" or is_signature(name):
            vague.append(name)
    if not (names := vague + keys if also_keys else vague):
        return url
    pair = rf"(?<=[?&;#]){re.escape(names[0])}={REDACTED}"
    return re.sub(pair, rf"\g<0>-{crc32(ascii(clues).encode()):08x}", url, count=1)


def untagged(url: str) -> str:
    return _TAG.sub("", url) if REDACTED in url else url


def looks_random(value: str) -> bool:
    """True for `9f86d081884c` or `dQwXk4zPbR`, and not for words with a number among them."""
    changes = len(_CHANGE_OF_KIND.findall(value))
    return changes >= 3 or (len(value) >= 16 and bool(_HEX.fullmatch(value)))


def is_random_key(value: str) -> bool:
    """True if it looks random, given a name that suggests a key: a long mix of cases is enough."""
    is_mixed = any(not (run.islower() or run.isupper()) for run in _LETTERS.findall(value))
    return is_mixed or looks_random(value)


def _pairs(url: str) -> list[tuple[str, str]]:
    return [(unquote_plus(name), unquote_plus(value)) for name, value in _PAIR.findall(url)]


@lru_cache(maxsize=100)
def _path(url: str) -> str:
    return unquote("".join(url.partition("?")[0].split("/", 3)[3:]))


def _is_csrf(name: str, value: str) -> bool:
    return bool(value) and (name == "_token" or bool(_CSRF_NAME.fullmatch(keyword_of(name))))


def _may_be_token(value: str) -> bool:
    """False for words, such as `cluster-lifecycle` or `YOUR_API_KEY_HERE`."""
    is_long = len(value) >= 16 and " " not in value
    return bool(_TOKEN_VALUE.fullmatch(value)) or (is_long and is_random_key(value))


def _is_token(name: str, value: str, url: str) -> bool:
    keyword = keyword_of(name)
    if keyword in ("password", "passwd"):
        return True
    # It may also name a way to sign in, such as `oauth2`.
    if keyword == "auth":
        return value.startswith(REDACTED) or (len(value) >= 12 and is_random_key(value))
    if _TOKEN_NAME.fullmatch(keyword) or _KEY_NAME.fullmatch(keyword):
        is_for_document = name == "token" and is_document_name(_path(url))
        is_too_long_for_a_word = len(value) >= 16 and value.isascii() and value.isalpha()
        return is_for_document or is_too_long_for_a_word or _may_be_token(value)
    # The address of a private feed holds the user's key.
    if keyword == "key" and _path(url).endswith((".atom", ".rss")):
        return True
    if keyword not in ("ticket", "hash") or (keyword == "ticket" and _ISSUE.fullmatch(value)):
        return False
    # Where nothing is to be done, a hash names a commit or a file.
    is_pass = keyword == "ticket" and len(value) >= 16 and looks_random(value)
    is_random = _may_be_token(value) or _HEX.fullmatch(value)
    return is_pass or value.startswith(REDACTED) or (bool(is_random) and _gives_command(url))


def _is_signature(name: str, value: str, url: str, names: set[str]) -> bool:
    """True unless `sig` rather names something, such as a special interest group."""
    if not is_signature(name):
        return False
    expires = has_signature_or_expiry(names - {name})
    return expires or is_document_name(_path(url)) or _may_be_token(value)


def _verbs(url: str) -> set[str]:
    try:
        return set(verbs_in(address_of(url)))
    except ValueError:
        return set()


def _command_words(url: str) -> set[str]:
    pairs = query_pairs(url.partition("?")[2])
    commands = (value for name, value in pairs if keyword_of(name) in COMMAND_PARAMETERS)
    return {word for command in commands for word in words_of(command)}


@lru_cache(maxsize=100)
def _gives_command(url: str) -> bool:
    """True if the URL has a verb, or a command that does not say that it reads."""
    verbs, words = _verbs(url), _command_words(url)
    # A document may lie in a folder such as `/upload/` or `/new/`.
    if is_document_name(_path(url)) and not words:
        return not CHANGE_VERBS.isdisjoint(verbs)
    return bool(verbs or (words and READING_WORDS.isdisjoint(words)))


def is_download(url: str) -> bool:
    if _verbs(url):
        return False
    if words := _command_words(url):
        return not _DOWNLOADING.isdisjoint(words)
    names = [name for name, _ in _pairs(url)]
    words = {*words_of(_path(url)), *map(keyword_of, names)}
    return has_signature_or_expiry(names) or not _DOWNLOADING.isdisjoint(words)


@lru_cache(maxsize=1000)
def _longest_run(value: str) -> str:
    """Return the part of a value that every spelling of it has."""
    return max(re.split(r"[^A-Za-z0-9]", value), key=len)


@lru_cache(maxsize=1000)
def _spellings(value: str, may_end_path: bool) -> re.Pattern[str]:
    """Match the value as it is, and as a URL or Markdown escapes it."""

    def spell(sign: re.Match[str]) -> str:
        escaped = "".join(f"%(?:25)?{byte:02x}" for byte in sign[0].encode("utf-8", "replace"))
        return rf"(?:\\?{re.escape(sign[0])}|(?i:{escaped}))"

    spelled = re.sub(r"[^A-Za-z0-9]", spell, value)
    return re.compile(rf"(?!(?<=/){spelled}(?![^?#\s)>])){spelled}" if may_end_path else spelled)
