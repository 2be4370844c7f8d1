"""Decide what a page that has been read, or has failed, is to the harvest."""

from functools import lru_cache

from ...corpus.skips import NOT_CONTENT, Skip
from ...corpus.store.observations import Observation
from ...corpus.store.store import Store
from ...corpus.store.texts import Links, Mark
from ...corpus.urls import without_signature
from ...formats.errors import ErrorCode
from ...formats.hints import PageFlag
from ..links.content import PageText, is_same_article, judge_variant, only_repeats
from ..links.following import LinkRules
from ..links.scope import Scope
from ..links.views import judge_link, looks_like_archive, variation_of
from ..signin.credentials import Access
from .gatherer import Capture
from .probes import is_probe

# The most pages of a list, and posts of an archive, that one page is compared with.
_MOST_COMPARED = 200
_FEEDS = ("application/rss+xml", "application/atom+xml")


class Sifter:
    def __init__(self, store: Store, follows_all: bool) -> None:
        self._store, self._follows_all = store, follows_all
        self._text = lru_cache(maxsize=_MOST_COMPARED + 50)(self._read)

    def judge_now(self, seen: Observation, mark: Mark) -> Skip | None:
        """Why a page that has just been read is not content."""
        if self._follows_all or not seen.url:
            return None
        if seen.media_type in _FEEDS:
            return Skip.LINKS_ONLY
        if seen.signs & PageFlag.TOOL:
            return Skip.TOOL
        if seen.signs & PageFlag.ARCHIVE:
            return Skip.ARCHIVE
        variation = variation_of(seen.url)
        # A document may be a page's export, which its parameter suggests and its text shows.
        if not variation.level or not (seen.type == "html" or variation.suggests):
            return None
        plainer = [
            self._page(other)
            for family in variation.plainer
            for other in self._store.staged.some(
                "family = ? AND digest != '' ORDER BY length(url)", family, limit=_MOST_COMPARED
            )
        ]
        return judge_variant(self._page(seen), variation, plainer, Mark.NOFOLLOW in mark)

    def may_be_archive(self, seen: Observation) -> bool:
        is_page = seen.type == "html" and seen.depth > 0
        return is_page and not self._follows_all and looks_like_archive(seen.url or "")

    def judge_rest(self) -> None:
        """Now that all pages are read, leave out archives, and articles under an old name."""
        staged = self._store.staged
        for seen in staged.records("canonical IS NOT NULL AND NOT is_sent"):
            # A page judged earlier in this loop may have been left out since.
            original = staged.first("url = ? AND left_out IS NULL AND digest != ''", seen.canonical)
            if original and is_same_article(self._page(seen), self._page(original)):
                copy, kept = (original, seen) if seen.depth == 0 else (seen, original)
                if copy.depth > 0 and not copy.is_sent:
                    leave_out_as_copy(copy, kept)
                    staged.put(copy)
        for seen in staged.records("type = 'html' AND depth > 0 AND NOT is_sent"):
            if self.may_be_archive(seen):
                posts = self._posts(self._store.texts.links(seen.text_id or 0))
                if only_repeats(self._page(seen), posts):
                    seen.left_out, seen.destination = Skip.ARCHIVE, "a list of posts"
                    staged.put(seen)

    def _posts(self, links: Links) -> list[PageText]:
        posts = []
        for link in links:
            post = self._store.staged.record(link)
            if post and post.depth > 0 and not looks_like_archive(link):
                posts.append(self._page(post))
                if len(posts) == _MOST_COMPARED:
                    break
        return posts

    def _page(self, seen: Observation) -> PageText:
        return self._text(seen.text_id or 0, seen.url or seen.source, seen.signs, seen.canonical)

    def _read(self, text_id: int, url: str, signs: int, canonical: str | None) -> PageText:
        return PageText(url, *self._store.texts.opening(text_id), PageFlag(signs), canonical)


class Classifier:
    def __init__(
        self, store: Store, access: Access, scope: Scope, rules: LinkRules, sifter: Sifter
    ) -> None:
        self._store, self._access, self._scope = store, access, scope
        self._rules, self._sifter = rules, sifter

    def classify(self, capture: Capture, seen: Observation) -> Observation | None:
        """Fill in why it is no record, and where it leads. Returns another copy of it, if any."""
        entry, url = capture.entry, seen.url or seen.source
        if url not in (seen.source, without_signature(seen.source)) and not seen.absence:
            # A wall may be told in its query where the reader was going.
            seen.destination = url.partition("?")[0] if seen.error else url
        if entry.mark & Mark.GUESS and (seen.error or is_probe(seen.source)):
            seen.left_out = Skip.GUESS
        elif seen.error:
            self._classify_failure(capture, seen)
        elif entry.is_named:
            is_page = seen.type == "html"
            seen.left_out = Skip.LINKS_ONLY if is_page and self._scope.is_follow_only(url) else None
        else:
            seen.left_out = self._reason_to_leave_out(seen, Mark(entry.mark))
            if seen.left_out in NOT_CONTENT and not seen.destination:
                seen.destination = f"a view of {seen.place}"
        if seen.left_out is Skip.VARIANT:
            return find_copy(self._store, seen)
        return settle_copy(self._store, seen) if seen.is_record else None

    def _reason_to_leave_out(self, seen: Observation, mark: Mark) -> Skip | None:
        url = seen.url or seen.source
        if self._scope.is_follow_only(seen.source):
            return Skip.LINKS_ONLY
        if seen.type == "html" and (
            skip := self._scope.judge(url).skip or self._rules.view_of(url)
        ):
            return skip
        return self._sifter.judge_now(seen, mark)

    def _classify_failure(self, capture: Capture, seen: Observation) -> None:
        before = self._store.accepted.get(seen.source) if self._store.is_kept else None
        code = seen.error and seen.error["code"]
        is_sign_in_page = code == ErrorCode.LOGIN_REQUIRED
        if is_sign_in_page and not self._access.is_signed_in(seen.source):
            seen.destination = "a sign-in page"
        elif is_sign_in_page:
            seen.destination = None
        elif code == ErrorCode.CORRUPT and capture.record.size == 0:
            seen.destination = "an empty page"
        if before and before.is_record:
            if not seen.absence:
                capture.links = self._store.texts.links(before.text_id or 0)
        elif capture.entry.is_named:
            return
        elif before and before.left_out and before.digest and not seen.absence:
            # It was no record, and its failure does not make it one.
            seen.left_out = before.left_out
        elif is_sign_in_page and self._is_link_to_sign_in(seen):
            seen.left_out = Skip.TOOL
        elif self._rules.view_of(seen.source) is Skip.LINKS_ONLY:
            seen.left_out = Skip.LINKS_ONLY
        elif seen.type == "html" and seen.url:
            seen.left_out = self._scope.judge(seen.source).skip

    def _is_link_to_sign_in(self, seen: Observation) -> bool:
        """As against a page that is behind one."""
        is_named_so = variation_of(seen.source).suggests is Skip.TOOL
        is_itself = seen.url == seen.source and not self._access.is_signed_in(seen.source)
        is_the_form = self._access.is_sign_in_page(seen.source)
        return is_named_so or is_itself or is_the_form or judge_link(seen.source) is Skip.TOOL


def find_copy(store: Store, seen: Observation) -> Observation | None:
    """A record of this run that holds the same page or document."""
    return store.staged.first(
        "(url = ? OR (place = ? AND fingerprint = ?)) AND left_out IS NULL AND error IS NULL"
        " AND source != ?",
        *(seen.url, seen.place, seen.fingerprint, seen.source),
    )


def settle_copy(store: Store, seen: Observation) -> Observation | None:
    """If the run has the same page already, leave one of the two out, and return the other copy."""
    twin = find_copy(store, seen)
    if twin and (twin.is_sent or _rank(store, twin) <= _rank(store, seen)):
        leave_out_as_copy(seen, twin)
    elif twin:
        leave_out_as_copy(twin, seen)
        store.staged.put(twin)
    return twin


def leave_out_as_copy(copy: Observation, original: Observation) -> None:
    copy.left_out, copy.destination = Skip.DUPLICATE, original.url


def _rank(store: Store, copy: Observation) -> tuple[bool, bool, bool, int, str]:
    """Which of two copies to keep, whichever came first: the lower."""
    is_known = store.is_kept and store.accepted.record(copy.source) is not None
    return copy.depth > 0, copy.source != copy.url, not is_known, len(copy.source), copy.source
