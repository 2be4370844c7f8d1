"""A path as a record's `source`, which must be text even where the path's bytes are not UTF-8."""

import os
import re
from pathlib import Path


def source_of(path: Path) -> str:
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def real_path(source: str) -> Path:
    if "\\x" not in source or os.path.lexists(source):
        return Path(source)
    return Path(
        re.sub(r"\\x([89a-f][0-9a-f])", lambda byte: chr(0xDC00 + int(byte[1], 16)), source)
    )
