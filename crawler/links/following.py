"""Which of a harvest's links are requested."""

from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import urlsplit

from ...corpus.skips import Skip
from ...corpus.store.observations import Observation
from ...corpus.store.queue import Entry, Kind, Queue
from ...corpus.store.store import Store
from ...corpus.store.texts import Links, Mark
from ...corpus.urls import origin
from ...formats.errors import ErrorCode
from ..signin.credentials import Access
from .scope import Scope
from .traps import LinkingPage, Traps, place
from .views import judge_link, variation_of, without_display

# The lane of links to other hosts, which wait until it is known where the start URLs lead.
OUTSIDE_LANE = ""

# Their links lead to more of their kind, or to what their plain page links to as well.
_DEAD_ENDS = (
    Skip.OUTSIDE_FOLDER,
    Skip.EXCLUDED,
    Skip.NOT_INCLUDED,
    Skip.GUESS,
    Skip.TOOL,
    Skip.OTHER_VIEW,
)
_LEAST_BLANKET = 4


@dataclass(frozen=True)
class Bounds:
    max_pages: int | None
    max_depth: int | None
    # Whether other views of a page are taken too.
    follows_all: bool


class LinkRules:
    def __init__(self, access: Access, scope: Scope, bounds: Bounds, starts: Iterable[str]) -> None:
        self._access, self._scope, self._bounds = access, scope, bounds
        # A user who starts from a search or a history wants its further pages too.
        self._wanted_views = {
            (skip, urlsplit(start)[1:3]) for start in starts if (skip := judge_link(start))
        }
        # The plain URLs that a sorted or printable copy has been taken for.
        self._stood_in_for: set[str] = set()

    def entry(
        self, url: str, depth: int, parent: str | None, mark: int = 0, empty_run: float = 0
    ) -> Entry:
        is_outside = depth and self._access.hosts.check_url(url)
        # A variant is judged against the plainer pages, so it waits for them. With `max_depth`,
        # the nearest must come first instead.
        is_ranked = depth and not (is_outside or self._bounds.follows_all)
        level = variation_of(url).level if is_ranked and self._bounds.max_depth is None else 0
        lane = OUTSIDE_LANE if is_outside else origin(url)
        return Entry(url, Kind.CONTENT, depth, parent, lane, level, mark, empty_run)

    def is_outside(self, url: str) -> bool:
        return self._access.hosts.check_url(url) is not None

    def reason_to_skip(self, entry: Entry, queue: Queue) -> Skip | None:
        if entry.is_named:
            return None
        if entry.kind == Kind.CONTENT and (
            skip := self._judge(entry.source, Mark(entry.mark), queue)
        ):
            return Skip.GUESS if entry.mark & Mark.GUESS else skip
        max_depth = self._bounds.max_depth
        return Skip.TOO_DEEP if max_depth is not None and entry.depth > max_depth else None

    def view_of(self, url: str, mark: Mark = Mark.NONE) -> Skip | None:
        """What its URL shows it to be, if that is not content and the user wants only content."""
        skip = None if self._bounds.follows_all else judge_link(url, mark)
        return None if skip and (skip, urlsplit(url)[1:3]) in self._wanted_views else skip

    def _judge(self, url: str, mark: Mark, queue: Queue) -> Skip | None:
        if problem := self._access.hosts.check_url(url):
            return (
                Skip.BLOCKED_HOST
                if problem["code"] == ErrorCode.DOMAIN_BLOCKED
                else Skip.OUTSIDE_HOST
            )
        if not (reach := self._scope.judge(url)).is_requested:
            return reach.skip
        effect, view = self._access.check_effect(url, mark), self.view_of(url, mark)
        view = None if view is Skip.LINKS_ONLY else view
        # The summary names the links that might act, and an edit form is not worth that.
        if view and effect is not Skip.ACTS:
            return view
        if effect:
            return effect
        if not self._bounds.follows_all and (display := without_display(url)):
            plain, skip = display
            if queue.has(plain) or plain in self._stood_in_for:
                return skip
            self._stood_in_for.add(plain)
        return None


class Follower:
    def __init__(self, store: Store, rules: LinkRules, traps: Traps, is_by_depth: bool) -> None:
        self._store, self._rules, self._traps = store, rules, traps
        self._is_by_depth = is_by_depth

    def follow(
        self, entry: Entry, seen: Observation, links: Links, twin: Observation | None
    ) -> None:
        """`twin` is another copy of the page that the run has read."""
        if seen.left_out in _DEAD_ENDS:
            return
        queue, url, depth = self._store.queue, seen.url or seen.source, entry.depth + 1
        links = _without_blanket_nofollow(links)
        if seen.canonical and seen.canonical not in links:
            links = links | {seen.canonical: Mark.GUESS}
        inside: list[str] = []
        outside: list[str] = []
        for link in queue.unseen(list(links)):
            (outside if self._rules.is_outside(link) else inside).append(link)
        if seen.left_out is Skip.VARIANT:
            inside = [link for link in inside if not _narrows(url, link)]
        inside, empty_run = self._traps.sift(self._linking_page(entry, seen, twin), inside)
        queue.add(
            self._rules.entry(link, depth, url, links[link], empty_run) for link in inside + outside
        )
        if self._is_by_depth:
            queue.bring_nearer(list(links), depth)

    def _linking_page(
        self, entry: Entry, seen: Observation, twin: Observation | None
    ) -> LinkingPage:
        url = seen.url or seen.source
        is_deeper = entry.parent is not None and url.count("/") > entry.parent.count("/")
        parent = is_deeper and self._store.staged.first("url = ?", entry.parent)
        return LinkingPage(
            url,
            seen.words,
            seen.figures,
            entry.depth,
            entry.empty_run,
            is_copy=twin is not None and twin.url != url,
            echoes_parent=bool(parent and seen.digest and parent.fingerprint == seen.fingerprint),
        )


def _without_blanket_nofollow(links: Links) -> Links:
    """On a page that gives it to every link, `nofollow` says nothing about any one of them."""
    if len(links) < _LEAST_BLANKET or not all(mark & Mark.NOFOLLOW for mark in links.values()):
        return links
    return {url: mark & ~Mark.NOFOLLOW for url, mark in links.items()}


def _narrows(url: str, link: str) -> bool:
    """Whether the link adds another filter to a list that has shown nothing new."""
    return place(link) == place(url) and variation_of(link).level > variation_of(url).level
