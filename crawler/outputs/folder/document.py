"""A record as a Markdown file with front matter.

The file carries a checksum of its path and its text. That tells a file that we wrote, and may
replace or delete, from any other, also after a crash, and from one that somebody has edited.
"""

import json
import re
from hashlib import blake2b, file_digest
from pathlib import Path
from unicodedata import normalize

from ....formats.text.characters import well_formed
from ...items import Record

_OPENING = b"---\nsitesheaf: "
_CHECKSUM_LINE_SIZE = len('""\n') + 32
_PROPERTIES = ("title", "author", "language", "keywords")
# JSON is YAML, except that YAML forbids these or takes them for a line's end.
_NOT_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
# What would start a tag, or make a link or a picture, with any backslashes before it.
_ACTIVE = re.compile(r"(?<!\\)(\\*+)(<(?=[A-Za-z/!?])|\](?=[(:]))")


def markdown_file(record: Record, path: str, is_markdown: bool) -> bytes:
    """`path` is where in the folder it is to lie."""
    fields = {"source": record.source, "url": record.url, "type": record.type}
    fields |= {name: record.properties.get(name) for name in _PROPERTIES}
    fields |= {"modified_at": record.modified_at, "extra": record.extra}
    lines = [f"{name}: {_yaml(value)}\n" for name, value in fields.items() if value]
    text = record.content
    if not is_markdown or record.type == "text":
        text = _ACTIVE.sub(r"\1\1\\\2", text)
    rest = well_formed("".join((*lines, "---\n\n", text.rstrip("\n"), "\n"))).encode()
    checksum = _hash_of(path)
    checksum.update(rest)
    return _OPENING + _checksum_line(checksum.hexdigest()) + rest


def is_ours(folder: Path, path: str) -> bool:
    file = folder / path
    if file.is_symlink() or not file.is_file():
        return False
    try:
        with file.open("rb") as opened:
            if opened.read(len(_OPENING)) != _OPENING:
                return False
            stated = opened.read(_CHECKSUM_LINE_SIZE)
            return stated == _checksum_line(file_digest(opened, lambda: _hash_of(path)).hexdigest())
    except PermissionError:
        return False


def folded(path: str) -> str:
    """Equal for paths that some file systems take for the same."""
    return normalize("NFC", path).casefold()


def _hash_of(path: str) -> blake2b:
    return blake2b(folded(path).encode("utf-8", "replace") + b"\0", digest_size=16)


def _checksum_line(checksum: str) -> bytes:
    return f'"{checksum}"\n'.encode()


def _yaml(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return _NOT_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
