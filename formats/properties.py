"""Complete a document's properties from what it states, its name and its address."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import TypedDict
from urllib.parse import urlsplit

from .source import Source
from .text.characters import one_line, well_formed
from .text.dates import parse_date

_YEAR = r"(?P<year>(?:1[5-9]|20)\d\d)"
_NAME_PATTERNS = (
    re.compile(rf"(?P<author>[^_]+)_(?P<title>.+)_{_YEAR}"),
    re.compile(rf"(?P<author>.+?) [-–—] (?P<title>.+?) ?[(（]{_YEAR}[)）]"),
)
_LONE_YEAR = re.compile(r"(?<![^\W_])(?:19\d\d|20[0-4]\d)(?![^\W_])")


class Properties(TypedDict):
    title: str
    author: str
    year: str
    source: str
    abstract: str
    url: str
    site_name: str
    site_url: str
    header_image: str
    language: str
    keywords: list[str]
    publish_at: int
    unread: bool
    marked: bool


def blank_properties() -> Properties:
    return Properties(
        title="",
        author="",
        year="",
        source="",
        abstract="",
        url="",
        site_name="",
        site_url="",
        header_image="",
        language="",
        keywords=[],
        publish_at=0,
        unread=False,
        marked=False,
    )


def complete_properties(stated: Mapping[str, object], source: Source) -> Properties:
    """Return all properties. `stated` may hold any text property, `keywords` and `date`.

    `modified` is a time in Unix seconds that stands in for a missing date, but gives no year.
    """
    properties = blank_properties()
    for name, value in stated.items():
        if isinstance(value, str) and properties.get(name) == "":
            properties[name] = one_line(value)
    properties["keywords"] = split_keywords(stated.get("keywords"))
    if date := parse_date(stated.get("date")):
        properties["publish_at"] = int(date.timestamp())
        properties["year"] = str(date.year)
    elif isinstance(modified := stated.get("modified"), int):
        properties["publish_at"] = modified
    properties["year"] = _year_in(source.name) or properties["year"]
    properties["title"] = properties["title"] or one_line(PurePosixPath(source.name).stem)
    properties["url"] = properties["url"] or source.url
    if properties["url"].startswith(("http://", "https://")):
        address = urlsplit(properties["url"])
        properties["site_url"] = f"{address.scheme}://{address.netloc}"
    return properties


def modified_at(stated: Mapping[str, object]) -> str | None:
    """Return the `modified_at` that a reader found, in ISO format, or None."""
    date = parse_date(stated.get("modified_at"))
    return date.isoformat() if date else None


def checked_overrides(given: object) -> dict[str, object]:
    """Convert the user's own values to the properties' types. Raise ValueError if one is wrong."""
    if not isinstance(given, Mapping):
        raise ValueError('it must be a JSON object, as in {"author": "Name"}')
    blank, checked = blank_properties(), {}
    for name, value in given.items():
        if name not in blank:
            raise ValueError(f"there is no property {name}; choose from {', '.join(blank)}")
        if name == "keywords" and isinstance(value, str | list):
            value = split_keywords(value)
        elif name == "year" and type(value) is int:
            value = str(value)
        elif name == "publish_at" and (date := parse_date(value)):
            value = int(date.timestamp())
        if type(value) is not type(blank[name]):
            raise ValueError(f"{name} must be of type {type(blank[name]).__name__}")
        checked[name] = well_formed(value) if isinstance(value, str) else value
    return checked


def split_keywords(stated: object) -> list[str]:
    if isinstance(stated, str):
        stated = re.split("[,;，；、]", stated)
    if not isinstance(stated, list):
        return []
    return list(dict.fromkeys(filter(None, (one_line(str(word)) for word in stated))))


def named_properties(name: str) -> dict[str, object]:
    """Return author, title and year from `Author_Title_2024.txt` or `Author - Title (2024).md`."""
    stem = unicodedata.normalize("NFC", PurePosixPath(name).stem)
    for pattern in _NAME_PATTERNS:
        match = pattern.fullmatch(stem)
        # `meeting_notes_2024` and `01_Intro_2024` have no author.
        if match and match["author"][0].isalpha() and not match["author"].islower():
            return {**match.groupdict(), "title": match["title"].replace("_", " ")}
    return {}


def _year_in(name: str) -> str:
    """Return the last year that stands alone in the name, or ""."""
    stem = PurePosixPath(name).stem
    return str(named_properties(name).get("year") or ["", *_LONE_YEAR.findall(stem)][-1])
