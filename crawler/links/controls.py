"""Tell a link that names a page from a control, and so decide whether it may have credentials.

A name varies with its target. A control has one label, or only an icon, for many targets, or is
dressed as a button, and its URL is another's plus a fixed word or parameter.
"""

import re
from collections import Counter
from enum import IntEnum
from functools import lru_cache
from typing import Literal, NamedTuple

from ...corpus.similarity import words_in
from ...corpus.skips import Evidence
from ...corpus.store.leads import Clue, Lead, Leads
from ...formats.hints import LinkFlag
from ...formats.text.words import CHANGE_VERBS, SIGN_OUT, TITLE_VERBS, VERBS
from . import words as known
from .commands import (
    acts_without_label,
    added_words,
    command_words,
    is_about_verb,
    may_act_without_label,
    verbs_in,
)
from .patterns import Address, address_of
from .words import invites_to_read, keyword_of, verb_of, words_of

# A label with more words than this is a title or a sentence.
_LONGEST_COMMAND = 3
_DIGIT = re.compile(r"\d")
DRESSED = LinkFlag.ICON | LinkFlag.BUTTON
UNLINKED = Clue.SITEMAP | Clue.CANONICAL | Clue.EARLIER


class Permission(IntEnum):
    NEVER = 0
    # It is requested, but without credentials.
    GUEST = 1
    FULL = 2


class Ruling(NamedTuple):
    permission: Permission
    evidence: Evidence
    # A link names it, as against merely leading to it.
    is_named: bool = False


class Controls:
    def __init__(self, leads: Leads, starts: list[str]) -> None:
        self._leads = leads
        self._labels_vary = lru_cache(maxsize=1000)(self._compare_labels)
        # A user who starts in `/admin/` wants what is there.
        wanted = (keyword_of(segment) for start in starts for segment in address_of(start).path)
        self._area_words = known.LOOSE_AREAS.difference(wanted)
        # The ways into account and administration areas, and the permission for all below each.
        self._areas: dict[Address, Permission] = {}

    def note_area(self, url: str, permission: Permission) -> None:
        """Remember that a URL, and all below it, lies in an account or administration area."""
        if (address := address_of(url)).segments and not address.pairs:
            self._areas[address] = permission

    def begin_round(self) -> None:
        self._labels_vary.cache_clear()

    def rule(self, lead: Lead, is_signed_in: bool) -> Ruling:
        """Decide how a URL may be requested, on the evidence of one link."""
        address = address_of(lead.source)
        is_named, verbs = self._is_name(lead, address), verbs_in(address)
        if lead.clues & Clue.ON_SUBJECT:
            # `/trash/` has turned out to be a page, so `trash` is no verb in the links below it.
            verbs -= verbs_in(address_of(lead.subject)) - CHANGE_VERBS
        if self._is_vetoed(lead, address, verbs, is_named):
            return Ruling(Permission.NEVER, Evidence.VERB)
        in_area = self._area_permission(lead, address, is_named) if is_signed_in else None
        if in_area is not None:
            return Ruling(in_area, Evidence.AREA, is_named)
        evidence = self._reads(lead, address, verbs, is_named)
        return Ruling(
            Permission.FULL if evidence else Permission.GUEST,
            evidence or Evidence.CONTROL,
            is_named,
        )

    def _is_name(self, lead: Lead, address: Address) -> bool:
        words, is_aimed = set(lead.wording.split()), lead.clues & Clue.AIMED
        hides_name = DRESSED | LinkFlag.PICTURE if is_aimed else DRESSED
        if not words or lead.flags & hides_name or invites_to_read(lead.label):
            return False
        # An "x" is a cross. Two pages may have one title, but then their addresses spell it.
        is_slug = len(words) > 1 and words <= words_in(address.last)
        is_cross = len(lead.label) == 1 and not lead.label.isdigit() and verbs_in(address)
        if is_cross or (not is_slug and lead.folder.endswith("*") and self._leads.is_shared(lead)):
            return False
        if (varies := self._labels_vary("template", lead.template)) is not None:
            return varies
        # It is the only link of its kind, so only its own label can tell.
        commands = command_words(address)
        says_command = commands and words - known.OBJECTS <= commands
        is_shunned = is_aimed and lead.flags & LinkFlag.NOFOLLOW
        if says_command or is_shunned or self._labels_vary("folder", lead.folder) is False:
            return False
        if not lead.clues & Clue.AT_NUMBER or address.is_title:
            return True
        most = _LONGEST_COMMAND if lead.clues & Clue.ON_SUBJECT and not is_slug else 1
        return len(words) > most or any(token[0].isdigit() for token in words & set(address.tokens))

    def _compare_labels(self, column: Literal["template", "folder"], pattern: str) -> bool | None:
        """Say whether most URLs of a pattern have a label of their own. None for a single URL."""
        like = self._leads.like(column, pattern)
        leads = [lead for lead in like if not (lead.clues & UNLINKED or lead.flags & LinkFlag.ICON)]
        if len(sources := {lead.source for lead in leads}) < 2:
            return None
        # "Ban Alice Smith" and "Ban Bob Jones" differ, but both open with the URL's fixed word.
        last_word = words_of(pattern.rpartition("/")[2]) if pattern[-1].isalpha() else None
        if all(
            words_of(lead.label)[:1] == last_word and not _DIGIT.search(lead.wording)
            for lead in leads
        ):
            return False
        # A year is part of a name only if all have one. Otherwise it is an object's number.
        has_numbers = all(lead.clues & Clue.AT_NUMBER for lead in leads) and not all(
            _DIGIT.search(lead.wording) for lead in leads
        )
        worded = {
            (_DIGIT.sub("", lead.wording).strip() if has_numbers else lead.wording, lead.source)
            for lead in leads
        }
        uses = Counter(wording for wording, _ in worded)
        return len({url for wording, url in worded if uses[wording] == 1}) >= len(sources) / 2

    def _is_vetoed(
        self, lead: Lead, address: Address, verbs: frozenset[str], is_named: bool
    ) -> bool:
        """True if a verb is aimed at an object, and the label or the markup agrees."""
        if lead.clues & UNLINKED:
            return acts_without_label(address)
        label, label_verb = words_of(lead.label), verb_of(lead.label)
        is_reading = invites_to_read(lead.label)
        if any(name == "cmd" and words_of(value) == label for name, value in address.pairs):
            return label not in (("view",), ("show",))
        if not verbs:
            is_name = self._labels_vary("folder", lead.folder) or _says_address(lead, address)
            has_object = address.pairs or lead.clues & Clue.AIMED
            return label_verb in CHANGE_VERBS and bool(has_object) and not is_name
        # In `/docs/15/restore`, the number may be a version. A guest can find out.
        may_be_chapter = address.version and not (address.pairs or verbs & CHANGE_VERBS)
        is_plain_link = not lead.flags & (DRESSED | LinkFlag.NOFOLLOW)
        if is_plain_link and (may_be_chapter or is_about_verb(address)):
            return False
        if verbs & SIGN_OUT:
            return (
                not is_named
                or len(label) <= 1
                or any("".join(label[:n]) in SIGN_OUT for n in (1, 2))
            )
        if is_named:
            is_title = self._labels_vary("template", lead.template) and label_verb not in verbs
            opening = _opening_verb(lead, address)
            agrees = (label_verb and not is_title) or opening in CHANGE_VERBS
        else:
            agrees = not is_reading or lead.subject or acts_without_label(address)
        has_object = lead.clues & Clue.AT_MEMBER or address.has_object or not verb_of(address.last)
        return bool(agrees and has_object)

    def _area_permission(self, lead: Lead, address: Address, is_named: bool) -> Permission | None:
        """Return the permission within an area, and remember the way into a new one."""
        for end in range(1, len(address.segments) + 1):
            if (above := Address(address.origin, address.segments[:end])) in self._areas:
                return self._areas[above]
        if (
            address.is_static
            or address.is_document
            or address.is_in_manual
            or lead.clues & Clue.SITEMAP
        ):
            return None
        words = [keyword_of(token.rpartition(":")[2]) for token in address.tokens]
        in_url, label = self._area_words.intersection(words), words_of(lead.label)
        is_said = "".join(label) in self._area_words and not address.is_title
        is_title = is_named and len(label) > 1 and self._area_words.isdisjoint(label)
        # "Holiday rules" at `/admin/holiday-rules` is no different from "API tokens".
        is_spelt = keyword_of(address.last) in "".join(label) or set(label) & set(
            words_of(address.last)
        )
        is_in_area = in_url & known.AREAS and is_spelt
        if not (is_said or is_in_area or (in_url and not is_title)):
            return None
        permission = Permission.NEVER if in_url & known.AREAS and not is_title else Permission.GUEST
        if is_said or words[-1] in in_url:
            self.note_area(lead.source, permission)
        return permission

    def _reads(
        self, lead: Lead, address: Address, verbs: frozenset[str], is_named: bool
    ) -> Evidence | None:
        """Return the evidence that a link only reads, if there is any. This is the allow-list."""
        has_verb = bool(verbs) and not is_about_verb(address)
        if lead.clues & (Clue.SITEMAP | Clue.EARLIER):
            evidence = Evidence.SITEMAP if lead.clues & Clue.SITEMAP else Evidence.EARLIER
            may_act = lead.clues & Clue.FROM_GUEST or (has_verb and may_act_without_label(address))
            return None if may_act else evidence
        # A page that asks "Are you sure?" links to itself with a switch, as in `?confirm=1`.
        is_switch = has_verb and any(value in ("1", "true") for _, value in address.pairs)
        if lead.clues & Clue.ON_SUBJECT and (is_switch or lead.clues & Clue.FROM_GUEST):
            return None
        # Merely showing a diff may save how the user likes to see diffs.
        folders = map(keyword_of, address.path[: -1 if is_named else None])
        if not (known.DIFFS.isdisjoint(folders) or address.is_in_manual):
            return None
        if is_named:
            return (
                None
                if _is_command(lead, address, verbs if has_verb else frozenset())
                else Evidence.NAME
            )
        if has_verb or verb_of(lead.label):
            return None
        is_aimed = lead.clues & Clue.AIMED
        is_numbered = lead.clues & (Clue.NUMBERED | Clue.CANONICAL) and not is_aimed
        if is_numbered or lead.clues & Clue.PAGING or lead.flags & LinkFlag.SEQUEL:
            return Evidence.SEQUEL
        added, at_number = added_words(address, lead.subject), lead.clues & Clue.AT_NUMBER
        # `/files/zap/fees.pdf` beside `/files/fees.pdf` is a control with a document's name.
        is_of_file = is_aimed and (address.pairs or address_of(lead.subject).is_document)
        if address.is_document and not (address.commands or is_of_file):
            return Evidence.DOCUMENT
        is_repeated = self._labels_vary("template", lead.template) is False
        if address.is_static and not (lead.flags & DRESSED or (is_repeated and address.has_object)):
            return Evidence.PLAIN
        # On a list, `?state=closed` filters. On a ticket it may close it, as "Open" may reopen it.
        if (
            added
            and added <= known.READING_WORDS
            and not (at_number and added & {"state", "status"})
        ):
            return Evidence.READING_WORD
        is_plain = not (at_number or (is_aimed and is_repeated) or address.commands)
        return Evidence.READING_WORD if is_plain and invites_to_read(lead.label) else None


def _is_command(lead: Lead, address: Address, verbs: frozenset[str]) -> bool:
    """True if a label that no other link has is a command all the same: "Flush the cache"."""
    label, label_verb = words_of(lead.label), verb_of(lead.label)
    if label_verb in CHANGE_VERBS and not (is_about_verb(address) or _says_address(lead, address)):
        return True
    # `/hr/vote` is rather a page, and `/users/alice/ban` rather a command.
    has_object = address.has_object or len(address.segments) > 2 or verbs - TITLE_VERBS
    is_short = len(label) <= _LONGEST_COMMAND or lead.subject or _opening_verb(lead, address)
    opens_with_verb = is_short and not VERBS.isdisjoint(label[:1])
    is_on_object = lead.clues & Clue.ON_SUBJECT and lead.clues & Clue.AT_NUMBER
    return bool(((verbs and has_object) or is_on_object) and (label_verb or opens_with_verb))


def _opening_verb(lead: Lead, address: Address) -> str | None:
    """Return the verb of "Delete the crane survey" at `/docs/12/delete`."""
    first = "".join(words_of(lead.label)[:1])
    words = map(keyword_of, (*address.tokens, *(name for name, _ in address.pairs)))
    is_verb = first in verbs_in(address) - TITLE_VERBS and first in words
    return first if is_verb and address.has_object else None


def _says_address(lead: Lead, address: Address) -> bool:
    return keyword_of(lead.label) in map(keyword_of, address.tokens)
