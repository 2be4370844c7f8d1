"""Decide whether requesting a link would do something: sign out, delete, revert, vote, buy."""

import re
from collections.abc import Callable, Collection, Sequence
from enum import IntEnum
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from ...corpus.skips import Skip
from ...corpus.store.texts import LinkFlag
from ...corpus.urls import SCRIPT_ENDING, has_signature_or_expiry, is_document_name, query_pairs
from . import words as known
from .words import is_in_manual, keyword_of, words_of

_IDENTIFIER = re.compile(r"\d+|(?=.*\d)[0-9a-f-]{16,}", re.I)
_YEAR = re.compile(r"(?:19|20)\d\d")
_STATIC_ENDING = re.compile(r"\.[sx]?html?$", re.I)
_RANDOM_VALUE = re.compile(r"(?=.*\d)(?=.*[a-z])[\w+/=.:\\ -]{8,}|[\w+/=.:\\ -]{16,}", re.I)
_JOOMLA_TOKEN = re.compile(r"[0-9a-f]{32}")
_CLEAR_VERBS = known.SIGN_OUT | known.CHANGE_VERBS
_VERBS = _CLEAR_VERBS | known.REACTION_VERBS
_ALL_VERBS = _VERBS | known.WEAK_VERBS
_LONGEST_LABEL = 40
# What stands in for a token's value in everything that is kept or shown.
REDACTED = "REDACTED"

Pairs = Sequence[tuple[str, str]]


class Effect(IntEnum):
    NONE = 0
    # It could be a command or a page about one, as `/reference/delete` could.
    POSSIBLE = 1
    CERTAIN = 2


def effect_of(url: str, flags: LinkFlag = LinkFlag.NONE, heeds_tokens: bool = True) -> Effect:
    parts = urlsplit(url)
    path, pairs = unquote(parts.path), query_pairs(parts.query)
    if flags & LinkFlag.BUTTON:
        return Effect.CERTAIN
    if commands := [keyword_of(name) for name, value in pairs if _is_command((name, value))]:
        # As in `/docs/http?method=delete`.
        is_subject = known.LOOSE_COMMAND_PARAMETERS.issuperset(commands) and is_in_manual(
            path, by_any_word=True
        )
        return Effect.POSSIBLE if is_subject and not _tokens(path, pairs) else Effect.CERTAIN
    if heeds_tokens and _tokens(path, pairs):
        return Effect.CERTAIN
    has_subject = any(_names_a_subject(*pair) for pair in pairs)
    effect = max(_effect_of_path(each, has_subject) for each in (path, unquote(parts.fragment)))
    for name, value in pairs:
        if keyword_of(name) in known.ROUTE_PARAMETERS:
            # A wiki's `?page=Logout` is a title.
            most = Effect.POSSIBLE if value[:1].isupper() and ":" not in value else Effect.CERTAIN
            others = any(_names_a_subject(*pair) for pair in pairs if pair[0] != name)
            effect = max(effect, min(most, _effect_of_path(value, others)))
    is_specific = has_subject or _has_identifier(path.split("/"))
    if effect and flags & (LinkFlag.NOFOLLOW | LinkFlag.TAB):
        return Effect.CERTAIN
    if flags & LinkFlag.COMMAND_LABEL and not is_document_name(path):
        return Effect.CERTAIN if has_subject or (effect and is_specific) else Effect.POSSIBLE
    if flags & LinkFlag.REACTION_LABEL and is_specific:
        return Effect.CERTAIN if effect else Effect.POSSIBLE
    if known.TOOLS_WITH_EFFECTS.search(f"{path}?{parts.query}"):
        return max(effect, Effect.POSSIBLE)
    return effect


def skip_if_it_acts(
    url: str,
    is_signed_in: Callable[[str], bool],
    flags: LinkFlag = LinkFlag.NONE,
    is_redirect: bool = False,
) -> Skip | None:
    """Return a reason to skip a link that acts, or that might act for a signed-in user."""
    # A token in a redirect's target is usually the signature of a download or a sign-in page.
    effect = effect_of(url, flags, heeds_tokens=not is_redirect)
    if effect is Effect.CERTAIN:
        return Skip.ACTS
    return Skip.MIGHT_ACT if effect is Effect.POSSIBLE and is_signed_in(url) else None


def label_flag(labels: Collection[str]) -> LinkFlag:
    """Return the flag of a URL that is linked under these labels and no others."""
    if not labels or any(len(label) > _LONGEST_LABEL for label in labels):
        return LinkFlag.NONE
    verbs = {_verb(label) for label in labels}
    if verbs <= _CLEAR_VERBS:
        return LinkFlag.COMMAND_LABEL
    return LinkFlag.REACTION_LABEL if verbs <= _VERBS else LinkFlag.NONE


def signs_out(url: str) -> bool:
    parts = urlsplit(url)
    last = SCRIPT_ENDING.sub("", unquote(parts.path).rstrip("/").rpartition("/")[2])
    values = [value for name, value in query_pairs(parts.query) if _is_command((name, value))]
    return not known.SIGN_OUT.isdisjoint(map(keyword_of, (last, *values)))


def without_tokens(url: str) -> str:
    """Return the URL with its tokens redacted. `effect_of` still sees a token in the result."""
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
    if name == "_token" or (known.CSRF_PARAMETER.fullmatch(keyword) and "annonce" not in keyword):
        return bool(value)
    if known.SECRET_PARAMETER.fullmatch(keyword):
        return value == REDACTED or bool(_RANDOM_VALUE.fullmatch(value))
    return value == "1" and bool(_JOOMLA_TOKEN.fullmatch(name))


def _is_download(path: str, pairs: Pairs) -> bool:
    if any(map(_is_command, pairs)) or _effect_of_path(path, has_subject=True):
        return False
    commands = [value for name, value in pairs if keyword_of(name) in known.COMMAND_PARAMETERS]
    if commands:
        return all(not known.DOWNLOAD_WORDS.isdisjoint(words_of(value)) for value in commands)
    names = [keyword_of(name) for name, _ in pairs]
    return (
        is_document_name(path)
        or not known.DOWNLOAD_WORDS.isdisjoint((*words_of(path), *names))
        or has_signature_or_expiry(names)
        or ("token" in names and any(is_document_name(value) for _, value in pairs))
    )


def _is_command(pair: tuple[str, str]) -> bool:
    """True for a parameter such as `action=delete`, `logout` or `add-to-cart=12`."""
    name, value = pair
    if keyword_of(name) in known.COMMAND_PARAMETERS:
        words = words_of(value)
        # `action=post_delete` is a command, and `event=watch-party` is not.
        may_be_compound = len(words) <= 3 and keyword_of(name) not in known.LOOSE_COMMAND_PARAMETERS
        return _verb(value) in _ALL_VERBS or (may_be_compound and not _VERBS.isdisjoint(words))
    return _verb(name) in _VERBS and value.lower() not in ("0", "false", "no")


def _names_a_subject(name: str, value: str) -> bool:
    """True if the parameter could say what to act on, rather than how to show a page."""
    is_paging = keyword_of(name) == "page" and value.isdigit()
    is_display = is_paging or keyword_of(name) in known.NON_SUBJECT_PARAMETERS
    return not is_display and keyword_of(value) not in _VERBS


def _effect_of_path(path: str, has_subject: bool) -> Effect:
    if is_document_name(path) and known.CHANGE_VERBS.isdisjoint(
        map(keyword_of, path.split("/")[:-1])
    ):
        return Effect.NONE
    # MediaWiki names its special pages with a colon, as in `Special:UserLogout`.
    segments = [segment for segment in re.split("[/:]", path) if segment]
    effects = (_effect_of_segment(segments, index, has_subject) for index in range(len(segments)))
    return max(effects, default=Effect.NONE)


def _effect_of_segment(segments: list[str], index: int, has_subject: bool) -> Effect:
    segment, before, after = segments[index], segments[:index], segments[index + 1 :]
    is_script, is_static = SCRIPT_ENDING.search(segment), _STATIC_ENDING.search(segment)
    name = _STATIC_ENDING.sub("", SCRIPT_ENDING.sub("", segment))
    verb = _verb(name)
    if verb not in _ALL_VERBS:
        # A script such as `deleteWidget.php?id=3`, where a slug would be a title.
        is_script_command = is_script and not _CLEAR_VERBS.isdisjoint(words_of(name))
        return Effect.CERTAIN if is_script_command and has_subject else Effect.NONE
    folders = [keyword_of(SCRIPT_ENDING.sub("", folder)) for folder in before]
    if is_in_manual("/".join((*before, segment))) or (is_static and not has_subject):
        return Effect.POSSIBLE if verb in _VERBS else Effect.NONE
    if folders and folders[-1] in known.CARTS:
        return Effect.CERTAIN
    if verb in known.SIGN_OUT:
        is_language = len(folders) == 1 and len(folders[0]) == 2
        is_own = is_script or not folders or is_language or folders[-1] in known.ACCOUNT_FOLDERS
        return Effect.CERTAIN if (is_own and not after) or has_subject else Effect.POSSIBLE
    # A number before `delete-account` is as likely an article's as an account's.
    if keyword_of(name) == verb and not after and _has_identifier(before[-2:]):
        return Effect.CERTAIN
    is_aimed = _has_identifier(after[:2]) or (has_subject and not after)
    if verb in known.WEAK_VERBS:
        return Effect.POSSIBLE if is_aimed else Effect.NONE
    # `/watch/12` is more often a video.
    is_certain = is_aimed and not (verb == "watch" and after)
    # As in `/delete/backups` and `/files/delete/report.pdf`.
    has_object = bool(after) and (not folders or is_document_name(after[-1]))
    if is_certain or (verb in known.CHANGE_VERBS and has_object):
        return Effect.CERTAIN
    return Effect.POSSIBLE


@lru_cache(maxsize=10_000)
def _verb(text: str) -> str:
    """Return the verb of `deletePost` or `Delete this page`; otherwise the text as a keyword."""
    words = words_of(text)
    if (whole := "".join(words)) in _ALL_VERBS:
        return whole
    rest = "".join(word for word in words if word not in known.OBJECTS)
    return rest if rest in _VERBS else whole


def _has_identifier(segments: Sequence[str]) -> bool:
    """True if one of the segments is an object's number. Part of a date does not count."""
    if any(map(_YEAR.fullmatch, segments)):
        return False
    return any(map(_IDENTIFIER.fullmatch, segments))
