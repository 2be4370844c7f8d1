"""Decide which of a run's findings the corpus takes in. It reads and writes nothing itself."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from ..skips import Skip
from ..store.observations import GONE_STATUSES
from ..urls import site_host
from .comparison import Comparison, Finding
from .losses import TextComparer
from .night import LEAST_FAILURES, LEAST_MAJOR, Night, Site
from .verdict import JudgeOptions, Verdict

_FEW_PAGES = 10
_OUTSIDE = (Skip.OUTSIDE_HOST, Skip.OUTSIDE_FOLDER, Skip.OUTSIDE_PATH)


def judge(
    comparisons: Iterable[Comparison], comparer: TextComparer, options: JudgeOptions
) -> Verdict:
    """Judge each site by itself, and return what to hold back, ignore and expire."""
    sites, verdict = _by_site(comparisons, options), Verdict()
    added = [new for site in sites for new in site.having(Finding.ADDED)]
    outside = [old for site in sites for old in site.having(Finding.EXCLUDED)]
    is_misaimed = _covers_no_record(sites, outside)
    lost = [old for site in sites for old in site.having(Finding.GONE, Finding.DIVERTED)]
    moved = _find_moves(comparer, lost + outside if is_misaimed else lost, added)
    is_misaimed &= len(moved) <= len(lost + outside) / 2 and not options.accepts_changes
    outage_count, suspects = 0, list[Comparison]()
    for site in sites:
        outages = _check_failures(site, options, verdict)
        outage_count += len(outages)
        if options.removes_nothing:
            verdict.ignored.update(old.source for old in site.having(Finding.EXCLUDED))
        night = Night(site, comparer, options, verdict, moved)
        if is_misaimed:
            night.hold_all("what was named covers none of the records in this state")
        else:
            suspects += night.judge(sum(old.before is not None for old in outages))
    if is_misaimed:
        verdict.ignored.update(new.source for site in sites for new in _unknown(site))
    verdict.ignored |= _led_to_by(suspects, sites)
    _hold_with_containers(sites, verdict)
    verdict.is_mostly_down = outage_count > sum(site.visited for site in sites) / 2
    return verdict


def _by_site(comparisons: Iterable[Comparison], options: JudgeOptions) -> list[Site]:
    sites: dict[str, Site] = {}
    for record in comparisons:
        if (site := sites.get(record.site)) is None:
            site = sites[record.site] = Site(record.site)
        site.known[record.finding] += record.before is not None
        if record.root:
            site.known_members += record.before is not None and record.finding != Finding.EXCLUDED
        else:
            site.visited += record.finding not in (Finding.UNVISITED, Finding.EXCLUDED)
        if record.is_start:
            site.starts.append(record)
        # Only changes are kept one by one, so a run with few of them needs little memory.
        is_plain = record.finding in (Finding.SAME, Finding.UNVISITED)
        if not is_plain and (options.has_corpus or record.finding is Finding.FAILED):
            site.found[record.finding].append(record)
    return list(sites.values())


def _check_failures(site: Site, options: JudgeOptions, verdict: Verdict) -> list[Comparison]:
    """Raise the alarm if most of the site failed, and then return the failures."""
    failed = site.found[Finding.FAILED]
    outages = [record for record in failed if record.is_outage]
    # With no earlier run to compare with, a missing site looks like many broken links.
    # But a whole manual may link to absent translations, so few pages must have worked.
    missing = [record for record in failed if record.status in GONE_STATUSES]
    little_is_left = site.visited - len(missing) < max(_FEW_PAGES, site.visited / 10)
    if not options.has_state and len(missing) >= LEAST_MAJOR and little_is_left:
        outages += missing
    if site.starts and all(start.finding is Finding.FAILED for start in site.starts):
        verdict.is_mostly_failed = True
    if len(outages) < LEAST_FAILURES or len(outages) <= site.visited / 2:
        return []
    verdict.is_mostly_failed = True
    cause = outages[-1].error["message"] if outages[-1].error else ""
    verdict.alarms.append(
        f"Most of {site.name} failed: {len(outages):,} of {site.visited:,}. {cause}"
    )
    return outages


def _covers_no_record(sites: list[Site], excluded: list[Comparison]) -> bool:
    """True if the start URLs or the path are not this state's, as after a slip in `state`."""
    covered = (Finding.SAME, Finding.EDITED, Finding.FAILED)
    is_covered = any(site.known[finding] for site in sites for finding in covered)
    return not is_covered and any(old.left_out in _OUTSIDE for old in excluded)


def _find_moves(
    comparer: TextComparer, lost: list[Comparison], added: list[Comparison]
) -> set[str]:
    """Return the records whose text is at a new address, or that alone lead to a new page."""
    if not (added and lost):
        return set()
    new_urls = {new.url for new in added}
    targets = {old.source: old.destination.url for old in lost if old.destination}
    counts = Counter(url for url in targets.values() if url in new_urls)
    redirected = {source for source, url in targets.items() if url and counts[url] == 1}
    others = [old for old in lost if old.source not in redirected]
    return redirected | comparer.moved(others, added) if others else redirected


def _hold_with_containers(sites: list[Site], verdict: Verdict) -> None:
    """Keep the members of a container whose own loss is held back."""
    for site in sites:
        for old in site.having(Finding.GONE, Finding.DIVERTED, Finding.EXCLUDED):
            if old.root and old.root in verdict.held and old.source not in verdict.held:
                verdict.held[old.source] = verdict.held[old.root]
                verdict.holds[old.source] = verdict.holds[old.root]


def _unknown(site: Site) -> list[Comparison]:
    return [new for new in site.having(Finding.ADDED, Finding.FAILED) if new.before is None]


def _led_to_by(foreign: list[Comparison], sites: list[Site]) -> set[str]:
    """Return the new pages that belong to the sites which these start pages now show."""
    hosts = {site_host(url) for start in foreign for url in (start.source, start.url) if url}
    children = defaultdict[str | None, list[Comparison]](list)
    pending: list[Comparison] = []
    for new in (new for site in sites if hosts for new in _unknown(site) if not new.is_start):
        (pending if site_host(new.source) in hosts else children[new.parent]).append(new)
    pending += (new for start in foreign for new in children.pop(start.url, ()))
    found = set[str]()
    while pending:
        found.add((new := pending.pop()).source)
        pending += children.pop(new.url, ())
    return found
