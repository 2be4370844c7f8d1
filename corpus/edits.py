"""Keep a text's parts and sections at the right offsets when the text is edited."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from difflib import SequenceMatcher, get_close_matches
from itertools import accumulate

from ..formats.model import Document, Part, Section
from .markdown import without_links
from .records import Record
from .similarity import words_in

_MARKUP = re.compile(r"^[\s>]*#+ |\\(?=\W)|`|\*\*")
# The most new lines that are searched for an edited heading.
_MOST_CANDIDATES = 200


def follow_edit(edited: Record | Document, original: Record | Document) -> None:
    """Move the parts and sections of `edited` to where its content now has them.

    Those that differ from the original's were set by whoever made the edit, and are left alone.
    """
    if edited.content == original.content:
        return
    edit = TextEdit(original.content, edited.content)
    if edited.parts == original.parts:
        edited.parts = edit.parts(edited.parts)
    if edited.sections == original.sections:
        edited.sections = edit.sections(edited.sections)


class TextEdit:
    """Maps offsets in a text to offsets in its edited version, line by line."""

    def __init__(self, before: str, after: str) -> None:
        self._old, self._new = before.splitlines(keepends=True), after.splitlines(keepends=True)
        self._after = after
        self._old_starts = [0, *accumulate(map(len, self._old))]
        self._new_starts = [0, *accumulate(map(len, self._new))]
        self._blocks = _line_blocks(self._old, self._new)
        self._block_starts = [block[0] for block in self._blocks]

    def parts(self, parts: Sequence[Part]) -> list[Part]:
        moved: list[Part] = []
        for part in parts:
            old_line, start, new_line = self._follow(part["start"])
            # A sheet's name is both its label and its heading.
            is_heading = new_line is not None and _title(old_line) == part["label"]
            label = _title(new_line or "") if is_heading else part["label"]
            moved.append(Part(label=label, start=max(start, moved[-1]["start"] if moved else 0)))
        return moved

    def sections(self, sections: Sequence[Section]) -> list[Section]:
        moved: list[Section] = []
        for section in sections:
            old_line, start, new_line = self._follow(section["start"])
            if not (new_line and new_line.strip()) or (moved and start <= moved[-1]["start"]):
                continue
            title, anchor = section["title"], section["anchor"]
            if new_line.strip() != old_line.strip():
                title = _title(new_line)
                # An anchor is made from the title, so it would reveal words that were redacted.
                if (words_in(section["title"]) - words_in(title)) & words_in(anchor or ""):
                    anchor = None
            moved.append(Section(title=title, level=section["level"], anchor=anchor, start=start))
        return moved

    def _follow(self, offset: int) -> tuple[str, int, str | None]:
        """Return the line at an old offset, its new offset, and its new text, or None if gone."""
        number = bisect_right(self._old_starts, offset) - 1
        if number >= len(self._old):
            return "", len(self._after), None
        line = self._old[number]
        old_from, old_to, new_from, new_to = self._blocks[
            bisect_right(self._block_starts, number) - 1
        ]
        if old_to - old_from == new_to - new_from:
            at = new_from + number - old_from
            return line, self._new_starts[at], self._new[at]
        first, last = self._new_starts[new_from], self._new_starts[new_to]
        candidates = self._new[new_from:new_to][:_MOST_CANDIDATES]
        for like in get_close_matches(line, candidates, n=1):
            return line, self._new_starts[new_from + candidates.index(like)], like
        # The edit may have joined the lines.
        if line.strip() and (found := self._after.find(line.strip(), first, last)) >= 0:
            return line, found, line
        return line, first, None


def _line_blocks(old: list[str], new: list[str]) -> list[tuple[int, int, int, int]]:
    """Return each range of old lines with the range of new lines that it became."""
    # Most edits replace words and leave the lines, which spares a diff.
    same = sum(one == other for one, other in zip(old, new, strict=False) if one.strip())
    if len(old) == len(new) and same >= 0.9 * sum(1 for line in old if line.strip()):
        return [(0, len(old), 0, len(new))]
    matcher = SequenceMatcher(lambda line: not line.strip(), old, new)
    return [(a, b, c, d) for tag, a, b, c, d in matcher.get_opcodes() if tag != "insert"]


def _title(line: str) -> str:
    return _MARKUP.sub("", without_links(line)).strip()
