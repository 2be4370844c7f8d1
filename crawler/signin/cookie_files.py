"""Read a Netscape cookies.txt, or Playwright's storage state. No message repeats a cookie."""

import json
import re
from typing import Any

from ...corpus.urls import canonical, origin
from ..download.hosts import normal_domain
from .credentials import SavedCookie, SavedSession

_COOKIE_FORMATS = "give a Netscape cookies.txt, or Playwright's storage state"
_HTTP_ONLY = "#HttpOnly_"
# Tabs separate the fields, unless an editor has turned them into spaces. After a tab, a name may
# hold spaces.
_COOKIE_LINE = re.compile(
    r"(\S+)[ \t]+(true|false)[ \t]+(/[^\t]*?)[ \t]+(true|false)(?:[ \t]+(-?[\d.]+)(?: *\t| +)|\t\t)"
    r"((?<=\t)[^\t=]*(?=\t|$)|[^\s=]*)(?:[ \t]+(.*))?",
    re.I,
)
_CONTROL = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


def parse_cookies(text: str) -> SavedSession:
    if not text.lstrip().startswith(("{", "[")):
        return SavedSession(_netscape_cookies(text))
    try:
        return parse_storage_state(json.loads(text))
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
        _one_line(name.strip(" ")),
        _one_line(value),
        normal_domain(domain),
        includes_subdomains=subdomains.lower() == "true",
        path=path,
        is_secure=secure.lower() == "true",
        is_http_only=is_http_only,
        expires=_expiry(expires),
    )


def parse_storage_state(state: Any) -> SavedSession:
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
