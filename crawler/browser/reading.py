"""Let a page's scripts only read, while we press and scroll."""

import json
import re
from urllib.parse import unquote_plus

from scrapy import Request
from scrapy.http import Response

from ...corpus.urls import origin
from ...formats.text.words import TITLE_VERBS
from ..links.commands import acts_without_label, verbs_in
from ..links.patterns import address_of
from ..links.words import PAGING_PARAMETERS, keyword_of
from .loads import STATIC

_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
# In bytes. A shorter answer only confirms that something was saved, such as how far one has read.
_SHORTEST_LIST = 150
_GRAPHQL_QUERY = re.compile(r"\s*(?:query\b|fragment\b|\{)")
_GRAPHQL_CHANGE = re.compile(r"\b(?:mutation|subscription)\b")
# A name and its value, in JSON or in a form's data.
_PAIR = re.compile(r'"?([\w-]+)"?\s*[:=]\s*("[^"]*"|[^\s&,{}\[\]]*)')


class ReadOnly:
    """Once it is on, it refuses each request that could change the site."""

    def __init__(self, url: str) -> None:
        self._origin = origin(url)
        self.is_on = False
        # The user has named the control that was just pressed, and so vouches for its POST.
        self.trusts_posts = False
        # The refused requests that may have asked for more: each, and whether it names a page.
        self.refused: list[tuple[Request, bool]] = []
        # How many such requests were let through.
        self.read_count = 0
        # What the page posted as it loaded, without the place in the list.
        self._first_pages: set[tuple[str, ...]] = set()

    def allows(self, request: Request, kind: str) -> bool:
        if not self.is_on:
            return True
        if kind in STATIC:
            return not acts_without_label(address_of(request.url))
        is_own, is_paged = origin(request.url) == self._origin, _paging(request)[1]
        if self._reads(request):
            self.read_count += is_own or is_paged
            return True
        if is_own or is_paged:
            self.refused.append((request, is_paged))
        return False

    def note_answer(self, request: Request, response: Response) -> None:
        """Remember a POST that has brought the loading page what may be the start of a list."""
        is_list = response.status == 200 and len(response.body) >= _SHORTEST_LIST
        if request.method == "POST" and is_list and not self.is_on:
            self._first_pages.add(_paging(request)[0])

    def _reads(self, request: Request) -> bool:
        address, (rest, is_paged) = address_of(request.url), _paging(request)
        # `/trash?page=2` is a list, and `/mail/7/trash` a command.
        nouns = TITLE_VERBS if is_paged or not address.has_object else {"new"}
        if verbs_in(address) - nouns:
            return False
        if request.method != "POST":
            return request.method in _SAFE_METHODS
        is_next_page = is_paged and rest in self._first_pages
        return is_next_page or self.trusts_posts or _is_graphql_query(request.body)


def _paging(request: Request) -> tuple[tuple[str, ...], bool]:
    """Return what a request says besides which page it wants, and whether it says that."""
    address, _, query = request.url.partition("?")
    text = unquote_plus(f"{query}&{request.body[:100_000].decode(errors='replace')}")
    pairs = _PAIR.findall(text)
    rest = [f"{name}={value}" for name, value in pairs if keyword_of(name) not in PAGING_PARAMETERS]
    return (address, *rest), len(rest) < len(pairs)


def _is_graphql_query(body: bytes) -> bool:
    try:
        sent = json.loads(body)
        queries = [each["query"] for each in (sent if isinstance(sent, list) else [sent])]
        return bool(queries) and all(
            _GRAPHQL_QUERY.match(query) and not _GRAPHQL_CHANGE.search(query) for query in queries
        )
    except (ValueError, TypeError, KeyError, RecursionError):
        return False
