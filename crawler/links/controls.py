"""Tell a link that names a page from a control, and so decide whether it may have credentials.

A name varies with its target. A control has one label, or only an icon, for many targets, or is
dressed as a button, and its URL is another's plus a fixed word or parameter.
"""

import re
from collections import Counter
from enum import IntEnum
from functools import lru_cache
from typing import Literal, NamedTuple

from ...corpus.skips import Evidence, Skip
from ...corpus.store.leads import Clue, Lead, Leads
from ...corpus.urls import SCRIPT_ENDING
from ...formats.hints import LinkFlag
from . import words as known
from .patterns import Address, address_of, is_id
from .words import keyword_of, verb_of, words_of

# A label with more words than this is a title or a sentence.
_LONGEST_COMMAND = 3
_SHOWS_NO_NAME = LinkFlag.ICON | LinkFlag.BUTTON
_UNLINKED = Clue.SITEMAP | Clue.CANONICAL | Clue.EARLIER


class Permission(IntEnum):
    NEVER = 0
    # It is requested, but without credentials.
    GUEST = 1
    FULL = 2


class Ruling(NamedTuple):
    access: Permission
    evidence: Evidence
    # A link names it, as against merely leading to it.
    is_named: bool = False

    @property
    def skip(self) -> Skip:
        return Skip.ACCOUNT_AREA if self.evidence is Evidence.AREA else Skip.ACTS


class Controls:
    def __init__(self, leads: Leads) -> None:
        self._leads = leads
        self._labels_vary = lru_cache(maxsize=1000)(self._compare_labels)
        # The ways into account and administration areas, and the access to all below each.
        self._areas: dict[Address, Permission] = {}

    def begin_round(self) -> None:
        self._labels_vary.cache_clear()

    def rule(self, lead: Lead, is_signed_in: bool) -> Ruling:
        """Decide how a URL may be requested, on the evidence of one link."""
        address, is_named = address_of(lead.source), self._is_name(lead)
        verbs = verbs_in(address)
        if lead.clues & Clue.ON_SUBJECT:
            # `/trash/` has turned out to be a page, so `trash` is no verb in the links below it.
            verbs = verbs - (verbs_in(address_of(lead.subject)) - known.CHANGE_VERBS)
        if self._is_vetoed(lead, address, verbs, is_named):
            return Ruling(Permission.NEVER, Evidence.VERB)
        if (
            is_signed_in
            and (access := self._area_access(lead, address, is_named)) < Permission.FULL
        ):
            return Ruling(access, Evidence.AREA, is_named)
        is_repeated = self._labels_vary("template", lead.template) is False
        if evidence := _reads(lead, address, verbs, is_named, is_repeated):
            return Ruling(Permission.FULL, evidence, is_named)
        return Ruling(Permission.GUEST, Evidence.CONTROL, is_named)

    def _is_name(self, lead: Lead) -> bool:
        words, is_aimed = lead.wording.split(), lead.clues & Clue.AIMED
        hides_name = _SHOWS_NO_NAME | (LinkFlag.PICTURE if is_aimed else 0)
        if not words or lead.flags & hides_name or invites_to_read(lead.label):
            return False
        if (varies := self._labels_vary("template", lead.template)) is not None:
            return varies
        if self._labels_vary("folder", lead.folder) is False:
            return False
        # It is the only link of its kind, so only its own label can tell.
        address = address_of(lead.source)
        if set(words) - known.OBJECTS <= _command_words(address) != set() or (
            is_aimed and lead.flags & LinkFlag.NOFOLLOW
        ):
            return False
        if not (is_aimed and lead.clues & Clue.AT_NUMBER) or _is_title(address):
            return True
        is_command = verbs_in(address) and lead.clues & Clue.ON_SUBJECT
        has_own_number = any(token in words for token in address.tokens if is_id(token))
        return has_own_number or len(words) > (_LONGEST_COMMAND if is_command else 1)

    def _compare_labels(self, column: Literal["template", "folder"], pattern: str) -> bool | None:
        """Say whether most URLs of a pattern have a label of their own. None for a single URL."""
        leads = [lead for lead in self._leads.like(column, pattern) if not lead.clues & _UNLINKED]
        worded = {(lead.wording, lead.source) for lead in leads if not lead.flags & LinkFlag.ICON}
        if len(sources := {source for _, source in worded}) < 2:
            return None
        uses = Counter(wording for wording, _ in worded)
        # "Ban Alice Smith" and "Ban Bob Jones" differ, but both say the URL's fixed word.
        fixed = pattern.rpartition("/")[2].partition("?")[0]
        if fixed.isalpha() and "?" not in pattern and pattern.count("/") > 3:
            openings = (words_of(lead.label)[:1] for lead in leads)
            if all(opening == words_of(fixed) for opening in openings):
                return False
        named = {source for wording, source in worded if wording and uses[wording] == 1}
        return len(named) >= len(sources) / 2

    def _is_vetoed(self, lead: Lead, address: Address, verbs: set[str], is_named: bool) -> bool:
        """True if a verb is aimed at an object, and the label or the markup agrees."""
        label_verb, label_words = verb_of(lead.label), words_of(lead.label)
        if lead.clues & (Clue.SITEMAP | Clue.CANONICAL):
            return acts_without_label(address)
        commands = [value for name, value in address.pairs if name in ("cmd", "command")]
        if label_words in map(words_of, commands) and not invites_to_read(lead.label):
            return True
        if not verbs:
            is_own_name = self._labels_vary("folder", lead.folder) or label_verb in map(
                keyword_of, address.tokens
            )
            is_command = label_verb in known.CHANGE_VERBS and not is_own_name
            return is_command and bool(address.pairs or lead.clues & Clue.AIMED)
        # In `/docs/15/restore`, the number may be a version. A guest can find out.
        may_be_chapter = address.version and not (address.pairs or verbs & known.CHANGE_VERBS)
        if (may_be_chapter or _is_about_verb(address)) and not lead.flags & (
            _SHOWS_NO_NAME | LinkFlag.NOFOLLOW
        ):
            return False
        if not known.SIGN_OUT.isdisjoint(verbs):
            opens_with_verb = any(keyword_of(" ".join(label_words[:n])) in verbs for n in (1, 2))
            return opens_with_verb or len(label_words) <= 1 or bool(label_verb) or not is_named
        is_reading = invites_to_read(lead.label) and not (
            lead.subject or acts_without_label(address)
        )
        is_own_name = self._labels_vary("template", lead.template) and label_verb not in verbs
        agrees = (label_verb and not is_own_name) or not (is_named or is_reading)
        has_object = lead.clues & Clue.AT_MEMBER or address.pairs or any(map(is_id, address.tokens))
        return bool(agrees and (has_object or not verb_of(address.last)))

    def _area_access(self, lead: Lead, address: Address, is_named: bool) -> Permission:
        """Return less than full access within an area, and remember the way into a new one."""
        for end in range(1, len(address.segments) + 1):
            if (
                access := self._areas.get(Address(address.origin, address.segments[:end]))
            ) is not None:
                return access
        if address.is_static or address.is_document or lead.clues & Clue.SITEMAP:
            return Permission.FULL
        words = [keyword_of(token.rpartition(":")[2]) for token in address.tokens]
        words = words[: next((at for at, word in enumerate(words) if word in known.MANUALS), None)]
        in_url, in_label = known.LOOSE_AREAS.intersection(words), keyword_of(lead.label)
        is_said = in_label in known.LOOSE_AREAS and not (address.is_in_manual or _is_title(address))
        is_title = is_named and known.LOOSE_AREAS.isdisjoint(words_of(lead.label))
        is_entrance = bool(words) and words[-1] in in_url and len(words) == len(address.tokens)
        if is_title and (len(words_of(lead.label)) > 1 or not is_entrance) and not is_said:
            return Permission.FULL
        if not (in_url or is_said):
            return Permission.FULL
        access = Permission.NEVER if in_url & known.AREAS else Permission.GUEST
        if (is_entrance or is_said) and address.segments and not address.pairs:
            self._areas[address] = access
        return access


@lru_cache(maxsize=1000)
def verbs_in(address: Address) -> set[str]:
    """Return the verbs among the URL's segments, its parameters' names and its commands."""
    # MediaWiki names its special pages with a colon, as in `Special:UserLogout`.
    segments = address.tokens[: len(address.segments) - address.is_document]
    texts = [segment.rpartition(":")[2] for segment in segments]
    if SCRIPT_ENDING.search(address.last) and address.pairs:
        texts += words_of(address.last)
    for name, value in address.pairs:
        if keyword_of(name) in known.COMMAND_PARAMETERS:
            texts += [value, *words_of(value)]
        elif keyword_of(name) == "mode" or ("/" in value and not known.is_return_parameter(name)):
            texts += value.split("/")
        elif ":" in value and verb_of(value.rpartition(":")[2]) in known.SIGN_OUT:
            texts.append(value.rpartition(":")[2])
        if value.lower() not in ("0", "false", "no") and name not in known.PAGING_PARAMETERS:
            texts.append(name)
    return set(filter(None, map(verb_of, texts)))


def acts_without_label(address: Address) -> bool:
    """True if the URL alone is a command, as one in a sitemap or a redirect must be."""
    verbs = verbs_in(address)
    if not verbs or _is_about_verb(address):
        return False
    is_in_cart = not known.CARTS.isdisjoint(map(keyword_of, address.segments))
    has_object = bool(address.pairs) or any(map(is_id, address.tokens))
    return is_in_cart or signs_out(address) or (has_object and bool(verbs & known.CHANGE_VERBS))


def signs_out(address: Address) -> bool:
    return not known.SIGN_OUT.isdisjoint(verbs_in(address))


def may_act_without_label(address: Address) -> bool:
    """True if a redirect to the URL must not have credentials."""
    in_area = not known.AREAS.isdisjoint(map(keyword_of, address.path))
    has_object = bool(address.pairs) or any(map(is_id, address.tokens))
    is_command = has_object and verbs_in(address) and not _is_about_verb(address)
    return bool(is_command or (in_area and not address.is_in_manual))


def _reads(
    lead: Lead, address: Address, verbs: set[str], is_named: bool, is_repeated: bool
) -> Evidence | None:
    """Return the evidence that a link only reads, if there is any. This is the allow-list."""
    label_words = words_of(lead.label)
    has_verb = bool(verbs) and not _is_about_verb(address)
    # A page that asks "Are you sure?" links to itself with a switch, as in `?confirm=1`.
    has_switch = any(value in ("1", "true", "yes") for _, value in address.pairs[-1:])
    if lead.clues & Clue.ON_SUBJECT and (lead.clues & Clue.FROM_GUEST or (has_switch and has_verb)):
        return None
    if lead.clues & (Clue.SITEMAP | Clue.EARLIER):
        evidence = Evidence.SITEMAP if lead.clues & Clue.SITEMAP else Evidence.EARLIER
        return None if has_verb and may_act_without_label(address) else evidence
    # Merely showing a diff may save how the user likes to see diffs.
    words = address.tokens[: len(address.segments) - is_named]
    if not (known.DIFFS.isdisjoint(map(keyword_of, words)) or address.is_in_manual):
        return None
    if is_named:
        opens_with_verb = bool(label_words) and label_words[0] in known.VERBS
        is_short = len(label_words) <= _LONGEST_COMMAND or (
            lead.subject and lead.clues & Clue.AIMED
        )
        is_command = verb_of(lead.label) or (opens_with_verb and is_short)
        says_change = verb_of(lead.label) in known.CHANGE_VERBS and not _is_about_verb(address)
        is_own_word = keyword_of(lead.label) in map(keyword_of, address.tokens)
        return (
            None
            if (has_verb and is_command) or (says_change and not is_own_word)
            else Evidence.NAME
        )
    if has_verb or verb_of(lead.label):
        return None
    if lead.clues & Clue.PAGING or lead.flags & LinkFlag.SEQUEL:
        return Evidence.SEQUEL
    if (
        address.is_document
        and not address.commands
        and not lead.clues & Clue.AIMED * bool(address.pairs)
    ):
        return Evidence.DOCUMENT
    is_aimed = lead.clues & Clue.AIMED
    if lead.clues & (Clue.NUMBERED | Clue.CANONICAL) and not is_aimed:
        return Evidence.SEQUEL
    if address.is_static and not lead.flags & LinkFlag.ICON:
        return Evidence.PLAIN
    added = _added_words(lead, address)
    # On one ticket, `?state=closed` may close it. On a list, it filters.
    is_filter = not (lead.clues & Clue.AT_NUMBER and {"state", "status"} & set(added))
    if added and is_filter and known.READING_WORDS.issuperset(added):
        return Evidence.READING_WORD
    # "Open" on a ticket may reopen it.
    is_for_object = lead.clues & Clue.AT_NUMBER or (is_aimed and is_repeated)
    return (
        Evidence.READING_WORD
        if invites_to_read(lead.label) and not (is_for_object or address.commands)
        else None
    )


def invites_to_read(label: str) -> bool:
    """True for a label such as "Read more", which neither names its target nor commands."""
    return bool(words := words_of(label)) and known.READING_LABELS.issuperset(words)


def _added_words(lead: Lead, address: Address) -> list[str]:
    """Return the fixed words that the URL adds to its subject's, or else its last ones."""
    base = address_of(lead.subject) if lead.subject else Address("", ())
    words = [token for token in address.path if not is_id(token)]
    words = [word for word in words if word not in base.tokens] if lead.subject else words[-1:]
    words = [] if SCRIPT_ENDING.search(address.last) and address.commands else words
    for name, value in address.pairs:
        if (name, value) not in base.pairs and value not in ("", "0", *base.tokens):
            words.append(value if keyword_of(name) in known.COMMAND_PARAMETERS else name)
    keywords = (keyword_of(re.sub(r"(?:_id|\[\])$", "", word)) for word in words)
    return [
        "history" if word.endswith("history") else word
        for word in keywords
        if word not in known.PAGING_PARAMETERS
    ]


def _command_words(address: Address) -> set[str]:
    """Return the fixed words beside a parameter's value or a number, unless they only read."""
    texts = [*(name for name, _ in address.pairs), *address.commands]
    texts += (
        address.segments[-2:-1]
        if is_id(address.last)
        else address.segments[-1:] * any(is_id(value) for _, value in address.pairs)
    )
    return {word for text in texts for word in words_of(text)} - known.READING_WORDS


def _is_title(address: Address) -> bool:
    """True if only the last segment has a capital, as a wiki's `/pages/123/Restore` has."""
    folders = "".join(address.segments[:-1])
    return (
        address.last[:1].isupper()
        and folders.islower()
        and ":" not in address.last
        and not address.pairs
    )


def _is_about_verb(address: Address) -> bool:
    """True if a verb in the URL is rather the subject of a page, as in `/cli/delete/`."""
    is_plain = not address.pairs and not any(map(is_id, address.segments))
    return _is_title(address) or address.is_static or (is_plain and address.is_in_manual)
