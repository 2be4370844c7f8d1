"""Every edit between two texts, with the unchanged surroundings folded."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .alignment import gaps, matches
from .pairing import WORD, cells, pair_lines

SAME, TAKEN_OUT, PUT_IN = "", "-", "+"
# One of those marks, and the text that it applies to.
Piece = tuple[str, str]

# Characters that are kept on each side of an edit.
_CONTEXT = 70
# A line shorter than this, such as a bare price, is shown with the line above it.
_SHORT_LINE = 20
# A number such as 1,500.50 is shown whole.
_TOKEN = re.compile(rf"\d+(?:[.,:]\d+)+|{WORD}|\s+|.", re.S)


class Passage(NamedTuple):
    """One edited line, or a run of lines that were taken out or put in."""

    # Where it is in the new text.
    offset: int
    pieces: list[Piece]

    @property
    def edit_count(self) -> int:
        marks = "".join("x" if mark else " " for mark, _ in self.pieces)
        return len(marks.split())


def passages(before: str, after: str) -> Iterator[Passage]:
    # Blank lines match anywhere, and would pull unrelated paragraphs together.
    old = [line for line in before.split("\n") if line.strip()]
    found = [line for line in re.finditer(r"[^\n]+", after) if line[0].strip()]
    new, offsets = [line[0] for line in found], [*(line.start() for line in found), len(after)]
    for olds, news in gaps(matches(old, new), len(old), len(new)):
        edited = _edited_lines(old[olds.start : olds.stop], new[news.start : news.stop])
        for at, pieces in edited:
            is_bare = sum(len(text) for mark, text in pieces if mark != TAKEN_OUT) < _SHORT_LINE
            is_row = any(len(cells(text)) > 1 for _, text in pieces)
            if is_bare and not is_row and at == 0 and news.start:
                pieces = _joined([(SAME, f"{new[news.start - 1]}\n"), *pieces])
            yield Passage(offsets[news.start + at], _folded(pieces))


def word_edits(before: str, after: str) -> list[Piece]:
    """Rows are compared cell by cell, so that a figure is never paired with another column's."""
    old, new = cells(before), cells(after)
    pairs = zip(old, new, strict=True) if len(old) == len(new) else [(before, after)]
    return _joined([piece for pair in pairs for piece in _pieces(*pair)])


def _edited_lines(old: list[str], new: list[str]) -> Iterator[tuple[int, list[Piece]]]:
    """Each passage, with its place among the new lines."""
    old_from = new_from = 0
    for old_at, new_at in (*pair_lines(old, new), (len(old), len(new))):
        taken_out, put_in = "\n".join(old[old_from:old_at]), "\n".join(new[new_from:new_at])
        if taken_out or put_in:
            ending = "\n" if taken_out and put_in else ""
            yield new_from, _joined([(TAKEN_OUT, taken_out + ending), (PUT_IN, put_in)])
        if old_at < len(old) and old[old_at] != new[new_at]:
            yield new_at, word_edits(old[old_at], new[new_at])
        old_from, new_from = old_at + 1, new_at + 1


def _pieces(before: str, after: str) -> Iterator[Piece]:
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    edits: list[tuple[range, range]] = []
    for olds, news in gaps(matches(old, new), len(old), len(new)):
        # Two edits with only a space between them read better as one.
        if edits and old[edits[-1][0].stop : olds.start] == [" "]:
            last_olds, last_news = edits.pop()
            olds, news = range(last_olds.start, olds.stop), range(last_news.start, news.stop)
        edits.append((olds, news))
    shown = 0
    for olds, news in edits:
        yield SAME, "".join(new[shown : news.start])
        yield TAKEN_OUT, "".join(old[olds.start : olds.stop])
        yield PUT_IN, "".join(new[news.start : news.stop])
        shown = news.stop
    yield SAME, "".join(new[shown:])


def _joined(pieces: list[Piece]) -> list[Piece]:
    joined: list[Piece] = []
    for mark, text in pieces:
        if joined and joined[-1][0] == mark:
            joined[-1] = mark, joined[-1][1] + text
        elif text:
            joined.append((mark, text))
    return joined


def _folded(pieces: list[Piece]) -> list[Piece]:
    folded = []
    for at, (mark, text) in enumerate(pieces):
        head = _CONTEXT if at > 0 else 0
        tail = _CONTEXT if at < len(pieces) - 1 else 0
        if mark == SAME and len(text) > head + tail + _CONTEXT // 2:
            # Cut between words, where the script has spaces.
            start, end = text[:head], text[len(text) - tail :]
            kept = start.rpartition(" ")[0] or start, "…", end.partition(" ")[2] or end
            text = " ".join(filter(None, kept))
        folded.append((mark, text))
    return folded
