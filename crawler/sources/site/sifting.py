"""Tell content from the pages that repeat it, by comparing what a run has staged."""

from functools import lru_cache

from ....formats.hints import PageFlag
from ...policy.links import Links, Mark
from ...policy.reasons import Skip
from ...policy.repeats import PageText, is_same_article, judge_variant, only_repeats
from ...policy.views import looks_like_archive, variation_of
from ...state.observations import Observation
from ...state.store import Store
from .copies import leave_out_as_copy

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
