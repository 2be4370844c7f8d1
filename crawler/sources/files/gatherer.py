"""Gather local files."""

import os
from pathlib import Path

from ...policy.reasons import Skip
from ...state.observations import Absence
from ...state.queue import Entry
from ...state.store import Store
from ...state.versions import ReadingVersions
from ..gatherer import Coverage, Gatherer
from .names import real_path, source_of
from .selection import Selection


class FileGatherer(Gatherer):
    def __init__(self, store: Store, versions: ReadingVersions, selection: Selection) -> None:
        super().__init__(store, versions)
        self.selection = selection
        self._has_found_file = False

    def take(self, count: int) -> list[Entry]:
        entries = self.store.queue.peek("", count) if count > 0 else []
        for entry in entries:
            self.store.queue.start(entry)
        return entries

    def absence_of(self, missing: Path) -> Absence:
        """Whether the file has been deleted, or its drive is not mounted."""
        if not self.selection.shows_gone(missing):
            return Absence.NONE
        nearest = next(folder for folder in missing.parents if os.path.lexists(folder))
        return Absence.FOLDER_EMPTY if self.selection.is_empty(nearest) else Absence.GONE

    def site_of(self, source: str) -> str:
        return source_of(self.selection.path)

    def conclude(self) -> Coverage:
        waiting = self.store.queue.count_waiting()
        return Coverage(
            stop=f"Stopped early, with {waiting:,} files not looked at." if waiting else None,
            includes_nothing=bool(self.selection.include) and not self._has_found_file,
        )

    def _seed(self) -> None:
        has_start_failed = False
        for found in self.selection:
            entry = Entry(source_of(found.path), depth=int(not found.is_named))
            self._add(entry, found.skip)
            self._has_found_file |= found.skip is None
            has_start_failed |= found.is_named and not self.selection.is_readable_file(found.path)
        self._add_known(has_start_failed)

    def _add(self, entry: Entry, skip: Skip | None) -> None:
        self.store.queue.add([entry])
        if skip:
            self._pass_over(entry, skip)

    def _add_known(self, has_start_failed: bool) -> None:
        """Files that the walk did not meet are gone, out of scope, or out of reach for now."""
        unlisted = set(self.selection.unlisted_folders)
        for known in self.store.accepted.records("source NOT IN (SELECT source FROM queue)"):
            entry, path = Entry(known.source, depth=1), real_path(known.source)
            if not os.path.lexists(path) or not unlisted.isdisjoint(path.parents):
                self._add(entry, None)
            elif not has_start_failed:
                self._add(entry, Skip.OUTSIDE_PATH)
