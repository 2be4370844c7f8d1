"""The path of a record's file. No source can name a place outside the folder."""

import re
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from itertools import count
from pathlib import PurePosixPath
from unicodedata import category, normalize
from urllib.parse import unquote

ENDING = ".md"

# Together these keep a path within what file systems allow.
_LONGEST_NAME = 90
_DEEPEST = 8
_URL = re.compile(r"https?://(?P<host>[^/?#]*)(?P<path>[^?#]*)(?P<query>.*)")
# Windows has devices by these names in every folder.
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.I)


def candidate_paths(source: str, starts: Sequence[str]) -> Iterator[str]:
    """Endless, best first: the source's own path, then names that no other source has."""
    *folders, name = map(_safe, _segments(source, starts))
    # No folder may have a name that a file could need.
    folders = [f"{each}_" if each.lower().endswith(ENDING) else each for each in folders[:_DEEPEST]]
    name = name.removesuffix(ENDING)
    mark = blake2b(source.encode("utf-8", "replace"), digest_size=5).hexdigest()
    yield "/".join((*folders, name + ENDING))
    yield "/".join((*folders, f"{name}-{mark}{ENDING}"))
    # Something of the user's may stand where a folder is needed.
    yield from (f"{name}-{mark}-{number}{ENDING}" for number in count(1))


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
