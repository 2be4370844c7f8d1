"""Profiles of publishing software: one TOML file each, in this folder or written by the user."""

import re
import tomllib
from collections.abc import Callable, Mapping, Sized
from dataclasses import asdict, dataclass, field, fields
from enum import Enum
from functools import cache
from importlib.resources import files
from typing import Any

from ...errors import suggest


class LinkRole(Enum):
    """What a profile says that an address is. The first that matches decides."""

    # It only reads, and is a record.
    CONTENT = "content"
    # It changes something, or leaves a trace, and is never requested.
    CONTROL = "controls"
    # It only reads, and is requested for its links.
    LIST = "lists"
    # Another view of a page, or a tool of the site.
    VIEW = "views"


@dataclass(frozen=True, slots=True)
class ArticleParts:
    """Where the parts of an article are. Each text is a CSS selector; an empty one is unused."""

    body: str = ""
    # The heading, where it lies outside the body.
    title: str = ""
    # What the platform puts into the body, some of it only for those who are signed in.
    furniture: str = ""
    modified: str = ""
    keywords: str = ""
    # A wiki's page has no byline, so names and dates near its heading are part of its text.
    is_wiki: bool = False


@dataclass(frozen=True, slots=True)
class Pages:
    """CSS selectors for the pages that show by their markup what they are."""

    lists: str = ""
    views: str = ""
    missing: str = ""
    # Pages that refuse a reader without showing a password form of their own.
    sign_in: str = ""
    # Not pages: what is removed from each, as only those who are signed in see it.
    account_tools: str = ""


@dataclass(frozen=True, slots=True)
class Platform:
    name: str
    # A page is the platform's if it matches this selector, or its generator tag holds this text.
    selector: str = ""
    generator: str = ""
    # Regular expressions, searched in an address's decoded path and query.
    links: Mapping[LinkRole, list[str]] = field(default_factory=dict)
    pages: Pages = Pages()
    article: ArticleParts = ArticleParts()
    is_built_in: bool = False

    def role_of(self, path_and_query: str) -> LinkRole | None:
        for role, rules in self.links.items():
            if any(_compiled(rule, role).search(path_and_query) for rule in rules):
                return role
        return None

    def recognises(self, generator: str, select: Callable[[str], Sized]) -> bool:
        """True for a page of this platform. A profile that does not say how fits every page."""
        if self.generator and self.generator.lower() in generator.lower():
            return True
        return bool(select(self.selector)) if self.selector else not self.generator


@cache
def platforms(own_profile: str = "") -> tuple[Platform, ...]:
    """Return the built-in platforms, after the one in the text of the user's own profile."""
    if own_profile:
        return read_profile(own_profile), *platforms()
    profiles = sorted(files(__name__).iterdir(), key=lambda path: path.name)
    texts = (path.read_text("utf-8") for path in profiles if path.name.endswith(".toml"))
    return tuple(read_profile(text, is_built_in=True) for text in texts)


def read_profile(text: str, is_built_in: bool = False) -> Platform:
    """Parse a profile. Raises ValueError, with the key that is wrong."""
    texts: dict[str, type] = dict.fromkeys(("name", "selector", "generator"), str)
    tables = dict.fromkeys(("links", "pages", "article"), dict)
    data = _checked(tomllib.loads(text), texts | tables)
    given = _checked(data.pop("links", {}), {role.value: list for role in LinkRole}, "links.")
    links = {role: list(map(str, given.get(role.value, ()))) for role in LinkRole}
    # Ours are compiled on first use, since a site needs those of one platform at most.
    for role in () if is_built_in else LinkRole:
        for rule in links[role]:
            _compiled(rule, role)
    for name, kind in (("pages", Pages), ("article", ArticleParts)):
        types = {each.name: type(each.default) for each in fields(kind)}
        data[name] = kind(**_checked(data.get(name, {}), types, f"{name}."))
    return Platform(data.pop("name", "your profile"), **data, links=links, is_built_in=is_built_in)


def check_profile(text: str) -> None:
    """Raise ValueError if the user's profile is not valid, its selectors included."""
    from ..page import check_selector

    platform = read_profile(text)
    selectors = {"selector": platform.selector} | asdict(platform.pages) | asdict(platform.article)
    for key, selector in selectors.items():
        try:
            if selector and isinstance(selector, str):
                check_selector(selector)
        except ValueError:
            raise ValueError(f"its {key} is not a valid CSS selector") from None


def _checked(table: dict[str, Any], types: Mapping[str, type], prefix: str = "") -> dict[str, Any]:
    names = {str: "text", list: "a list in brackets", dict: "a table", bool: "true or false"}
    for key, value in table.items():
        if key not in types:
            raise ValueError(f"unknown key {prefix}{key}; {suggest(key, types)}")
        if not isinstance(value, types[key]):
            raise ValueError(f"{prefix}{key} must be {names[types[key]]}")
    return table


@cache
def _compiled(expression: str, role: LinkRole) -> re.Pattern[str]:
    try:
        return re.compile(expression)
    except re.error as error:
        message = f"{expression} in links.{role.value} is no regular expression: {error.msg}"
        raise ValueError(message) from None
