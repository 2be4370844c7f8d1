"""A corpus of local files."""

import os

from ..reporting.outcome import Outcome
from ..state.corpus import Corpus, Store, out_of_scope
from ..state.queue import Entry
from .names import real_path, source_of
from .selection import Selection


class FileCorpus(Corpus):
    def __init__(self, store: Store, outcome: Outcome, selection: Selection) -> None:
        super().__init__(store, outcome)
        self.selection = selection
        has_start_failed = False
        with self.database:
            for found in selection:
                entry = Entry(source_of(found.path), depth=int(not found.is_named))
                self._add(entry, found.reason_to_skip)
                has_start_failed |= found.is_named and not selection.is_readable_file(found.path)
            if self.is_kept:
                self._add_known(has_start_failed)

    def _add(self, entry: Entry, reason_to_skip: str | None) -> None:
        self.queue.add([entry])
        if reason_to_skip:
            self.pass_over(entry, reason_to_skip, out_of_scope(reason_to_skip))

    def _add_known(self, has_start_failed: bool) -> None:
        """Files that the walk did not meet are gone, out of scope, or out of reach for now."""
        known = {entry.source: entry for entry in self.records.unvisited(self.run_id)}
        unlisted = set(self.selection.unlisted_folders)
        for source in self.queue.unseen(list(known)):
            path = real_path(source)
            if not os.path.lexists(path) or not unlisted.isdisjoint(path.parents):
                self._add(known[source], None)
            elif not has_start_failed:
                self._add(known[source], "no longer under path")
