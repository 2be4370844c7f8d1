"""End link spaces that have no end, without cutting ones that are merely long.

A page is empty when another page of its URL shape had the same words and figures, dates aside,
and it links to nothing new but more of its kind. Only a run of such pages loses its links.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from enum import Enum
from urllib.parse import urlsplit

# No real page is this many links from the start; it ends whatever the rules below let through.
MAX_DEPTH = 20_000
# What a page with new figures but no new words adds to a run of empty pages. It is above zero,
# because a clock or a calculated sunrise gives new figures for ever.
_WEIGHT_OF_FIGURES_ONLY = 0.2
# A daily bulletin may have nothing to report for months, whereas the future has no end.
_WEIGHT_OF_PAST_DAY = 0.25

_INDEX_PAGE = re.compile(r"/(?:(?:index|default)\.[a-z]{2,5})?$", re.I)
# Letters between digits set a random id apart from a word, a number or a slug.
_RANDOM_ID = re.compile(r"(?<![^/=])(?=[\w-]{8,}(?![^/&;]))[\w-]*?\d[a-z]+\d[\w-]*", re.I)
_NUMBER = re.compile(r"\d+")
_DATE = re.compile(r"(?<!\d)[12]\d{3}(?:[-/_.]w?\d\d?|[01]\d(?:[0-3]\d)?)(?!\d)", re.I)
_DAY = re.compile(r"(?<!\d)([12]\d{3})[-/_.]?([01]\d)[-/_.]?([0-3]\d)(?!\d)")
_DATE_WORD = re.compile(
    r"(?<![a-z])(?:cal|[ck]alend\w+|agenda|year|month|week|day|date)(?![a-z])", re.I
)
_SESSION_WORD = re.compile(r"(?<![a-z])(?:\w*sess(?:ion)?_?(?:id)?|sid|token)(?![a-z])", re.I)


class Trap(Enum):
    SESSION = "session-id loop"
    COPIES = "series of copies of a page"
    RELATIVE_LINKS = "loop of relative links"
    CALENDAR = "calendar"
    CHAIN = "chain of pages"


@dataclass(frozen=True)
class LinkingPage:
    url: str
    # Hashes of its words without numbers, and of its numbers without dates.
    words: str
    figures: str
    depth: int = 0
    # How many empty pages in a row led here.
    empty_run: float = 0
    # The same text as a page whose URL differs only in its query or a random id.
    is_copy: bool = False
    # The same text as the page that links here, one folder down.
    echoes_parent: bool = False


class Traps:
    def __init__(self, repeats: int, chain: int) -> None:
        self._most_repeats = repeats
        self._longest_chain = chain
        self._seen: set[int] = set()
        self._empty_in_a_row = defaultdict[str, float](float)
        self._copied_keys: set[str] = set()
        # How many links each kind of trap has cost, and the shape of the first.
        self.cuts: Counter[Trap] = Counter()
        self.examples: dict[Trap, str] = {}

    def filter_links(self, page: LinkingPage, links: list[str]) -> tuple[list[str], float]:
        """Return those of a page's new links to follow, and the `empty_run` that they inherit."""
        if page.is_copy:
            self._copied_keys.add(url_key(page.url))
            trap = Trap.SESSION if holds_session(page.url) else Trap.COPIES
            links = self._cut(links, lambda url: url_key(url) in self._copied_keys, trap)
        if page.echoes_parent:
            slashes = page.url.count("/")
            links = self._cut(links, lambda url: url.count("/") > slashes, Trap.RELATIVE_LINKS)
        links = self._cut(links, repeats_segments, Trap.RELATIVE_LINKS)
        if page.depth >= MAX_DEPTH:
            return self._cut(links, bool, Trap.CHAIN), 0
        own = shape(page.url)
        has_new_words = self._is_new((own, page.words))
        has_new_figures = self._is_new((own, page.words, page.figures))
        if self._leads_elsewhere(own, links) or has_new_words:
            self._empty_in_a_row.pop(own, None)
            return links, 0
        if has_new_figures:
            self._empty_in_a_row.pop(own, None)
        else:
            self._empty_in_a_row[own] += _WEIGHT_OF_PAST_DAY if _is_past_day(page.url) else 1
        if self._empty_in_a_row[own] > self._most_repeats and looks_endless(page.url):
            links = self._cut(
                links, looks_endless, Trap.CALENDAR if holds_date(page.url) else Trap.SESSION
            )
        if page.empty_run >= self._longest_chain:
            links = self._cut(links, bool, Trap.CHAIN)
        return links, page.empty_run + (_WEIGHT_OF_FIGURES_ONLY if has_new_figures else 1)

    def _leads_elsewhere(self, own: str, links: list[str]) -> bool:
        leads_elsewhere = False
        for url in links:
            target = shape(url)
            is_new_shape = self._is_new(target)
            if target != own and (is_new_shape or not looks_endless(url)):
                leads_elsewhere = True
        return leads_elsewhere

    def _cut(self, links: list[str], is_trap: Callable[[str], bool], trap: Trap) -> list[str]:
        kept = []
        for url in links:
            if is_trap(url):
                self.cuts[trap] += 1
                self.examples.setdefault(trap, shape(url))
            else:
                kept.append(url)
        return kept

    def _is_new(self, key: object) -> bool:
        """True the first time that a key is seen. Only its hash is kept, to save memory."""
        before = len(self._seen)
        self._seen.add(hash(key))
        return len(self._seen) > before


def url_key(url: str) -> str:
    """Return the URL without query or random ids. The same key and text make the same page."""
    parts = urlsplit(url)
    path = _RANDOM_ID.sub("*", _INDEX_PAGE.sub("", parts.path.partition(";")[0]))
    return parts.netloc.removeprefix("www.") + path + parts.fragment.partition("?")[0]


def shape(url: str) -> str:
    """Return the URL with its numbers, random ids and query values replaced by `*`."""
    parts = urlsplit(url)
    names = sorted({pair.partition("=")[0] for pair in parts.query.split("&") if pair})
    path = _NUMBER.sub("*", _RANDOM_ID.sub("*", parts.path + parts.fragment)).replace("-*", "*")
    query = "&".join(f"{_NUMBER.sub('*', name)}=*" for name in names)
    return f"{parts.netloc}{path}{'?' if query else ''}{query}"


def holds_date(url: str) -> bool:
    rest = _after_host(url)
    return bool(_DATE.search(rest) or _DATE_WORD.search(rest))


def holds_session(url: str) -> bool:
    rest = _after_host(url)
    return bool(_SESSION_WORD.search(rest) or _RANDOM_ID.search(rest))


def looks_endless(url: str) -> bool:
    """True if the URL holds a date or a session id, of which there is always another."""
    return holds_date(url) or holds_session(url)


def repeats_segments(url: str) -> bool:
    """True if a relative link keeps adding the same folder, as in `/a/a/a/a/a/`."""
    folders = [name for name in urlsplit(url).path.split("/") if name and not name.isdigit()]
    return len(folders) > 4 and max(map(folders.count, set(folders))) > 4


def _is_past_day(url: str) -> bool:
    day = _DAY.search(_after_host(url))
    return bool(day) and "-".join(day.groups()) <= date.today().isoformat()


def _after_host(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.path}?{parts.query}{parts.fragment}"
