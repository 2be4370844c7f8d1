"""Tell from a URL whether it is content, another view of a page, or one of the site's tools."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from urllib.parse import unquote, urlencode, urlsplit

from ...corpus.skips import Skip
from ...corpus.store.texts import LinkFlag
from ...corpus.urls import SCRIPT_ENDING, is_document_name, query_pairs
from . import view_words as known
from .words import (
    CHANGE_VERBS,
    COMMAND_PARAMETERS,
    DOWNLOAD_WORDS,
    REACTION_VERBS,
    ROUTE_PARAMETERS,
    SIGN_IN,
    is_in_manual,
    is_return_parameter,
    keyword_of,
    path_keywords,
    words_of,
)

_ANY_PLATFORM = re.compile("|".join(f"(?:{rule.pattern})" for rule, _ in known.PLATFORM_RULES))
# As in `/node/4/edit`, but not `/2024/05/print`.
_AFTER_NUMBER = re.compile(r"/\d+/[^/]+/?$")
_DATE = re.compile(r"/(?:19|20)\d\d/")
# The most parameters of a URL that are tried in every combination.
_MOST_EXTRAS = 4

Pair = tuple[str, str]


@dataclass(frozen=True)
class Variation:
    """How a URL departs from the plain address of a page."""

    # How many things it adds: parameters that neither name a page nor page through it, and a
    # word such as `print` in the path.
    level: int = 0
    # The same for all pages of one list or article.
    family: str = ""
    # The families that it would belong to with fewer of those things, plainest first.
    plainer: tuple[str, ...] = ()
    # What a word in its path, or a parameter's name, suggests that it is.
    suggests: Skip | None = None
    # That word, if it is in the path.
    path_word: str | None = None
    # Whether all its further parameters are named like filters.
    has_filter: bool = False


@lru_cache(maxsize=200)
def classify_link(url: str, flags: LinkFlag = LinkFlag.NONE) -> Skip | None:
    """Return a reason not to request it, or `Skip.LINKS_ONLY` to request it for its links."""
    parts = urlsplit(url)
    path, pairs = unquote(parts.path), query_pairs(parts.query)
    address = f"{path}?{unquote(parts.query)}" if parts.query else path
    if _ANY_PLATFORM.search(address):
        return next(skip for rule, skip in known.PLATFORM_RULES if rule.search(address))
    if is_document_name(path):
        return None
    if flags & LinkFlag.TAB:
        return Skip.OTHER_VIEW
    # In `/wiki/Fees?action=info` the path names the page. In `/index.php?action=info` it does not.
    is_page_path = bool(path.strip("/")) and not SCRIPT_ENDING.search(path)
    for pair in pairs:
        if skip := _commanded(pair, flags, is_page_path and "id" not in dict(pairs)):
            return skip
    names = {keyword_of(name) for name, _ in pairs}
    if pairs and known.VIEW_SCRIPT.fullmatch(path_keywords(path)[-1]) and not is_in_manual(path):
        return Skip.OTHER_VIEW
    word, _ = _path_word(path)
    if word in known.TOOLS:
        is_search = word in known.SEARCHES and bool(pairs)
        returns = any(is_return_parameter(name, word in SIGN_IN) for name in names)
        if is_search or returns or flags & LinkFlag.NOFOLLOW:
            return Skip.TOOL
    if word in known.VIEWS:
        follows_number = _AFTER_NUMBER.search(path) and not _DATE.search(path)
        if (follows_number or flags & LinkFlag.NOFOLLOW) and word not in known.ALSO_CONTENT:
            return Skip.OTHER_VIEW
    if names & known.SEARCH_PARAMETERS:
        return Skip.TOOL
    if flags & LinkFlag.NOFOLLOW and variation_of(url).has_filter:
        return Skip.VARIANT
    return None


def without_display(url: str) -> tuple[str, Skip] | None:
    """Return the URL without the parameters that only sort or print the page, if it has any."""
    address, _, query = url.partition("?")
    if not query or "#" in url:
        return None
    kept, skip = [], None
    for written in re.split("[&;]", query):
        name, value = next(iter(query_pairs(written)), ("", ""))
        values, kind = known.DISPLAY_PARAMETERS.get(keyword_of(name), (None, None))
        # On a download, `format=txt` may be the only way to a document.
        if values and values.fullmatch(value) and DOWNLOAD_WORDS.isdisjoint(path_keywords(address)):
            skip = skip or kind
        else:
            kept.append(written)
    return (f"{address}?{'&'.join(kept)}" if kept else address, skip) if skip else None


def tabs_among(url: str, links: Iterable[str]) -> list[str]:
    """Return the links that are this page's own tabs, such as `edit` beside `history`."""
    own = urlsplit(url)
    path = unquote(own.path).rstrip("/")
    name = own.path.rstrip("/").rpartition("/")[2]
    if not name:
        return []
    tabs = {}
    for link in links:
        if name in link:
            word, plain = _path_word(unquote(urlsplit(link).path))
            if word in known.VIEWS and plain.rstrip("/") == path:
                tabs[link] = word
            elif (verb := _verb_below(path, link)) is not None:
                tabs[link] = verb
    words = set(tabs.values())
    # A manual's contents may list `diff` beside `edit`, and a company's `history` beside `info`.
    is_tabs = (
        len(words) >= 2
        and bool(words & known.VIEWS - known.ALSO_CONTENT)
        and not is_in_manual(path + "/")
    )
    return list(tabs) if is_tabs else []


def looks_like_archive(url: str) -> bool:
    parts = urlsplit(url)
    return bool(known.ARCHIVE_URL.search(f"{parts.path}?{parts.query}".removesuffix("?")))


@lru_cache(maxsize=1000)
def variation_of(url: str) -> Variation:
    parts = urlsplit(url)
    path = unquote(parts.path)
    identity: list[Pair] = []
    extras: list[Pair] = []
    for pair in sorted(query_pairs(parts.query)):
        if keyword_of(pair[0]) not in known.PAGING_PARAMETERS:
            (identity if keyword_of(pair[0]) in known.IDENTITY_PARAMETERS else extras).append(pair)

    def family(path: str, extras: Iterable[Pair]) -> str:
        path = re.sub(r"/page/\d+$", "", path.rstrip("/"))
        return f"{parts.netloc}{path}?{urlencode([*identity, *extras])}#{parts.fragment}"

    word, plain_path = _path_word(path)
    if is_document_name(path) or not (extras or word):
        return Variation(family=family(path, extras))
    sizes = range(min(len(extras), _MOST_EXTRAS))
    plainer = [
        family(path, some) for size in sizes for some in combinations(extras[:_MOST_EXTRAS], size)
    ]
    names = {keyword_of(name) for name, _ in extras}
    suggests = None
    if word:
        plainer.insert(0, family(plain_path, ()))
        suggests = Skip.TOOL if word in known.TOOLS else Skip.OTHER_VIEW
    elif names & known.VIEW_PARAMETERS or without_display(url):
        suggests = Skip.OTHER_VIEW
    # `?color=red,blue` combines two filters.
    level = bool(word) + sum(1 + value.count(",") for _, value in extras)
    choices = [pair for pair in extras if keyword_of(pair[0]) not in known.DISPLAY_PARAMETERS]
    has_filter = bool(choices) and all(map(_is_filter, choices))
    return Variation(level, family(path, extras), tuple(plainer), suggests, word, has_filter)


def _is_filter(pair: Pair) -> bool:
    name, value = keyword_of(pair[0]), pair[1]
    # Besides searches, these hold Drupal's paths and the numbers of sections.
    if name in ("q", "s") and ("/" in value or value.isdigit()):
        return False
    return bool(known.FILTER_PARAMETER.fullmatch(name))


def _commanded(pair: Pair, flags: LinkFlag, is_for_this_page: bool) -> Skip | None:
    """Classify what a parameter such as `action=edit` asks for."""
    name, value = keyword_of(pair[0]), keyword_of(pair[1])
    if name in ROUTE_PARAMETERS and "/" in pair[1]:
        return Skip.TOOL if keyword_of(pair[1].rpartition("/")[2]) in known.TOOLS else None
    if name in ("action", "do", "act"):
        is_unsure = value in known.CONTENT_COMMANDS and not is_for_this_page
        if (
            flags & LinkFlag.NOFOLLOW
            and value
            and known.PLAIN_COMMANDS.isdisjoint(words_of(pair[1]))
        ):
            is_unsure = False
            if is_for_this_page and value not in known.VIEWS:
                return Skip.TOOL
    elif name in COMMAND_PARAMETERS or name == "view":
        is_unsure = value in known.ALSO_CONTENT
    else:
        return None
    if is_unsure:
        return None
    if value in known.TOOLS:
        return Skip.TOOL
    return Skip.OTHER_VIEW if value in known.VIEWS else None


def _verb_below(path: str, link: str) -> str | None:
    """Return the verb of a link such as `…/delete` directly below the path."""
    folder, _, last = unquote(urlsplit(link).path).rstrip("/").rpartition("/")
    is_verb = keyword_of(last) in CHANGE_VERBS or keyword_of(last) in REACTION_VERBS
    return keyword_of(last) if is_verb and folder == path else None


def _path_word(path: str) -> tuple[str | None, str]:
    """Return a view's or tool's word at either end of the path, and the path without it."""
    folders, _, last = path.rstrip("/").rpartition("/")
    word = keyword_of(SCRIPT_ENDING.sub("", last))
    if word in known.VIEWS or word in known.TOOLS:
        # In a manual, `print` and `search` are subjects.
        return (None, path) if is_in_manual(path) else (word, folders)
    first, slash, rest = path.lstrip("/").partition("/")
    if keyword_of(first) in known.TOOL_FOLDERS:
        return "settings", folders
    if rest and (word := keyword_of(first)) in known.VIEWS:
        return word, slash + rest
    return None, path
