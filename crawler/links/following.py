"""Queue the links of a staged page, and decide which queued URLs are requested."""

from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from ...corpus.skips import Skip
from ...corpus.store.observations import Observation
from ...corpus.store.queue import Entry, Kind, Queue
from ...corpus.store.store import Store
from ...corpus.store.texts import LinkFlag, Links
from ...corpus.urls import origin
from ...formats.errors import ErrorCode
from ..download.hosts import HostPolicy
from .effects import skip_if_it_acts
from .scope import Scope
from .traps import LinkingPage, Traps, url_key
from .views import classify_link, variation_of, without_display

# The lane of links to other hosts, which wait until it is known where the start URLs lead.
OUTSIDE_LANE = ""

# The links of these pages are not followed: they lead to more of the same, or to known pages.
_DEAD_ENDS = (
    Skip.OUTSIDE_FOLDER,
    Skip.EXCLUDED,
    Skip.NOT_INCLUDED,
    Skip.GUESS,
    Skip.TOOL,
    Skip.OTHER_VIEW,
)
_LEAST_LINKS_FOR_BLANKET = 4


@dataclass(frozen=True)
class FollowOptions:
    max_pages: int | None
    max_depth: int | None
    # `follow=all`: other views of a page are taken too.
    follows_all: bool
    # URLs that were throttled are tried again at the end.
    retries_throttled: bool


class LinkRules:
    def __init__(
        self,
        hosts: HostPolicy,
        is_signed_in: Callable[[str], bool],
        scope: Scope,
        options: FollowOptions,
    ) -> None:
        self._hosts, self._is_signed_in, self._scope = hosts, is_signed_in, scope
        self.options = options
        # A user who starts from a search or a history wants its further pages too.
        self._wanted_views = {
            (skip, urlsplit(start)[1:3]) for start in scope.starts if (skip := classify_link(start))
        }
        # The plain URLs for which a sorted or printable copy was requested, as no link names them.
        self._substituted: set[str] = set()

    def entry(
        self, url: str, depth: int, parent: str | None, flags: int = 0, empty_run: float = 0
    ) -> Entry:
        is_outside = depth and self._hosts.check_url(url)
        # A variant is compared with the plainer pages, so it waits for them. With `max_depth`,
        # the nearest must come first instead.
        is_ranked = depth and not (is_outside or self.options.follows_all)
        level = variation_of(url).level if is_ranked and self.options.max_depth is None else 0
        lane = OUTSIDE_LANE if is_outside else origin(url)
        return Entry(url, Kind.CONTENT, depth, parent, lane, level, flags, empty_run)

    def is_outside(self, url: str) -> bool:
        return self._hosts.check_url(url) is not None

    def reason_to_skip(self, entry: Entry, queue: Queue) -> Skip | None:
        if entry.is_named:
            return None
        if entry.kind == Kind.CONTENT and (
            skip := self._classify(entry.source, LinkFlag(entry.flags), queue)
        ):
            return Skip.GUESS if entry.flags & LinkFlag.GUESS else skip
        max_depth = self.options.max_depth
        return Skip.TOO_DEEP if max_depth is not None and entry.depth > max_depth else None

    def view_of(self, url: str, flags: LinkFlag = LinkFlag.NONE) -> Skip | None:
        """Return what the URL shows it to be, if that is not content and only content is wanted."""
        skip = None if self.options.follows_all else classify_link(url, flags)
        return None if skip and (skip, urlsplit(url)[1:3]) in self._wanted_views else skip

    def _classify(self, url: str, flags: LinkFlag, queue: Queue) -> Skip | None:
        if problem := self._hosts.check_url(url):
            return (
                Skip.BLOCKED_HOST
                if problem["code"] == ErrorCode.DOMAIN_BLOCKED
                else Skip.OUTSIDE_HOST
            )
        if not (reach := self._scope.reach(url)).is_requested:
            return reach.skip
        effect, view = skip_if_it_acts(url, self._is_signed_in, flags), self.view_of(url, flags)
        view = None if view is Skip.LINKS_ONLY else view
        # Prefer the view's reason, so that edit forms stay out of the links that might act.
        if view and effect is not Skip.ACTS:
            return view
        if effect:
            return effect
        if not self.options.follows_all and (display := without_display(url)):
            plain, skip = display
            if queue.has(plain) or plain in self._substituted:
                return skip
            self._substituted.add(plain)
        return None


class Follower:
    def __init__(self, store: Store, rules: LinkRules, traps: Traps) -> None:
        self._store, self._rules, self._traps = store, rules, traps

    def follow(
        self, entry: Entry, seen: Observation, links: Links, copy: Observation | None
    ) -> None:
        """Queue a page's new links. `copy` is another copy of the page that the run has read."""
        if seen.left_out in _DEAD_ENDS:
            return
        queue, url, depth = self._store.queue, seen.url or seen.source, entry.depth + 1
        links = _without_blanket_nofollow(links)
        if seen.canonical and seen.canonical not in links:
            links = links | {seen.canonical: LinkFlag.GUESS}
        inside: list[str] = []
        outside: list[str] = []
        for link in queue.unseen(list(links)):
            (outside if self._rules.is_outside(link) else inside).append(link)
        if seen.left_out is Skip.VARIANT:
            inside = [link for link in inside if not _narrows(url, link)]
        inside, empty_run = self._traps.filter_links(self._linking_page(entry, seen, copy), inside)
        queue.add(
            self._rules.entry(link, depth, url, links[link], empty_run) for link in inside + outside
        )
        if self._rules.options.max_depth is not None:
            queue.lower_depth(list(links), depth)

    def _linking_page(
        self, entry: Entry, seen: Observation, copy: Observation | None
    ) -> LinkingPage:
        url = seen.url or seen.source
        is_deeper = entry.parent is not None and url.count("/") > entry.parent.count("/")
        parent = is_deeper and self._store.staged.at_url(entry.parent or "")
        return LinkingPage(
            url,
            seen.fingerprints.words,
            seen.fingerprints.figures,
            entry.depth,
            entry.empty_run,
            is_copy=copy is not None and copy.url != url,
            echoes_parent=bool(
                parent and seen.digest and parent.fingerprints.text == seen.fingerprints.text
            ),
        )


def _without_blanket_nofollow(links: Links) -> Links:
    """Drop `nofollow` if every link has it, since it then says nothing about any one."""
    if len(links) < _LEAST_LINKS_FOR_BLANKET or not all(
        flags & LinkFlag.NOFOLLOW for flags in links.values()
    ):
        return links
    return {url: flags & ~LinkFlag.NOFOLLOW for url, flags in links.items()}


def _narrows(url: str, link: str) -> bool:
    """True if the link adds another filter to the list at `url`."""
    return url_key(link) == url_key(url) and variation_of(link).level > variation_of(url).level
