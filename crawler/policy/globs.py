"""The `include` and `exclude` patterns."""

import re
from collections.abc import Iterable
from fnmatch import translate
from urllib.parse import unquote


class Globs:
    """`*` crosses folders, case is ignored, and a pattern that names a folder covers all in it."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self.patterns = tuple(patterns)
        spellings = [translate(glob) for pattern in self.patterns for glob in _spellings(pattern)]
        self._regex = re.compile("|".join(spellings) or "(?!)", re.I)

    def __bool__(self) -> bool:
        return bool(self.patterns)

    def match(self, *paths: str) -> bool:
        """Each path starts with a slash."""
        return any(map(self._regex.match, paths))


def _spellings(pattern: str) -> list[str]:
    pattern = re.sub(r"^https?://[^/]*|^\.(?=/)", "", unquote(pattern))
    anchored = pattern if pattern.startswith(("/", "*")) else f"*/{pattern}"
    forms = {anchored, anchored.replace("/**/", "/")}
    return [glob for form in forms for glob in (form, form.rstrip("/") + "/*")]
