"""Judge one site's night by its losses: the records that it would remove, or whose text is lost.

The more of a site is lost, the longer its losses are held back; see `Severity`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property

from ..similarity import sketch_resemblance
from ..store.observations import Absence, Destination, Hold, Severity
from .comparison import Comparison, Finding
from .losses import LEAST_ALIKE, SAME_NOTICE, TextComparer, TextLosses
from .verdict import OUTLOOKS, HeldBack, JudgeOptions, Verdict

# Losses are major if they are over this share of a site's records, and at least so many.
_MAJOR_SHARE = 0.25
LEAST_MAJOR = 5
LEAST_FAILURES = 3
_HOUR = 3600
_MINOR_WAIT = 20 * _HOUR
_MAJOR_WAIT = 72 * _HOUR


class Loss(Enum):
    """The ways to lose a record. Each value says what so many records did."""

    ALIKE = "lost their text, and now say nearly the same"
    EMPTIED = "lost most of their text"
    SENT = "now lead to one place"
    WITHDRAWN = "may no longer be read"
    UNMOUNTED = "are gone from folders that are empty, as if not mounted"
    DELETED = "are gone"


@dataclass
class Site:
    name: str
    # The findings for the records that the corpus has text for.
    known: Counter[Finding] = field(default_factory=Counter)
    # How many of those are members of containers, and not excluded now.
    known_members: int = 0
    # Members do not count.
    visited: int = 0
    starts: list[Comparison] = field(default_factory=list)
    found: defaultdict[Finding, list[Comparison]] = field(default_factory=lambda: defaultdict(list))

    def having(self, *findings: Finding) -> list[Comparison]:
        return [record for finding in findings for record in self.found[finding]]


class Night:
    """One site's losses in one run."""

    def __init__(
        self,
        site: Site,
        comparer: TextComparer,
        options: JudgeOptions,
        verdict: Verdict,
        moved: set[str],
    ) -> None:
        self._site, self._comparer, self._options = site, comparer, options
        self._verdict, self._moved = verdict, moved
        # An error page that stands at several addresses may have been taken for a copy of itself.
        repeats = [old for old in site.having(Finding.DIVERTED) if old.is_repeat]
        self._texts = comparer.losses([*site.having(Finding.EDITED), *repeats])
        self._losses = self._find_losses(self._texts)

    def judge(self, failed_count: int) -> list[Comparison]:
        """Add the site's part to the verdict. Return its start pages that are another site's."""
        site, verdict = self._site, self._verdict
        if self._options.accepts_changes:
            self._expire()
            return []
        notices = self._comparer.showing_notice(site.having(Finding.ADDED), self._texts)
        fresh = self._fresh_losses()
        lost = site.having(Finding.GONE, Finding.DIVERTED)
        new_count = len(site.found[Finding.ADDED]) - len(notices)
        made_up = max(0, new_count - sum(old.source in self._moved for old in lost))
        known = site.known.total() - site.known[Finding.EXCLUDED]
        # A large mailbox must not make the loss of all else look small.
        is_major = _is_major(len(fresh) - made_up, known) or _is_major(
            sum(not old.root for old in fresh) - made_up, known - site.known_members
        )
        foreign = [start for start in site.starts if self._is_taken_over(start, is_major)]
        if cause := self._total_loss(foreign, is_major, failed_count):
            self.hold_all(cause)
        else:
            foreign = []
            self._hold_for_a_time(is_major, known, {old.source for old in fresh[:made_up]})
            self._expire()
        if any(group[0].source in verdict.held for group in self._texts.alike):
            verdict.ignored |= notices
        return foreign

    def hold_all(self, cause: str) -> None:
        """Hold back every loss, since an unhealthy site gives no evidence that a text is gone."""
        site = self._site
        self._verdict.unhealthy_sites.add(site.name)
        replaced = filter(self._comparer.is_replaced, site.having(Finding.EDITED))
        others = site.having(Finding.GONE, Finding.DIVERTED, Finding.EXCLUDED)
        self._hold(list(dict.fromkeys([*self._losses, *others, *replaced])), Severity.TOTAL, cause)

    def _find_losses(self, texts: TextLosses) -> dict[Comparison, Loss]:
        """Return each lost record with the way in which it was lost, the most telling last."""
        site, losses = self._site, dict[Comparison, Loss]()
        for old in site.having(Finding.GONE, Finding.DIVERTED):
            if old.source not in self._moved:
                losses[old] = (
                    Loss.UNMOUNTED if old.absence == Absence.FOLDER_EMPTY else Loss.DELETED
                )
        withdrawn = filter(self._is_withdrawn, site.having(Finding.FAILED, Finding.DIVERTED))
        losses |= dict.fromkeys(withdrawn, Loss.WITHDRAWN)
        emptied = (old for old in site.found[Finding.EDITED] if old.source in texts.emptied)
        losses |= dict.fromkeys(emptied, Loss.EMPTIED)
        losses |= dict.fromkeys((old for group in texts.alike for old in group), Loss.ALIKE)
        return losses | dict.fromkeys(self._sent_to_one_place(), Loss.SENT)

    def _sent_to_one_place(self) -> list[Comparison]:
        site, comparer = self._site, self._comparer
        by_destination = defaultdict[Destination, list[Comparison]](list)
        for old in site.having(Finding.EDITED, Finding.DIVERTED, Finding.FAILED, Finding.GONE):
            # Its text is as before, and only our rules now call it a copy.
            is_plain_repeat = old.is_repeat and not comparer.is_replaced(old)
            if (
                old.before
                and old.destination
                and not (old.source in self._moved or is_plain_repeat)
            ):
                by_destination[old.destination].append(old)
        groups = {place: olds for place, olds in by_destination.items() if len(olds) >= LEAST_ALIKE}
        # The place itself may have become a notice too.
        places = [
            old
            for old in site.found[Finding.EDITED]
            if Destination.at(old.url or "") in groups
            and comparer.has_shrunk(old)
            and comparer.is_replaced(old)
        ]
        return [*(old for group in groups.values() for old in group), *places]

    def _is_withdrawn(self, old: Comparison) -> bool:
        is_lost = old.before and old.finding in (Finding.FAILED, Finding.DIVERTED)
        return bool(is_lost) and old.is_withdrawn and not self._options.is_signed_out

    def _fresh_losses(self) -> list[Comparison]:
        """Return the losses that no earlier run has made up for, and that have not yet lasted."""
        return [
            old
            for old in self._losses
            if not old.hold
            or not (
                old.hold.severity == Severity.TURNOVER or self._has_lasted(old, old.hold.severity)
            )
        ]

    def _has_lasted(self, old: Comparison, severity: int) -> bool:
        """True if it has been held back for as long as a loss of this severity must be."""
        waited = self._options.now - (old.held_since or self._options.now)
        if waited >= _MAJOR_WAIT or waited < _MINOR_WAIT or severity >= Severity.MAJOR:
            return waited >= _MAJOR_WAIT
        earlier, now = old.hold, self._hold_of(old, severity)
        is_same = earlier and earlier.symptom == now.symptom
        return bool(
            earlier and is_same and sketch_resemblance(earlier.sketch, now.sketch) >= SAME_NOTICE
        )

    def _hold_of(self, old: Comparison, severity: int) -> Hold:
        # The address of a sign-in page or a cookie wall may differ in its query with each request.
        place = str(old.destination or "").partition("?")[0]
        shows_notice = old.finding is Finding.EDITED and not old.destination
        sketch = self._comparer.sketch(old) if shows_notice else ()
        return Hold(severity, place or old.finding.name, sketch)

    def _total_loss(self, foreign: list[Comparison], is_major: bool, failed: int) -> str | None:
        """Say why the whole site cannot be trusted tonight, if it cannot."""
        site, losses = self._site, self._losses
        is_widespread = is_major or len(self._suspect(losses)) >= LEAST_ALIKE
        troubles = []
        replaced = {*foreign, *(losses if is_widespread or self._is_alone else ())}
        for start in site.starts:
            if start.finding in (Finding.FAILED, Finding.GONE):
                troubles.append(f"{start.source} failed")
            elif start in replaced:
                where = f"at {start.url}" if start.destination else "than before"
                troubles.append(f"{start.source} shows other content {where}")
        if len(troubles) > len(site.starts) / 2:
            return troubles[0]
        unmounted = sum(loss is Loss.UNMOUNTED for loss in losses.values())
        if 0 < unmounted == site.known.total() and not site.found[Finding.ADDED]:
            return "the folder is empty"
        # Refusals count among the losses, which time accepts.
        failed -= sum(old.is_outage and self._is_withdrawn(old) for old in losses)
        is_failing = (
            failed >= LEAST_FAILURES and failed > (site.known.total() - site.known_members) / 2
        )
        return "most of its records failed" if is_failing else None

    def _is_taken_over(self, start: Comparison, is_major: bool) -> bool:
        """True if a start page's text was replaced, and it redirects or the rest is lost too."""
        # A home page may be rewritten every day, so new text alone is not enough.
        if start.finding is not Finding.EDITED or not self._comparer.is_replaced(start):
            return False
        if self._has_moved:
            return False
        if start.destination:
            return True
        is_same_list = self._is_renewed and self._comparer.keeps_title(start)
        return not is_same_list and (is_major or self._is_alone)

    @cached_property
    def _has_moved(self) -> bool:
        """True if most of the records that are gone have turned up at new addresses."""
        lost = self._site.having(Finding.GONE, Finding.DIVERTED)
        return sum(old.source in self._moved for old in lost) > len(lost) / 2

    @cached_property
    def _is_renewed(self) -> bool:
        """True if there are new pages at addresses like those of most lost ones."""
        shapes = {_shape(new.source) for new in self._site.found[Finding.ADDED]}
        like_new = sum(_shape(old.source) in shapes for old in self._losses)
        return like_new > len(self._losses) / 2

    @cached_property
    def _is_alone(self) -> bool:
        """True if the site had pages besides its start pages, and none of them has survived."""
        site = self._site
        edited = [old for old in site.found[Finding.EDITED] if not old.is_start]
        has_lost = site.known[Finding.FAILED] or any(not old.is_start for old in self._losses)
        has_survivor = site.known[Finding.SAME] or any(old not in self._losses for old in edited)
        return bool(has_lost) and not has_survivor

    def _hold_for_a_time(self, is_major: bool, known: int, made_up: set[str]) -> None:
        losses = self._losses
        # An empty folder or a start URL stands for more than itself.
        unmounted = [old for old, loss in losses.items() if loss is Loss.UNMOUNTED]
        major = [
            old
            for old in losses
            if is_major
            or (old.is_start and (old.finding is Finding.GONE or self._is_withdrawn(old)))
        ]
        major += unmounted if len(unmounted) >= LEAST_ALIKE and not is_major else ()
        waiting = [old for old in major if not self._has_lasted(old, Severity.MAJOR)]
        self._hold(waiting, Severity.MAJOR, self._cause(waiting, known))

        rest = losses.keys() - set(major)
        waiting = [o for o in losses if o in rest and not self._has_lasted(o, Severity.MINOR)]
        suspect = self._suspect(waiting)
        if len(suspect) < LEAST_ALIKE:
            suspect = list(filter(self._is_withdrawn, waiting))
        self._hold(suspect, Severity.MINOR, self._cause(suspect, known))
        for old in suspect:
            if old.source in made_up or (old.hold and old.hold.severity == Severity.TURNOVER):
                self._verdict.holds[old.source] = self._hold_of(old, Severity.TURNOVER)

    def _suspect(self, records: Iterable[Comparison]) -> list[Comparison]:
        """Return the lost records that are not plain deletions."""
        return [old for old in records if self._losses[old] not in (Loss.DELETED, Loss.UNMOUNTED)]

    def _cause(self, records: list[Comparison], known: int) -> str:
        counts = Counter(self._losses[old] for old in records)
        causes = []
        for loss, count in counts.most_common():
            places = {str(old.destination) for old in records if self._losses[old] is loss}
            where = f", {places.pop()}" if loss is Loss.SENT and len(places) == 1 else ""
            causes.append(f"{count:,} of {known:,} records {loss.value}{where}")
        return ", and ".join(causes)

    def _hold(self, records: list[Comparison], severity: Severity, cause: str) -> None:
        verdict = self._verdict
        if not (records := [old for old in records if old.source not in verdict.ignored]):
            return
        message = f"Its change was held back, because {cause}. {OUTLOOKS[severity]}"
        for old in records:
            is_own_error = old.error and self._losses.get(old) is Loss.WITHDRAWN
            verdict.held[old.source] = None if is_own_error else message
            verdict.holds[old.source] = self._hold_of(old, severity)
        edited = [old for old in records if old.finding is Finding.EDITED]
        alike = (old for group in self._texts.alike for old in group if old.source in verdict.held)
        example = next(alike, None) or next(iter(edited), records[-1])
        quote = self._comparer.quote(example) if example.after else ""
        counts = len(edited), len(records) - len(edited)
        verdict.held_back.append(
            HeldBack(self._site.name, severity, cause, *counts, example.source, quote)
        )

    def _expire(self) -> None:
        """Mark the records that are to be removed for what has lasted."""
        now, verdict = self._options.now, self._verdict
        for old, loss in self._losses.items():
            if old.source in verdict.held:
                continue
            is_notice = loss is Loss.ALIKE and old.is_unlinked
            if is_notice or self._is_withdrawn(old):
                verdict.expired.add(old.source)
            elif old.finding is Finding.FAILED and old.hold:
                # It goes on as a plain failure, and must not be held back anew.
                verdict.holds[old.source] = old.hold
        verdict.expired.update(
            old.source
            for old in self._site.found[Finding.FAILED]
            if old.failing_since
            and now - old.failing_since >= self._options.stale_after
            and not old.is_start
        )


def _is_major(lost: int, known: int) -> bool:
    return lost >= LEAST_MAJOR and lost > _MAJOR_SHARE * known


def _shape(url: str) -> str:
    """Return what the addresses of a list's pages share: their folder, or all but their numbers."""
    folder = url.rstrip("/").rpartition("/")[0]
    return re.sub(r"\d+", "0", folder if folder.count("/") > len("//") else url)
