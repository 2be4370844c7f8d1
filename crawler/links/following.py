"""Queue a page's links: at once if nothing speaks against them, or else as leads to be decided."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from ...corpus.globs import Globs
from ...corpus.skips import Evidence, Skip
from ...corpus.store.leads import Clue, Lead
from ...corpus.store.observations import Observation
from ...corpus.store.queue import Entry, Mark, Status
from ...corpus.store.store import Store
from ...corpus.store.texts import Links
from ...corpus.urls import origin
from ...formats.errors import ErrorCode
from ...formats.hints import Link, LinkFlag
from ...formats.html.platforms import LinkRole, Platform
from ..download.hosts import HostPolicy
from .commands import verbs_in
from .patterns import ID, LinkingContext, address_of
from .scope import Scope
from .traps import LinkingPage, Traps
from .views import is_doubtful
from .words import verb_of, words_of

# The lane of links to other hosts, which wait until it is known where the start URLs lead.
OUTSIDE_LANE = ""
# Links from lists are decided after those from records, and links from views last. With
# `max_pages`, URLs that are new to the state come after all others.
_LIST_LEVEL, _VIEW_LEVEL, NEW_LEVEL = 100, 200, 1000

_DEAD_ENDS = (Skip.OUTSIDE_FOLDER, Skip.EXCLUDED, Skip.NOT_INCLUDED, Skip.GUESS, Skip.MIGHT_ACT)
_SECOND_HAND: dict[Skip | None, Clue] = {
    **dict.fromkeys((Skip.OTHER_VIEW, Skip.OLD_VERSION), Clue.FROM_VIEW),
    **dict.fromkeys((Skip.ARCHIVE, Skip.VARIANT, Skip.DUPLICATE), Clue.FROM_LIST),
    Skip.TOOL: Clue.FROM_LIST | Clue.FROM_TOOL,
}
_OTHER_HOSTS = (Skip.OUTSIDE_HOST, Skip.BLOCKED_HOST)
_FRUITLESS = Clue.PAGING | Clue.FROM_VIEW | Clue.FROM_TOOL
_LEAST_LINKS_FOR_BLANKET = 4


@dataclass(frozen=True)
class LinkPolicy:
    """The arguments that say which links are followed."""

    hosts: HostPolicy
    scope: Scope
    is_signed_in: Callable[[str], bool]
    take: Globs
    # By name. Empty with `platform=none`.
    platforms: dict[str, Platform]
    # `follow=all`: other views of a page are taken too.
    follows_all: bool
    max_pages: int | None
    max_depth: int | None
    # By origin, the names of the platforms that the run has recognised so far.
    _recognised: dict[str, set[str]] = field(default_factory=dict)

    def out_of_scope(self, url: str) -> Skip | None:
        if problem := self.hosts.check_url(url):
            is_blocked = problem["code"] == ErrorCode.DOMAIN_BLOCKED
            return Skip.BLOCKED_HOST if is_blocked else Skip.OUTSIDE_HOST
        reach = self.scope.reach(url)
        return None if reach.is_requested else reach.skip

    def role_of(self, url: str, platform_name: str) -> LinkRole | None:
        if not (platform := self.platforms.get(platform_name)):
            return None
        parts = urlsplit(url)
        # A path in the query, as in `/logout?next=/topic/1`, must not pass for the URL's own.
        query = unquote(parts.query).replace("/", "%2F")
        return platform.role_of(unquote(parts.path) + (query and f"?{query}"))

    def note_platform(self, page: Observation) -> None:
        if page.platform:
            self._recognised.setdefault(origin(page.url or page.source), set()).add(page.platform)

    def is_control(self, url: str) -> bool:
        """True if a platform of its origin says so. This is for a URL that no page vouches for."""
        names = self._recognised.get(origin(url), ())
        return any(self.role_of(url, name) is LinkRole.CONTROL for name in names)


class Follower:
    def __init__(self, store: Store, policy: LinkPolicy, traps: Traps) -> None:
        self._store, self._policy, self._traps = store, policy, traps
        self._labels_of = lru_cache(maxsize=16)(self._read_labels)
        self._has_corpus = store.has_corpus()
        self._puts_known_first = policy.max_pages is not None and self._has_corpus
        # The start URLs that have not answered yet, and so may still widen the scope.
        self.open_starts: set[str] = set()

    def follow(
        self, entry: Entry, seen: Observation, links: Links, copy: Observation | None
    ) -> bool:
        """Queue a page's links. `copy` is another copy of the page that the run has read.

        Return True if it has named a page that was not known.
        """
        if seen.left_out in _DEAD_ENDS:
            return False
        queue, policy, url = self._store.queue, self._policy, seen.url or seen.source
        as_guest = Clue.FROM_GUEST if entry.marks & Mark.AS_GUEST else Clue.NONE
        clues = dict.fromkeys(links, _SECOND_HAND.get(seen.left_out, Clue.NONE) | as_guest)
        if seen.left_out and entry.marks & Mark.AFTER_TOOL:
            # One tool after another leads ever further from the site's pages.
            clues |= {link: Clue.FROM_VIEW for link in links if not _turns_page(url, link)}
        if seen.canonical and seen.canonical not in links:
            links, clues[seen.canonical] = links | {seen.canonical: Link()}, Clue.CANONICAL
        if policy.max_depth is not None:
            queue.lower_depth(list(links), entry.depth + 1)
        is_new = queue.unsettled(list(links))
        new = [link for link in is_new if is_new[link] and not policy.hosts.check_url(link)]
        kept, empty_run = self._traps.filter_links(self._linking_page(entry, seen, copy), new)
        cut = {link for link in set(new).difference(kept) if not self._is_wanted(link)}
        parent = Entry(url, depth=entry.depth, empty_run=empty_run)
        queue.add((self._entry(link, parent, 0) for link in cut), Skip.TRAP)
        if is_new and "?" in url:
            clues |= dict.fromkeys(self._combinations(entry, seen, links), Clue.FROM_VIEW)
        wanted = {link: clues[link] for link in is_new if link not in cut}
        leads = self.add(parent, wanted, _without_blanket_nofollow(links), seen)
        fresh = (lead for lead in leads if is_new[lead.source] and not lead.clues & _FRUITLESS)
        return any(not lead.clues & Clue.AIMED or queue.has_done(lead.folder) for lead in fresh)

    def add(
        self, parent: Entry, wanted: dict[str, Clue], links: Links, page: Observation | None = None
    ) -> list[Lead]:
        """Queue these of a page's or a sitemap's links, and return the leads that are new."""
        queue, policy, leads = self._store.queue, self._policy, list[Lead]()
        outside = defaultdict[Skip, dict[str, str]](dict)
        context = LinkingContext(parent.source, links, lambda: self._title(page))
        is_too_deep = policy.max_depth is not None and parent.depth >= policy.max_depth
        for url, clues in wanted.items():
            # The judge must hear of a record that is out of scope, and a start may yet widen that.
            is_open = self.open_starts or clues is Clue.CANONICAL
            skip = None if is_open else policy.out_of_scope(url)
            if skip and not (self._has_corpus and self._store.accepted.record(url)):
                outside[skip][url] = _pattern(url, is_outside=skip in _OTHER_HOSTS)
                continue
            # The last level has the most links. A lead is of use only if a shorter way is known.
            if is_too_deep and not (skip or is_open or queue.get(url)):
                outside[Skip.TOO_DEEP][url] = _pattern(url, is_outside=False)
                continue
            role = policy.role_of(url, page.platform) if page else None
            lead = context.lead(
                url, links.get(url, Link()), clues | (Clue[role.name] if role else 0)
            )
            if self._is_plain(lead):
                queue.add([self._entry(url, parent, _level(lead), lead)])
            else:
                leads.append(lead)
        for skip, patterns in outside.items():
            queue.add_skipped(patterns, parent, skip)
        leads = self._store.leads.add(leads)
        queue.add(self._undecided(parent, leads), Status.UNDECIDED)
        return leads

    def _is_wanted(self, url: str) -> bool:
        return self._policy.take.match_url(url) or self._store.accepted.record(url) is not None

    def _title(self, page: Observation | None) -> str:
        return self._store.texts.opening(page.text_id).title if page and page.text_id else ""

    def _is_plain(self, lead: Lead) -> bool:
        """True if no other link could change its fate, so that it need not wait for any."""
        policy, address = self._policy, address_of(lead.source)
        if lead.clues & ~(Clue.NUMBERED | Clue.SITEMAP) or lead.flags & LinkFlag.COMMAND:
            return False
        if is_doubtful(address) or verbs_in(address) or policy.take.match_url(lead.source):
            return False
        is_ordered = self._puts_known_first or policy.max_depth is not None
        if is_ordered or verb_of(lead.label) or policy.is_signed_in(lead.source):
            return False
        if lead.clues & Clue.SITEMAP and policy.is_control(lead.source):
            return False
        return not policy.out_of_scope(lead.source)

    def _undecided(self, parent: Entry, leads: list[Lead]) -> Iterable[Entry]:
        for lead in leads:
            level = _level(lead) if self._policy.max_depth is None else parent.depth + 1
            if self._puts_known_first and not self._store.accepted.get(lead.source):
                level += NEW_LEVEL
            yield self._entry(lead.source, parent, level)

    def _entry(self, url: str, parent: Entry, level: int, plain: Lead | None = None) -> Entry:
        is_outside = self._policy.hosts.check_url(url) is not None
        return Entry(
            url,
            depth=parent.depth + 1,
            parent=parent.source or None,
            lane=OUTSIDE_LANE if is_outside else origin(url),
            level=level,
            empty_run=parent.empty_run,
            pattern=_pattern(url, is_outside),
            label=plain.label if plain else "",
            evidence=Evidence.PLAIN.name if plain else "",
        )

    def _combinations(self, entry: Entry, seen: Observation, links: Links) -> list[str]:
        """Return the links of a filtered list that have the same labels as the plain list's.

        They sort it, or combine one filter with another, and so lead to nothing new.
        """
        staged, page = self._store.staged, address_of(seen.url or seen.source)
        bases = map(staged.known_as, (entry.subject, entry.parent or ""))
        shared = [self._labels_of(base.text_id) for base in bases if base and base.text_id]
        return [
            url
            for url, link in links.items()
            if "?" in url
            and any(_without_counts(link) in labels for labels in shared)
            and not _turns_page(seen.url or seen.source, url)
            and (seen.left_out or address_of(url).segments == page.segments)
        ]

    def _read_labels(self, text_id: int) -> set[tuple[str, ...]]:
        return set(map(_without_counts, self._store.texts.links(text_id).values()))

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


def _pattern(url: str, is_outside: bool) -> str:
    return f"{origin(url)}/*" if is_outside else address_of(url).folder


def _level(lead: Lead) -> int:
    """Rank shorter URLs first, so that all objects are read before what is aimed at them."""
    address = address_of(lead.source)
    level = min(1 + len(address.segments) + len(address.pairs) + bool(lead.clues & Clue.AIMED), 50)
    if lead.clues & Clue.FROM_VIEW:
        return level + _VIEW_LEVEL
    return level + _LIST_LEVEL * bool(lead.clues & Clue.FROM_LIST)


def _turns_page(url: str, link: str) -> bool:
    """True if the link leads to another page of the same list, whatever its parameter is called."""
    page, other = address_of(url), address_of(link)
    is_renumbered = page.folder == other.folder and page.segments == other.segments
    return page.family() == other.family() or (is_renumbered and page.folder.endswith(ID))


def _without_counts(link: Link) -> tuple[str, ...]:
    return tuple(word for word in words_of(link.label) if not word.isdigit())


def _without_blanket_nofollow(links: Links) -> Links:
    """Drop `nofollow` if every link has it, since it then says nothing about any one."""
    if len(links) < _LEAST_LINKS_FOR_BLANKET or not all(
        link.flags & LinkFlag.NOFOLLOW for link in links.values()
    ):
        return links
    return {url: Link(label, flags & ~LinkFlag.NOFOLLOW) for url, (label, flags) in links.items()}
