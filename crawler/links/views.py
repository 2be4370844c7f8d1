"""Tell from what a page shows whether it is a record, or only repeats, lists or predates others."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from urllib.parse import unquote

from ...corpus.markdown import without_link_targets
from ...corpus.similarity import phrases_in, resemblance, share_within, words_in
from ...corpus.skips import Evidence, Skip
from ...corpus.store.queue import Mark
from ...formats.hints import PageFlag
from . import words as known
from .patterns import HASH, Address, address_of, is_id
from .words import keyword_of, words_of

# The share of a line that other pages or links must explain, and of a page that makes it a list.
_MOSTLY = 0.7
_LIST_SHARE = 0.3
_NEAR_COPY = 0.5
# So many words of its own make a sentence; an introduction; what a filter adds, as "No results".
_SENTENCE = 7
_INTRODUCTION = 25
_FEW_WORDS = 12
# A history has a time or a hash among every so many words.
_WORDS_PER_STAMP = 25
# What a wiki adds to a page that it shows under an old name: "Redirected from".
_REDIRECT_WORDS = 5

STAMP = re.compile(rf"\b\d\d?:\d\d\b|\b\d{{4}}-\d\d-\d\d|{HASH.pattern}")
# Prices and measures, as against counts, days and years.
_AMOUNT = re.compile(r"\d+[.,]\d+|(?!(?:19|20)\d\d$)\d{3,}")
_YEAR_OR_MONTH = re.compile(r"/(?:19|20)\d\d(?:/\d\d?){0,2}(?:/index\.html)?$")
# Scripts are named `whistory` or `viewdiff`.
_VIEW_ENDINGS = ("history", "diff", "blame", "edit", "timeline")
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
    def words(self) -> frozenset[str]:
        return words_in(self.content)

    @cached_property
    def phrases(self) -> frozenset[str]:
        return phrases_in(self.content)

    @cached_property
    def subject(self) -> frozenset[str]:
        """The words of its title, without those that number a revision."""
        return frozenset(w for w in words_in(self.title) if w.isalpha() and w not in known.VIEWS)


@dataclass(frozen=True)
class Relatives:
    """The pages that one is compared with."""

    # Those at its address with fewer parameters, plainest first; the page that it is aimed at.
    plainer: Sequence[PageText] = ()
    subject: PageText | None = None
    # Others of its pattern, and those that it links to.
    siblings: Sequence[PageText] = ()
    linked: Sequence[PageText] = ()

    @property
    def bases(self) -> list[PageText]:
        return [*self.plainer, *filter(None, [self.subject])]


@lru_cache(maxsize=1000)
def suspicion_of(address: Address) -> Skip | None:
    """Return what a word in the address suggests that it is. Only its text can confirm that."""
    words = _fixed_words(address)
    if not known.VIEWS.isdisjoint(words) or any(word.endswith(_VIEW_ENDINGS) for word in words):
        return Skip.OTHER_VIEW
    if not (known.TOOLS | known.AREAS).isdisjoint(words[-3:]):
        return Skip.TOOL
    is_dated = _YEAR_OR_MONTH.search("/".join(("", *address.segments)))
    folders = map(keyword_of, address.tokens[: len(address.segments)][-3:])
    names = (keyword_of(name) for name, _ in address.pairs if name != "page")
    return Skip.ARCHIVE if is_dated or not known.ARCHIVES.isdisjoint((*folders, *names)) else None


def assess_page(page: PageText, marks: int, relatives: Relatives) -> Finding:
    """Judge a doubtful page. `page.flags` has NOINDEX only if the site as a whole has not."""
    address, own = address_of(page.url), _OwnText(page, relatives)
    suspicion, is_unnamed = suspicion_of(address), bool(marks & Mark.UNNAMED)
    is_hidden, has_form = PageFlag.NOINDEX in page.flags, PageFlag.FORM in page.flags
    if _is_history(page, address, marks, relatives, own):
        return Skip.OTHER_VIEW, Evidence.HISTORY
    is_suspect = bool(suspicion) or is_hidden or PageFlag.LIST in page.flags
    is_list = own.listed_share >= _LIST_SHARE
    has_same_title = any(page.title == base.title for base in relatives.plainer)
    new_words = page.words.difference(*(base.words for base in relatives.bases), own.url_words)
    # A filter shows a part of what its list shows.
    is_filter = bool(relatives.plainer) and (
        has_same_title or len(new_words) <= len(page.words) / 5
    )
    most = (
        _INTRODUCTION if is_suspect and not (has_form and suspicion is Skip.ARCHIVE) else _SENTENCE
    )
    is_tool = has_form and (is_unnamed or has_same_title or is_suspect) and not own.figures
    if (
        (is_suspect or is_unnamed or is_filter)
        and (is_list or is_tool)
        and own.prose < most
        and not own.amounts
    ):
        kind = Skip.ARCHIVE if is_list and suspicion is not Skip.TOOL else Skip.TOOL
        return Skip.VARIANT if relatives.plainer else kind, Evidence.LISTS
    if is_unnamed or has_same_title or suspicion is Skip.OTHER_VIEW:
        new_words = new_words.difference(*(other.words for other in relatives.siblings))
        # A printed copy adds a date and a line or two, and an empty filter "Nothing found".
        is_copy = (
            own.share < 0.5 and (suspicion is Skip.OTHER_VIEW or own.prose == 0) and not own.amounts
        )
        is_empty = (
            has_same_title
            and len(new_words) <= _FEW_WORDS
            and not own.figures
            and not own.prose
            and _lists(relatives.plainer[0])
        )
        if (relatives.bases or relatives.siblings) and (
            not new_words or is_empty or (is_copy and is_unnamed and (suspicion or not own.figures))
        ):
            return (
                Skip.OTHER_VIEW
                if not has_same_title or suspicion is Skip.OTHER_VIEW
                else Skip.VARIANT,
                Evidence.REPEATS,
            )
    if marks & Mark.AS_GUEST and is_unnamed and not (own.prose or own.figures):
        return Skip.MIGHT_ACT, Evidence.CONTROL
    return None, Evidence.OWN_TEXT


def assess_document(document: PageText, relatives: Relatives) -> Finding:
    """Judge a doubtful document, which may be a page's raw source or its export."""
    bases = [base for base in relatives.bases if not address_of(base.url).is_static]
    if any(share_within(document.words, base.words) >= _MOSTLY for base in bases):
        return Skip.OTHER_VIEW, Evidence.REPEATS
    return None, Evidence.OWN_TEXT


def is_other_version(page: PageText, twin: PageText) -> bool:
    """True if two pages whose addresses differ only in a version are about the same thing."""
    has_same_title = bool(page.title) and page.title == twin.title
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


class _OwnText:
    """Measures what a page says that its links' labels and its relatives do not."""

    def __init__(self, page: PageText, relatives: Relatives) -> None:
        others = [*relatives.bases, *relatives.linked]
        repeated = frozenset[str]().union(
            *(base.phrases for base in (*relatives.bases, *relatives.siblings))
        )
        quoted = frozenset[str]().union(*(other.phrases for other in relatives.linked))
        labelled = words_in(" ".join(page.labels))
        self.url_words = frozenset(w for w in words_in(unquote(page.url)) if not w[0].isdigit())
        total = listed = own = 0
        prose: set[str] = set()
        for line in without_link_targets(page.content).splitlines():
            words, phrases = words_in(line), phrases_in(line)
            if not words or words <= words_in(page.title):
                continue
            total += len(words)
            rest = {word for word in words - labelled if word.isalpha()}
            if share_within(phrases, quoted) >= _MOSTLY or (
                words & labelled and len(rest) < min(_SENTENCE, _MOSTLY * len(words))
            ):
                listed += len(words) * (not words.isdisjoint(labelled) or bool(phrases & quoted))
            elif share_within(phrases, repeated) < _MOSTLY:
                own += len(words)
                prose |= rest if len(rest) >= _SENTENCE else set()
        self.listed_share, self.share = listed / max(total, 1), own / max(total, 1)
        self.prose = len(prose)
        new = words_in(STAMP.sub(" ", page.content)).difference(
            labelled, *(o.words for o in others)
        )
        self.figures = [word for word in new if word[0].isdigit() and word != "0"]
        self.amounts = list(filter(_AMOUNT.fullmatch, self.figures))


def _is_history(
    page: PageText, address: Address, marks: int, relatives: Relatives, own: _OwnText
) -> bool:
    """True for a history, a diff, an edit form or an old revision, on two kinds of evidence."""
    has_word, is_unnamed = suspicion_of(address) is Skip.OTHER_VIEW, bool(marks & Mark.UNNAMED)
    is_hidden = PageFlag.NOINDEX in page.flags
    is_odd = has_word or is_unnamed or is_hidden
    if PageFlag.DIFF in page.flags and (is_odd or HASH.search(page.url.partition("//")[2])):
        return True
    if PageFlag.EDITOR in page.flags and is_odd and own.prose < _INTRODUCTION:
        return True
    text = without_link_targets(page.content)
    if has_word and len(STAMP.findall(text)) * _WORDS_PER_STAMP >= len(text.split()) > 0:
        return True
    if not marks & (Mark.UNNAMED | Mark.SECOND_HAND):
        return False
    names = [
        *address.tokens[: len(address.segments)],
        *(text for pair in address.pairs for text in pair),
    ]
    if any(
        keyword_of(name) in _REVISIONS and is_id(value)
        for name, value in zip(names, names[1:], strict=False)
    ):
        return True
    is_twin = any(base.subject and base.subject == page.subject for base in relatives.bases)
    return (
        is_twin and (is_hidden or bool(marks & Mark.SECOND_HAND)) and own.listed_share < _LIST_SHARE
    )


def _lists(page: PageText) -> bool:
    return _OwnText(page, Relatives()).listed_share >= _LIST_SHARE


def _fixed_words(address: Address) -> list[str]:
    words = [token.rpartition(":")[2] for token in address.tokens[: len(address.segments)]]
    for name, value in address.pairs:
        says_how = keyword_of(name) in known.COMMAND_PARAMETERS or name in ("view", "format", "tab")
        words += words_of(value) if says_how else [name]
    return list(map(keyword_of, words))
