"""Tell from its words whether a page that came with status 200 only says "not found"."""

import re
from urllib.parse import unquote

from ...corpus.markdown import without_link_targets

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
_APOLOGY = (
    r"(?:sorry|oops|whoops|uh oh|error|fehler|erreur|404|we|we['’]re|but|it (?:looks|seems) like)"
)
# What may stand before and after those words in a notice. More makes a sentence about something.
_BEFORE = re.compile(rf"(?:\W*{_APOLOGY})*(?:\W*\w+){{0,2}}?\W*", re.I)
_AFTER = re.compile(
    r"\w*(?:\W+(?:on|at) (?:this|our|the) \w+|\W+(?:here|yet|anymore|any more|404|error)"
    r"|\W+(?:or|and|you|that)\b.*|\W*(?:werden|mehr|でした|습니다))*\W*",
    re.I,
)
_EXPLAINS = re.compile(
    r"\b(?:how|why|what|when|if|fix\w*|handl\w+|throws?|returns?|raises?)\b", re.I
)
_ABOUT_ERRORS = re.compile(r"(?<!\d)404(?!\d)|not.?found|error|fehler|erreur", re.I)
_SITE_NAME = re.compile(r" [-–—|·:] ")
_SENTENCE_END = re.compile(r"(?<=[.!。！])\s*")
_FIGURE = re.compile(r"\b(?!404\b|(?:19|20)\d\d\b)\d")
# Menus and a search box may surround the notice, but a longer text has more to say.
_LONGEST_PAGE = 1500
_LONGEST_NOTICE = 100
_LONGEST_UNDER_NUMBER = 200


def says_missing(url: str, title: str, content: str) -> bool:
    if len(content) > _LONGEST_PAGE:
        return False
    # `/errors/404` is an article about the error, but `/404.html` is where a site sends readers.
    folders, _, name = unquote(url).partition("//")[2].partition("/")[2].rstrip("/").rpartition("/")
    if folders and _ABOUT_ERRORS.search(f"{folders}/{name}"):
        return False
    content = without_link_targets(content)
    opening = [line for line in content.splitlines() if line.strip()][:2]
    sentences = [sentence for line in opening for sentence in _SENTENCE_END.split(line)[:2]]
    notices = list(filter(is_notice, (*_SITE_NAME.split(title), *sentences)))
    # A bus route or a room may be called 404, and then has more to say.
    if not any(character.isalpha() for notice in notices for character in notice):
        return (
            bool(notices) and len(content) <= _LONGEST_UNDER_NUMBER and not _FIGURE.search(content)
        )
    return True


def is_notice(text: str) -> bool:
    """True if a title, a sentence or a link's label says "not found", and nothing else."""
    found = len(text) <= _LONGEST_NOTICE and _SAYS_MISSING.search(text)
    if not found or _EXPLAINS.search(text):
        return False
    return bool(_BEFORE.fullmatch(text[: found.start()]) and _AFTER.fullmatch(text[found.end() :]))
