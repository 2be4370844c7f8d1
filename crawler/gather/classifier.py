"""Decide what a page that has been read, or has failed, is to the harvest.

It is a record unless it turns out to be out of scope, a copy, a view of another page or a tool.
"""

from functools import lru_cache
from itertools import islice

from ...corpus.skips import NOT_CONTENT, Skip
from ...corpus.store.observations import Destination, DestinationKind, Observation
from ...corpus.store.queue import Entry
from ...corpus.store.store import Store
from ...corpus.store.texts import LinkFlag, Links
from ...corpus.urls import without_signature
from ...formats.errors import ErrorCode
from ...formats.hints import PageFlag
from ..links.content import PageText, classify_variant, is_same_article, only_repeats
from ..links.following import LinkRules
from ..links.scope import Scope
from ..links.views import classify_link, looks_like_archive, variation_of
from ..signin.credentials import Credentials
from .gatherer import Capture
from .probes import is_probe

# The most pages of a list, and posts of an archive, that one page is compared with.
_MOST_COMPARED = 200
_NEWS_FEEDS = ("application/rss+xml", "application/atom+xml")


class Classifier:
    def __init__(
        self, store: Store, credentials: Credentials, scope: Scope, rules: LinkRules
    ) -> None:
        self._store, self._credentials, self._scope, self._rules = store, credentials, scope, rules
        self._follows_all = rules.options.follows_all
        self._text = lru_cache(maxsize=_MOST_COMPARED + 50)(self._read_text)

    def classify(self, capture: Capture, seen: Observation) -> Observation:
        """Return the observation with its destination, and the reason to leave it out, if any."""
        entry, url, destination = capture.entry, seen.url or seen.source, None
        if url not in (seen.source, without_signature(seen.source)) and not seen.absence:
            # Drop a failure's query: login redirects carry ?next=, which differs for each page.
            destination = Destination.at(url.partition("?")[0] if seen.error else url)
        if entry.flags & LinkFlag.GUESS and (seen.error or is_probe(seen.source)):
            reason = Skip.GUESS
        elif seen.error:
            reason = self._classify_failure(entry, seen)
            destination = self._failure_destination(capture, seen, destination)
        elif entry.is_named:
            is_for_links = seen.type == "html" and self._scope.is_follow_only(url)
            reason = Skip.LINKS_ONLY if is_for_links else None
        else:
            reason = self._classify_linked(seen, LinkFlag(entry.flags))
            if reason in NOT_CONTENT and not destination:
                destination = Destination(DestinationKind.VIEW, seen.url_key)
        return seen.classified(reason, destination)

    def deduplicate(self, seen: Observation) -> tuple[Observation, Observation | None]:
        """If the run has the same page already, leave out one of the two.

        Return the observation to stage, and the other copy if there is one.
        """
        staged = self._store.staged
        if not seen.is_record:
            return seen, staged.find_copy(seen) if seen.left_out is Skip.VARIANT else None
        other = staged.find_copy(seen)
        if other and (other.is_sent or self._copy_rank(other) <= self._copy_rank(seen)):
            return seen.as_copy_of(other), other
        if other:
            staged.put(other.as_copy_of(seen))
        return seen, other

    def may_be_archive(self, seen: Observation) -> bool:
        is_page = seen.type == "html" and seen.depth > 0
        return is_page and not self._follows_all and looks_like_archive(seen.url or "")

    def conclude(self) -> None:
        """Now that all pages are read, leave out articles under an old name, and archives."""
        staged = self._store.staged
        for seen in staged.unsent_with_canonical():
            original = next(iter(staged.records_at_url(seen.canonical or "")), None)
            if original and is_same_article(self._page(seen), self._page(original)):
                copy, kept = (original, seen) if seen.depth == 0 else (seen, original)
                if copy.depth > 0 and not copy.is_sent:
                    staged.put(copy.as_copy_of(kept))
        for seen in filter(self.may_be_archive, staged.unsent_linked_pages()):
            posts = self._posts(self._store.texts.links(seen.text_id or 0))
            if only_repeats(self._page(seen), posts):
                staged.put(seen.classified(Skip.ARCHIVE, Destination(DestinationKind.ARCHIVE)))

    def _classify_linked(self, seen: Observation, flags: LinkFlag) -> Skip | None:
        """Classify by the final URL, and then by the page's markup and text."""
        url = seen.url or seen.source
        if self._scope.is_follow_only(seen.source):
            return Skip.LINKS_ONLY
        if seen.type == "html" and (
            skip := self._scope.reach(url).skip or self._rules.view_of(url)
        ):
            return skip
        if self._follows_all or not seen.url:
            return None
        if seen.media_type in _NEWS_FEEDS:
            return Skip.LINKS_ONLY
        if seen.page_flags & PageFlag.TOOL:
            return Skip.TOOL
        if seen.page_flags & PageFlag.ARCHIVE:
            return Skip.ARCHIVE
        variation = variation_of(seen.url)
        # A document is compared only if a parameter suggests that it is a page's export.
        if not variation.level or not (seen.type == "html" or variation.suggests):
            return None
        plainer = [
            self._page(other)
            for family in variation.plainer
            for other in self._store.staged.in_family(family, _MOST_COMPARED)
        ]
        return classify_variant(self._page(seen), variation, plainer, LinkFlag.NOFOLLOW in flags)

    def _classify_failure(self, entry: Entry, seen: Observation) -> Skip | None:
        """Return a reason to skip a failure that would not have been a record anyway."""
        before = self._store.accepted.get(seen.source)
        if entry.is_named or (before and before.is_record):
            return None
        if before and before.left_out and before.digest and not seen.absence:
            return before.left_out
        if _code(seen) == ErrorCode.LOGIN_REQUIRED and self._is_sign_in_page(seen):
            return Skip.TOOL
        if self._rules.view_of(seen.source) is Skip.LINKS_ONLY:
            return Skip.LINKS_ONLY
        return self._scope.reach(seen.source).skip if seen.type == "html" and seen.url else None

    def _failure_destination(
        self, capture: Capture, seen: Observation, redirect: Destination | None
    ) -> Destination | None:
        if _code(seen) == ErrorCode.LOGIN_REQUIRED:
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
            Skip.TOOL in (variation_of(url).suggests, classify_link(url))
            or credentials.is_sign_in_page(url)
            or (seen.url == url and not credentials.is_signed_in(url))
        )

    def _copy_rank(self, copy: Observation) -> tuple[bool, bool, bool, int, str]:
        """Rank the copies of a page, whatever their order in the crawl. The lowest is kept."""
        is_new = self._store.accepted.record(copy.source) is None
        return copy.depth > 0, copy.source != copy.url, is_new, len(copy.source), copy.source

    def _posts(self, links: Links) -> list[PageText]:
        records = (
            self._store.staged.record(link) for link in links if not looks_like_archive(link)
        )
        posts = (self._page(post) for post in records if post and post.depth > 0)
        return list(islice(posts, _MOST_COMPARED))

    def _page(self, seen: Observation) -> PageText:
        url = seen.url or seen.source
        return self._text(seen.text_id or 0, url, seen.page_flags, seen.canonical)

    def _read_text(self, text_id: int, url: str, flags: int, canonical: str | None) -> PageText:
        return PageText(url, *self._store.texts.opening(text_id), PageFlag(flags), canonical)


def _code(seen: Observation) -> str | None:
    return seen.error["code"] if seen.error else None
