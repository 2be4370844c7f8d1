"""Find the pages that say "not found" in a site's own words, by asking for a made-up one."""

from collections import Counter
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from ...items import Problem, Record
from ...policy.reasons import Skip
from ...policy.urls import origin
from ...similarity import resemblance, words_in
from ...state.observations import Absence, Observation
from ...state.sameness import LEAST_ALIKE, REPLACED
from ...state.store import Store

_SLUG = "sitesheaf-no-such-page"
_NUMBER = "987654321"
_LONGEST_NOTICE = 1000
_LEAST_WORDS = 3
_MOST_PROBES = 50
_PAGES = "type = 'html' AND digest != '' AND (left_out IS NULL OR left_out = 'DUPLICATE')"
_NOT_FOUND = Problem(
    code="not_found",
    message="The site shows it as it shows a page that does not exist. Correct or remove the link.",
)


def probe_url(url: str) -> str:
    """An address beside this one, at which there is no page."""
    parts = urlsplit(url)
    if "=" in parts.query:
        head, _, value = url.rpartition("=")
        return f"{head}={_NUMBER if value.isdigit() else _SLUG}"
    path = PurePosixPath(parts.path)
    name = (_NUMBER if path.stem.isdigit() else _SLUG) + path.suffix[:6]
    return f"{origin(url)}{path.parent / name}{'/' if parts.path.endswith('/') else ''}"


def is_probe(url: str) -> bool:
    return _SLUG in url or _NUMBER in url


class Probes:
    """A probe is sent only beside a short page that gives cause for one."""

    def __init__(self, store: Store) -> None:
        self._store = store
        # The origins that answered the guess at a sitemap with a page.
        self.catch_all_origins: set[str] = set()

    def wanted(self) -> list[str]:
        """Beside new pages that share their text, and beside records whose text was replaced."""
        store, urls = self._store, dict[str, None]()
        is_other = "source NOT IN (SELECT source FROM accepted a WHERE a.digest = staged.digest)"
        shared = store.staged.shared_fingerprints()
        for seen in store.staged.all(f"{_PAGES} AND depth > 0 AND source = url AND {is_other}"):
            before = store.accepted.get(seen.source) if store.is_kept else None
            is_odd = seen.fingerprint in shared or origin(seen.source) in self.catch_all_origins
            if len(urls) < _MOST_PROBES and (before or is_odd) and "#" not in seen.source:
                notice = self._notice(seen)
                if notice and before and before.digest:
                    is_odd = resemblance(notice, self._words(before)) < REPLACED
                elif before:
                    is_odd |= before.status == 200
                if notice and is_odd:
                    urls[probe_url(seen.source)] = None
        return list(urls)

    def mark_missing(self) -> None:
        staged = self._store.staged
        probes = staged.all("left_out = ? AND type = 'html' AND digest != ''", Skip.GUESS.name)
        notices = {
            (origin(probe.source), notice): probe
            for probe in probes
            if is_probe(probe.source) and (notice := self._notice(probe))
        }
        if not notices:
            return
        pages: Counter[str] = Counter()
        missing: dict[tuple[str, frozenset[str]], list[Observation]] = {key: [] for key in notices}
        for seen in staged.all(_PAGES):
            pages[origin(seen.source)] += 1
            if (key := (origin(seen.source), self._notice(seen))) in missing:
                missing[key].append(seen)
        for (site, notice), alike in missing.items():
            # What the start page or most pages say is no notice about a missing page.
            if all(seen.depth for seen in alike) and len(alike) <= pages[site] / 2:
                earlier = self._store.accepted.get(notices[site, notice].source)
                is_usual = bool(earlier and earlier.digest and self._notice(earlier) == notice)
                for seen in alike:
                    # A part of a site that is closed for repairs also answers all addresses alike.
                    self._mark(seen, is_doubtful=len(alike) >= LEAST_ALIKE and not is_usual)

    def _mark(self, seen: Observation, is_doubtful: bool) -> None:
        if seen.is_sent:
            return
        record = Record(seen.source, seen.type, error=_NOT_FOUND, url=seen.url, status=seen.status)
        record.parent_url = seen.parent
        seen.text_id, seen.digest, seen.version = self._store.texts.add(record), "", ""
        seen.error, seen.absence, seen.left_out = _NOT_FOUND, Absence.GONE, None
        seen.destination = "a page that every address shows" if is_doubtful else None
        self._store.staged.put(seen)

    def _notice(self, seen: Observation) -> frozenset[str]:
        """The words of a short page, less those of its address, which it may repeat; else none."""
        content = self._store.texts.opening(seen.text_id or 0).content
        if len(content) > _LONGEST_NOTICE:
            return frozenset()
        parts = urlsplit(seen.url or "")
        words = words_in(content) - words_in(unquote(f"{parts.path} {parts.query}"))
        return words if len(words) >= _LEAST_WORDS else frozenset()

    def _words(self, seen: Observation) -> frozenset[str]:
        return words_in(self._store.texts.opening(seen.text_id or 0).content)
