"""Whether a page that came with status 200 only says that there is no such page."""

import re
from urllib.parse import unquote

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


def says_missing(url: str, title: str, content: str) -> bool:
    if len(content) > _LONGEST_PAGE:
        return False
    # `/errors/404` is an article about the error, but `/404.html` is where a site sends readers.
    folders, _, name = unquote(url).partition("//")[2].partition("/")[2].rstrip("/").rpartition("/")
    if folders and _ABOUT_ERRORS.search(f"{folders}/{name}"):
        return False
    opening = [line for line in content.splitlines() if line.strip()][:2]
    sentences = [sentence for line in opening for sentence in _SENTENCE_END.split(line)[:2]]
    return any(map(_is_notice, (*_SITE_NAME.split(title), *sentences)))


def _is_notice(text: str) -> bool:
    is_short = len(text) <= _LONGEST_NOTICE
    return is_short and bool(_SAYS_MISSING.search(text)) and not _EXPLAINS.search(text)
