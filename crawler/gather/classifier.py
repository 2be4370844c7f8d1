"""Decide what a page that has been read, or has failed, is to the harvest.

It is a record unless it turns out to be out of scope, a copy, a view of another page or a tool.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, islice

from ...corpus.markdown import without_link_targets
from ...corpus.skips import Evidence, Skip
from ...corpus.store.observations import Destination, DestinationKind, Observation
from ...corpus.store.queue import Entry, Mark
from ...corpus.store.store import Store
from ...corpus.urls import origin, without_signature
from ...formats.errors import ErrorCode
from ...formats.hints import PageFlag
from ...formats.html.platforms import LinkRole
from ..links.following import LinkPolicy
from ..links.patterns import ID, address_of, version_pattern
from ..links.views import (
    Finding,
    PageText,
    Relatives,
    assess_document,
    assess_page,
    is_other_version,
    is_same_article,
    suspicion_of,
)
from ..links.words import words_of
from ..signin.credentials import Credentials, looks_like_sign_in
from .gatherer import Capture
from .probes import is_probe

# The most pages of a list, and pages that it links to, that one page is compared with.
_MOST_COMPARED = 200
_MOST_SIBLINGS = 4
# Characters. A page with more is not just its form.
_LONGEST_FORM = 1500
_NEWS_FEEDS = ("application/rss+xml", "application/atom+xml")
# A branch, a tag or a commit, below the folder in which forges offer archives of them.
_SNAPSHOT = re.compile(
    r"/(?:(?:archive|get|zip|zipball|tarball)/(?:refs/\w+/)?|snapshot/(?:[^/]*-)?)"
    r"(?:main|master|trunk|develop|HEAD|v\d+(?:\.\d+)*)(?:[./?]|$)"
    r"|/(?:archive|snapshot)/(?:[^/]*-)?[0-9a-f]{40}\b"
)
_INDIRECT = Mark.UNNAMED | Mark.SECOND_HAND
# No version outranks a URL that has none.
_UNVERSIONED = (float("inf"),)


class Classifier:
    def __init__(self, store: Store, credentials: Credentials, policy: LinkPolicy) -> None:
        self._store, self._credentials, self._policy = store, credentials, policy
        self._text = lru_cache(maxsize=2 * _MOST_COMPARED + 50)(self._read_text)
        # The origins whose start page has `noindex`, which then says nothing about their pages.
        self._hidden_origins: set[str] = set()
        # The addresses that the user named, and those that they led to.
        self._starts: list[str] = []
        # By pattern, the first sources that no link names.
        self._siblings = defaultdict[str, list[str]](list)

    def note_start(self, start: Observation) -> None:
        self._starts += filter(None, (start.source, start.url))
        if start.page_flags & PageFlag.NOINDEX:
            self._hidden_origins.add(origin(start.url or start.source))

    def classify(self, capture: Capture, seen: Observation) -> Observation:
        """Return the observation with its destination, and the reason to leave it out, if any."""
        entry, url, destination = capture.entry, seen.url or seen.source, None
        if url not in (seen.source, without_signature(seen.source)) and not seen.absence:
            # Drop a failure's query: login redirects carry ?next=, which differs for each page.
            destination = Destination.at(url.partition("?")[0] if seen.error else url)
        if entry.marks & Mark.GUESS and (seen.error or is_probe(seen.source)):
            reason = Skip.GUESS
        elif seen.error:
            reason = self._classify_failure(entry, seen)
            destination = self._failure_destination(capture, seen, destination)
        elif entry.is_named:
            is_for_links = seen.type == "html" and self._policy.scope.is_follow_only(url)
            reason = Skip.LINKS_ONLY if is_for_links else None
        else:
            reason = self._classify_linked(entry, seen)
            if reason and _leads_to_sign_in_form(seen):
                destination = Destination(DestinationKind.SIGN_IN_PAGE)
        return seen.classified(reason, destination)

    def mark_snapshot(self, archive: Capture) -> bool:
        """Flag a forge's archive of its own source as a view, unless the user wants it."""
        entry, read, policy = archive.entry, archive.extraction, self._policy
        if not read or archive.record.type != "archive":
            return False
        is_wanted = entry.is_named or policy.follows_all or policy.take.match_url(entry.source)
        is_snapshot = read.page_flags & PageFlag.VIEW or _SNAPSHOT.search(entry.source)
        read.page_flags = PageFlag.VIEW if is_snapshot and not is_wanted else PageFlag.NONE
        return bool(read.page_flags)

    def is_doubtful(self, entry: Entry, seen: Observation) -> bool:
        """True if it must be compared with other pages before it counts as a record."""
        if entry.is_named or entry.marks & Mark.CERTAIN or self._policy.follows_all:
            return False
        if entry.marks & Mark.DOUBTFUL:
            return True
        flags = self._flags(seen) & (PageFlag.NOINDEX | PageFlag.LIST)
        if not seen.is_record or flags or suspicion_of(address_of(seen.url or seen.source)):
            return seen.is_record
        has_form = seen.page_flags & PageFlag.FORM and not address_of(seen.source).is_static
        return (
            bool(has_form)
            and len(self._store.texts.opening(seen.text_id or 0).content) < _LONGEST_FORM
        )

    def note_siblings(self, entries: list[Entry]) -> None:
        for entry in entries:
            if (
                entry.marks & (Mark.UNNAMED | Mark.PART)
                and len(self._siblings[entry.pattern]) < _MOST_SIBLINGS
            ):
                self._siblings[entry.pattern].append(entry.source)

    def assess(self, entry: Entry, seen: Observation) -> Finding:
        """Compare a doubtful page or document with its relatives."""
        staged, page, marks = self._store.staged, self._page(seen), Mark(entry.marks)
        address = address_of(page.url)
        if any(self._outranks(twin, entry) for twin in staged.with_same_text(seen)):
            return Skip.OTHER_VIEW if marks & _INDIRECT else Skip.VARIANT, Evidence.REPEATS

        def texts(found: Iterable[Observation | None]) -> list[PageText]:
            # A copy of this very page would make it a copy of itself.
            others = (o for o in found if o and o.destination != Destination.at(page.url))
            return [self._page(other) for other in others if other.digest and other.url != seen.url]

        subject = staged.known_as(entry.subject)
        if (
            Mark.SECOND_HAND in marks
            and seen.type == "html"
            and not (subject and subject.is_record)
        ):
            shorter = (o for each in address.shorter() for o in staged.in_family(each.family(), 1))
            # A revision is aimed at its history, and that at the page.
            queued = self._store.queue.get(entry.subject)
            above = chain(filter(None, [queued and staged.get(queued[0].subject)]), shorter)
            subject = next((other for other in above if other.is_record and other.depth), subject)
        families = address.plainer_families()
        plainer = texts(o for family in families for o in staged.in_family(family, _MOST_COMPARED))
        if seen.type != "html":
            exported = [subject] if subject and subject.type == "html" else []
            linked = texts(self._listed(subject)) if subject else []
            return assess_document(
                page, seen.type, marks, Relatives(plainer, texts(exported), (), linked)
            )
        siblings = self._siblings[entry.pattern] if marks & (Mark.UNNAMED | Mark.PART) else []
        relatives = Relatives(
            plainer, texts([subject]), texts(map(staged.get, siblings)), texts(self._listed(seen))
        )
        return assess_page(page, entry, relatives)

    def _outranks(self, twin: Observation, entry: Entry) -> bool:
        """True if of two pages with the same text, the twin is the one to keep."""
        queued = self._store.queue.get(twin.source)
        if not queued or queued[0].marks & _INDIRECT or origin(twin.source) != entry.lane:
            return False
        # Two numbered things may say the same, and each is still a thing of its own.
        is_shorter = len(twin.source) < len(entry.source) and ID not in entry.pattern
        return bool(entry.marks & _INDIRECT) or (is_shorter and twin.type == "html")

    def _listed(self, page: Observation) -> Iterable[Observation]:
        """Yield the records that a page lists: those whose link opens one of its lines."""
        lines = without_link_targets(self._page(page).content).splitlines()
        openings = {words_of(line[:100])[:size] for line in lines for size in (1, 2)}
        links = self._store.texts.links(page.text_id or 0)
        listed = (
            url
            for url, link in links.items()
            if words_of(link.label.partition(" | ")[0])[:2] in openings
        )
        # A start page may show whole posts, as a list does.
        records = (each for each in map(self._store.staged.record, listed) if each and each.depth)
        return islice((each for each in records if each.family != page.family), _MOST_COMPARED)

    def compare_with_newer(self, seen: Observation) -> int:
        """Return 1 if a newer version has a near copy of the page, -1 if another text, else 0."""
        address = address_of(seen.url or seen.source)
        if not address.version or address.version[0] + 1 == len(address.segments):
            return 0
        if version_pattern(address) in {version_pattern(address_of(url)) for url in self._starts}:
            return 0
        twins = (
            twin
            for twin in self._store.staged.in_family(seen.family, _MOST_COMPARED)
            if (address_of(twin.url or "").version or (0, _UNVERSIONED))[1] > address.version[1]
        )
        alike = [is_other_version(self._page(seen), self._page(twin)) for twin in twins]
        return 1 if any(alike) else -bool(alike)

    def deduplicate(self, seen: Observation) -> tuple[Observation, Observation | None]:
        """If the run has the same page already, leave out one of the two.

        Return the observation to stage, and the other copy if there is one.
        """
        staged = self._store.staged
        if not seen.is_record:
            return seen, None
        other = staged.find_copy(seen)
        if other and (other.is_sent or self._copy_rank(other) <= self._copy_rank(seen)):
            return seen.as_copy_of(other), other
        if other:
            staged.put(other.as_copy_of(seen))
        return seen, other

    def merge_renamed(self) -> None:
        """Now that all pages are read, leave out the articles that stand under an old name."""
        staged = self._store.staged
        for seen in staged.unsent_with_canonical():
            original = next(iter(staged.records_at_url(seen.canonical or "")), None)
            if original and is_same_article(self._page(seen), self._page(original)):
                copy, kept = (original, seen) if seen.depth == 0 else (seen, original)
                if copy.depth > 0 and not copy.is_sent:
                    staged.put(copy.as_copy_of(kept))

    def _classify_linked(self, entry: Entry, seen: Observation) -> Skip | None:
        """Classify by the scope, and by what its platform says of its final URL and markup."""
        policy, url = self._policy, seen.url or seen.source
        if policy.scope.is_follow_only(seen.source):
            return Skip.LINKS_ONLY
        if seen.type == "html" and (skip := policy.scope.reach(url).skip):
            return skip
        if _leads_to_sign_in_form(seen):
            return Skip.MIGHT_ACT if entry.marks & Mark.AS_GUEST else Skip.TOOL
        if policy.follows_all or not seen.url or policy.take.match_url(seen.source):
            return None
        role = policy.role_of(url, seen.platform)
        if seen.media_type in _NEWS_FEEDS:
            return Skip.ARCHIVE
        if seen.type == "archive" and seen.page_flags & PageFlag.VIEW:
            return Skip.OTHER_VIEW
        if role is LinkRole.LIST or (entry.marks & Mark.FOR_LINKS and role is None):
            return Skip.LINKS_ONLY
        is_view = role in (LinkRole.VIEW, LinkRole.CONTROL) or self._flags(seen) & PageFlag.VIEW
        return Skip.OTHER_VIEW if is_view else None

    def _classify_failure(self, entry: Entry, seen: Observation) -> Skip | None:
        """Return a reason to skip a failure that would not have been a record anyway."""
        before, is_down = self._store.accepted.get(seen.source), _is_down(seen)
        if entry.marks & Mark.AS_GUEST and not (
            seen.was_throttled or (is_down and before and before.is_record)
        ):
            return Skip.MIGHT_ACT
        if entry.is_named or self._store.is_known(seen.source):
            return None
        if before and before.left_out and before.digest and not seen.absence:
            return before.left_out
        if _code(seen) == ErrorCode.LOGIN_REQUIRED and self._is_sign_in_page(seen):
            return Skip.TOOL
        # A control or a tool that fails is no loss to the corpus.
        if entry.marks & (Mark.NOFOLLOW | Mark.AFTER_TOOL):
            return Skip.TOOL
        # A list that is down hides what it leads to, so that is a failure.
        if entry.marks & Mark.FOR_LINKS and not is_down:
            return Skip.LINKS_ONLY
        reach = self._policy.scope.reach(seen.source)
        return reach.skip if seen.type == "html" and seen.url else None

    def _failure_destination(
        self, capture: Capture, seen: Observation, redirect: Destination | None
    ) -> Destination | None:
        # A sign-on service on another host is never requested, so only its address shows it.
        is_sign_on = _code(seen) == ErrorCode.DOMAIN_NOT_ALLOWED and _leads_to_sign_in(seen)
        if _code(seen) == ErrorCode.LOGIN_REQUIRED or is_sign_on:
            # For a signed-in run it means that the session ended, not that the page changed.
            is_signed_in = self._credentials.is_signed_in(seen.source)
            return None if is_signed_in else Destination(DestinationKind.SIGN_IN_PAGE)
        if _code(seen) == ErrorCode.CORRUPT and capture.record.size == 0:
            return Destination(DestinationKind.EMPTY_PAGE)
        return redirect

    def _is_sign_in_page(self, seen: Observation) -> bool:
        """True if the URL is a sign-in page itself, not a page that requires sign-in."""
        url, credentials = seen.source, self._credentials
        return (
            suspicion_of(address_of(url)) is Skip.TOOL
            or credentials.is_sign_in_page(url)
            or (seen.url == url and not credentials.is_signed_in(url))
        )

    def _copy_rank(self, copy: Observation) -> tuple[bool, bool, bool, int, str]:
        """Rank the copies of a page, whatever their order in the crawl. The lowest is kept."""
        is_new = self._store.accepted.record(copy.source) is None
        return copy.depth > 0, copy.source != copy.url, is_new, len(copy.source), copy.source

    def _flags(self, seen: Observation) -> PageFlag:
        """Return the page's flags that count as evidence."""
        flags = PageFlag(seen.page_flags)
        if flags and origin(seen.url or seen.source) in self._hidden_origins:
            flags &= ~PageFlag.NOINDEX
        return flags if self._policy.platforms else flags & ~(PageFlag.VIEW | PageFlag.LIST)

    def _page(self, seen: Observation) -> PageText:
        return self._text(seen.text_id or 0, seen.url or seen.source, self._flags(seen))

    def _read_text(self, text_id: int, url: str, flags: PageFlag) -> PageText:
        texts = self._store.texts
        links = (link for target, link in texts.links(text_id).items() if target != url)
        labels = tuple(label for link in links for label in link.label.split(" | "))
        return PageText(url, *texts.opening(text_id), flags, labels)


def _leads_to_sign_in(seen: Observation) -> bool:
    return looks_like_sign_in(seen.url or seen.source) and not looks_like_sign_in(seen.source)


def _leads_to_sign_in_form(seen: Observation) -> bool:
    return bool(seen.page_flags & PageFlag.FORM) and _leads_to_sign_in(seen)


def _code(seen: Observation) -> str | None:
    return seen.error["code"] if seen.error else None


def _is_down(seen: Observation) -> bool:
    """True if the server failed, as against refusing."""
    return seen.status is None or seen.status >= 500 or seen.was_throttled
