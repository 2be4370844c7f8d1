"""Join words into phrases: stretches of one printed line with no wide gap in them.

Words are first grouped by baseline. Superscripts are marked, spaced-out letters are closed up, and
Hebrew and Arabic are put in reading order. Then each line is split at gaps, leaders and rules.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median_low
from string import ascii_lowercase

from ..model import SUBSCRIPT, SUPERSCRIPT
from . import tolerances as tol
from .direction import in_direction, runs_leftwards
from .geometry import Box, gap_between, level_rows
from .sheet import Rule, Word, length_of
from .wording import BULLETS, is_marker, is_right_to_left

_LEADER = re.compile(r"[.·…]{4,}")

# After a drop cap "I", these are words of their own: "I am", but "It".
_WORDS_AFTER_I = {"am", "was", "have", "had", "do", "did", "can", "will", "would", "think"}


@dataclass(slots=True, eq=False)
class Phrase(Box):
    words: list[Word]
    text: str
    size: float
    # Its index in the order of drawing.
    order: int
    # Dots lead from it to the next phrase.
    has_leader: bool = False


def phrase_of(words: list[Word], order: int, has_leader: bool = False) -> Phrase:
    main = words[0]
    left, right, text = main.left, main.right, main.text
    if len(words) > 1:
        text = "".join([word.text if word.is_attached else " " + word.text for word in words])
        left, right = min([word.left for word in words]), max([word.right for word in words])
        if main.top != words[-1].top or main.top != words[len(words) // 2].top:
            main = max(words, key=lambda word: 0 if word.script else len(word.text))
    size = main.font.size
    return Phrase(left, right, main.top, main.bottom, words, text.lstrip(), size, order, has_leader)


def is_bold(phrases: Iterable[Phrase]) -> bool:
    """True if each starts in bold type."""
    return all(phrase.words[0].font.is_bold for phrase in phrases)


def cut(phrase: Phrase, is_between: Callable[[Word, Word], bool]) -> list[Phrase]:
    """Split the phrase wherever `is_between` is true of a word and the next."""
    groups = [phrase.words[:1]]
    for before, word in pairwise(phrase.words):
        if is_between(before, word):
            groups.append([])
        groups[-1].append(word)
    return [phrase_of(group, phrase.order) for group in groups] if groups[1:] else [phrase]


def phrases_of(words: list[Word], vertical_rules: list[Rule]) -> list[Phrase]:
    """Return the phrases that the words form, in the order of drawing."""
    phrases: list[Phrase] = []
    for line in _drawn_lines(words):
        _mark_scripts(line)
        text = "".join([word.text for word in line])
        if len(text) < 2 * len(line) and _is_in_single_letters(line):
            _close_up_letters(line)
        is_mixed = is_right_to_left(text)
        is_leftwards = is_mixed and runs_leftwards(line)
        if is_mixed:
            line.sort(key=lambda word: word.left, reverse=is_leftwards)
        groups = _between_leaders(line) if _LEADER.search(text) else [(line, False)]
        for group, has_leader in groups:
            pieces = [group] if _is_justified(group) else _split_at_gaps(group)
            for piece in pieces:
                own = in_direction(piece, is_leftwards) if is_mixed else piece
                phrases.append(phrase_of(own, len(phrases), has_leader and piece is pieces[-1]))
    phrases = _with_strays_joined(_with_stretched_joined(phrases))
    return [piece for phrase in phrases for piece in _split_at_rules(phrase, vertical_rules)]


def _between_leaders(words: list[Word]) -> list[tuple[list[Word], bool]]:
    """Split the words at rows of dots. Return each group, and whether dots follow it."""
    if words[0].font.is_monospaced:
        return [(words, False)]
    groups: list[tuple[list[Word], bool]] = [([], False)]
    for is_dots, run in groupby(words, lambda word: not word.text.strip(".·…")):
        run = list(run)
        if is_dots and length_of(run) >= tol.SHORTEST_LEADER:
            for word in groups[-1][0][-1:]:
                word.text = word.text.removesuffix(".")
            groups[-1:] = [(groups[-1][0], True), ([], False)]
        else:
            groups[-1][0].extend(run)
    return [group for group in groups if group[0]]


def _is_justified(words: list[Word]) -> bool:
    """True if the spaces of running text were all stretched alike to fill the line."""
    if len(words) < 3 or words[0].font.is_monospaced:
        return False
    size = words[0].font.size
    if not tol.STRETCHED_SPACE * size < gap_between(words[-2], words[-1]) < tol.WIDEST_SPACE * size:
        return False
    gaps = [gap_between(before, word) for before, word in pairwise(words) if not word.is_attached]
    is_even = len(gaps) > 1 and max(gaps) - min(gaps) < tol.EVEN_SPACES * size
    return is_even and sum(word.text[0].islower() for word in words) >= len(words) / 2


def _split_at_gaps(words: list[Word]) -> list[list[Word]]:
    groups = [words[:1]]
    left, right = words[0].left, words[0].right
    for word in words[1:]:
        gap = word.left - right if word.left > left else left - word.right
        is_near = 0 <= gap < tol.WIDE_GAP * word.font.size or _is_same_phrase(groups[-1], word, gap)
        if is_near and not groups[-1][-1].ends_cell:
            groups[-1].append(word)
            # This runs for every word, and `min` and `max` are slower.
            left = word.left if word.left < left else left
            right = word.right if word.right > right else right
        else:
            groups.append([word])
            left, right = word.left, word.right
    return groups


def _is_same_phrase(words: list[Word], word: Word, gap: float) -> bool:
    last = words[-1]
    size = max(last.font.size, word.font.size)
    if len(words) == 1 and last.text in BULLETS:
        return gap < tol.WIDEST_SPACE * size
    if gap < -tol.CELL_OVERLAP:
        # Words that overlap and are not attached belong to two cells, of which one overflows.
        is_bound = word.is_attached or word.script or last.script
        return bool(is_bound or is_right_to_left(last.text + word.text) or word.left < last.left)
    is_monospaced = last.font.is_monospaced or word.font.is_monospaced
    return gap < (tol.WIDE_MONOSPACED_GAP if is_monospaced else tol.WIDE_GAP) * size


def _with_stretched_joined(phrases: list[Phrase]) -> list[Phrase]:
    """Rejoin a narrow justified line: it has wide spaces, but the same ends as the next line."""
    joined: list[Phrase] = []
    start = 0
    while start < len(phrases):
        end = _stretched_end(phrases, start, joined[-1:])
        words = [word for phrase in phrases[start:end] for word in phrase.words]
        joined.append(phrase_of(words, phrases[start].order) if end > start + 1 else phrases[start])
        start = end
    return joined


def _stretched_end(phrases: list[Phrase], start: int, above: list[Phrase]) -> int:
    first = phrases[start]
    for end in range(start + 1, min(start + tol.MOST_STRETCHED_WORDS, len(phrases))):
        last = phrases[end]
        if last.bottom != first.bottom or not last.text[0].isalpha() or len(last.words) > 1:
            break
        if any(
            abs(other.left - first.left) < tol.JUSTIFIED_EDGE
            and abs(other.right - last.right) < tol.JUSTIFIED_EDGE
            and abs(other.bottom - first.bottom) < tol.NEXT_LINE * first.size
            for other in above + phrases[end + 1 : end + 2]
        ):
            return end + 1
    return start + 1


def _with_strays_joined(phrases: list[Phrase]) -> list[Phrase]:
    """Rejoin a bullet, or words in another font, that were drawn apart from their line."""
    joined: list[Phrase] = []
    for row in level_rows(phrases):
        groups = [row[:1]]
        for before, phrase in pairwise(row):
            if _belong_together(before, phrase):
                phrase.words[0].is_attached = (
                    phrase.left - before.right < tol.TOUCHING * phrase.size
                )
                groups[-1].append(phrase)
            else:
                groups.append([phrase])
        joined += [group[0] if len(group) == 1 else _joined(group) for group in groups]
    return sorted(joined, key=lambda phrase: phrase.order)


def _belong_together(before: Phrase, phrase: Phrase) -> bool:
    gap = (phrase.left - before.right) / phrase.size
    if before.has_leader or phrase.order == before.order + 1:
        return False
    is_item_number = is_marker(before.text) and phrase.text[0].isalpha()
    if before.text in BULLETS or (is_item_number and not before.text.isdecimal()):
        return 0 < gap < tol.WIDEST_SPACE and not is_marker(phrase.text)
    return (
        -tol.TOUCHING < gap < tol.STRAY_GAP
        and 1 / tol.SIZE_SPREAD < before.size / phrase.size < tol.SIZE_SPREAD
    )


def _joined(phrases: list[Phrase]) -> Phrase:
    words = [word for phrase in phrases for word in phrase.words]
    _mark_scripts(words)
    order = max(phrases, key=lambda phrase: len(phrase.text)).order
    if any(is_right_to_left(phrase.text) for phrase in phrases):
        words = in_direction(words, runs_leftwards(words))
    return phrase_of(words, order, phrases[-1].has_leader)


def _split_at_rules(phrase: Phrase, rules: list[Rule]) -> list[Phrase]:
    if not rules or len(phrase.words) == 1:
        return [phrase]
    first = bisect_right(rules, phrase.left, key=lambda rule: rule.at)
    last = bisect_left(rules, phrase.right, key=lambda rule: rule.at)
    core = phrase.grown(-tol.WALL_SHORTFALL * phrase.size)
    walls = [at for at, start, end in rules[first:last] if start < core.top and end > core.bottom]

    def has_wall(before: Word, word: Word) -> bool:
        first, second = sorted((before, word), key=lambda word: word.left)
        return any(
            first.right - tol.CELL_OVERLAP < wall < second.left + tol.CELL_OVERLAP for wall in walls
        )

    return cut(phrase, has_wall) if walls else [phrase]


def _drawn_lines(words: list[Word]) -> list[list[Word]]:
    lines: list[list[Word]] = []
    main = last = None
    for word in words:
        if last and last is main and word.bottom == last.bottom and word.left > last.left:
            lines[-1].append(word)
            main = last = word
            continue
        if last and len(lines[-1]) == 1 and _is_drop_cap(last, word):
            last.font, last.top, last.bottom = word.font, word.top, word.bottom
            word.is_attached |= last.text != "A" and word.text not in _WORDS_AFTER_I
        if main and _follows(word, lines[-1], main):
            lines[-1].append(word)
            if word.font.size >= tol.FULL_SIZE * main.font.size:
                main = word
        else:
            lines.append([word])
            main = word
        last = word
    return lines


def _is_drop_cap(letter: Word, word: Word) -> bool:
    return (
        len(letter.text) == 1
        and letter.text.isupper()
        and letter.font.size > tol.SIZE_SPREAD * word.font.size
        and word.text[0].isalpha()
        and word.bottom < letter.bottom - word.font.size
        and letter.top - word.font.size < word.top
        and abs(word.left - letter.right) < tol.DROP_CAP_GAP * word.font.size
    )


def _follows(word: Word, line: list[Word], main: Word) -> bool:
    """True if `word` continues the line. `main` is the line's latest word at full size."""
    if word.bottom != main.bottom:
        shared = min(word.bottom, main.bottom) - max(word.top, main.top)
        smaller, larger = sorted((word.font.size, main.font.size))
        if (
            shared
            < (tol.SCRIPT_OVERLAP if smaller < tol.SCRIPT_SIZE * larger else tol.WORD_OVERLAP)
            * smaller
        ):
            return False
        if larger > tol.WORD_SIZE_SPREAD * smaller and not word.is_attached:
            return False
    if word.left > line[-1].left - word.font.size:
        return True
    return any(is_right_to_left(own.text) for own in (word, *line))


def _mark_scripts(line: list[Word]) -> None:
    if len({word.bottom for word in line}) == 1:
        return
    base = line[0]
    if len(line[0].text) <= tol.LONGEST_NOTE_MARK and line[0].font.size < line[1].font.size:
        base = line[1]
    for word in line:
        size = base.font.size
        rise = (base.baseline - word.baseline) / size
        is_near = gap_between(base, word) < tol.SCRIPT_GAP * size
        if (
            word.font.size < tol.SCRIPT_SIZE * size
            and is_near
            and not -tol.LEAST_DROP <= rise <= tol.LEAST_RISE
        ):
            word.script = SUPERSCRIPT if rise > 0 else SUBSCRIPT
            right = max(base.right, word.right)
            base = Word(base.left, right, base.top, base.bottom, "", base.font)
        else:
            base = word


def _is_in_single_letters(line: list[Word]) -> bool:
    """True if most words are one character. Kerned pairs, such as "Ve", stay together."""
    if any(word.font.is_mathematical for word in line):
        return False
    singles = sum([len(word.text) == 1 for word in line])
    return singles >= tol.FEWEST_SPACED_LETTERS and singles > len(line) / 2


def _close_up_letters(line: list[Word]) -> None:
    """Attach the letters of a spaced-out  T I T L E , except at its wider gaps."""
    text = "".join([word.text for word in line])
    cased = sum([letter.lower() != letter.upper() for letter in text])
    if cased < tol.SPACED_LETTERS * len(text) or text.lower() in ascii_lowercase:
        return
    gaps = [gap_between(before, word) / word.font.size for before, word in pairwise(line)]
    usual = median_low(gaps)
    if 0 < usual < tol.WIDEST_TRACKING:
        for word, gap in zip(line[1:], gaps, strict=True):
            word.is_attached = gap < usual + tol.TOUCHING
