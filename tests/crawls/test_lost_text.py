"""Nights on which pages still answer but have lost their text, and sites whose pages turn over."""

from collections import Counter

import pytest

from support.changing import changes, feed, harvest
from support.handbook import let_days_pass, prose
from support.journal import ARTICLES, EXPIRIES, SPOILERS, database_error, front, journal, whole
from support.server import page


def texts():
    return {path: item["content"] for path, item in feed().items() if item["content"]}


@pytest.mark.parametrize("spoil", SPOILERS)
def test_a_night_that_loses_text_costs_nothing(serve, spoil):
    site = serve(journal())
    harvest(site)
    before = texts()
    site.routes |= {path: spoil(path) for path in ARTICLES}
    assert (harvest(site).status, texts()) == (1, before)
    site.routes = journal()
    assert (harvest(site).status, texts()) == (0, before)
    assert set(changes().values()) == {"unchanged"}


def test_pages_that_differ_only_in_a_path_are_held_when_they_become_one_error(serve):
    names = "users teams keys jobs logs tags files notes plans roles".split()
    routes = {f"/{name}": page(f"GET /v1/{name} returns a list.") for name in names}
    site = serve(routes | {"/": page("Reference", *routes)})
    harvest(site)
    site.routes |= dict.fromkeys(routes, page("Something went wrong on our side. Try again."))
    assert (harvest(site).status, Counter(changes().values())["stale"]) == (1, 10)


def test_a_new_page_arrives_on_a_bad_night_if_it_has_text_of_its_own(serve):
    site = serve(journal())
    harvest(site)
    site.routes = journal([*ARTICLES, "/articles/fresh", "/articles/spoilt"])
    site.routes |= {path: database_error(path) for path in [*ARTICLES, "/articles/spoilt"]}
    assert harvest(site).status == 1
    assert (changes()["/articles/fresh"], "/articles/spoilt" in changes()) == ("new", False)


def test_a_much_shorter_rewrite_of_every_page_arrives(serve):
    site = serve(journal())
    harvest(site)
    site.routes |= {path: page(prose(path, 50), title=path) for path in ARTICLES}
    assert (harvest(site).status, Counter(changes().values())["changed"]) == (0, 20)


@pytest.mark.parametrize("expiry", EXPIRIES)
@pytest.mark.parametrize("turnover", [3, 14, 20])
def test_a_job_board_has_every_live_page_and_none_that_expired_before(serve, turnover, expiry):
    site, live = serve(), []
    for week in range(4):
        before, live = live, [f"/jobs/{number + week * turnover}" for number in range(20)]
        site.routes |= {path: EXPIRIES[expiry](path) for path in before}
        site.routes |= {path: whole(path) for path in live} | {"/": front(live, "Open positions")}
        assert harvest(site).status == 0
        assert {"/", *live} <= texts().keys() <= {"/", *live, *before}
        assert all(feed()[path]["success"] for path in ["/", *live])
        let_days_pass(1)
