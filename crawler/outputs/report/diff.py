"""What changed in a text, short enough to read."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice
from os.path import commonprefix

# A piece is marked "-" if it was taken out, "+" if it was put in, and "" if it is context.
Passage = list[tuple[str, str]]

_MOST_PASSAGES = 12
_CONTEXT = 80
_LONGEST_PIECE = 600
# difflib's time grows with the square of these.
_MOST_LINES = 3000
_MOST_WORDS = 400


def passages(before: str, after: str) -> list[Passage]:
    found = list(islice(_passages(before.splitlines(), after.splitlines()), _MOST_PASSAGES + 1))
    return [*found[:-1], [("", "… and more")]] if len(found) > _MOST_PASSAGES else found


def _passages(old: list[str], new: list[str]) -> Iterator[Passage]:
    for tag, removed, added in _differences(old, new, _MOST_LINES):
        if tag != "equal" and "".join(removed + added).strip():
            words = (re.findall(r"\s+|\w+|\W", "\n".join(lines)) for lines in (removed, added))
            yield list(_pieces(*words))


def _pieces(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    for tag, removed, added in _differences(old, new, _MOST_WORDS):
        if tag == "equal":
            yield "", _shortened("".join(added), 2 * _CONTEXT)
        else:
            yield from (("-", _shortened("".join(removed), _LONGEST_PIECE)),) * bool(removed)
            yield from (("+", _shortened("".join(added), _LONGEST_PIECE)),) * bool(added)


def _differences(
    old: list[str], new: list[str], most: int
) -> Iterator[tuple[str, list[str], list[str]]]:
    start = len(commonprefix([old, new]))  # noqa: RUF071 - these are not paths
    end = len(commonprefix([old[start:][::-1], new[start:][::-1]]))  # noqa: RUF071
    head, tail = old[:start], old[len(old) - end :]
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    yield "equal", head, head
    if max(len(old), len(new)) > most:
        yield "replace", old, new
    else:
        for tag, *edges in SequenceMatcher(None, old, new).get_opcodes():
            yield tag, old[edges[0] : edges[1]], new[edges[2] : edges[3]]
    yield "equal", tail, tail


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 2]} … {text[-most // 2 :]}"
