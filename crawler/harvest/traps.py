"""End link spaces that have no end, without cutting ones that are merely long.

A page is barren when another page of its URL shape had the same words, numbers aside, and it
links to nothing new but more of its kind. Only barren pages ever lose links.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from .shapes import looks_endless, place, repeats_segments, shape

# No real page is this many links from the start; it ends whatever the rules below let through.
MAX_DEPTH = 20_000


@dataclass(frozen=True)
class Visit:
    url: str
    wording: str
    depth: int = 0
    barren_chain: int = 0
    # The same text as a page whose URL differs only in its query or a random id.
    is_copy: bool = False
    # The same text as the page that links here, one folder down.
    echoes_parent: bool = False


class Traps:
    def __init__(self, repeats: int, chain: int, on_cut: Callable[[str, str], None]) -> None:
        self._most_repeats = repeats
        self._longest_chain = chain
        self._on_cut = on_cut
        self._wordings: set[int] = set()
        self._shapes: set[int] = set()
        self._barren_in_a_row: Counter[str] = Counter()
        self._copied_places: set[str] = set()

    def sift(self, visit: Visit, links: list[str]) -> tuple[list[str], int]:
        """Of a page's unseen links, those to follow, and the barren chain that they inherit."""
        if visit.is_copy:
            self._copied_places.add(place(visit.url))
            links = self._cut(
                links, lambda url: place(url) in self._copied_places, "session-id loop"
            )
        if visit.echoes_parent:
            slashes = visit.url.count("/")
            links = self._cut(links, lambda url: url.count("/") > slashes, "loop of relative links")
        links = self._cut(links, repeats_segments, "loop of relative links")
        if visit.depth >= MAX_DEPTH:
            return self._cut(links, bool, "chain of pages"), 0
        own = shape(visit.url)
        if not self._is_barren(own, visit.wording, links):
            self._barren_in_a_row.pop(own, None)
            return links, 0
        self._barren_in_a_row[own] += 1
        if self._barren_in_a_row[own] > self._most_repeats and looks_endless(visit.url):
            links = self._cut(links, looks_endless, "calendar or session-id loop")
        if visit.barren_chain >= self._longest_chain:
            links = self._cut(links, bool, "chain of pages")
        return links, visit.barren_chain + 1

    def _is_barren(self, own: str, wording: str, links: list[str]) -> bool:
        has_new_words = _is_new(self._wordings, (own, wording))
        leads_elsewhere = False
        for url in links:
            target = shape(url)
            is_new_shape = _is_new(self._shapes, target)
            leads_elsewhere = leads_elsewhere or (
                target != own and (is_new_shape or not looks_endless(url))
            )
        return not (has_new_words or leads_elsewhere)

    def _cut(self, links: list[str], is_trap: Callable[[str], bool], kind: str) -> list[str]:
        kept = []
        for url in links:
            if is_trap(url):
                self._on_cut(kind, url)
            else:
                kept.append(url)
        return kept


def _is_new(seen: set[int], key: object) -> bool:
    """Remember the key's hash, which is far smaller than the key."""
    before = len(seen)
    seen.add(hash(key))
    return len(seen) > before
