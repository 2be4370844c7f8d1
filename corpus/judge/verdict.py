"""Decide which of a run's findings the corpus takes in. It reads and writes nothing itself.

A change is suspect when three or more records that differed now say nearly the same or lead to
one place; when more than a quarter of a site's records, and at least five, would be removed; or
when a start URL failed or leads to other content. Suspect changes are held back.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..store.observations import GONE_STATUSES, Absence, Destination
from ..urls import site_host
from .comparison import LEAST_ALIKE, Comparison, Finding, TextComparer

_MASS_SHARE = 0.25
_LEAST_MASS = 5
_LEAST_FAILURES = 3
_FEW_PAGES = 10
_DAY = 86_400
_PROBATION = 3 * _DAY
_ADVICE = "If that is right, run again with accept_changes=true."


@dataclass(frozen=True)
class JudgeOptions:
    now: float
    stale_after: float
    accepts_changes: bool = False
    has_state: bool = True
    # True if an earlier run has left anything to compare with.
    has_corpus: bool = True
    # Set when `include` matches nothing, which is most likely a typing mistake.
    removes_nothing: bool = False


@dataclass
class Verdict:
    # By source, the message that says why its change is held back.
    held: dict[str, str] = field(default_factory=dict)
    # The held removals that are accepted if they last.
    on_probation: set[str] = field(default_factory=set)
    # Sources to treat as unvisited, such as new pages that only a suspect page links to.
    ignored: set[str] = field(default_factory=set)
    # Records that have failed for longer than `stale_after`.
    expired: set[str] = field(default_factory=set)
    unhealthy_sites: set[str] = field(default_factory=set)
    # Each fails the run, and says what was seen.
    alarms: list[str] = field(default_factory=list)
    # A feed of this run's records alone would lack most of a site.
    is_mostly_failed: bool = False
    # Outages account for over half of all that the run visited. The report shows this.
    is_mostly_down: bool = False


@dataclass
class _Site:
    name: str
    # The findings for the records that the corpus has text for.
    known: Counter[Finding] = field(default_factory=Counter)
    visited: int = 0
    starts: list[Comparison] = field(default_factory=list)
    found: defaultdict[Finding, list[Comparison]] = field(default_factory=lambda: defaultdict(list))

    def having(self, *findings: Finding) -> list[Comparison]:
        return [record for finding in findings for record in self.found[finding]]


def judge(
    comparisons: Iterable[Comparison], comparer: TextComparer, options: JudgeOptions
) -> Verdict:
    """Judge each site by itself, and return what to hold back, ignore and expire."""
    sites = _by_site(comparisons, options)
    added = [new for site in sites for new in site.having(Finding.ADDED)]
    lost = [old for site in sites for old in site.having(Finding.GONE, Finding.DIVERTED)]
    judgement = _Judge(comparer, options, added, lost)
    for site in sites:
        judgement.judge_site(site)
    judgement.ignore_foreign(sites)
    judgement.verdict.is_mostly_down = (
        judgement.outage_count > sum(site.visited for site in sites) / 2
    )
    return judgement.verdict


class _Judge:
    def __init__(
        self,
        comparer: TextComparer,
        options: JudgeOptions,
        added: list[Comparison],
        lost: list[Comparison],
    ) -> None:
        self.verdict = Verdict()
        self.outage_count = 0
        self._comparer, self._options, self._added = comparer, options, added
        self._moved = self._find_moves(lost) if added and len(lost) >= LEAST_ALIKE else set()
        self._alike: list[list[Comparison]] = []
        # The addresses of suspect pages, and the hosts that have been taken over.
        self._suspect_urls: set[str | None] = set()
        self._foreign_hosts: set[str] = set()

    def judge_site(self, site: _Site) -> None:
        is_failing = self._check_failures(site)
        if self._options.removes_nothing:
            self.verdict.ignored.update(old.source for old in site.having(Finding.EXCLUDED))
        if self._options.accepts_changes:
            self._expire(site)
            return
        alike = self._hold_alike(site)
        removals = [
            old
            for old in site.having(Finding.GONE, Finding.DIVERTED)
            if old.source not in self._moved
        ]
        if trouble := self._start_trouble(site, alike):
            self._hold_all(site, trouble)
        elif is_failing:
            self._hold_all(site, "most of its records failed")
        else:
            self._hold_removals(site, [old for old in removals if old.source not in alike])
            self._expire(site)

    def ignore_foreign(self, sites: list[_Site]) -> None:
        """Ignore the new pages that only a suspect page links to."""
        if not self._suspect_urls:
            return
        self.verdict.ignored |= self._comparer.like_any(self._added, self._alike)
        children: defaultdict[str | None, list[Comparison]] = defaultdict(list)
        foreign: list[Comparison] = []
        for site in sites:
            for new in site.having(Finding.ADDED, Finding.FAILED):
                if new.before is None and not new.is_start:
                    children[new.parent].append(new)
                    is_suspect = new.url in self._suspect_urls or new.parent in self._suspect_urls
                    if is_suspect or site_host(new.source) in self._foreign_hosts:
                        foreign.append(new)
        while foreign:
            new = foreign.pop()
            self.verdict.ignored.add(new.source)
            foreign += children.pop(new.url, ())

    def _find_moves(self, lost: list[Comparison]) -> set[str]:
        """Return the records whose text is at a new address, or that alone lead to a new page."""
        new_urls = {new.url for new in self._added}
        targets = {old.source: url for old in lost if (url := _destination_url(old))}
        counts = Counter(url for url in targets.values() if url in new_urls)
        redirected = {source for source, url in targets.items() if counts[url] == 1}
        others = [old for old in lost if old.source not in redirected]
        if len(others) < LEAST_ALIKE:
            return redirected
        return redirected | self._comparer.moved(others, self._added)

    def _is_plain_repeat(self, old: Comparison) -> bool:
        """True if its text is as before, and only our rules now call it a copy."""
        return old.is_repeat and not self._comparer.is_replaced(old)

    def _check_failures(self, site: _Site) -> bool:
        """Raise the alarm if most of the site failed. True if most of its known records did."""
        failed = site.having(Finding.FAILED)
        outages = [record for record in failed if record.is_outage]
        # With no earlier run to compare with, a missing site looks like many broken links.
        # But a whole manual may link to absent translations, so few pages must have worked.
        missing = [record for record in failed if record.status in GONE_STATUSES]
        little_is_left = site.visited - len(missing) < max(_FEW_PAGES, site.visited / 10)
        if not self._options.has_state and len(missing) >= _LEAST_MASS and little_is_left:
            outages += missing
        if site.starts and all(start.finding is Finding.FAILED for start in site.starts):
            self.verdict.is_mostly_failed = True
        if len(outages) >= _LEAST_FAILURES and len(outages) > site.visited / 2:
            self.verdict.is_mostly_failed = True
            self.outage_count += len(outages)
            cause = outages[-1].error["message"] if outages[-1].error else ""
            alarm = f"Most of {site.name} failed: {len(outages):,} of {site.visited:,}. {cause}"
            self.verdict.alarms.append(alarm)
        known = sum(record.before is not None for record in outages)
        return known >= _LEAST_FAILURES and known > site.known.total() / 2

    def _hold_alike(self, site: _Site) -> set[str]:
        """Hold back the records that say the same or lead to one place. Time never accepts them."""
        edited = site.having(Finding.EDITED)
        groups: list[tuple[str, list[Comparison]]] = []
        # An error page that stands at several addresses may have been taken for a copy of itself.
        repeats = [old for old in site.having(Finding.DIVERTED) if old.is_repeat]
        for group in self._comparer.alike([*edited, *filter(self._comparer.is_replaced, repeats)]):
            self._alike.append(group)
            cause = f"{len(group):,} records that differed now say nearly the same, or nothing"
            groups.append((cause, group))
        by_destination: defaultdict[Destination, list[Comparison]] = defaultdict(list)
        for old in site.having(Finding.EDITED, Finding.DIVERTED, Finding.FAILED, Finding.GONE):
            is_explained = old.source in self._moved or self._is_plain_repeat(old)
            if old.before and old.destination and not is_explained:
                by_destination[old.destination].append(old)
        edited_at: defaultdict[str | None, list[Comparison]] = defaultdict(list)
        for old in edited if by_destination else ():
            edited_at[old.url].append(old)
        for destination, group in by_destination.items():
            if len(group) >= LEAST_ALIKE:
                cause = f"{len(group):,} records now lead to one place, {destination}"
                members = {old.source for old in group}
                there = [
                    old for old in edited_at[destination.url or ""] if old.source not in members
                ]
                groups.append((cause, [*group, *filter(self._comparer.is_replaced, there)]))
        held: set[str] = set()
        for cause, group in groups:
            self._hold(site, group, cause)
            self._suspect_urls.update(old.url for old in group if old.finding is Finding.EDITED)
            without_text = (old for old in group if old.after is None)
            self._suspect_urls.update(filter(None, map(_destination_url, without_text)))
            held.update(old.source for old in group)
        return held

    def _start_trouble(self, site: _Site, alike: set[str]) -> str | None:
        """Say what is wrong with most of the site's start URLs, if anything is."""
        troubles = []
        for start in site.starts:
            if start.source in alike or self._is_taken_over(site, start):
                self._suspect_urls.add(start.url)
                self._foreign_hosts.update(map(site_host, filter(None, (start.source, start.url))))
                where = f"at {start.url}" if start.destination else "than before"
                troubles.append(f"{start.source} shows other content {where}")
            elif start.finding in (Finding.FAILED, Finding.GONE):
                troubles.append(f"{start.source} failed")
        emptied = [old for old in site.having(Finding.GONE) if old.absence == Absence.FOLDER_EMPTY]
        if emptied and len(emptied) == site.known.total() and not site.having(Finding.ADDED):
            return "the folder is empty"
        return troubles[0] if len(troubles) > len(site.starts) / 2 else None

    def _is_taken_over(self, site: _Site, start: Comparison) -> bool:
        """True if a start page's text was replaced, and it redirects or no other page survives."""
        # A home page may be rewritten every day, so new text alone is not enough.
        if start.finding is not Finding.EDITED or not self._comparer.is_replaced(start):
            return False
        lost = site.having(Finding.GONE, Finding.DIVERTED)
        moved = sum(old.source in self._moved for old in lost)
        if moved > len(lost) / 2:
            return False
        others = [old for old in site.having(Finding.EDITED) if not old.is_start]
        survivors = site.known[Finding.SAME] + sum(
            old.source not in self.verdict.held for old in others
        )
        return bool(start.destination or ((lost or site.known[Finding.FAILED]) and not survivors))

    def _hold_all(self, site: _Site, cause: str) -> None:
        """Hold back every loss, since an unhealthy site gives no evidence that a text is gone."""
        self.verdict.unhealthy_sites.add(site.name)
        replaced = filter(self._comparer.is_replaced, site.having(Finding.EDITED))
        losses = [*site.having(Finding.GONE, Finding.DIVERTED, Finding.EXCLUDED), *replaced]
        self._hold(site, losses, cause)

    def _hold_removals(self, site: _Site, removals: list[Comparison]) -> None:
        known = site.known.total() - site.known[Finding.EXCLUDED]
        emptied = [old for old in removals if old.absence == Absence.FOLDER_EMPTY]
        if len(removals) >= _LEAST_MASS and len(removals) > _MASS_SHARE * known:
            self._put_on_probation(
                site, removals, f"{len(removals):,} of {known:,} records are gone"
            )
        elif len(emptied) >= LEAST_ALIKE:
            cause = f"the folders of {len(emptied):,} files are empty, as if not mounted"
            self._put_on_probation(site, emptied, cause)
        gone_starts = [old for old in removals if old.is_start and old.finding is Finding.GONE]
        self._put_on_probation(site, gone_starts, "a start URL is gone")

    def _put_on_probation(self, site: _Site, removals: list[Comparison], cause: str) -> None:
        now = self._options.now
        recent = [old for old in removals if now - (old.held_since or now) < _PROBATION]
        self.verdict.on_probation.update(old.source for old in recent)
        self._hold(site, recent, cause, " If it lasts three days, it is accepted.")

    def _hold(self, site: _Site, records: list[Comparison], cause: str, more: str = "") -> None:
        held, ignored = self.verdict.held, self.verdict.ignored
        if records := [old for old in records if not (old.source in held or old.source in ignored)]:
            message = f"Its change was held back, because {cause}. {_ADVICE}{more}"
            held.update(dict.fromkeys((record.source for record in records), message))
            count = f"{len(records):,} change{'s' if len(records) > 1 else ''}"
            self.verdict.alarms.append(
                f"Held back {count} to {site.name}, because {cause}. See {records[-1].source}. "
                f"{_ADVICE}{more}"
            )

    def _expire(self, site: _Site) -> None:
        now = self._options.now
        self.verdict.expired.update(
            old.source
            for old in site.having(Finding.FAILED)
            if old.failing_since
            and now - old.failing_since >= self._options.stale_after
            and not old.is_start
        )


def _by_site(comparisons: Iterable[Comparison], options: JudgeOptions) -> list[_Site]:
    sites: dict[str, _Site] = {}
    for record in comparisons:
        if (site := sites.get(record.site)) is None:
            site = sites[record.site] = _Site(record.site)
        site.known[record.finding] += record.before is not None
        site.visited += record.finding not in (Finding.UNVISITED, Finding.EXCLUDED)
        if record.is_start:
            site.starts.append(record)
        # Only changes are kept one by one, so a run with few of them needs little memory.
        is_plain = record.finding in (Finding.SAME, Finding.UNVISITED)
        if not is_plain and (options.has_corpus or record.finding is Finding.FAILED):
            site.found[record.finding].append(record)
    return list(sites.values())


def _destination_url(record: Comparison) -> str | None:
    return record.destination.url if record.destination else None
