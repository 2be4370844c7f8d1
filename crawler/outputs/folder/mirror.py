"""Bring a folder into step with a corpus."""

import fcntl
import os
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from ...errors import RunError
from ...items import Record
from ...state.corpus import Corpus
from .document import folded, is_ours, markdown_file
from .names import ENDING, candidate_paths

_DRAFT = ".sitesheaf-draft"


def mirror(corpus: Corpus, given: Path) -> Counter[str]:
    """How many files were `written`, `unchanged` and `deleted`."""
    folder = given.expanduser().resolve()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            lock = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_EX)
            # On disk, so that memory does not grow with the corpus.
            claimed = stack.enter_context(closing(sqlite3.connect("")))
            return _Mirror(corpus, folder, claimed).update()
    except FileExistsError:
        raise RunError(f"Cannot write into {given}: it is not a folder.") from None
    except OSError as error:
        raise RunError(f"Cannot write {error.filename or given}: {error.strerror}.") from error


class _Mirror:
    def __init__(self, corpus: Corpus, folder: Path, claimed: sqlite3.Connection) -> None:
        self._corpus, self._folder, self._claimed = corpus, folder, claimed
        claimed.execute("CREATE TABLE paths (folded TEXT PRIMARY KEY, path TEXT) WITHOUT ROWID")

    def update(self) -> Counter[str]:
        (self._folder / _DRAFT).unlink(missing_ok=True)
        counts = Counter(map(self._put, self._corpus.texts()))
        for path in self._markdown_files(""):
            if not self._is_wanted(path) and is_ours(self._folder, path):
                self._delete(path)
                counts["deleted"] += 1
        return counts

    def _put(self, record: Record) -> str:
        path = next(filter(self._is_free, candidate_paths(record.source, self._corpus.starts)))
        self._claimed.execute("INSERT INTO paths VALUES (?, ?)", (folded(path), path))
        file, draft = self._folder / path, self._folder / _DRAFT
        data = markdown_file(record, path, self._corpus.is_markdown)
        if file.exists() and file.read_bytes() == data:
            return "unchanged"
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as opened:
                opened.write(data)
            draft.replace(file)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
        return "written"

    def _is_free(self, path: str) -> bool:
        if self._claim_on(path):
            return False
        place = self._folder
        for name in path.split("/")[:-1]:
            place /= name
            # A symbolic link could lead out of the folder.
            if place.is_symlink() or (place.exists() and not place.is_dir()):
                return False
        return not os.path.lexists(self._folder / path) or is_ours(self._folder, path)

    def _claim_on(self, path: str) -> str | None:
        """The path that a record has taken, if a file system could take it for this one."""
        query = "SELECT path FROM paths WHERE folded = ?"
        row = self._claimed.execute(query, (folded(path),)).fetchone()
        return row and row[0]

    def _is_wanted(self, path: str) -> bool:
        claim = self._claim_on(path)
        return claim is not None and (self._folder / claim).samefile(self._folder / path)

    def _markdown_files(self, prefix: str) -> Iterator[str]:
        # We write no name that starts with a dot, or that cannot be printed.
        with suppress(PermissionError), os.scandir(self._folder / prefix) as entries:
            for entry in entries:
                if entry.name.startswith(".") or not entry.name.isprintable():
                    continue
                if entry.is_dir(follow_symlinks=False):
                    yield from self._markdown_files(f"{prefix}{entry.name}/")
                elif entry.name.endswith(ENDING):
                    yield prefix + entry.name

    def _delete(self, path: str) -> None:
        (self._folder / path).unlink()
        # Folders go with their last file.
        with suppress(OSError):
            for parent in Path(path).parents[:-1]:
                (self._folder / parent).rmdir()
