"""Find the pages that say "not found" in a site's own words, by asking for a made-up one."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath
from urllib.parse import unquote, urljoin, urlsplit

from ...corpus.globs import Globs
from ...corpus.judge.losses import LEAST_ALIKE, REPLACED
from ...corpus.records import Record, new_problem
from ...corpus.similarity import resemblance, words_in
from ...corpus.store.observations import Destination, DestinationKind, Observation
from ...corpus.store.store import Store
from ...corpus.urls import origin
from ...formats.errors import ErrorCode
from ..links.traps import url_key

_SLUG = "sitesheaf-no-such-page"
_NUMBER = "987654321"
_LONGEST_NOTICE = 1000
_LEAST_WORDS = 3
_MOST_PROBES = 50
_NOT_FOUND = new_problem(
    ErrorCode.NOT_FOUND,
    "The site shows it as it shows a page that does not exist. Correct or remove the link.",
)


def probe_beside(url: str) -> str:
    """Return a made-up URL of the same form, at which there is no page.

    All that may name the page is replaced, since a site may ignore a slug or a parameter.
    """
    parts = urlsplit(url)
    if "=" in parts.query:
        pairs = (pair.partition("=") for pair in parts.query.split("&"))
        query = "&".join(
            f"{name}={_NUMBER if value.isdigit() else _SLUG}" for name, _, value in pairs
        )
        return f"{url.partition('?')[0]}?{query}"
    path = PurePosixPath(re.sub(r"\d+", _NUMBER, parts.path))
    name = (_NUMBER if path.stem.isdigit() else _SLUG) + path.suffix[:6]
    return f"{origin(url)}{path.parent / name}{'/' if parts.path.endswith('/') else ''}"


def is_probe(url: str) -> bool:
    return _SLUG in url or _NUMBER in url


class Probes:
    """Requests made-up URLs, and marks as missing the short pages that say the same as those."""

    def __init__(self, store: Store, site_of: Callable[[str], str], take: Globs) -> None:
        self._store, self._site_of, self._take = store, site_of, take
        # The origins that answered the guess at a sitemap with a page.
        self.catch_all_origins: set[str] = set()
        # By probe, the pages that are to be compared with its answer.
        self._suspects: dict[str, list[str]] = {}

    def urls(self) -> list[str]:
        """Return the probes to request, for the short pages that may be "not found" notices."""
        store = self._store
        shared = store.staged.shared_fingerprints()
        for seen in store.staged.pages_with_new_text():
            probe = self._probe_for(seen, is_shared=seen.fingerprints.text in shared)
            if probe and (probe in self._suspects or len(self._suspects) < _MOST_PROBES):
                self._suspects.setdefault(probe, []).append(seen.source)
        return list(self._suspects)

    def mark_missing(self) -> None:
        staged = self._store.staged
        # By origin and notice, the pages that show it. `usual` has the notices of earlier runs.
        missing: dict[tuple[str, frozenset[str]], list[Observation]] = {}
        usual: set[frozenset[str]] = set()
        for url, sources in self._suspects.items():
            probe, earlier = staged.get(url), self._store.accepted.get(url)
            if probe and probe.digest and (notice := self._notice(probe)):
                pages = filter(None, map(staged.get, sources))
                alike = [seen for seen in pages if seen.digest and self._notice(seen) == notice]
                missing.setdefault((origin(url), notice), []).extend(alike)
                if earlier and earlier.digest and self._notice(earlier) == notice:
                    usual.add(notice)
        for (server, notice), alike in missing.items():
            if alike and self._is_rare(server, notice, len(alike)):
                for seen in alike:
                    # A section that is down for maintenance also answers all URLs alike.
                    self._mark(seen, is_doubtful=len(alike) >= LEAST_ALIKE and notice not in usual)

    def _probe_for(self, seen: Observation, is_shared: bool) -> str | None:
        before = self._store.accepted.get(seen.source)
        is_odd = is_shared or origin(seen.source) in self.catch_all_origins
        if "#" in seen.source or not (before or is_odd) or not (notice := self._notice(seen)):
            return None
        if before and before.digest:
            is_replaced = resemblance(notice, self._words(before)) < REPLACED
            return probe_beside(seen.source) if is_replaced else None
        if before and before.error and before.status == 200:
            return probe_beside(seen.source)
        # Probe the top folder, since a site may answer a sibling URL with this same page.
        top = urljoin(self._site_of(seen.source), ".")
        is_top = url_key(seen.source) == url_key(top)
        return top + _SLUG if is_odd and not is_top else None

    def _is_rare(self, server: str, notice: frozenset[str], count: int) -> bool:
        """False if a start page or most pages show the notice, which then means something else."""
        staged = self._store.staged
        starts = (start for start in staged.starts() if start.digest)
        pages = staged.count_pages(server)
        return count <= pages / 2 and all(self._notice(start) != notice for start in starts)

    def _mark(self, seen: Observation, is_doubtful: bool) -> None:
        if seen.is_sent or self._take.match_url(seen.source):
            return
        record = Record(seen.source, seen.type, error=_NOT_FOUND, url=seen.url, status=seen.status)
        record.parent_url = seen.parent
        # A common destination makes the judge hold these removals back.
        destination = Destination(DestinationKind.CATCH_ALL_PAGE) if is_doubtful else None
        text_id = self._store.texts.add(record)
        self._store.staged.put(seen.as_missing(_NOT_FOUND, text_id, destination))

    def _notice(self, seen: Observation) -> frozenset[str]:
        """Return the words of a short page, less those of its URL; none for a long page."""
        content = self._store.texts.opening(seen.text_id or 0).content
        if len(content) > _LONGEST_NOTICE:
            return frozenset()
        parts = urlsplit(seen.url or "")
        words = words_in(content) - words_in(unquote(f"{parts.path} {parts.query}"))
        return words if len(words) >= _LEAST_WORDS else frozenset()

    def _words(self, seen: Observation) -> frozenset[str]:
        return words_in(self._store.texts.opening(seen.text_id or 0).content)
