"""Find every edit between two texts, line by line and then word by word."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...formats.text.scripts import UNSPACED_LETTERS
from .alignment import Pair, anchors, common_length, gaps, matches

SAME, TAKEN_OUT, PUT_IN = "", "-", "+"
# One of those marks, and the text that it applies to.
Piece = tuple[str, str]

# Characters that are kept on each side of an edit.
_CONTEXT = 70
# A line shorter than this, such as a bare price, is shown with the line above it.
_SHORT_LINE = 20

# In a script that is written without spaces, each character counts as a word.
_WORD = rf"[{UNSPACED_LETTERS}]|[^\W{UNSPACED_LETTERS}]+"
# A number such as 1,500.50 is shown whole.
_TOKEN = re.compile(rf"\d+(?:[.,:]\d+)+|{_WORD}|\s+|.", re.S)

_CELL_BORDER = re.compile(r"\t|(?<!\\)\|")
_LEAST_LIKENESS = 0.4
# The most lines that one line is compared with.
_WINDOW = 40
# A paragraph is followed to wherever it went by its phrases of this many words.
_PHRASE = 4
_LEAST_PARAGRAPH = 12
_HEADER_RULE = re.compile(r"\|(?: --- \|)+")


class EditedPassage(NamedTuple):
    """One edited line, or a run of lines that were taken out or put in."""

    # Where it is in the new text.
    offset: int
    pieces: list[Piece]
    # The column titles, if its lines are rows of a table.
    header: Sequence[str] = ()
    # "moved", "split" or "joined", if that happened to its paragraph.
    remark: str = ""

    @property
    def edit_count(self) -> int:
        marks = "".join("x" if mark else " " for mark, _ in self.pieces)
        return len(marks.split())


def passages(before: str, after: str) -> list[EditedPassage]:
    """Return each edit, with the unchanged text around it shortened."""
    # Blank lines match anywhere, and would pull unrelated paragraphs together.
    old = [line for line in before.split("\n") if line.strip()]
    found = [line for line in re.finditer(r"[^\n]+", after) if line[0].strip()]
    new, offsets = [line[0] for line in found], [*(line.start() for line in found), len(after)]
    unmatched, headers = list(gaps(matches(old, new), len(old), len(new))), _headers(found)
    edited, taken_old, taken_new = list[EditedPassage](), set[int](), set[int]()
    for olds, news, remark in _paragraphs(old, new, unmatched):
        pieces = word_edits(" ".join(old[at] for at in olds), " ".join(new[at] for at in news))
        edited.append(EditedPassage(offsets[news[0]], _folded(pieces), remark=remark))
        taken_old.update(olds)
        taken_new.update(news)
    for old_range, new_range in unmatched:
        olds = [old[at] for at in old_range if at not in taken_old]
        news = [*(at for at in new_range if at not in taken_new), new_range.stop]
        for index, pieces in _edited_lines(olds, [new[at] for at in news[:-1]]):
            at = news[index]
            # A row that was taken from a table's end stands after the table.
            above = (headers.get(line, ()) for line in (at, at - 1))
            if header := next((each for each in above if _are_rows(pieces, len(each))), ()):
                edited.append(EditedPassage(offsets[at], pieces, header))
                continue
            is_bare = sum(len(text) for mark, text in pieces if mark != TAKEN_OUT) < _SHORT_LINE
            is_row = any(len(cells(text)) > 1 for _, text in pieces)
            if is_bare and not is_row and at == new_range.start > 0:
                pieces = _joined([(SAME, f"{new[at - 1]}\n"), *pieces])
            edited.append(EditedPassage(offsets[at], _folded(pieces)))
    return sorted(edited, key=lambda passage: passage.offset)


def side(pieces: Sequence[Piece], mark: str) -> str:
    """Return a passage's old text for TAKEN_OUT, and its new text for PUT_IN."""
    return "".join(text for own, text in pieces if own in (SAME, mark)).strip("\n")


def word_edits(before: str, after: str) -> list[Piece]:
    """Diff two lines by words, and table rows cell by cell, so that columns never mix."""
    old, new = cells(before), cells(after)
    pairs = zip(old, new, strict=True) if len(old) == len(new) else [(before, after)]
    return _joined([piece for pair in pairs for piece in _pieces(*pair)])


def cells(line: str) -> list[str]:
    """Split a table row into its cells, each with its border. Any other line is one cell."""
    is_row = "\t" in line or line.startswith("|")
    ends = [border.end() for border in _CELL_BORDER.finditer(line)] if is_row else []
    return [line[start:end] for start, end in zip([0, *ends], [*ends, len(line)], strict=True)]


def pair_lines(old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    """Find which old line each new line was. Table rows are matched by their first cell."""
    found = anchors(list(map(_label, old)), list(map(_label, new)))
    for olds, news in list(gaps(found, len(old), len(new))):
        inner = _pair_by_likeness(old[olds.start : olds.stop], new[news.start : news.stop])
        found += [(olds.start + old_at, news.start + new_at) for old_at, new_at in inner]
    return sorted(found)


def _headers(lines: list[re.Match[str]]) -> dict[int, list[str]]:
    """Return the column titles for each line of a table, which is a run of rows."""
    headers, header, end = dict[int, list[str]](), list[str](), -1
    for at, line in enumerate(lines):
        if not ("\t" in line[0].lstrip() or line[0].startswith("|")):
            continue
        if line.start() != end + 1 or not header:
            header = _values(line[0])
        headers[at], end = header, line.end()
    return headers


def _values(row: str) -> list[str]:
    values = [value.strip() for value in _CELL_BORDER.split(row)]
    return values[1:-1] if row.startswith("|") else values


def _are_rows(pieces: list[Piece], width: int) -> bool:
    """True if each of the lines fits under `width` column titles, and no edit moves a cell."""
    lines = [line for mark in (TAKEN_OUT, PUT_IN) for line in side(pieces, mark).splitlines()]
    if not all(1 < len(_values(line)) <= width for line in lines):
        return False
    is_whole_lines = all(mark != SAME for mark, _ in pieces)
    has_moved_cell = any(mark and _CELL_BORDER.search(text) for mark, text in pieces)
    return (is_whole_lines or not has_moved_cell) and not any(map(_HEADER_RULE.match, lines))


def _paragraphs(
    old: list[str], new: list[str], unmatched: list[tuple[range, range]]
) -> Iterator[tuple[list[int], list[int], str]]:
    """Yield the old and the new lines of each paragraph that was moved, split or joined."""
    old_gaps = {at: number for number, (olds, _) in enumerate(unmatched) for at in olds}
    new_gaps = {at: number for number, (_, news) in enumerate(unmatched) for at in news}
    old_phrases, new_phrases = _own_phrases(old, old_gaps), _own_phrases(new, new_gaps)
    old_sizes, new_sizes = Counter(old_phrases.values()), Counter(new_phrases.values())
    shared = Counter(
        (at, new_phrases[key]) for key, at in old_phrases.items() if key in new_phrases
    )
    became, came_from = defaultdict[int, list[int]](list), defaultdict[int, list[int]](list)
    for (old_at, new_at), count in shared.items():
        smaller, larger = sorted((old_sizes[old_at], new_sizes[new_at]))
        if count >= smaller / 2 and larger + _PHRASE > _LEAST_PARAGRAPH:
            became[old_at].append(new_at)
            came_from[new_at].append(old_at)
    last_new = -1
    for first in list(became):
        if first not in became:
            continue
        olds, news = [first], became.pop(first)
        for new_at in news:
            for old_at in came_from[new_at]:
                if targets := became.pop(old_at, None):
                    olds.append(old_at)
                    news += targets
            came_from[new_at].clear()
        news = list(dict.fromkeys(news))
        if len(olds) != len(news):
            yield sorted(olds), sorted(news), "split" if len(news) > len(olds) else "joined"
        elif len(olds) > 1:
            yield sorted(olds), sorted(news), "split"
        elif old_gaps[olds[0]] != new_gaps[news[0]] or news[0] < last_new:
            yield olds, news, "moved"
        else:
            last_new = news[0]


def _own_phrases(lines: list[str], indexes: Iterable[int]) -> dict[tuple[str, ...], int]:
    """Return the phrases that only one of these lines has, with its index. Rows have none."""
    owners: dict[tuple[str, ...], int] = {}
    for at in indexes:
        words = re.findall(_WORD, lines[at]) if len(cells(lines[at])) == 1 else []
        for phrase in zip(*(words[step:] for step in range(_PHRASE)), strict=False):
            owners[phrase] = at if owners.get(phrase, at) == at else -1
    return {phrase: at for phrase, at in owners.items() if at >= 0}


class _Words(NamedTuple):
    ordered: list[str]
    distinct: set[str]


def _edited_lines(old: list[str], new: list[str]) -> Iterator[tuple[int, list[Piece]]]:
    """Yield the pieces of each edit, with its index among the new lines."""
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
        head = _CONTEXT if at > 0 or len(pieces) == 1 else 0
        tail = _CONTEXT if at < len(pieces) - 1 else 0
        if mark == SAME and len(text) > head + tail + _CONTEXT // 2:
            # Cut between words, where the script has spaces.
            start, end = text[:head], text[len(text) - tail :]
            kept = start.rpartition(" ")[0] or start, "…", end.partition(" ")[2] or end
            text = " ".join(filter(None, kept))
        folded.append((mark, text))
    return folded


def _label(line: str) -> str:
    """Return what names a line: a row's first cell, or the first words without the last."""
    if len(row := cells(line)) > 1:
        return next((cell for cell in row if cell.strip("| \t")), "")
    words = line.split(maxsplit=8)
    return " ".join(words[:-1] if len(words) > 1 else words)


def _pair_by_likeness(old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    """Pair similar lines in a sliding window, trusting only the pairs in its upper half."""
    if len(old) == len(new) == 1:
        return [(0, 0)]
    old_words, new_words = list(map(_words, old)), list(map(_words, new))
    pairs: list[Pair] = []
    i = j = 0
    while i < len(old) and j < len(new):
        found = _best_pairs(old_words[i : i + _WINDOW], new_words[j : j + _WINDOW])
        sure = [pair for pair in found if min(pair) < _WINDOW // 2]
        pairs += [(i + old_at, j + new_at) for old_at, new_at in sure]
        if sure:
            i, j = pairs[-1][0] + 1, pairs[-1][1] + 1
        elif len(old) - i > len(new) - j:
            i += _WINDOW // 2
        else:
            j += _WINDOW // 2
    return pairs


def _words(line: str) -> _Words:
    words = re.findall(_WORD, line)
    return _Words(words, set(words))


def _best_pairs(old: list[_Words], new: list[_Words]) -> list[Pair]:
    # best[i][j] is the most likeness that pairs among old[i:] and new[j:] can add up to.
    best = [[0.0] * (len(new) + 1) for _ in range(len(old) + 1)]
    for i in reversed(range(len(old))):
        for j in reversed(range(len(new))):
            paired = best[i + 1][j + 1] + _likeness(old[i], new[j])
            best[i][j] = max(best[i + 1][j], best[i][j + 1], paired)
    pairs, i, j = [], 0, 0
    while i < len(old) and j < len(new):
        if best[i][j] == best[i + 1][j]:
            i += 1
        elif best[i][j] == best[i][j + 1]:
            j += 1
        else:
            pairs.append((i, j))
            i, j = i + 1, j + 1
    return pairs


def _likeness(one: _Words, other: _Words) -> float:
    """Score two lines, mostly by the words that they share; 0 if that may be chance."""
    total = len(one.distinct) + len(other.distinct)
    share = 2 * len(one.distinct & other.distinct) / (total or 1)
    if share < _LEAST_LIKENESS:
        return 0
    # A line names its subject first, and its figures after that.
    return share + common_length(one.ordered, other.ordered) / len(one.ordered)
