"""Tell from its text whether a page is content, repeats other pages, or only says "not found"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

from ...corpus.markdown import without_link_targets
from ...corpus.similarity import phrases_in, share_within, words_in
from ...corpus.skips import Skip
from ...formats.hints import PageFlag
from .view_words import ALSO_CONTENT
from .views import Variation

# A form with no more text than this around it is all that the page is.
_FORM_TEXT = 400
_TOOL_TEXT = 1000
# What a filtered list adds: a heading, a count, "Nothing found".
_FEW_WORDS = 12
_FEW_SHARE = 0.2
# What an archive adds to its posts, in characters: a heading, and a date and a byline for each.
_ARCHIVE_HEADING = 150
_ARCHIVE_BYLINE = 70
# What a wiki adds to a page that it shows under an old name: "Redirected from".
_REDIRECT_WORDS = 5
# The share of an archive's line that must come from a post or its title.
_MOSTLY = 0.7

_THING = r"(?:page|file|article|topic|post|product|item|document|resource|content|url)"
_SAYS_MISSING = re.compile(
    "|".join(
        (
            r"^\W*(?:error\W*)?404\b(?:\W*(?:error|not found))?\W*$|^\W*not found\W*$",
            rf"{_THING}(?: you (?:requested|(?:are|were|'re) looking for))?(?: was| is)? not found",
            rf"{_THING}\b.{{0,40}}\b(?:(?:could|can) ?(?:not|n['’]?t|['’]t) be found"
            r"|(?:does ?(?:not|n['’]t)|no longer) exists?)",
            rf"(?:could|can) ?(?:not|n['’]?t|['’]t) find (?:the|that|this) {_THING}",
            rf"no such {_THING}",
            r"(?:seite|artikel|inhalt|thema)\b.{0,40}(?:nicht gefunden|existiert (?:noch )?nicht"
            r"|gibt es nicht)",
            r"page\b.{0,30}(?:introuvable|non trouvée|n['’]existe (?:pas|plus))",
            r"p[áa]gina\b.{0,30}(?:n[oã]o? (?:se |foi )?(?:ha )?(?:encontrad|existe)|non trovata"
            r"|non esiste|niet gevonden|bestaat niet)",
            r"sidan? (?:hittades inte|kunde inte hittas)|siden (?:ble|blev) ikke fun[nd]et"
            r"|sivua ei löy(?:dy|tynyt)|nie znaleziono strony|strona nie (?:istnieje|została znal)"
            r"|stránka (?:nenalezena|nebyla nalezena)|az oldal nem található|sayfa bulunamadı"
            r"|η σελίδα δεν βρέθηκε|страница не (?:найдена|существует)|сторінку не знайдено"
            r"|halaman tidak ditemukan|không tìm thấy trang|الصفحة غير موجودة|הדף לא נמצא",
            r"[页頁]面(?:不存在|未找到)|找不到.{0,6}[页頁]|ページ[がは](?:見つかりません|存在しません)"
            r"|페이지를 찾을 수 없",
        )
    ),
    re.I,
)
_ABOUT_ERRORS = re.compile(r"(?<!\d)404(?!\d)|not.?found|error|fehler|erreur", re.I)
# A sentence with these explains the error, or is about something else.
_EXPLAINS = re.compile(
    r"\b(?:how|why|what|when|if|fix\w*|handl\w+|custom\w*|troubleshoot\w*|returns?|raised?|means"
    r"|wenn|falls|warum|si|lorsque|cuando)\b",
    re.I,
)
_SITE_NAME = re.compile(r" [-–—|·:] ")
_SENTENCE_END = re.compile(r"(?<=[.!。！])\s*")
# Menus and a search box may surround the notice, but a longer text has more to say.
_LONGEST_PAGE = 1500
_LONGEST_NOTICE = 100


@dataclass(frozen=True)
class PageText:
    url: str
    title: str
    content: str
    flags: PageFlag = PageFlag.NONE
    canonical: str | None = None

    @cached_property
    def words(self) -> frozenset[str]:
        return words_in(self.content)

    @cached_property
    def phrases(self) -> frozenset[str]:
        return phrases_in(self.content)

    @cached_property
    def url_words(self) -> frozenset[str]:
        return words_in(unquote(self.url))


def classify_variant(
    page: PageText, variation: Variation, plainer: Sequence[PageText], is_nofollow: bool
) -> Skip | None:
    """Return a reason to skip a page that is only a view of one of the `plainer` pages.

    Those are at the same address with fewer parameters, plainest first.
    """
    longest = _TOOL_TEXT if variation.suggests is Skip.TOOL else _FORM_TEXT
    is_form = PageFlag.FORM in page.flags and len(page.content) <= longest
    is_subject = variation.path_word in ALSO_CONTENT
    if variation.path_word and not is_subject and (PageFlag.EDITOR in page.flags or is_form):
        return variation.suggests
    if not plainer:
        return None
    # Whole sites have `noindex`, so it counts only where the plain page lacks it.
    is_hidden = PageFlag.NOINDEX in page.flags and PageFlag.NOINDEX not in plainer[0].flags
    points_back = any(page.canonical == other.url for other in plainer)
    by_markup = sum((is_hidden, points_back, is_nofollow))
    by_name = bool(variation.suggests) or variation.has_filter
    new_words = page.words.difference(*(other.words for other in plainer))
    is_few = len(new_words - page.url_words) <= _FEW_SHARE * len(page.words)
    has_same_title = page.title == plainer[0].title
    if variation.has_filter and has_same_title and len(new_words) <= _FEW_WORDS:
        is_few = is_few or not any(map(_is_figure, new_words - page.url_words))
    # Some sites give all their pages one canonical URL, and `/about/history` may just be new.
    is_too_little = is_subject or (points_back and not variation.has_filter)
    is_view = (
        by_markup >= 2
        or (by_markup and by_name and not is_too_little)
        or (is_few and (by_name or (by_markup and has_same_title)))
        or (not new_words and has_same_title)
    )
    if not is_view:
        return None
    return variation.suggests or Skip.VARIANT


def only_repeats(page: PageText, posts: Sequence[PageText]) -> bool:
    """True if an archive has little but the titles and text of the posts that it links to."""
    lines = [line for line in without_link_targets(page.content).splitlines() if line.strip()]
    words_by_line = [words_in(line) for line in lines]
    quoted = [
        post
        for post in posts
        if (title := _title_words(post)) and any(title <= words for words in words_by_line)
    ]
    named = page.url_words.union(*map(_title_words, quoted))
    phrases = frozenset[str]().union(*(post.phrases for post in quoted))
    own = [
        line
        for line, words in zip(lines, words_by_line, strict=True)
        if share_within(words, named) < _MOSTLY
        and share_within(phrases_in(line), phrases) < _MOSTLY
    ]
    own_length = sum(map(len, own))
    prose_length = sum(len(line) for line in own if len(line) > _ARCHIVE_BYLINE)
    is_little = (
        own_length <= _ARCHIVE_HEADING + _ARCHIVE_BYLINE * len(quoted)
        and prose_length <= _ARCHIVE_HEADING
    )
    # A day's figures under a dated URL are short too, but no byline has so many numbers.
    figures = sum(map(_is_figure, words_in(" ".join(own)) - named))
    return bool(quoted) and is_little and figures <= 3 * len(quoted)


def is_same_article(page: PageText, canonical: PageText) -> bool:
    """True if a page is the same as the one that it calls canonical, but for a notice."""
    new_words = page.words - canonical.words - page.url_words
    return (
        page.title == canonical.title
        and len(new_words) <= min(_REDIRECT_WORDS, len(page.words) / 3)
        and not any(map(_is_figure, new_words))
        and share_within(canonical.words, page.words) >= 0.9
    )


def says_missing(url: str, title: str, content: str) -> bool:
    """True if a page that came with status 200 only says that there is no such page."""
    if len(content) > _LONGEST_PAGE:
        return False
    # `/errors/404` is an article about the error, but `/404.html` is where a site sends readers.
    folders, _, name = unquote(url).partition("//")[2].partition("/")[2].rstrip("/").rpartition("/")
    if folders and _ABOUT_ERRORS.search(f"{folders}/{name}"):
        return False
    opening = [line for line in content.splitlines() if line.strip()][:2]
    sentences = [sentence for line in opening for sentence in _SENTENCE_END.split(line)[:2]]
    return any(map(_is_notice, (*_SITE_NAME.split(title), *sentences)))


def _title_words(post: PageText) -> frozenset[str]:
    """Return the words of the post's first line if that is its title without the site's name."""
    first_line = words_in(post.content.partition("\n")[0])
    title = words_in(post.title)
    return first_line if first_line and first_line <= title else title


def _is_figure(word: str) -> bool:
    return word[0].isdigit()


def _is_notice(text: str) -> bool:
    is_short = len(text) <= _LONGEST_NOTICE
    return is_short and bool(_SAYS_MISSING.search(text)) and not _EXPLAINS.search(text)
