"""Keep a folder with one Markdown file for each record in step with a corpus.

Each file carries a checksum of its path and its text. By that, a file that we wrote, and may
replace or delete, is told from the user's own files and from one that somebody has edited.
"""

import fcntl
import json
import os
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from hashlib import blake2b, file_digest
from itertools import count
from pathlib import Path, PurePosixPath
from unicodedata import category, normalize
from urllib.parse import unquote

from ..formats.render.inert import as_text, without_live_markup
from ..formats.text.characters import well_formed
from .atomic import replacing
from .errors import RunError
from .merging import StateRecord, merged_records
from .records import Record, has_markdown
from .snapshots import Snapshots
from .states import State

_DRAFT = ".sitesheaf-draft"

ENDING = ".md"

# Together these keep a path within what file systems allow.
_LONGEST_NAME = 90
_DEEPEST = 8
_URL = re.compile(r"https?://(?P<host>[^/?#]*)(?P<path>[^?#]*)(?P<query>.*)")
# Windows has devices by these names in every folder.
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.I)

_FRONT_MATTER_START = b"---\nsitesheaf: "
_CHECKSUM_LINE_SIZE = len('""\n') + 32
_PROPERTIES = ("title", "author", "language", "keywords")
# JSON is YAML, except that YAML forbids these or takes them for a line's end.
_NOT_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def mirror(snapshots: Snapshots, given: Path, has_subfolders: bool = False) -> Counter[str]:
    """Update the folder, and count the files that were `written`, `unchanged` and `deleted`.

    With `has_subfolders`, each state's files lie in a folder of its name.
    """
    records = merged_records(snapshots, lambda snapshot: snapshot.corpus.texts())
    prefixes = _subfolders(snapshots.states) if has_subfolders else {}
    folder = given.expanduser().resolve()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            lock = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_EX)
            # On disk, so that memory does not grow with the corpus.
            claimed = stack.enter_context(closing(sqlite3.connect("")))
            return _Mirror(snapshots, prefixes, folder, claimed).update(records)
    except FileExistsError:
        raise RunError(f"Cannot write into {given}: it is not a folder.") from None
    except OSError as error:
        raise RunError(f"Cannot write {error.filename or given}: {error.strerror}.") from error


class _Mirror:
    def __init__(
        self,
        snapshots: Snapshots,
        prefixes: dict[State, str],
        folder: Path,
        claimed: sqlite3.Connection,
    ) -> None:
        self._snapshots, self._prefixes = snapshots, prefixes
        self._folder, self._claimed = folder, claimed
        claimed.execute("CREATE TABLE paths (folded TEXT PRIMARY KEY, path TEXT) WITHOUT ROWID")

    def update(self, records: Iterator[StateRecord]) -> Counter[str]:
        (self._folder / _DRAFT).unlink(missing_ok=True)
        # An archive's text is in its members, which get a folder of its name.
        wanted = (each for each in records if each.record.content or each.record.type != "archive")
        counts = Counter(map(self._put, wanted))
        # While a state cannot be read, any file outside the others' folders may be one of its.
        known = tuple(self._prefixes.get(each.state, "") for each in self._snapshots.readable)
        for path in self._markdown_files(""):
            if self._snapshots.problems and not path.startswith(known):
                continue
            if not self._is_wanted(path) and is_ours(self._folder, path):
                self._delete(path)
                counts["deleted"] += 1
        return counts

    def _put(self, found: StateRecord) -> str:
        record, corpus = found.record, found.snapshot.corpus
        prefix = self._prefixes.get(found.snapshot.state, "")
        path = next(filter(self._is_free, candidate_paths(record.source, corpus.starts, prefix)))
        self._claimed.execute("INSERT INTO paths VALUES (?, ?)", (folded(path), path))
        file, draft = self._folder / path, self._folder / _DRAFT
        data = markdown_file(record, path, corpus.is_markdown)
        if file.exists() and file.read_bytes() == data:
            return "unchanged"
        with replacing(file, draft) as opened:
            opened.write(data)
        return "written"

    def _is_free(self, path: str) -> bool:
        if self._claim_on(path):
            return False
        parent = self._folder
        for name in path.split("/")[:-1]:
            parent /= name
            # A symbolic link could lead out of the folder.
            if parent.is_symlink() or (parent.exists() and not parent.is_dir()):
                return False
        return not os.path.lexists(self._folder / path) or is_ours(self._folder, path)

    def _claim_on(self, path: str) -> str | None:
        """Return the path that a record has taken, if a file system would confuse it with this."""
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
        # Remove the folders that this has left empty.
        with suppress(OSError):
            for parent in Path(path).parents[:-1]:
                (self._folder / parent).rmdir()


def _subfolders(states: Sequence[State]) -> dict[State, str]:
    """Return each state's folder, with a final slash. No two are alike, and none holds another."""
    names = {state: _folder_name(_safe(state.name)) for state in states}
    uses = Counter(map(folded, names.values()))
    return {
        state: f"{name}/" if uses[folded(name)] == 1 else f"{name}-{_suffix(state.name)}/"
        for state, name in names.items()
    }


def candidate_paths(source: str, starts: Sequence[str], prefix: str = "") -> Iterator[str]:
    """Yield ever more paths for a record's file, best first. All lie inside the folder."""
    *folders, name = map(_safe, _segments(source, starts))
    folders = list(map(_folder_name, folders[:_DEEPEST]))
    name = name.removesuffix(ENDING)
    suffix = _suffix(source)
    yield prefix + "/".join((*folders, name + ENDING))
    yield prefix + "/".join((*folders, f"{name}-{suffix}{ENDING}"))
    # Something of the user's may stand where a folder is needed.
    yield from (f"{name}-{suffix}-{number}{ENDING}" for number in count(1))


def markdown_file(record: Record, path: str, is_markdown: bool) -> bytes:
    """Return a record as Markdown with front matter, for the file at `path` in the folder."""
    fields = {"source": record.source, "url": record.url, "type": record.type}
    fields["container"] = record.container
    fields |= {name: record.properties.get(name) for name in _PROPERTIES}
    fields |= {"modified_at": record.modified_at, "extra": record.extra}
    lines = [f"{name}: {_yaml(value)}\n" for name, value in fields.items() if value]
    text = record.content
    if not has_markdown(record, is_markdown):
        text = as_text(text)
    elif record.type == "markdown":
        text = without_live_markup(text)
    rest = well_formed("".join((*lines, "---\n\n", text.rstrip("\n"), "\n"))).encode()
    checksum = _hash_of(path)
    checksum.update(rest)
    return _FRONT_MATTER_START + _checksum_line(checksum.hexdigest()) + rest


def is_ours(folder: Path, path: str) -> bool:
    """True if we wrote the file, and nobody has edited or moved it since."""
    file = folder / path
    if file.is_symlink() or not file.is_file():
        return False
    try:
        with file.open("rb") as opened:
            if opened.read(len(_FRONT_MATTER_START)) != _FRONT_MATTER_START:
                return False
            stated = opened.read(_CHECKSUM_LINE_SIZE)
            return stated == _checksum_line(file_digest(opened, lambda: _hash_of(path)).hexdigest())
    except PermissionError:
        return False


def folded(path: str) -> str:
    """Return a form that is equal for paths that some file systems treat as the same."""
    return normalize("NFC", path).casefold()


def _segments(source: str, starts: Sequence[str]) -> list[str]:
    if url := _URL.fullmatch(source):
        *folders, name = map(unquote, url["path"].split("/"))
        return [url["host"], *filter(None, folders), (name or "index") + unquote(url["query"])]
    path = PurePosixPath(source)
    # A start may be a folder, a file or a glob.
    for start in map(PurePosixPath, starts):
        for folder in (start, *start.parents):
            if folder in path.parents:
                return list(path.relative_to(folder).parts)
    return [part for part in path.parts if part != "/"] or [""]


def _safe(segment: str) -> str:
    kept = (c if c in "-._" or category(c)[0] in "LMN" else "_" for c in normalize("NFC", segment))
    name = "".join(kept).encode()[:_LONGEST_NAME].decode(errors="ignore")
    name = re.sub(r"^[.-]|\.$", "_", name)
    return f"_{name}" if not name or _DEVICE.match(name) else name


def _folder_name(name: str) -> str:
    # A folder's name must not end like a file's, or the two could collide.
    return f"{name}_" if name.lower().endswith(ENDING) else name


def _suffix(name: str) -> str:
    return blake2b(name.encode("utf-8", "replace"), digest_size=5).hexdigest()


def _hash_of(path: str) -> blake2b:
    return blake2b(folded(path).encode("utf-8", "replace") + b"\0", digest_size=16)


def _checksum_line(checksum: str) -> bytes:
    return f'"{checksum}"\n'.encode()


def _yaml(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return _NOT_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
