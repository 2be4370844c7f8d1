"""Put right the words that were drawn over a line later: copies, and signs that fill its holes."""

from itertools import pairwise

from . import tolerances as tol
from .sheet import Word


def as_seen(words: list[Word]) -> list[Word]:
    """Return the words with each copy left out, and each late sign in its place.

    Fake bold draws "45" twice. Some programs draw "1 9", and the point of "1.9" afterwards.
    """
    crowded = _crowded_rows(words)
    order = {word: index for index, word in enumerate(words)} if crowded else {}
    copies: set[Word] = set()
    # By the word that it follows.
    late: dict[Word, Word] = {}
    for row in crowded:
        kept: list[Word] = []
        for word in sorted(row, key=lambda word: word.left):
            if kept and _is_copy(kept[-1], word):
                kept[-1], copy = sorted((kept[-1], word), key=order.__getitem__)
                copies.add(copy)
            else:
                kept.append(word)
        for before, word, after in zip(kept, kept[1:], kept[2:], strict=False):
            if order[before] < order[after] < order[word] and _fills(before, word, after):
                late[before] = word
                for first, second in pairwise((before, word, after)):
                    second.is_attached = second.left - first.right < tol.TOUCHING * word.font.size
    if not copies and not late:
        return words
    moved = copies.union(late.values())
    placed: list[Word] = []
    for last, word in zip([None, *words], words, strict=False):
        if word not in moved:
            if last in moved and placed:
                gap = abs(word.left - placed[-1].right)
                word.is_attached = gap < tol.TOUCHING * word.font.size and word.is_level_with(
                    placed[-1]
                )
            placed.append(word)
            while placed[-1] in late:
                placed.append(late[placed[-1]])
    return placed


def _crowded_rows(words: list[Word]) -> list[list[Word]]:
    """Return the words of each baseline on which one stretch of drawing overlaps another."""
    stretches: list[list[Word]] = []
    last = None
    for word in words:
        if last and word.bottom == last.bottom and 2 * word.left > last.left + last.right:
            stretches[-1].append(word)
        else:
            stretches.append([word])
        last = word
    rows: list[list[list[Word]]] = []
    level = float("-inf")
    for stretch in sorted(stretches, key=lambda stretch: stretch[0].baseline):
        first = stretch[0]
        if first.baseline - level > tol.COINCIDENT * first.font.size:
            rows.append([])
            level = first.baseline
        rows[-1].append(stretch)
    return [
        [word for stretch in row for word in stretch]
        for row in rows
        if row[1:]
        and any(
            second[0].left < first[-1].right - tol.TOUCHING * second[0].font.size
            for first, second in pairwise(sorted(row, key=lambda stretch: stretch[0].left))
        )
    ]


def _is_copy(first: Word, second: Word) -> bool:
    near = tol.COINCIDENT * first.font.size
    return (
        first.text == second.text
        and second.left - first.left < near
        and abs(second.right - first.right) < near
        and first.font.is_invisible == second.font.is_invisible
    )


def _fills(before: Word, word: Word, after: Word) -> bool:
    """True if the word lies in a hole that is too narrow to end a phrase."""
    size = word.font.size
    overlap = max(before.right - word.left, word.right - after.left)
    return overlap < tol.TOUCHING * size and after.left - before.right < tol.WIDE_GAP * size
