"""Read the `login` and `cookies` arguments. No message repeats what they hold."""

import json
import re
from typing import Any

from ...crawler.policy.credentials import Login, SavedCookie, SavedSession
from ...crawler.policy.hosts import normal_domain
from ...crawler.policy.urls import canonical, origin
from .common import read_text
from .url_list import parse_named_url

_LOGIN_SHAPE = 'write {"url": "https://example.com/login", "fields": {"name": "value"}}'
_COOKIE_FORMATS = "give a Netscape cookies.txt, or Playwright's storage state"
_HTTP_ONLY = "#HttpOnly_"
# Tabs part the fields, unless an editor has turned them into spaces.
_COOKIE_LINE = re.compile(
    r"(\S+)[ \t]+(true|false)[ \t]+(/[^\t]*?)[ \t]+(true|false)(?:[ \t]+(-?[\d.]+)(?: *\t| +)|\t\t)"
    r"([^\s=]*)(?:[ \t]+(.*))?",
    re.I,
)
_CONTROL = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


def json_argument(given: Any, shape: str) -> Any:
    """An argument that is JSON, `@file`, or already a Python value."""
    if not isinstance(given, str):
        return given
    try:
        return json.loads(read_text(given[1:]) if given.startswith("@") else given)
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not JSON ({error}); {shape}") from None


def parse_login(given: Any) -> Login:
    login = json_argument(given, f"{_LOGIN_SHAPE}, or @ and a file's name")
    if not isinstance(login, dict) or login.keys() != {"url", "fields"}:
        raise ValueError(f"it needs url and fields, and nothing else; {_LOGIN_SHAPE}")
    page, fields = parse_named_url(str(login["url"])), login["fields"]
    if page.problem or page.credentials:
        raise ValueError("its url must be an http or https address, with no password in it")
    if not isinstance(fields, dict) or not fields:
        raise ValueError(f"its fields must give the form's fields by name; {_LOGIN_SHAPE}")
    if any(type(value) not in (str, int) for value in fields.values()):
        raise ValueError("the value of each of its fields must be text, in quotes")
    return Login(page.url, {name: str(value) for name, value in fields.items()})


def read_cookies(path: Any) -> SavedSession:
    name = str(path).removeprefix("@")
    try:
        text = read_text(name)
    except ValueError:
        # It may be the cookies themselves, which the usual message would repeat.
        if "=" in name or "{" in name or "\t" in name:
            raise ValueError("it takes a file's name; a Cookie header goes in headers") from None
        raise
    saved = parse_cookies(text)
    if not (saved.cookies or saved.local_storage):
        raise ValueError(f"{name} holds no cookie; save them again while signed in")
    return saved


def parse_cookies(text: str) -> SavedSession:
    if not text.lstrip().startswith(("{", "[")):
        return SavedSession(_netscape_cookies(text))
    try:
        return _storage_state(json.loads(text))
    except json.JSONDecodeError as error:
        raise ValueError(f"its JSON is damaged at line {error.lineno}; save it again") from None
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
        fault = "its JSON must list cookies, each with a name, a value and a domain on one line"
        raise ValueError(f"{fault}; {_COOKIE_FORMATS}") from None


def _netscape_cookies(text: str) -> list[SavedCookie]:
    cookies = []
    for number, written in enumerate(re.split(r"\r\n?|\n", text), 1):
        written = written.strip(" \t\xa0\x1a\ufeff")
        line = written.removeprefix(_HTTP_ONLY)
        if not line or line.startswith("#"):
            continue
        try:
            cookies.append(_netscape_cookie(line, is_http_only=line != written))
        except (ValueError, OverflowError):
            raise ValueError(f"line {number} is not a cookie; {_COOKIE_FORMATS}") from None
    return cookies


def _netscape_cookie(line: str, is_http_only: bool) -> SavedCookie:
    if not (found := _COOKIE_LINE.fullmatch(line)):
        raise ValueError
    domain, subdomains, path, secure, expires, name, value = found.groups("")
    return SavedCookie(
        _one_line(name),
        _one_line(value),
        normal_domain(domain),
        includes_subdomains=subdomains.lower() == "true",
        path=path,
        is_secure=secure.lower() == "true",
        is_http_only=is_http_only,
        expires=_expiry(expires),
    )


def _storage_state(state: Any) -> SavedSession:
    # Playwright's `cookies()` and some browser extensions write the list alone.
    state = {"cookies": state} if isinstance(state, list) else state
    cookies = [
        SavedCookie(
            _one_line(each["name"]),
            _one_line(each["value"]),
            normal_domain(each["domain"]),
            includes_subdomains=each["domain"].startswith("."),
            path=str(each.get("path") or "/"),
            is_secure=bool(each.get("secure")),
            is_http_only=bool(each.get("httpOnly")),
            expires=_expiry(each.get("expires") or each.get("expirationDate")),
        )
        for each in state["cookies"]
    ]
    storage = {
        origin(address): {item["name"]: item["value"] for item in each["localStorage"]}
        for each in state.get("origins", ())
        if each.get("localStorage") and (address := canonical(each["origin"]))
    }
    return SavedSession(cookies, storage)


def _expiry(written: Any) -> int | None:
    seconds = int(float(written or 0))
    return seconds if seconds > 0 else None


def _one_line(text: str) -> str:
    if _CONTROL.search(text):
        raise ValueError
    return text
