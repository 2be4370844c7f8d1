"""Gather local files: walk what a `path` stands for, and tell deleted files from absent drives."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from ...corpus.globs import Globs
from ...corpus.skips import Skip
from ...corpus.store.observations import Absence
from ...corpus.store.queue import Entry
from ...corpus.store.store import ReadingVersions, Store
from ...formats import ExtractionError
from ...formats.errors import ErrorCode
from ..links.scope import is_clutter
from .gatherer import Coverage, Gatherer
from .members import MemberRules
from .own_feeds import is_own_feed

_WILDCARD = re.compile(r"[*?\[]")


class FoundPath(NamedTuple):
    path: Path
    is_named: bool = False
    skip: Skip | None = None


@dataclass(repr=False)
class FileGroup:
    """The item that takes several files to the pipelines, where each becomes a `Capture`.

    Scrapy spends as long on an item as a worker does on a small file.
    """

    entries: list[Entry]
    # Called whenever one of them has left the pipelines.
    on_done: Callable[[], None]

    def __repr__(self) -> str:
        return f"FileGroup({self.entries[0].source!r}, and {len(self.entries) - 1} more)"


@dataclass
class Selection:
    """The files that the arguments select. Iterating walks the folder or the glob."""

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

    def can_read_top(self, missing: Path) -> bool:
        """True if the searched folder can be read, so a missing file is deleted, not unmounted."""
        was_in_named_folder = self.path in missing.parents
        return os.access(self.path if was_in_named_folder else self.top, os.R_OK | os.X_OK)

    def is_empty(self, folder: Path) -> bool:
        """True if the folder holds nothing but clutter and this run's own output."""
        try:
            return all(is_clutter(path.name) or path in self.outputs for path in folder.iterdir())
        except OSError:
            return False

    def is_readable_file(self, path: Path) -> bool:
        return os.path.isfile(path) and self._is_inside_root(path)  # noqa: PTH113 - never raises

    def __iter__(self) -> Iterator[FoundPath]:
        if not self._is_inside_root(self.top) or not (self._is_pattern or self.path.is_dir()):
            yield FoundPath(self.path, is_named=True)
        elif not self._is_pattern:
            yield from self._walk(self.path)
        elif matches := self._matches():
            for match in matches:
                yield from self._take(match, match.is_dir(), is_link=True)
        else:
            yield FoundPath(self.path, is_named=True)

    def spellings(self, path: Path) -> list[str]:
        """Return what globs are matched against: the path without and with the top folder."""
        return [f"/{path.relative_to(self.top)}", f"/{path.relative_to(self.top.parent)}"]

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
            if wants_hidden or not any(map(is_clutter, match.relative_to(self.top).parts))
        }
        return sorted(match for match in matches if matches.isdisjoint(match.parents))

    def _walk(self, folder: Path) -> Iterator[FoundPath]:
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError:
            self.unlisted_folders.append(folder)
            yield FoundPath(folder, is_named=folder == self.path)
            return
        for entry in entries:
            path = Path(entry.path)
            if is_clutter(entry.name) and not _is_maildir(path):
                yield FoundPath(path, skip=Skip.HIDDEN_FILE)
            elif entry.is_symlink() and os.path.isdir(path):  # noqa: PTH112 - never raises
                yield FoundPath(path, skip=Skip.FOLDER_LINK)
            else:
                yield from self._take(path, entry.is_dir(follow_symlinks=False), entry.is_symlink())

    def _take(self, path: Path, is_folder: bool, is_link: bool) -> Iterator[FoundPath]:
        spellings = self.spellings(path)
        if path in self.outputs:
            yield FoundPath(path, skip=Skip.OWN_OUTPUT)
        elif is_link and not _real(path).is_relative_to(_real(self.top)):
            yield FoundPath(path, skip=Skip.ESCAPING_LINK)
        elif self.exclude.match(*spellings):
            yield FoundPath(path, skip=Skip.EXCLUDED)
        elif is_folder:
            yield from self._walk(path)
        elif self.include and not (
            self.include.match(*spellings) or self.include.may_match_within(*spellings)
        ):
            yield FoundPath(path, skip=Skip.NOT_INCLUDED)
        elif is_own_feed(path):
            yield FoundPath(path, skip=Skip.OWN_OUTPUT)
        else:
            yield FoundPath(path)

    def _is_inside_root(self, path: Path) -> bool:
        return self.root is None or _real(path).is_relative_to(_real(self.root))


class FileGatherer(Gatherer):
    def __init__(self, store: Store, versions: ReadingVersions, selection: Selection) -> None:
        globs = selection.include, selection.exclude
        rules = MemberRules(*globs, selection.max_size, self._spellings, str(selection.top))
        super().__init__(store, versions, rules)
        self.selection = selection
        self._has_found_file = False

    def take(self, count: int) -> list[Entry]:
        entries = self.store.queue.take_turn("", count) if count > 0 else []
        for entry in entries:
            self.store.queue.start(entry)
        return entries

    def absence_of(self, missing: Path) -> Absence:
        """Tell whether a missing file was deleted, or its drive may not be mounted."""
        if not self.selection.can_read_top(missing):
            return Absence.NONE
        nearest = next(folder for folder in missing.parents if os.path.lexists(folder))
        return Absence.FOLDER_EMPTY if self.selection.is_empty(nearest) else Absence.GONE

    def site_of(self, source: str) -> str:
        return source_of(self.selection.path)

    def conclude(self) -> Coverage:
        self.members.conclude()
        waiting = self.store.queue.count_waiting()
        has_found = self._has_found_file or self.store.staged.has_member_item()
        return Coverage(
            stop=f"Stopped early, with {waiting:,} files not looked at." if waiting else None,
            includes_nothing=bool(self.selection.include) and not has_found,
        )

    def _seed(self) -> None:
        has_start_failed = False
        for found in self.selection:
            entry = Entry(source_of(found.path), depth=int(not found.is_named))
            self._add(entry, found.skip)
            self._has_found_file |= found.skip is None and not self._is_only_opened(entry)
            has_start_failed |= found.is_named and not self.selection.is_readable_file(found.path)
        self._add_known(has_start_failed)

    def _spellings(self, source: str) -> list[str]:
        path, selection = real_path(source), self.selection
        return selection.spellings(path) if path.is_relative_to(selection.top) else [source]

    def _add(self, entry: Entry, skip: Skip | None) -> None:
        self.store.queue.add([entry])
        if skip:
            self._skip(entry, skip)

    def _add_known(self, has_start_failed: bool) -> None:
        """Queue the records that the walk did not meet: gone, out of scope, or unreadable now."""
        unlisted = set(self.selection.unlisted_folders)
        for known in self.store.accepted.unmet_sources():
            entry, path = Entry(known.source, depth=1), real_path(known.source)
            if not os.path.lexists(path) or not unlisted.isdisjoint(path.parents):
                self._add(entry, None)
            elif not has_start_failed:
                self._add(entry, Skip.OUTSIDE_PATH)


def source_of(path: Path) -> str:
    """Return the path as a record's `source`, escaping any bytes that are not UTF-8."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def real_path(source: str) -> Path:
    """Return the path that `source_of` made a source from."""
    if "\\x" not in source or os.path.lexists(source):
        return Path(source)
    return Path(
        re.sub(r"\\x([89a-f][0-9a-f])", lambda byte: chr(0xDC00 + int(byte[1], 16)), source)
    )


def _is_maildir(path: Path) -> bool:
    """True for a Maildir's subfolder, such as `.Sent`, whose dot does not hide it."""
    folders = (path / "cur", path / "new", path.parent / "cur")
    return all(map(os.path.isdir, folders))


def _real(path: Path) -> Path:
    # Path.resolve raises on a loop of links.
    return Path(os.path.realpath(path))
