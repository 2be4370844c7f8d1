"""Which paths belong to a harvest: the start URLs' folders, and the user's globs."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from ...corpus.globs import Globs, glob_targets
from ...corpus.skips import Skip
from ...corpus.urls import is_document_name, named_type, origin, site_host

_CLUTTER = re.compile(r"\.|~\$|(?:Thumbs\.db|desktop\.ini|__MACOSX)$", re.I)
# A last segment with no ending, which is not a usual name of a site's front page.
_OWN_PAGE = re.compile(r"/(?!(?:home|index|start|welcome|main_page|dashboard|login)$)[^/.]+$", re.I)


class Reach(Enum):
    """How a URL stands to the scope."""

    RECORD = auto()
    # Requested, but a record only if it turns out not to be a page.
    DOCUMENT_ONLY = auto()
    # Requested for its links, but a record only if it is not a page.
    LINKS_ONLY = auto()
    EXCLUDED = auto()
    NOT_INCLUDED = auto()
    OUTSIDE = auto()

    @property
    def is_requested(self) -> bool:
        return self in (Reach.RECORD, Reach.DOCUMENT_ONLY, Reach.LINKS_ONLY)

    @property
    def skip(self) -> Skip | None:
        """The reason to leave out a page with this reach."""
        return _SKIPS.get(self)


_SKIPS = {
    Reach.DOCUMENT_ONLY: Skip.OUTSIDE_FOLDER,
    Reach.LINKS_ONLY: Skip.LINKS_ONLY,
    Reach.EXCLUDED: Skip.EXCLUDED,
    Reach.NOT_INCLUDED: Skip.NOT_INCLUDED,
    Reach.OUTSIDE: Skip.OUTSIDE_FOLDER,
}


class Scope:
    def __init__(
        self, starts: list[str], include: Globs, exclude: Globs, follow_only: Globs
    ) -> None:
        self.starts = starts
        # By host, then by folder, the start URLs that lie in it or lead to it.
        self._starts: dict[str, dict[str, set[str]]] = {}
        self._names: dict[tuple[str, str], str] = {}
        # Cached: a URL is checked before it is requested, when it answers, and when it is staged.
        self.reach = lru_cache(maxsize=200)(self._reach)
        for start in starts:
            self._add(start, start)
        self._include = include
        self.has_include = bool(include)
        self._exclude = exclude
        self._follow_only = follow_only
        # With `include=*.pdf`, pages must still be read or the documents would never be found.
        self._documents_only = bool(include) and all(map(is_document_name, include.patterns))

    def follow_start(self, start: str, final: str) -> None:
        """Add the folder that a start URL redirected to."""
        if _path(final) == _path(start) + "/":
            # /docs was a folder all along, not a page in /.
            self._starts[site_host(start)].get(_folder(start), set()).discard(start)
        # On a host that many share, a page such as /our-club is the whole site.
        is_elsewhere = not f".{site_host(final)}".endswith(f".{site_host(start)}")
        is_own_page = (
            is_elsewhere and _path(final) != _path(start) and _OWN_PAGE.search(_path(final))
        )
        self._add(final.partition("?")[0] + "/" if is_own_page else final, start)

    def _reach(self, url: str) -> Reach:
        parts = urlsplit(url)
        spellings, kind = glob_targets(url), named_type(url)
        if self._exclude.match(*spellings):
            return Reach.EXCLUDED
        if self._follow_only.match(*spellings):
            return Reach.LINKS_ONLY
        if self._include:
            if self._include.match(*spellings):
                return Reach.RECORD
            leads_on = self._documents_only and kind in (None, "html") and self._in_folder(url)
            leads_on = leads_on or self._include.may_match_within(*spellings)
            return Reach.LINKS_ONLY if leads_on else Reach.NOT_INCLUDED
        if kind not in (None, "html") or self._in_folder(url):
            return Reach.RECORD
        is_page = kind == "html" or (parts.path.endswith("/") and not parts.query)
        return Reach.OUTSIDE if is_page else Reach.DOCUMENT_ONLY

    def is_follow_only(self, url: str) -> bool:
        return self._follow_only.match_url(url)

    def is_included(self, url: str) -> bool:
        return not self._include or self._include.match_url(url)

    def site_of(self, url: str) -> str:
        """Return the start URL whose folder holds it, or else its origin. Each is judged alone."""
        folders = self._starts.get(site_host(url), {})
        holding = [folder for folder in _folders_above(url) if folders.get(folder)]
        # A document outside the start folder belongs to the site that links to it.
        holding = holding or [folder for folder, starts in folders.items() if starts][:1]
        if not holding:
            return origin(url)
        # A list of start URLs may have thousands in one folder.
        key = site_host(url), holding[-1]
        if key not in self._names:
            self._names[key] = min(folders[holding[-1]])
        return self._names[key]

    def _add(self, url: str, start: str) -> None:
        self._starts.setdefault(site_host(url), {}).setdefault(_folder(url), set()).add(start)
        self._names.clear()
        self.reach.cache_clear()

    def _in_folder(self, url: str) -> bool:
        above = _folders_above(url)
        return any(folders.get(path) for folders in self._folders_for(url) for path in above)

    def _folders_for(self, url: str) -> Iterable[dict[str, set[str]]]:
        """Return the host's start folders. Without any, it has its domain's, or else all."""
        if own := self._starts.get(site_host(url)):
            return [own]
        name = f".{urlsplit(url).hostname}"
        related = [
            folders
            for host, folders in self._starts.items()
            if name.endswith("." + re.sub(r":\d+$", "", host))
        ]
        return related or self._starts.values()


def is_clutter(name: str) -> bool:
    """True for the name of a hidden or a temporary file or folder."""
    return bool(_CLUTTER.match(name))


def _path(url: str) -> str:
    return unquote(urlsplit(url).path)


def _folder(url: str) -> str:
    return _path(url).rpartition("/")[0] + "/"


def _folders_above(url: str) -> list[str]:
    """Return the URL's folders, outermost first. `/docs` counts as within `/docs/`."""
    path = _path(url) + "/"
    return [path[: slash.end()] for slash in re.finditer("/", path)]
