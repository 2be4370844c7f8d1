"""Tell from what a page shows whether it is a record, or only repeats, lists or predates others."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, pairwise
from typing import NamedTuple
from urllib.parse import unquote

from ...corpus.markdown import without_link_targets
from ...corpus.similarity import phrases_in, resemblance, share_within, words_in
from ...corpus.skips import Evidence, Skip
from ...corpus.store.queue import Entry, Mark
from ...formats.hints import PageFlag
from ...formats.text.words import VERBS
from . import words as known
from .commands import verbs_in
from .patterns import HASH, ID, Address, address_of, is_id
from .words import invites_to_read, keyword_of, words_of

# The share of a line that other pages or links must explain, and of a page that makes it a list.
_MOSTLY = 0.7
_LIST_SHARE = 0.3
_NEAR_COPY = 0.5
# So many words make a sentence. By the number of signs against a page, so many must be its own.
_SENTENCE = 7
_NEEDED_WORDS = (1, 1, 25, 100)
_SIGNS = Mark.UNNAMED | Mark.NOFOLLOW | Mark.SECOND_HAND | Mark.AFTER_TOOL
_FLAG_SIGNS = PageFlag.NOINDEX | PageFlag.LIST
# What a filter or a form adds, as "No results".
_FEW_WORDS = 12
# A history has a time or a hash among every so many words.
_WORDS_PER_STAMP = 25
# What a wiki adds to a page that it shows under an old name: "Redirected from".
_REDIRECT_WORDS = 5

_WORD = re.compile(r"[^\W\d]+")
STAMP = re.compile(rf"\b\d\d?:\d\d\b|\b\d{{4}}-\d\d-\d\d|{HASH.pattern}")
# Prices and measures, as against counts, days and years.
_AMOUNT = re.compile(r"\d+[.,]\d+|(?!(?:19|20)\d\d$)\d{3,}")
_EMPTY_LIST = re.compile(
    r"^\W*(?:there (?:are|is) )?no (?:results\W*$|(?:\w+,? ){1,3}(?:yet|found|to display)\W*$)",
    re.I | re.M,
)
_YEAR_OR_MONTH = re.compile(r"/(?:19|20)\d\d(?:/\d\d?){0,2}(?:/index\.html)?$")
_OPENS_FORM = known.SIGN_IN | known.vocabulary("new create add edit")
_TOOL_WORDS = known.TOOLS | known.LOOSE_AREAS | VERBS
# Scripts are named `whistory` or `wikiedit`.
_TOOL_ENDINGS = ("edit", "new")
_VIEW_ENDINGS = ("history", "diff", "blame", "timeline", "patch")
_REVISIONS = known.vocabulary(
    "rev revision revisions revid oldid version versions commit changeset"
)

Finding = tuple[Skip | None, Evidence]


@dataclass(frozen=True)
class PageText:
    url: str
    title: str
    content: str
    flags: PageFlag = PageFlag.NONE
    # The labels of its links.
    labels: tuple[str, ...] = ()

    @cached_property
    def heading(self) -> str:
        return without_link_targets(self.content.partition("\n")[0]).strip("#[] ")

    @cached_property
    def words(self) -> frozenset[str]:
        return words_in(self.content)

    @cached_property
    def phrases(self) -> frozenset[str]:
        return phrases_in(self.content)


@dataclass(frozen=True)
class Relatives:
    """The pages that one is compared with."""

    # Those at its address with fewer parameters, plainest first; the page that it is aimed at.
    plainer: Sequence[PageText] = ()
    subject: Sequence[PageText] = ()
    # Others of its pattern, and those that it links to.
    siblings: Sequence[PageText] = ()
    linked: Sequence[PageText] = ()

    @property
    def bases(self) -> list[PageText]:
        return [*self.plainer, *self.subject]


@lru_cache(maxsize=1000)
def suspicion_of(address: Address) -> Skip | None:
    """Return what a word in the address suggests that it is. Only its text can confirm that."""
    # The name of a file such as `history.html` is its subject.
    found = set(map(_suspicion_of_word, _fixed_words(address)[: -1 if address.is_static else None]))
    if (Skip.TOOL in found or verbs_in(address)) and not address.is_static:
        return Skip.TOOL
    if Skip.OTHER_VIEW in found:
        return Skip.OTHER_VIEW
    is_dated = _YEAR_OR_MONTH.search("/".join(("", *address.segments)))
    folders = map(keyword_of, address.path[-3:])
    names = (keyword_of(name) for name, _ in address.pairs if name != "page")
    return Skip.ARCHIVE if is_dated or not known.ARCHIVES.isdisjoint((*folders, *names)) else None


def is_doubtful(address: Address) -> bool:
    """True if a page at this address may be a view, even where a link names it."""
    return bool(address.pairs or address.version or address.has_hash or suspicion_of(address))


def assess_document(
    document: PageText, kind: str | None, marks: Mark, relatives: Relatives
) -> Finding:
    """Judge a doubtful document, which may be a feed, or a page's raw source or export."""
    address = address_of(document.url)
    if kind in ("xml", "json") and address.pairs and marks & (Mark.UNNAMED | Mark.AFTER_TOOL):
        return Skip.OTHER_VIEW, Evidence.SIGNS
    # Only a view leads to this variant of a file, so it is another branch's or revision's.
    if relatives.plainer and (Mark.UNNAMED | Mark.SECOND_HAND) in marks:
        return Skip.OTHER_VIEW, Evidence.FROM_VIEW
    paths = (address_of(page.url).path for page in relatives.subject)
    is_export = Mark.UNNAMED in marks and address.path in paths
    is_patch = (
        Mark.UNNAMED in marks and address.has_hash and suspicion_of(address) is Skip.OTHER_VIEW
    )
    if is_patch or (is_export and Mark.NOFOLLOW in marks):
        return Skip.OTHER_VIEW, Evidence.SIGNS
    # A paper beside its landing page is a document of its own, whatever that page shows.
    is_raw = Mark.UNNAMED in marks and (kind in ("text", "markdown") or suspicion_of(address))
    shown = frozenset[str]().union(*(page.words for page in (*relatives.bases, *relatives.linked)))
    words = frozenset(filter(str.isalpha, document.words))
    if (is_export or is_raw) and relatives.subject and share_within(words, shown) >= _MOSTLY:
        return Skip.OTHER_VIEW, Evidence.REPEATS
    return None, Evidence.OWN_TEXT


def is_other_version(page: PageText, twin: PageText) -> bool:
    """True if two pages whose addresses differ only in a version are about the same thing."""
    # Sections 1.1 and 1.2 of a code may each have a "Scope", so a title counts only in a manual.
    is_manual = not known.MANUALS.isdisjoint(map(keyword_of, address_of(page.url).path))
    has_same_title = is_manual and bool(page.title) and page.title == twin.title
    return has_same_title or resemblance(page.words, twin.words) >= _NEAR_COPY


def is_same_article(page: PageText, canonical: PageText) -> bool:
    """True if a page is the same as the one that it calls canonical, but for a notice."""
    new_words = page.words - canonical.words - words_in(unquote(page.url))
    return (
        page.title == canonical.title
        and len(new_words) <= min(_REDIRECT_WORDS, len(page.words) / 3)
        and not any(word[0].isdigit() for word in new_words)
        and share_within(canonical.words, page.words) >= 0.9
    )


def assess_page(page: PageText, entry: Entry, relatives: Relatives) -> Finding:
    """Judge a doubtful page. The more signs mark it as a view, the more text of its own it needs.

    `page.flags` must have NOINDEX only if the site as a whole has not.
    """
    marks, address, label = Mark(entry.marks), address_of(page.url), words_in(entry.label)
    is_unnamed, is_hidden = Mark.UNNAMED in marks, PageFlag.NOINDEX in page.flags
    if Mark.LIKE_RECORDS in marks and not is_hidden:
        marks &= ~(Mark.SECOND_HAND | Mark.AFTER_TOOL)
    has_plain_title = any(page.title == base.title for base in relatives.plainer)
    is_titled = bool(label) and label <= words_in(f"{page.title} {page.heading}") and not is_unnamed
    # Of near copies, the record is the one that a named link leads to, so its text is its own.
    is_original = is_titled or not (is_unnamed or has_plain_title or Mark.PART in marks)
    own = _own_text(page, relatives, () if is_original else relatives.bases)
    suspicion = _suspicion(address, entry.label, is_unnamed, is_titled and not is_hidden)
    if _is_history(page, marks, suspicion is Skip.OTHER_VIEW, own, relatives.bases):
        return Skip.OTHER_VIEW, Evidence.HISTORY

    has_word, has_form = (
        bool(suspicion or address.commands),
        PageFlag.FORM in page.flags and not address.is_static,
    )
    signs = (marks & _SIGNS).bit_count() + (page.flags & _FLAG_SIGNS).bit_count()
    signs += (
        has_plain_title
        + has_word
        + (has_form and (suspicion is Skip.TOOL or (is_unnamed and bool(address.commands))))
    )
    signs += (
        has_form and suspicion is Skip.TOOL and "".join(words_of(entry.label)[:1]) in _OPENS_FORM
    )
    # An archive may describe itself, and an empty list may say how to fill it.
    is_empty = not address.folder.endswith(ID) and bool(_EMPTY_LIST.search(page.content, 0, 300))
    signs += (own.is_list and suspicion is Skip.ARCHIVE) + 2 * is_empty
    is_short = own.prose < _NEEDED_WORDS[min(signs, 3)]
    # A filter shows a part of what its list shows.
    is_filter = own.is_list and relatives.plainer and len(own.new_words) <= len(page.words) / 5
    is_bare = own.length <= _FEW_WORDS and not (
        own.is_list or address.pairs or ID in address.folder
    )
    is_marked = signs or (
        address.plainer_families() and not (is_titled or invites_to_read(entry.label))
    )
    # A page that its link names, and that has a sentence of its own, only has a form beside that.
    is_article = is_titled and own.prose and not has_word
    is_form = has_form and not (own.figures or is_article) and (is_marked or is_bare)
    is_list = own.is_list or is_empty
    if signs >= 3 and (is_short or is_hidden) and (has_word or not own.amounts):
        kind = Skip.TOOL if suspicion is Skip.TOOL or is_hidden else Skip.ARCHIVE
        return kind if is_list or suspicion is Skip.TOOL else Skip.OTHER_VIEW, Evidence.SIGNS
    if is_short and (is_filter or is_form or (is_list and is_marked)) and not own.amounts:
        kind = Skip.ARCHIVE if is_list and suspicion is not Skip.TOOL else Skip.TOOL
        return Skip.VARIANT if relatives.plainer and not suspicion else kind, Evidence.LISTS
    if not is_original and _only_repeats(marks, suspicion is Skip.OTHER_VIEW, own, relatives):
        # A tab that is empty here may have text elsewhere, so it gets the longer sample.
        is_copy = is_unnamed and (suspicion or len(own.new_words) < len(page.words) / 2)
        return Skip.OTHER_VIEW if is_copy else Skip.VARIANT, Evidence.REPEATS
    if Mark.AS_GUEST in marks and is_unnamed and not (own.prose or own.figures):
        return Skip.MIGHT_ACT, Evidence.CONTROL
    return None, Evidence.OWN_TEXT


def _suspicion(address: Address, label: str, is_unnamed: bool, is_titled: bool) -> Skip | None:
    """Weigh the words of a page's address against the label of its link."""
    by_address, by_label = suspicion_of(address), _suspicion_of_word(keyword_of(label))
    if by_address is Skip.TOOL and "".join(words_of(label)[:1]) in _OPENS_FORM:
        return Skip.TOOL
    if is_unnamed or (by_address and by_label is Skip.OTHER_VIEW and not address.is_in_manual):
        return by_label or by_address
    # `/trash/pickup` is about what its title says, and so is a manual's "History".
    is_subject = is_titled and (address.is_in_manual or not by_label)
    return None if is_subject and by_address is not Skip.ARCHIVE else by_address


def _is_history(
    page: PageText, marks: Mark, has_word: bool, own: "_OwnText", bases: list[PageText]
) -> bool:
    """True for a history, a diff, an edit form or an old revision."""
    address, text = address_of(page.url), without_link_targets(page.content)
    is_shunned = Mark.UNNAMED in marks or PageFlag.NOINDEX in page.flags
    is_short = own.prose < _NEEDED_WORDS[2]
    is_editor = PageFlag.EDITOR in page.flags and is_short
    has_diff_word = not known.DIFFS.isdisjoint(address.path) and not address.is_in_manual
    if (has_word or is_shunned or has_diff_word) and (is_editor or PageFlag.DIFF in page.flags):
        return True
    if has_word and len(STAMP.findall(text)) * _WORDS_PER_STAMP >= len(_WORD.findall(text)) > 0:
        return True
    # A page at a hash that shows hashes is a commit's, unless it is a list's item, as a ticket is.
    if address.has_hash and Mark.PART not in marks:
        return PageFlag.DIFF in page.flags or (is_short and bool(HASH.search(text)))
    parts = pairwise(chain(address.path, *address.pairs))
    is_revision = any(keyword_of(name) in _REVISIONS and is_id(value) for name, value in parts)
    is_numbered = is_id(address.last) and not address.pairs and "page" not in address.segments
    if is_shunned and (is_revision or (has_word and is_numbered)):
        return True
    twins = [
        base
        for base in bases
        if base.title == page.title or (Mark.UNNAMED in marks and not is_numbered)
    ]
    is_twin = any(is_numbered or resemblance(page.words, t.words) >= _NEAR_COPY for t in twins)
    return Mark.SECOND_HAND in marks and (
        is_revision or (is_twin and (is_numbered or not own.is_list))
    )


def _only_repeats(marks: Mark, has_word: bool, own: "_OwnText", relatives: Relatives) -> bool:
    new_words = own.new_words.difference(*(other.words for other in relatives.siblings)).union(
        own.figures * (Mark.PART not in marks)
    )
    if Mark.PART in marks or not new_words:
        return bool(relatives.bases or relatives.siblings) and not any(map(str.isalpha, new_words))
    has_own = own.prose or own.figures
    # A printed copy adds a date and a line or two, and an empty filter "Nothing found".
    if (
        Mark.UNNAMED in marks
        and own.share < _NEAR_COPY
        and not own.amounts
        and (has_word or not has_own)
    ):
        return True
    is_little = len(new_words) <= _FEW_WORDS and not has_own
    return is_little and any(
        _own_text(base, Relatives(), ()).is_list for base in relatives.plainer[:1]
    )


class _OwnText(NamedTuple):
    """What a page says that its links' labels and its relatives do not."""

    is_list: bool
    # Its words, their share of the page, and how many of them stand in sentences.
    length: int
    share: float
    prose: int
    # What its bases lack; the numbers that its linked pages lack too; and the prices among those.
    new_words: frozenset[str]
    figures: list[str]
    amounts: list[str]


def _own_text(page: PageText, relatives: Relatives, repeats: Sequence[PageText]) -> _OwnText:
    bases, title = relatives.bases, words_in(page.title)
    repeated = frozenset[str]().union(*(other.phrases for other in (*repeats, *relatives.siblings)))
    # An archive or a member's profile that quotes this page takes nothing from it.
    linked = [
        other
        for other in relatives.linked
        if suspicion_of(address_of(other.url)) is not Skip.ARCHIVE
        and (page.heading not in other.labels or other.heading in page.labels)
    ]
    quoted = frozenset[str]().union(*(other.phrases for other in linked))
    labels = [words for words in set(map(words_in, page.labels)) if words <= page.words]
    total, listed, own, prose, entries = 0, 0, 0, set[str](), list[bool]()
    for line in without_link_targets(page.content).splitlines():
        words, phrases = words_in(line), phrases_in(line)
        if words <= title:
            continue
        total += len(words)
        labelled = frozenset[str]().union(*(label for label in labels if label <= words))
        rest = {word for word in words - labelled if word.isalpha()}
        is_entry = labelled and len(rest) < min(_SENTENCE, _MOSTLY * len(words))
        entries.append(bool(is_entry))
        if is_entry or (listed and share_within(phrases, quoted) >= _NEAR_COPY):
            listed += len(words)
        elif share_within(phrases, repeated) < _MOSTLY:
            own += len(words)
            prose |= rest if len(rest) >= _SENTENCE else set()
    in_url = (word for word in words_in(unquote(page.url)) if not word[0].isdigit() and total)
    others = (other.words for other in (*repeats, *linked))
    unseen = words_in(STAMP.sub(" ", page.content)).difference(*labels, *others)
    figures = [word for word in unseen if word[0].isdigit() and word != "0"]
    return _OwnText(
        listed >= _LIST_SHARE * max(total, 1) or sum(entries) > max(1, len(entries) / 2),
        own,
        own / total if total else 1,
        len(prose),
        page.words.difference(in_url, *(base.words for base in bases)),
        figures,
        list(filter(_AMOUNT.fullmatch, figures)),
    )


def _suspicion_of_word(keyword: str) -> Skip | None:
    if keyword in _TOOL_WORDS or keyword.endswith(_TOOL_ENDINGS):
        return Skip.TOOL
    return Skip.OTHER_VIEW if keyword in known.VIEWS or keyword.endswith(_VIEW_ENDINGS) else None


def _fixed_words(address: Address) -> list[str]:
    words = [part for token in address.path for part in token.split(":")]
    for name, value in address.pairs:
        says_how = keyword_of(name) in known.COMMAND_PARAMETERS or name in ("view", "format", "tab")
        words += words_of(value) if says_how else [name, *value.split(":")[:-1]]
    return list(map(keyword_of, words))
