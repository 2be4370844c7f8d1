"""Queue the links of a page that has been staged."""

from ...policy.links import Links, Mark
from ...policy.reasons import Skip
from ...policy.shapes import place
from ...policy.traps import LinkingPage, Traps
from ...policy.views import variation_of
from ...state.observations import Observation
from ...state.queue import Entry
from ...state.store import Store
from .rules import LinkRules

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
