"""Decide which undecided URLs to request, and how: round by round, and pattern by pattern.

A round begins only when all earlier pages of its site are read. So what a decision rests on does
not depend on the order in which the server answered.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from zlib import crc32

from ...corpus.skips import Evidence, Skip
from ...corpus.store.leads import Clue, Lead
from ...corpus.store.queue import Entry, Fate, Mark, Status
from ...corpus.store.store import Store
from ...corpus.urls import REDACTED, origin
from ...formats.hints import LinkFlag
from ..links.controls import Controls, Permission, Ruling, invites_to_read
from ..links.following import LinkPolicy
from ..links.patterns import address_of, version_pattern
from ..links.views import STAMP, suspicion_of
from ..links.words import VIEWS, words_of
from ..signin.credentials import has_return_url, looks_like_sign_in
from ..signin.secrets import has_csrf_token, is_download

# So many pages speak for their pattern. A list may lead to more, so lists get more tries.
_SAMPLE = 5
_LIST_SAMPLE = 25
# One page that has a twin is not yet a version of a manual.
_LEAST_TWINS = 2
_SECOND_HAND = Clue.FROM_LIST | Clue.FROM_VIEW
_NEEDS_NO_NAME = Clue.NUMBERED | Clue.PAGING | Clue.SITEMAP | Clue.CANONICAL | Clue.EARLIER
_DRESSED = LinkFlag.ICON | LinkFlag.BUTTON


@dataclass
class Tally:
    """What the pages of one pattern have turned out to be."""

    fates: Counter[Fate]
    # Lists that led to new pages.
    fruitful: int = 0
    # Pages that are near copies of a newer version's, less those that differ from theirs.
    superseded: int = 0

    @property
    def is_old_version(self) -> bool:
        return self.superseded >= _LEAST_TWINS

    def verdict(self, is_named: bool) -> Skip | None:
        """Return the reason not to request more of the pattern, once there is one."""
        if self.is_old_version:
            return Skip.OLD_VERSION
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
        self._store, self._policy, self._controls = store, policy, Controls(store.leads)
        self.tallies = defaultdict[str, Tally](lambda: Tally(Counter()))

    def decide(self, entries: list[Entry]) -> list[tuple[Entry, Skip]]:
        """Decide one round. Return the entries that are not to be requested, with the reasons."""
        self._controls.begin_round()
        queue, skipped = self._store.queue, list[tuple[Entry, Skip]]()
        batches: Counter[str] = Counter()
        # The same pages are the sample each night, and in each version of a manual.
        for entry in sorted(
            entries, key=lambda each: crc32(address_of(each.source).family().encode())
        ):
            entry, skip = self._decide(entry)
            if not skip and entry.marks & Mark.DOUBTFUL:
                tally = self.tallies[entry.pattern]
                if skip := tally.verdict(
                    is_named=not entry.marks & (Mark.UNNAMED | Mark.SECOND_HAND)
                ):
                    evidence = Evidence.NEWER_VERSION if tally.is_old_version else Evidence.SAMPLE
                    entry = replace(entry, evidence=evidence.name)
                elif batches[entry.pattern] >= max(_SAMPLE, tally.fates.total()):
                    continue
                batches[entry.pattern] += 1
            queue.decide(entry, skip or Status.WAITING, is_open=bool(skip and entry.evidence))
            if skip:
                skipped.append((entry, skip))
        return skipped

    def _decide(self, entry: Entry) -> tuple[Entry, Skip | None]:
        policy, url = self._policy, entry.source
        leads = self._store.leads.to(url)
        is_guess = all(lead.clues & Clue.CANONICAL for lead in leads)
        was_guest = entry.marks & Mark.AS_GUEST
        entry = replace(entry, marks=Mark.GUESS if is_guess else Mark.NONE, evidence="")
        if skip := policy.out_of_scope(url):
            return entry, Skip.GUESS if is_guess else skip
        if policy.max_depth is not None and entry.depth > policy.max_depth:
            return entry, Skip.TOO_DEEP
        entry, skip, evidence = self._rule(replace(entry, lane=origin(url)), leads)
        # A guest has been refused already.
        if not skip and was_guest & entry.marks and self._store.staged.get(url):
            skip = Skip.MIGHT_ACT
        return replace(entry, evidence=evidence.name), Skip.GUESS if skip and is_guess else skip

    def _rule(self, entry: Entry, leads: list[Lead]) -> tuple[Entry, Skip | None, Evidence]:
        """Apply what the markup forbids, then `take`, the profile, and the general rules."""
        policy, url = self._policy, entry.source
        as_control = replace(entry, pattern=leads[0].template, label=leads[0].label)
        if has_csrf_token(url):
            return as_control, Skip.ACTS, Evidence.TOKEN
        if not (leads := [lead for lead in leads if not lead.flags & LinkFlag.COMMAND]):
            return as_control, Skip.ACTS, Evidence.COMMAND
        if policy.take.match_url(url):
            return replace(entry, marks=Mark.CERTAIN), None, Evidence.TAKE
        if any(lead.clues & (Clue.CONTENT | Clue.LIST) for lead in leads):
            is_list = any(lead.clues & Clue.LIST for lead in leads) and not policy.follows_all
            marks = Mark.FOR_LINKS if is_list else Mark.CERTAIN
            return replace(entry, marks=marks), None, Evidence.PROFILE
        if any(lead.clues & Clue.CONTROL for lead in leads):
            return as_control, Skip.ACTS, Evidence.PROFILE
        if any(lead.clues & Clue.VIEW for lead in leads) and not policy.follows_all:
            return as_control, Skip.OTHER_VIEW, Evidence.PROFILE
        if has_return_url(url) and looks_like_sign_in(url):
            return as_control, Skip.TOOL, Evidence.SIGN_IN
        is_signed_in = policy.is_signed_in(url)
        lead, ruling = self._best_ruling(leads, is_signed_in)
        pattern = lead.folder if ruling.is_named or not lead.clues & Clue.AIMED else lead.template
        entry = replace(
            entry,
            pattern=pattern,
            subject=lead.subject or (entry.parent or "") * _is_unnamed(lead, ruling),
            label=lead.label,
        )
        # A token that is no CSRF token may still be a control's, unless the link names its target.
        is_offered = ruling.is_named or is_download(url) or address_of(url).is_document
        if f"={REDACTED}" in url and not (
            is_offered or lead.clues & (Clue.EARLIER | Clue.SITEMAP) or lead.flags & LinkFlag.SEQUEL
        ):
            return entry, Skip.ACTS, Evidence.TOKEN
        if ruling.access is Permission.NEVER:
            return entry, ruling.skip, ruling.evidence
        marks = entry.marks | (
            Mark.AS_GUEST if is_signed_in and ruling.access is Permission.GUEST else 0
        )
        evidence = ruling.evidence if is_signed_in or ruling.is_named else Evidence.PLAIN
        if policy.follows_all:
            return replace(entry, marks=marks), None, evidence
        address = address_of(url)
        is_like_records = self._store.queue.has_done(lead.folder) and not (
            address.version or address.has_hash
        )
        is_attachment = address.is_document and ruling.is_named and not lead.clues & Clue.AIMED
        if all(lead.clues & Clue.FROM_VIEW for lead in leads) and not (
            is_like_records or is_attachment
        ):
            return entry, Skip.OTHER_VIEW, Evidence.FROM_VIEW
        if all(lead.clues & _SECOND_HAND for lead in leads):
            marks |= Mark.SECOND_HAND | (Mark.LIKE_RECORDS if is_like_records else 0)
        if all(lead.clues & (Clue.FROM_TOOL | Clue.FROM_VIEW) for lead in leads):
            marks |= Mark.AFTER_TOOL
        if all(lead.clues & Clue.PART for lead in leads):
            marks |= Mark.PART
        if _is_unnamed(lead, ruling):
            marks |= Mark.UNNAMED | (Mark.NOFOLLOW if lead.flags & LinkFlag.NOFOLLOW else 0)
        if (
            marks & ~Mark.GUESS
            or address.pairs
            or address.version
            or address.has_hash
            or suspicion_of(address)
        ):
            marks |= Mark.DOUBTFUL
        pattern = version_pattern(address) or pattern
        return replace(entry, marks=marks, pattern=pattern), None, evidence

    def _best_ruling(self, leads: list[Lead], is_signed_in: bool) -> tuple[Lead, Ruling]:
        """Return the link that shows best what the URL is: one name outweighs many icons."""
        rulings = [(lead, self._controls.rule(lead, is_signed_in)) for lead in leads]
        if in_area := [pair for pair in rulings if pair[1].evidence is Evidence.AREA]:
            return min(in_area, key=lambda pair: pair[1].access)
        vetoed = [pair for pair in rulings if pair[1].access is Permission.NEVER]
        lead, best = max(
            rulings,
            key=lambda pair: (
                pair[1].access,
                pair[1].is_named,
                not pair[0].clues & _SECOND_HAND,
                pair[0].clues & Clue.AIMED,
            ),
        )
        if not vetoed:
            return lead, best
        return (
            (lead, Ruling(Permission.GUEST, Evidence.CONTROL, True)) if best.is_named else vetoed[0]
        )


def _is_unnamed(lead: Lead, ruling: Ruling) -> bool:
    """True if a link says only how to show a page, as "Print", "PDF" or "12:30" do."""
    address = address_of(lead.source)
    if invites_to_read(lead.label):
        return bool(lead.subject) and bool(address.pairs or suspicion_of(address))
    if not lead.clues & Clue.AIMED:
        is_marked = lead.flags & _DRESSED or address.has_hash or suspicion_of(address)
        return bool(is_marked) and not (ruling.is_named or lead.clues & _NEEDS_NO_NAME)
    words = {word for word in words_of(lead.label) if not word.isdigit()}
    says_how = words and words <= VIEWS.union(address.last.lower().split(".")[1:])
    is_on_page = lead.clues & (Clue.AT_MEMBER | Clue.ON_SUBJECT)
    return not ruling.is_named or bool((says_how and is_on_page) or STAMP.search(lead.label))
