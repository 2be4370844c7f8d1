"""Which paths belong to a harvest."""

import re
from collections.abc import Iterable
from enum import Enum
from urllib.parse import unquote, urlsplit

from .globs import Globs
from .urls import named_type


class Verdict(Enum):
    RECORD = "in scope"
    # Requested, but a record only if it turns out not to be a page.
    DOCUMENT_ONLY = "outside the start folder"
    # Requested for its links, but a record only if it is not a page.
    PASS_THROUGH = "pages read only for their links"
    EXCLUDED = "matched by exclude"
    NOT_INCLUDED = "not matched by include"
    OUTSIDE = "pages outside the start folder"

    @property
    def is_requested(self) -> bool:
        return self in (Verdict.RECORD, Verdict.DOCUMENT_ONLY, Verdict.PASS_THROUGH)


class Scope:
    def __init__(self, starts: Iterable[str], include: Globs, exclude: Globs) -> None:
        self._folders = {start: _folder(start) for start in starts}
        self._prefixes = set(self._folders.values())
        self._include = include
        self._exclude = exclude
        # With `include=*.pdf`, pages must still be read or the documents would never be found.
        self._documents_only = bool(include) and all(
            named_type(f"/{pattern}") not in (None, "html") for pattern in include.patterns
        )

    def follow_start(self, start: str, final: str) -> None:
        """Take in the folder that a start URL redirected to."""
        if _path(final) == _path(start) + "/":
            # /docs was a folder all along, not a page in /.
            self._folders.pop(start, None)
        self._folders[final] = _folder(final)
        self._prefixes = set(self._folders.values())

    def judge(self, url: str) -> Verdict:
        parts = urlsplit(url)
        path, query, route = unquote(parts.path), parts.query, unquote(parts.fragment)
        spellings = [
            path,
            *[f"{path}?{unquote(query)}"] * bool(query),
            *[route.lstrip("!")] * bool(route),
        ]
        kind = named_type(url)
        if self._exclude.match(*spellings):
            return Verdict.EXCLUDED
        if self._include:
            if self._include.match(*spellings):
                return Verdict.RECORD
            leads_on = self._documents_only and kind in (None, "html") and self._in_folder(path)
            return Verdict.PASS_THROUGH if leads_on else Verdict.NOT_INCLUDED
        if self._in_folder(path) or kind not in (None, "html"):
            return Verdict.RECORD
        is_page = kind == "html" or (path.endswith("/") and not query)
        return Verdict.OUTSIDE if is_page else Verdict.DOCUMENT_ONLY

    def _in_folder(self, path: str) -> bool:
        path += "/"
        return any(path[: slash.end()] in self._prefixes for slash in re.finditer("/", path))


def _path(url: str) -> str:
    return unquote(urlsplit(url).path)


def _folder(url: str) -> str:
    return _path(url).rpartition("/")[0] + "/"
