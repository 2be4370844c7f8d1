"""The URLs that the user names, as people type them and as spreadsheets save them."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote_to_bytes

from ...crawler.items import Problem, new_problem
from ...crawler.policy.hosts import HostPolicy, is_localhost
from ...crawler.policy.urls import host_of, parse_url, request_url
from ...formats.errors import ErrorCode
from ...formats.text.characters import printable

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.I)
_BARE_HOST = re.compile(r"(?:localhost|[\w-]+(?:\.[\w-]+)+\.?|\[[\w:]+\])(?::\d+)?(?:[/?#]|$)")
_CREDENTIALS = re.compile(r"^([^/?#]*//)?[^/?#]*@")
_QUOTED_CELL = re.compile(r"""[,;\s]*(["'])(.*?)\1(?:[,;\s]|$)""")


@dataclass(frozen=True, slots=True)
class NamedUrl:
    # As given, less any password.
    given: str
    url: str = ""
    credentials: bytes = field(default=b"", repr=False)
    problem: Problem | None = None


def parse_named_url(text: str) -> NamedUrl:
    text = printable(text).strip()
    given = _CREDENTIALS.sub(r"\1", text)
    try:
        url = parse_url(_with_scheme(text))
    except ValueError:
        # A password with a slash in it is one reason for a URL not to parse.
        given = re.sub(r"//.*@", "//", given)
        message = f"{given!r} is not a URL. Write one like https://example.com/page."
        return NamedUrl(given, problem=new_problem(ErrorCode.INVALID_URL, message))
    has_credentials = url.username or url.password
    credentials = unquote_to_bytes(f"{url.username}:{url.password}") if has_credentials else b""
    address = request_url(url)
    return NamedUrl(given, address, credentials, HostPolicy().check_url(address))


def parse_url_list(text: str) -> list[NamedUrl]:
    """One URL a line. Blank lines, comments, and a title or header above the list are left out."""
    lines = [line for line in map(_first_cell, text.splitlines()) if line and line[0] != "#"]
    start = next(
        (i for i, line in enumerate(lines) if "//" in line or _BARE_HOST.match(line)), None
    )
    if start is None:
        raise ValueError("it holds no URL; write one a line")
    return [parse_named_url(line) for line in lines[start:]]


def _first_cell(line: str) -> str:
    if quoted := _QUOTED_CELL.match(line):
        return quoted[2].strip()
    return line.strip(" \t\xa0,;\x1a").partition("\t")[0].strip()


def _with_scheme(text: str) -> str:
    if _SCHEME.match(text) or not _BARE_HOST.match(text):
        return text
    host = host_of(parse_url(f"http://{text}").href)
    is_local = is_localhost(host) or not re.search("[a-z]", host) or ":" in host
    return f"http://{text}" if is_local else f"https://{text}"
