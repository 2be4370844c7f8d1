"""Which local files a `path` stands for."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from ....formats import ExtractionError
from ....formats.errors import ErrorCode
from ...policy.globs import Globs
from ...policy.reasons import Skip
from .own_feeds import is_own_feed

_WILDCARD = re.compile(r"[*?\[]")
_CLUTTER = re.compile(r"\.|~\$|(?:Thumbs\.db|desktop\.ini|__MACOSX)$", re.I)


class Found(NamedTuple):
    path: Path
    is_named: bool = False
    skip: Skip | None = None


@dataclass
class Selection:
    given: str
    root: Path | None
    include: Globs
    exclude: Globs
    max_size: int
    # The run's own state and feeds, which it must not take for documents.
    outputs: frozenset[Path] = frozenset()
    unlisted_folders: list[Path] = field(default_factory=list)

    @cached_property
    def path(self) -> Path:
        return Path(os.path.normpath((self.root or Path.cwd()) / Path(self.given).expanduser()))

    @cached_property
    def top(self) -> Path:
        """The folder that is searched, or that holds the one file."""
        if self._is_pattern:
            return self.path.parents[len(self._pattern_parts) - 1]
        return self.path if self.path.is_dir() else self.path.parent

    def shows_gone(self, missing: Path) -> bool:
        """Whether the file has been deleted, rather than its drive not being mounted."""
        was_in_named_folder = self.path in missing.parents
        return os.access(self.path if was_in_named_folder else self.top, os.R_OK | os.X_OK)

    def is_empty(self, folder: Path) -> bool:
        """Whether it holds nothing but clutter and this run's own output."""
        try:
            return all(
                _CLUTTER.match(path.name) or path in self.outputs for path in folder.iterdir()
            )
        except OSError:
            return False

    def is_readable_file(self, path: Path) -> bool:
        return os.path.isfile(path) and self._is_inside_root(path)  # noqa: PTH113 - never raises

    def __iter__(self) -> Iterator[Found]:
        if not self._is_inside_root(self.top) or not (self._is_pattern or self.path.is_dir()):
            yield Found(self.path, is_named=True)
        elif not self._is_pattern:
            yield from self._walk(self.path)
        elif matches := self._matches():
            for match in matches:
                yield from self._take(match, match.is_dir(), is_link=True)
        else:
            yield Found(self.path, is_named=True)

    def check_root(self, path: Path) -> None:
        if not self._is_inside_root(path):
            message = f"It is outside the root {self.root}. Name a path inside it."
            raise ExtractionError(ErrorCode.OUTSIDE_ROOT, message)

    @cached_property
    def _pattern_parts(self) -> tuple[str, ...]:
        given = Path(os.path.normpath(self.given)).parts
        return given[len(list(takewhile(lambda part: not _WILDCARD.search(part), given))) :]

    @cached_property
    def _is_pattern(self) -> bool:
        return bool(self._pattern_parts) and not os.path.lexists(self.path)

    def _matches(self) -> list[Path]:
        pattern = re.sub(r"(?<=[^/])\*\*+", "*", "/".join(self._pattern_parts))
        pattern = re.sub(r"\*\*+(?=[^/])|\*\*$", "**/*", pattern)
        # As in a shell, only a dot in the pattern matches a hidden name.
        wants_hidden = "/." in f"/{pattern}"
        matches = {
            match
            for match in self.top.glob(pattern)
            if wants_hidden or not any(map(_CLUTTER.match, match.relative_to(self.top).parts))
        }
        return sorted(match for match in matches if matches.isdisjoint(match.parents))

    def _walk(self, folder: Path) -> Iterator[Found]:
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError:
            self.unlisted_folders.append(folder)
            yield Found(folder, is_named=folder == self.path)
            return
        for entry in entries:
            path = Path(entry.path)
            if _CLUTTER.match(entry.name):
                yield Found(path, skip=Skip.HIDDEN_FILE)
            elif entry.is_symlink() and os.path.isdir(path):  # noqa: PTH112 - never raises
                yield Found(path, skip=Skip.FOLDER_LINK)
            else:
                yield from self._take(path, entry.is_dir(follow_symlinks=False), entry.is_symlink())

    def _take(self, path: Path, is_folder: bool, is_link: bool) -> Iterator[Found]:
        spellings = f"/{path.relative_to(self.top)}", f"/{path.relative_to(self.top.parent)}"
        if path in self.outputs:
            yield Found(path, skip=Skip.OWN_OUTPUT)
        elif is_link and not _real(path).is_relative_to(_real(self.top)):
            yield Found(path, skip=Skip.ESCAPING_LINK)
        elif self.exclude.match(*spellings):
            yield Found(path, skip=Skip.EXCLUDED)
        elif is_folder:
            yield from self._walk(path)
        elif self.include and not self.include.match(*spellings):
            yield Found(path, skip=Skip.NOT_INCLUDED)
        elif is_own_feed(path):
            yield Found(path, skip=Skip.OWN_OUTPUT)
        else:
            yield Found(path)

    def _is_inside_root(self, path: Path) -> bool:
        return self.root is None or _real(path).is_relative_to(_real(self.root))


def _real(path: Path) -> Path:
    # Path.resolve raises on a loop of links.
    return Path(os.path.realpath(path))
