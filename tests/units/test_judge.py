"""The judge on made-up findings, in several scripts and at its thresholds."""

from time import process_time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesheaf.corpus.judge.comparison import Comparison, Finding
from sitesheaf.corpus.judge.judging import judge
from sitesheaf.corpus.judge.losses import TextComparer
from sitesheaf.corpus.judge.verdict import JudgeOptions
from sitesheaf.corpus.store.observations import Absence, Hold, Severity
from sitesheaf.corpus.store.texts import Opening
from support.handbook import prose


def held(nights):
    """`nights` has each page's text before and after, or None where it is gone."""
    texts, found = [Opening("", "")], [Comparison("/", "site", Finding.SAME, True, before=0)]
    for number, (before, after) in enumerate(nights):
        texts += [Opening("", before), Opening("", after or "")]
        ids = {"before": len(texts) - 2, "after": len(texts) - 1}
        if after is None:
            terms = {"finding": Finding.GONE, "absence": Absence.GONE, "after": None}
        else:
            terms = {"finding": Finding.SAME if after == before else Finding.EDITED}
        found.append(Comparison(f"/{number}", "site", url=f"/{number}", **ids | terms))
    return len(
        judge(found, TextComparer(lambda id, _: texts[id]), JudgeOptions(now=0, stale_after=1)).held
    )


@given(st.integers(1, 60), st.integers(0, 60))
def test_removals_are_held_from_a_quarter_and_five(kept, gone):
    nights = [(prose(n), prose(n)) for n in range(kept)] + [(prose(-n), None) for n in range(gone)]
    is_mass = gone >= 5 and gone > (kept + gone + 1) / 4
    assert held(nights) == (gone if is_mass else 0)


@pytest.mark.parametrize(
    "notice",
    [
        "网站正在维护中，请稍后再试。给您带来不便，敬请谅解。请求编号 {n}4f7a9c",
        "Сайт временно недоступен. Время: 02:3{n}:11",
        "Access to /page/{n}?from=list was denied. Reference {n}8.3c1f.17",
        "We are sorry, but the service is down for planned work tonight. You are visitor {n}.",
        "",
    ],
)
@pytest.mark.parametrize(("count", "expected"), [(2, 0), (3, 3)])
def test_three_pages_that_come_to_say_the_same_are_held(notice, count, expected):
    assert held([(prose(n), notice.format(n=n)) for n in range(count)]) == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("High water 04:1{n}, low water 10:2{n}", "High water 05:0{n}, low water 11:1{n}"),
        ("Mug {n} costs 10 euros", "Mug {n} costs 12 euros"),
        (
            "Old text of page {n}, as first written",
            "Page {n} was rewritten from top to bottom today",
        ),
        (prose(1) + " Part {n}.", prose(1) + " Part {n}. A new footer."),
        ("The same on every page", "Something else on every page"),
    ],
)
def test_like_edits_of_like_pages_go_through(before, after):
    assert held([(before.format(n=n), after.format(n=n)) for n in range(9)]) == 0


@pytest.mark.parametrize(
    ("read", "broken", "is_down"), [(1, 21, True), (1, 4, False), (242, 836, False)]
)
def test_without_state_broken_links_fail_a_run_only_if_little_else_is_left(read, broken, is_down):
    gone = {"error": {"code": "http_error", "message": "404"}, "status": 404}
    found = [Comparison(f"/{n}", "site", Finding.ADDED, is_start=n == 0) for n in range(read)]
    found += [Comparison(f"/x{n}", "site", Finding.FAILED, **gone) for n in range(broken)]
    terms = JudgeOptions(now=0, stale_after=1, has_state=False, has_corpus=False)
    verdict = judge(found, TextComparer(lambda *_: Opening("", "")), terms)
    assert (bool(verdict.alarms), verdict.is_mostly_failed) == (is_down, is_down)


def test_pages_that_lose_most_of_their_text_are_held_also_if_they_shared_it():
    assert held([(f"{prose(n)}\n{prose('terms', 100)}", prose(n)) for n in range(9)]) == 9


def test_pages_that_keep_only_their_first_paragraph_are_held():
    assert held([(f"{prose(n)}\n{prose(-n, 100)}", prose(n)) for n in range(1, 10)]) == 9


def test_a_short_page_that_breaks_off_above_an_error_is_held():
    error = "Fatal error: Call to undefined function related_posts() in the theme's template"
    # The lost half repeats the words of the first, as prose does.
    texts = [f"{prose(n, 20)}\n{' '.join(reversed(prose(n, 20).split()))}" for n in range(9)]
    assert held([(text, f"{text[:170]}\n{error}") for text in texts]) == 9


def test_the_time_to_judge_grows_evenly_with_the_start_pages():
    def seconds(count):
        texts = [Opening("", "Closed today"), *(Opening("", prose(n, 9)) for n in range(count))]
        found = [
            Comparison(f"/{n}", "site", Finding.EDITED, is_start=True, before=n + 2, after=1)
            for n in range(count)
        ]
        comparer, began = TextComparer(lambda id, _: texts[id - 1]), process_time()
        assert len(judge(found, comparer, JudgeOptions(now=0, stale_after=1)).held) == count
        return process_time() - began

    assert seconds(4000) < 25 * seconds(400)


@pytest.mark.parametrize(
    ("others", "days", "is_removed"), [(7, 1, False), (7, 3, True), (0, 40, False)]
)
def test_a_withdrawn_start_url_among_others_is_removed_after_three_days(others, days, is_removed):
    found = [Comparison(f"/{n}", "site", Finding.SAME, True, before=1) for n in range(others)]
    refusal = {"error": {"code": "http_error", "message": "403"}, "status": 403}
    earlier = {"held_since": 1, "hold": Hold(Severity.MAJOR, "FAILED"), "is_withdrawn": True}
    found.append(Comparison("/x", "site", Finding.FAILED, True, before=2, **refusal, **earlier))
    options = JudgeOptions(now=1 + days * 86_400, stale_after=1)
    verdict = judge(found, TextComparer(lambda *_: Opening("", "")), options)
    assert ("/x" in verdict.expired, "/x" in verdict.held) == (is_removed, not is_removed)
