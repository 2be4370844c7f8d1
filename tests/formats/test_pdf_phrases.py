"""Words join into phrases. Each test has a case on either side of one tolerance."""

import pytest

from sitesheaf.formats.layout.phrases import phrases_of
from sitesheaf.formats.layout.sheet import ASCENT, Font, Rule, Word
from sitesheaf.formats.model import SUBSCRIPT, SUPERSCRIPT


def word(text, left, baseline=100.0, size=10, width=20):
    top = baseline - ASCENT * size
    return Word(left, left + width, top, top + size, text, Font(size))


def texts(*words, rules=()):
    return [phrase.text for phrase in phrases_of(list(words), list(rules))]


def spaced(names, gaps):
    lefts = [20 * index + sum(gaps[:index]) for index in range(len(names))]
    return map(word, names, lefts)


@pytest.mark.parametrize(("gaps", "count"), [([9, 9], 1), ([10, 9], 1), ([13, 9], 3)])
def test_evenly_stretched_spaces_do_not_end_a_phrase(gaps, count):
    assert len(texts(*spaced(["one", "two", "three"], gaps))) == count


@pytest.mark.parametrize(
    ("count", "step", "is_joined"), [(3, 12, True), (3, 20, False), (9, 12, False)]
)
def test_a_narrow_justified_line_has_the_ends_of_the_next(count, step, is_joined):
    line = spaced(["Word"] * count, [40] * count)
    below = word("below", 0, 100 + step, width=60 * count - 40)
    assert (len(texts(*line, below)) == 2) == is_joined


@pytest.mark.parametrize(("gap", "expected"), [(0, "onetwo"), (3, "one two"), (6, "one")])
def test_a_word_that_is_drawn_later_joins_its_line(gap, expected):
    assert texts(word("one", 0), word("far", 0, 200), word("two", 20 + gap))[0] == expected


@pytest.mark.parametrize(("overlap", "count"), [(1, 1), (3, 2)])
def test_words_that_overlap_are_in_two_cells(overlap, count):
    assert len(texts(word("one", 0), word("two", 20 - overlap))) == count


@pytest.mark.parametrize(("top", "count"), [(94, 2), (96, 1)])
def test_a_rule_parts_the_words_whose_height_it_spans(top, count):
    assert len(texts(word("one", 0), word("two", 24), rules=[Rule(22, top, 110)])) == count


@pytest.mark.parametrize(("gap", "expected"), [(2, "There"), (20, "T")])
def test_a_drop_cap_joins_the_word_beside_it(gap, expected):
    found = phrases_of([word("T", 0, 124, 40), word("here", 20 + gap)], [])[0]
    assert (found.text, found.size) == (expected, 10 if gap < 15 else 40)


@pytest.mark.parametrize(
    ("gap", "rise", "script"),
    [(0, 2, SUPERSCRIPT), (0, 6.5, SUPERSCRIPT), (0, -1, SUBSCRIPT), (0, 1, 0), (7, 3, 0)],
)
def test_a_small_word_off_the_baseline_is_a_script(gap, rise, script):
    small = word("2", 20 + gap, 100 - rise, 7, 4)
    assert len(texts(word("metre", 0), small)) == 1
    assert small.script == script


@pytest.mark.parametrize(("mark", "script"), [("12", SUPERSCRIPT), ("small", 0)])
def test_only_a_short_mark_is_raised_at_the_start_of_a_line(mark, script):
    first = word(mark, 0, 97, 7)
    texts(first, word("Note", 21))
    assert first.script == script


@pytest.mark.parametrize(
    ("drop", "size", "count"), [(3, 10, 1), (6, 10, 2), (0, 20, 1), (0, 30, 2)]
)
def test_the_words_of_a_line_are_level_and_alike(drop, size, count):
    assert len(texts(word("one", 0), word("two", 23, 100 + drop, size))) == count


@pytest.mark.parametrize(("dots", "expected"), [(4, ["Fees .... 12"]), (5, ["Fees", "12"])])
def test_a_row_of_dots_ends_a_phrase(dots, expected):
    assert texts(*spaced(["Fees", "." * dots, "12"], [3, 3])) == expected
