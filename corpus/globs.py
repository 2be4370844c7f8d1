"""Match the user's globs against paths, URLs and the members of containers."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase, translate
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from ..formats.containers.bundles import may_hold_members
from ..formats.containers.members import SEPARATOR, containers_of

_PLACEHOLDER = re.compile(r"\{(?:id|name)\}")
_HOST = re.compile(r"^((?:https?|\*)://)?([^/]*)(.*)", re.I | re.S)


class Globs:
    """The patterns of `include`, `exclude`, `follow_only` or `take`.

    `*` crosses folders and case is ignored. A folder covers all in it, unless `$` ends it.
    One with `{id}` or `{name}`, which cross no folder, must match the whole path and query.
    """

    def __init__(self, patterns: Iterable[str]) -> None:
        self.patterns = tuple(patterns)
        self._by_host: dict[str, Globs] = {}
        exact = [pattern for pattern in self.patterns if _PLACEHOLDER.search(pattern)]
        self._regex = _compiled([pattern for pattern in self.patterns if pattern not in exact])
        self._exact = _compiled([pattern.removesuffix("$") + "$" for pattern in exact])
        # What precedes the first wildcard, and the containers that a pattern names on its way.
        globs = [glob for pattern in self.patterns for glob in _glob_variants(pattern)]
        self._fixed_starts = {re.split(r"[*?\[{]", glob)[0].lower() for glob in globs}
        named = (each for pattern in self.patterns for each in containers_of(pattern, ""))
        self._containers = _compiled([f"{each}$" for each in named if each.strip("*")])

    def __bool__(self) -> bool:
        return bool(self.patterns)

    def match(self, *paths: str) -> bool:
        """True if any pattern matches any of the paths, each of which starts with a slash."""
        return any(map(self._regex.match, paths)) or any(map(self._exact.match, paths[-1:]))

    def may_match_within(self, *paths: str) -> bool:
        """True if a pattern could match a member of what is at these paths."""
        if self._containers.match(paths[0]):
            return True
        inside = [(path + SEPARATOR).lower() for path in paths]
        return may_hold_members(paths[0]) and any(
            path.startswith(start) or start.startswith(path)
            for start in self._fixed_starts
            for path in inside
        )

    def match_url(self, url: str) -> bool:
        return bool(self.patterns) and self.match(*glob_targets(url))

    def _for_host(self, host: str) -> "Globs":
        """Return the patterns that hold on a host, since a pattern may name one."""
        if host not in self._by_host:
            patterns = (_path_pattern(pattern, host) for pattern in self.patterns)
            self._by_host[host] = Globs(filter(None, patterns))
        return self._by_host[host]

    def match_source(self, source: str, starts: Iterable[str]) -> bool:
        """Match a record's source, or that of a container around it."""
        starts = tuple(starts)
        return any(self._match_one(each, starts) for each in (source, *containers_of(source, "")))

    def _match_one(self, source: str, starts: Iterable[str]) -> bool:
        """Match a URL whole or by its path, and a path whole or below a start."""
        if "://" in source:
            return self._for_host(source.split("/", 3)[2].lower()).match_url(source)
        path = PurePosixPath(source)
        within = (f"/{path.relative_to(start)}" for start in starts if path.is_relative_to(start))
        return self._for_host("").match(source, *within)


def glob_targets(url: str) -> list[str]:
    """Return what globs are matched against: the path, with its query, and a script's route."""
    parts = urlsplit(url)
    spellings = [unquote(parts.path)]
    if parts.query:
        spellings.append(unquote(f"{parts.path}?{parts.query}"))
    if parts.fragment:
        spellings.append(unquote(parts.fragment).lstrip("!"))
    return spellings


def _path_pattern(pattern: str, host: str) -> str | None:
    """Return what a pattern asks of a path on this host, or None if it names another host."""
    scheme, start, rest = _HOST.findall(pattern)[0]
    if host and ("." in start or scheme):
        name = start.lower().removeprefix("www.")
        if any(
            fnmatchcase(each, name) for each in (host.removeprefix("www."), host.partition(":")[0])
        ):
            return rest or "/*"
    return None if scheme else pattern


def _compiled(patterns: list[str]) -> re.Pattern[str]:
    regex = "|".join(translate(glob) for pattern in patterns for glob in _glob_variants(pattern))
    regex = regex.replace(r"\{id\}", r"[^/?&]*\d[^/?&]*").replace(r"\{name\}", "[^/?&]+")
    return re.compile(regex or "(?!)", re.I)


def _glob_variants(pattern: str) -> list[str]:
    pattern = re.sub(r"^https?://[^/]*|^\.(?=/)", "", unquote(pattern))
    anchored = pattern if pattern.startswith(("/", "*")) else f"*/{pattern}"
    forms = {anchored, anchored.replace("/**/", "/")}
    if pattern.endswith("$"):
        return [form[:-1].rstrip("/") + slash for form in forms for slash in ("", "/")]
    return [glob for form in forms for glob in (form, form.rstrip("/") + "/*")]
