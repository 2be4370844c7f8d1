"""Coarser views of a URL, under which its copies and its endless siblings look alike."""

import re
from urllib.parse import urlsplit

_INDEX_PAGE = re.compile(r"/(?:(?:index|default)\.[a-z]{2,5})?$", re.I)
# Letters between digits set a random id apart from a word, a number or a slug.
_RANDOM_ID = re.compile(r"(?<![^/=])(?=[\w-]{8,}(?![^/&;]))[\w-]*?\d[a-z]+\d[\w-]*", re.I)
_NUMBER = re.compile(r"\d+")
_DATE = re.compile(r"(?<!\d)[12]\d{3}(?:[-/_.]w?\d\d?|[01]\d(?:[0-3]\d)?)(?!\d)", re.I)
_DATE_WORD = re.compile(
    r"(?<![a-z])(?:cal|[ck]alend\w+|agenda|year|month|week|day|date)(?![a-z])", re.I
)
_SESSION_WORD = re.compile(r"(?<![a-z])(?:\w*sess(?:ion)?_?(?:id)?|sid|token)(?![a-z])", re.I)


def place(url: str) -> str:
    """URLs with the same place and the same text are one page."""
    parts = urlsplit(url)
    path = _RANDOM_ID.sub("*", _INDEX_PAGE.sub("", parts.path.partition(";")[0]))
    return parts.netloc.removeprefix("www.") + path + parts.fragment.partition("?")[0]


def shape(url: str) -> str:
    """The place without its numbers, and the query without its values."""
    parts = urlsplit(url)
    names = sorted({pair.partition("=")[0] for pair in parts.query.split("&") if pair})
    path = _NUMBER.sub("*", _RANDOM_ID.sub("*", parts.path + parts.fragment)).replace("-*", "*")
    query = "&".join(f"{_NUMBER.sub('*', name)}=*" for name in names)
    return f"{parts.netloc}{path}{'?' if query else ''}{query}"


def holds_date(url: str) -> bool:
    rest = _after_host(url)
    return bool(_DATE.search(rest) or _DATE_WORD.search(rest))


def holds_session(url: str) -> bool:
    rest = _after_host(url)
    return bool(_SESSION_WORD.search(rest) or _RANDOM_ID.search(rest))


def looks_endless(url: str) -> bool:
    """Whether the URL holds a date or a session, of which there is always another."""
    return holds_date(url) or holds_session(url)


def repeats_segments(url: str) -> bool:
    """Whether a relative link has been piling one folder on itself."""
    folders = [name for name in urlsplit(url).path.split("/") if name and not name.isdigit()]
    return len(folders) > 4 and max(map(folders.count, set(folders))) > 4


def _after_host(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.path}?{parts.query}{parts.fragment}"
