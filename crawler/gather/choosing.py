"""Decide which undecided URLs to request, and how: round by round, and pattern by pattern.

A round begins only when all earlier pages of its site are read. So what a decision rests on does
not depend on the order in which the server answered.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_
from zlib import crc32

from ...corpus.skips import Evidence, Skip
from ...corpus.store.leads import Clue, Lead
from ...corpus.store.queue import Entry, Fate, Mark, Status
from ...corpus.store.store import Store
from ...corpus.urls import REDACTED, origin
from ...formats.hints import LinkFlag
from ..links.controls import DRESSED, UNLINKED, Controls, Permission, Ruling
from ..links.following import LinkPolicy
from ..links.patterns import address_of, version_pattern
from ..links.views import STAMP, is_doubtful, suspicion_of
from ..links.words import VIEWS, invites_to_read, words_of
from ..signin.credentials import has_return_url, looks_like_sign_in
from ..signin.secrets import has_csrf_token, is_download

# So many pages speak for their pattern. A list may lead to more, so lists get more tries.
_SAMPLE = 5
_LIST_SAMPLE = 25
# One page that has a twin is not yet a version of a manual.
_LEAST_TWINS = 2
# A URL gets each mark if all links to it have one of these clues.
_MARKS = {
    Mark.SECOND_HAND: Clue.FROM_LIST | Clue.FROM_VIEW,
    Mark.AFTER_TOOL: Clue.FROM_TOOL | Clue.FROM_VIEW,
    Mark.PART: Clue.PART,
}

# The entry as it is to be stored, the reason not to request it, and the evidence.
Decision = tuple[Entry, Skip | None, Evidence | None]


@dataclass
class Tally:
    """What the pages of one pattern have turned out to be."""

    fates: Counter[Fate] = field(default_factory=Counter)
    # Lists that led to new pages.
    fruitful: int = 0
    # Pages that are near copies of a newer version's, less those that differ from theirs.
    superseded: int = 0

    @property
    def is_old_version(self) -> bool:
        return self.superseded >= _LEAST_TWINS

    def verdict(self, is_named: bool) -> Skip | None:
        """Return the reason not to request more of the pattern, once there is one."""
        skips = {fate: count for fate, count in self.fates.items() if isinstance(fate, Skip)}
        if self.fates[Status.DONE] or not skips:
            return None
        usual = max(skips, key=lambda skip: (skips[skip], skip.name))
        if usual is Skip.OTHER_VIEW or (usual is Skip.MIGHT_ACT and not is_named):
            return usual if skips[usual] >= _SAMPLE else None
        is_spent = not is_named and sum(skips.values()) >= _LIST_SAMPLE * (1 + self.fruitful)
        return (Skip.OTHER_VIEW if usual is Skip.DUPLICATE else usual) if is_spent else None


class Chooser:
    def __init__(self, store: Store, policy: LinkPolicy) -> None:
        self._store, self._policy = store, policy
        self._controls = Controls(store.leads, policy.scope.starts)
        self.tallies = defaultdict[str, Tally](Tally)

    def resume(self) -> None:
        """Recall the platforms and the account areas that an interrupted run had found."""
        for seen in self._store.staged.all():
            self._policy.note_platform(seen)
        for entry, fate in self._store.queue.all():
            if entry.evidence == Evidence.AREA.name:
                is_closed = fate is Skip.ACCOUNT_AREA
                self._controls.note_area(
                    entry.source, Permission.NEVER if is_closed else Permission.GUEST
                )

    def decide(self, entries: list[Entry]) -> list[tuple[Entry, Skip]]:
        """Decide one round. Return the entries that are not to be requested, with the reasons."""
        self._controls.begin_round()
        skipped, batches = list[tuple[Entry, Skip]](), Counter[str]()
        for entry in sorted(entries, key=_lot):
            entry, skip, evidence = self._decide(entry)
            if not skip and entry.marks & Mark.DOUBTFUL:
                skip, evidence = self._by_sample(entry) or (None, evidence)
                # Each round doubles the sample, and the others wait for what it shows.
                batches[entry.pattern] += 1
                if not skip and batches[entry.pattern] > max(
                    _SAMPLE, self.tallies[entry.pattern].fates.total()
                ):
                    continue
            skip = Skip.GUESS if skip and entry.marks & Mark.GUESS else skip
            entry = replace(entry, evidence=evidence.name if evidence else "")
            self._store.queue.decide(entry, skip or Status.WAITING, is_open=bool(skip and evidence))
            if skip:
                skipped.append((entry, skip))
        return skipped

    def _by_sample(self, entry: Entry) -> tuple[Skip, Evidence] | None:
        tally = self.tallies[entry.pattern]
        if tally.is_old_version:
            return Skip.OLD_VERSION, Evidence.NEWER_VERSION
        skip = tally.verdict(is_named=not entry.marks & (Mark.UNNAMED | Mark.SECOND_HAND))
        # A record is never removed for what other pages have become.
        is_new = not self._store.accepted.record(entry.source)
        return (skip, Evidence.SAMPLE) if skip and is_new else None

    def _decide(self, entry: Entry) -> Decision:
        """Apply the scope, what the markup forbids, `take`, the profile, and the general rules."""
        policy, url, was_guest = self._policy, entry.source, entry.marks & Mark.AS_GUEST
        leads = self._store.leads.to(url)
        is_guess = all(lead.clues & Clue.CANONICAL for lead in leads)
        entry = replace(entry, marks=Mark.GUESS if is_guess else Mark.NONE)
        if skip := policy.out_of_scope(url):
            return entry, skip, None
        if policy.max_depth is not None and entry.depth > policy.max_depth:
            return entry, Skip.TOO_DEEP, None
        entry = replace(entry, lane=origin(url))
        as_control = replace(entry, pattern=leads[0].template, label=leads[0].label)
        if has_csrf_token(url):
            return as_control, Skip.ACTS, Evidence.TOKEN
        if not (leads := [lead for lead in leads if not lead.flags & LinkFlag.COMMAND]):
            return as_control, Skip.ACTS, Evidence.COMMAND
        if policy.take.match_url(url):
            return replace(entry, marks=Mark.CERTAIN), None, Evidence.TAKE
        clues = reduce(or_, (lead.clues for lead in leads))
        if clues & (Clue.CONTENT | Clue.LIST):
            is_list = clues & Clue.LIST and not policy.follows_all
            return (
                replace(entry, marks=Mark.FOR_LINKS if is_list else Mark.CERTAIN),
                None,
                Evidence.PROFILE,
            )
        if clues & Clue.SITEMAP and policy.is_control(url):
            clues |= Clue.CONTROL
        if clues & Clue.CONTROL or (clues & Clue.VIEW and not policy.follows_all):
            return (
                as_control,
                Skip.ACTS if clues & Clue.CONTROL else Skip.OTHER_VIEW,
                Evidence.PROFILE,
            )
        if has_return_url(url) and looks_like_sign_in(url):
            return as_control, Skip.TOOL, Evidence.SIGN_IN
        entry, skip, evidence = self._by_links(entry, leads)
        is_refused = was_guest & entry.marks and self._store.staged.get(url)
        return entry, skip or (Skip.MIGHT_ACT if is_refused else None), evidence

    def _by_links(self, entry: Entry, leads: list[Lead]) -> Decision:
        url, address = entry.source, address_of(entry.source)
        is_signed_in = self._policy.is_signed_in(url)
        lead, (permission, evidence, is_named) = self._best_ruling(leads, is_signed_in)
        is_unnamed = _says_only_how(lead, is_named)
        pattern = lead.template if lead.clues & Clue.AIMED and not is_named else lead.folder
        subject = lead.subject or (entry.parent if is_unnamed else None)
        entry = replace(entry, pattern=pattern, subject=subject or "", label=lead.label)
        if permission is Permission.NEVER:
            return entry, Skip.ACCOUNT_AREA if evidence is Evidence.AREA else Skip.ACTS, evidence
        # A token that is no CSRF token may still be a control's, unless the link offers a text.
        is_offered = (
            lead.clues & UNLINKED
            or lead.flags & LinkFlag.SEQUEL
            or (is_named and permission is Permission.FULL)
        )
        if f"={REDACTED}" in url and not (is_offered or address.is_document or is_download(url)):
            return entry, Skip.ACTS, Evidence.TOKEN
        marks = entry.marks | Mark.AS_GUEST * (is_signed_in and permission is Permission.GUEST)
        evidence = evidence if is_signed_in or is_named else Evidence.PLAIN
        if self._policy.follows_all:
            return replace(entry, marks=marks), None, evidence
        marks |= sum(
            mark for mark, clue in _MARKS.items() if all(each.clues & clue for each in leads)
        )
        if marks & Mark.SECOND_HAND and not (address.version or address.has_hash):
            marks |= Mark.LIKE_RECORDS * self._store.queue.has_done(lead.folder)
        is_attachment = address.is_document and is_named and not lead.clues & Clue.AIMED
        if all(each.clues & Clue.FROM_VIEW for each in leads) and not (
            marks & Mark.LIKE_RECORDS or is_attachment
        ):
            return entry, Skip.OTHER_VIEW, Evidence.FROM_VIEW
        if is_unnamed:
            marks |= Mark.UNNAMED | Mark.NOFOLLOW * bool(lead.flags & LinkFlag.NOFOLLOW)
        marks |= Mark.DOUBTFUL * bool(marks & ~Mark.GUESS or is_doubtful(address))
        return (
            replace(entry, marks=marks, pattern=version_pattern(address) or pattern),
            None,
            evidence,
        )

    def _best_ruling(self, leads: list[Lead], is_signed_in: bool) -> tuple[Lead, Ruling]:
        """Return the link that shows best what the URL is: one name outweighs many icons."""

        def rank(pair: tuple[Lead, Ruling]) -> tuple[int, ...]:
            lead, ruling = pair
            is_first_hand = not lead.clues & _MARKS[Mark.SECOND_HAND]
            return ruling.permission, ruling.is_named, is_first_hand, lead.clues & Clue.AIMED

        rulings = sorted(
            ((lead, self._controls.rule(lead, is_signed_in)) for lead in leads), key=rank
        )
        if in_area := [pair for pair in rulings if pair[1].evidence is Evidence.AREA]:
            return in_area[0]
        (_, worst), (lead, best) = rulings[0], rulings[-1]
        if worst.permission is not Permission.NEVER:
            return lead, best
        return (
            (lead, Ruling(Permission.GUEST, Evidence.CONTROL, True))
            if best.is_named
            else rulings[0]
        )


def _lot(entry: Entry) -> int:
    """Draw the same pages for the sample each night, and in each version of a manual."""
    family = address_of(entry.source).family()
    return crc32(family.removeprefix(entry.lane).encode("utf-8", "replace"))


def _says_only_how(lead: Lead, is_named: bool) -> bool:
    """True if a link says only how to show a page, as "Print", "PDF", "12:30" or an icon does."""
    address = address_of(lead.source)
    if lead.clues & (UNLINKED | Clue.NUMBERED | Clue.PAGING):
        return False
    if invites_to_read(lead.label):
        return bool(lead.subject) and bool(address.pairs or suspicion_of(address))
    if not lead.clues & Clue.AIMED:
        return not is_named and bool(
            lead.flags & DRESSED or address.has_hash or suspicion_of(address)
        )
    words = {word for word in words_of(lead.label) if not word.isdigit()}
    is_view = words and words <= VIEWS.union(address.last.lower().split(".")[1:])
    is_on_page = lead.clues & (Clue.AT_MEMBER | Clue.ON_SUBJECT)
    return not is_named or bool((is_view and is_on_page) or STAMP.search(lead.label))
