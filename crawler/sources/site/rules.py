"""Which of a harvest's links are requested."""

from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import urlsplit

from ....formats.errors import ErrorCode
from ...policy.access import Access
from ...policy.links import Mark
from ...policy.reasons import Skip
from ...policy.scope import Scope
from ...policy.urls import origin
from ...policy.views import judge_link, variation_of, without_display
from ...state.queue import Entry, Kind, Queue

# The lane of links to other hosts, which wait until it is known where the start URLs lead.
OUTSIDE_LANE = ""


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
