"""Three nights each: a healthy one, a bad one, and the recovery."""

import shutil
from collections import Counter
from pathlib import Path

import pytest

from support.changing import changes, feed, harvest, validated
from support.command import by_path, code, crawl, read_lines, sitesheaf
from support.handbook import (
    NAMES,
    article,
    bot_check,
    everywhere,
    handbook,
    let_days_pass,
    maintenance,
    prose,
    sign_in,
    wall,
)
from support.server import Reply, page, redirect

COOKIES = page("We value your privacy. Accept our cookies to go on reading.", title="Cookies")
PARKED = {f"/offer-{number}": page(prose(number)) for number in range(30)}
PARKED["/"] = page("This domain is for sale. Make us an offer today.", *PARKED)


def texts(items):
    return {item["source"]: item["content"] for item in items}


def corpus():
    return sitesheaf("export", "state").items


NIGHTS = {
    "maintenance": everywhere(validated(maintenance())),
    "bot check": everywhere(bot_check),
    "sign-in page": everywhere(sign_in),
    "blank page": everywhere("<html><body></body></html>"),
    "no body": everywhere(""),
    "to sign-in": wall("/login", sign_in()),
    "to cookie wall": wall("/consent", COOKIES),
    "to home": everywhere(redirect("/")) | {"/": handbook()["/"]},
    "default page": {"/": page("Welcome to nginx! The web server is installed and working.")},
    "half 404": handbook() | dict.fromkeys(NAMES[:10]),
    "parked": PARKED,
    "disallowed": handbook()
    | {"/robots.txt": Reply("User-agent: *\nDisallow: /", type="text/plain")},
    "all 404": {},
    "part closed": handbook() | dict.fromkeys(NAMES[:6], maintenance),
}


@pytest.mark.parametrize("night", NIGHTS)
def test_a_bad_night_costs_nothing(serve, night):
    site = serve(handbook())
    harvest(site)
    before = texts(read_lines("out.jsonl"))
    site.routes = NIGHTS[night]
    Path("out.jsonl").unlink()
    bad = harvest(site)
    assert bad.status == 1
    assert "accept_changes=true" in bad.stderr
    assert texts(read_lines("out.jsonl")) == before
    assert {(item["change"], code(item)) for item in feed().values()} - {("unchanged", None)} == {
        ("stale", "suspect_change")
    }
    site.routes = handbook()
    assert harvest(site).status == 0
    assert Counter(changes().values()) == {"unchanged": 22}
    assert texts(read_lines("out.jsonl")) == before
    assert {seen.status for seen in site.requests if seen.path in NAMES} == {304}


def test_a_domain_that_is_parked_on_another_host_adds_nothing(serve):
    site, parking = serve(handbook()), serve(PARKED, host="127.0.0.2")
    harvest(site, private_addresses="allow")
    before = texts(read_lines("out.jsonl"))
    site.routes = everywhere(redirect(parking.url()))
    assert harvest(site, private_addresses="allow").status == 1
    assert texts(read_lines("out.jsonl")) == before
    site.routes = handbook()
    assert harvest(site, private_addresses="allow").status == 0
    assert Counter(changes().values()) == {"unchanged": 22}


def test_one_site_of_two_is_held_back_and_the_other_goes_through(serve):
    down, well = serve(handbook()), serve(handbook())

    def night():
        done = crawl("harvest", "-O", "out.jsonl", urls=[down.url(), well.url()], state="state")
        found = read_lines("out.jsonl")
        return done.status, Counter(
            (item["source"].startswith(down.origin + "/"), item["change"]) for item in found
        )

    night()
    down.routes = {}
    well.routes |= {NAMES[0]: None, NAMES[1]: article(NAMES[1], 2)}
    others = {(False, "removed"): 1, (False, "changed"): 1, (False, "unchanged"): 20}
    assert night() == (1, {(True, "stale"): 22, **others})
    down.routes = handbook()
    assert night() == (0, {(True, "unchanged"): 22, (False, "unchanged"): 22})


def test_a_firewall_fails_the_run_and_keeps_the_texts(serve):
    site = serve(handbook())
    harvest(site)
    before = texts(read_lines("out.jsonl"))
    site.routes |= dict.fromkeys(NAMES[:18], Reply(status=403))
    done = harvest(site)
    assert done.status == 1
    assert "18 of 22" in done.stderr
    let_days_pass(2.9)
    harvest(site)
    assert texts(read_lines("out.jsonl")) == before
    site.routes = handbook()
    assert (harvest(site).status, Counter(changes().values())) == (0, {"unchanged": 22})


@pytest.mark.parametrize("status", [503, 404])
def test_without_state_a_cached_home_page_does_not_replace_the_feed(serve, status):
    site = serve(handbook())
    crawl("harvest", "-O", "out.jsonl", url=site.url())
    yesterday = Path("out.jsonl").read_text()
    site.routes |= dict.fromkeys(NAMES, Reply(status=status))
    done = crawl("harvest", "-O", "out.jsonl", url=site.url(), retries=0)
    assert (done.status, Path("out.jsonl").read_text()) == (1, yesterday)


@pytest.mark.parametrize("emptied", ["d", "d/share"])
def test_a_folder_that_is_empty_as_if_not_mounted_removes_nothing(emptied):
    Path("d/share").mkdir(parents=True)
    for number in range(22):
        Path("d/share" if number < 3 else "d", f"{number}.txt").write_text(prose(number))
    before = texts(crawl("files", path="d", state="state").items)
    Path(emptied).rename("away")
    Path(emptied).mkdir()
    bad = crawl("files", path="d", state="state")
    assert (bad.status, texts(bad.items)) == (1, before)
    assert {code(item) for item in bad.items if item["change"] == "stale"} == {"suspect_change"}
    shutil.rmtree(emptied)
    Path("away").rename(emptied)
    again = crawl("files", path="d", state="state")
    assert (again.status, {item["change"] for item in again.items}) == (0, {"unchanged"})


@pytest.mark.parametrize(
    ("answer", "change"),
    [(None, "removed"), (redirect("/"), "removed"), (maintenance, "changed")],
    ids=["gone", "sent home", "closed"],
)
def test_a_major_loss_is_accepted_after_three_days(serve, answer, change):
    site = serve(handbook())
    harvest(site)
    site.routes |= dict.fromkeys(NAMES[:10], answer)
    harvest(site)
    let_days_pass(2.9)
    assert harvest(site).status == 1
    let_days_pass(0.2)
    assert harvest(site).status == 0
    assert Counter(changes().values()) == {change: 10, "unchanged": 12}


def test_a_minor_loss_is_held_quietly_until_a_later_day_sees_the_same(serve):
    site = serve(handbook())
    harvest(site)
    site.routes |= dict.fromkeys(NAMES[:3], maintenance) | {NAMES[3]: None}
    held = harvest(site, emit="changes")
    assert (held.status, Counter(changes().values())) == (0, {"stale": 3, "removed": 1})
    assert "Held back 3 changes" in held.stderr
    assert "Nothing was deleted" not in held.stderr
    sitesheaf("report", "state", "-o", "report.html")
    assert "Nothing that was held back was deleted" in Path("report.html").read_text()
    let_days_pass(0.8)
    assert (harvest(site, emit="changes").status, set(changes().values())) == (0, {"stale"})
    let_days_pass(0.1)
    site.routes |= dict.fromkeys(NAMES[:3], COOKIES)
    assert (harvest(site, emit="changes").status, set(changes().values())) == (0, {"stale"})
    assert (harvest(site, emit="changes").status, set(changes().values())) == (0, {"changed"})


@pytest.mark.parametrize("night", ["maintenance", "default page"])
def test_time_accepts_no_loss_of_the_start_page_but_the_user_can(serve, night):
    site = serve(handbook())
    harvest(site)
    before = texts(read_lines("out.jsonl"))
    site.routes = NIGHTS[night]
    harvest(site)
    let_days_pass(40)
    assert (harvest(site).status, texts(read_lines("out.jsonl"))) == (1, before)
    assert harvest(site, accept_changes="true").status == 0
    assert "stale" not in changes().values()
    assert texts(read_lines("out.jsonl")) != before


def test_a_withdrawn_page_is_removed_the_next_day_and_at_once_on_451(serve):
    site = serve(handbook() | {"/login": sign_in()})
    harvest(site)
    answers = [Reply(status=401), Reply(status=403), redirect("/login"), Reply(status=451)]
    site.routes |= dict(zip(NAMES, answers, strict=False))
    assert harvest(site, emit="changes").status == 0
    assert changes() == dict.fromkeys(NAMES[:3], "stale") | {NAMES[3]: "removed"}
    assert code(feed()[NAMES[1]]) == "http_error"
    let_days_pass(0.9)
    assert harvest(site, emit="changes").status == 0
    assert changes() == dict.fromkeys(NAMES[:3], "removed")


def test_a_failing_page_is_removed_after_stale_after(serve):
    site = serve(handbook())
    harvest(site)
    site.routes[NAMES[0]] = Reply(status=500)
    harvest(site)
    let_days_pass(8)
    harvest(site, emit="changes")
    assert changes() == {NAMES[0]: "stale"}
    assert harvest(site, emit="changes", stale_after="7d").status == 0
    assert changes() == {NAMES[0]: "removed"}


def test_another_sites_address_or_folder_given_by_a_slip_changes_nothing(serve):
    site, other = serve(handbook()), serve(PARKED, host="127.0.0.2")
    harvest(site)
    before = texts(read_lines("out.jsonl"))
    done = harvest(other)
    assert (done.status, texts(read_lines("out.jsonl"))) == (1, before)
    assert "covers none of the records" in done.stderr
    assert (harvest(site).status, Counter(changes().values())) == (0, {"unchanged": 22})

    for folder in ("a", "b"):
        Path(folder).mkdir()
        Path(folder, "note.txt").write_text(prose(folder))
    before = texts(crawl("files", path="a", state="drive").items)
    slip = crawl("files", path="b", state="drive")
    assert (slip.status, texts(slip.items)) == (1, before)
    renamed = crawl("files", path=Path("a").rename("c"), state="drive")
    assert (renamed.status, [item["change"] for item in renamed.items]) == (0, ["removed", "new"])


def test_an_include_that_matches_nothing_fails_and_removes_nothing(serve):
    site = serve(handbook())
    harvest(site)
    done = harvest(site, include="/topik-*")
    assert done.status == 1
    assert "`include` matches nothing" in done.stderr
    assert {item["change"] for item in by_path(corpus()).values()} == {"unchanged"}
    assert len(corpus()) == 22


def test_without_a_state_an_include_that_matches_nothing_is_why_the_feed_stays(serve):
    site = serve(handbook())
    crawl("harvest", "-O", "out.jsonl", url=site.url())
    done = crawl("harvest", "-O", "out.jsonl", url=site.url(), include="/topik-*")
    assert done.status == 1
    assert "Nothing was included, so out.jsonl was left as it was" in done.stderr
    assert len(read_lines("out.jsonl")) == 22


def test_a_start_that_redirects_is_judged_with_the_pages_that_it_leads_to(serve):
    names = [f"/en{name}" for name in NAMES]
    site = serve(handbook(names) | {"/en/": article("/", 1, *names), "/": redirect("/en/")})
    harvest(site)
    site.routes = NIGHTS["default page"]
    harvest(site)
    let_days_pass(40)
    assert (harvest(site).status, Counter(changes().values())) == (1, {"stale": 22})


def test_an_error_page_is_held_back_also_where_it_passes_for_a_copy(serve):
    broken = ["/a", "/b", "/ship/log.txt"]
    routes = {path: page(prose(path), title=path) for path in [*broken, "/c", "/d", "/e", "/f"]}
    site = serve(routes | {"/": page("Start", *routes)})
    harvest(site)
    wall = page("We are doing some work on the site and will be back soon.", title="Maintenance")
    site.routes |= dict.fromkeys(broken, wall)
    harvest(site)
    assert {changes()[path] for path in broken} == {"stale"}
