"""What a site's owner really changes arrives that night, however much it is."""

from collections import Counter

import pytest

from support.changing import changes, harvest, validated
from support.command import by_path, read_lines, sitesheaf
from support.handbook import NAMES, article, everywhere, handbook, prose
from support.pdf import pdf
from support.server import Reply, page, redirect

MOVED = [f"/new{name}" for name in NAMES]


def templated(wording):
    routes = {name: validated(page(f"Chapter {name[1:]}. {wording}")) for name in NAMES}
    return routes | {"/": handbook()["/"]}


def told():
    return Counter(item["change"] for item in read_lines("out.jsonl"))


CHANGES = {
    "a few deletions": (handbook() | dict.fromkeys(NAMES[:5]), {}, {"removed": 5, "unchanged": 17}),
    "a rewrite": (handbook(edition=2), {}, {"changed": 22}),
    "a move": (handbook(MOVED), {}, {"removed": 21, "new": 21, "unchanged": 1}),
    "a move with redirects, and a rewrite": (
        handbook(MOVED, 2) | {name: redirect(f"/new{name}", 301) for name in NAMES},
        {},
        {"removed": 21, "new": 21, "changed": 1},
    ),
    "an exclude": (handbook(), {"exclude": "/topic-[a-p]"}, {"removed": 16, "unchanged": 6}),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_real_change_arrives(serve, change):
    routes, arguments, expected = CHANGES[change]
    site = serve(handbook())
    harvest(site)
    site.routes = routes
    assert (harvest(site, **arguments).status, told()) == (0, expected)
    again = harvest(site, **arguments)
    assert (again.status, "WARNING" in again.stderr) == (0, False)
    assert set(told()) == {"unchanged"}


@pytest.mark.parametrize("keeps_paths", [True, False], ids=["page by page", "all to the home page"])
def test_a_move_to_a_new_host_arrives(serve, keeps_paths):
    old, new = serve(handbook()), serve(handbook(), host="127.0.0.2")
    harvest(old, private_addresses="allow")
    old.routes = everywhere(lambda seen: redirect(new.url(seen.path if keeps_paths else "/"), 301))
    assert harvest(old, private_addresses="allow").status == 0
    assert told() == {"removed": 21, "new": 21, "changed": 1}
    assert (harvest(old, private_addresses="allow").status, told()) == (0, {"unchanged": 22})


def test_what_our_rules_stop_taking_is_judged_like_any_removal(serve):
    views = {f"{name}?action=print": page(prose((name[-7:], 1))) for name in NAMES}
    site = serve(handbook() | views)
    site.routes["/"] = article("/", 1, *NAMES, *views)
    harvest(site, follow="all")
    held = harvest(site)
    assert (held.status, told()) == (1, {"stale": 21, "unchanged": 22})
    assert "Held back 21 changes" in held.stderr
    assert (harvest(site, accept_changes="true").status, told()) == (
        0,
        {"removed": 21, "unchanged": 22},
    )
    assert (harvest(site).status, told()) == (0, {"unchanged": 22})


def test_since_gives_the_changes_of_the_nights_that_were_missed(serve):
    site = serve(handbook())
    harvest(site)
    site.routes |= {
        NAMES[0]: None,
        NAMES[1]: article(NAMES[1], 2, "/added"),
        "/added": page("Added"),
    }
    harvest(site)
    site.routes |= {NAMES[2]: article(NAMES[2], 2), NAMES[1]: Reply(status=503)}
    harvest(site)

    def since(run):
        found = by_path(sitesheaf("export", "state", "--since", run).items)
        return {
            path: (item["change"], item["run"], item["success"]) for path, item in found.items()
        }

    assert since(1) == {
        NAMES[0]: ("removed", 2, False),
        NAMES[1]: ("changed", 2, True),
        "/added": ("new", 2, True),
        NAMES[2]: ("changed", 3, True),
    }
    assert since(2) == {NAMES[2]: ("changed", 3, True)}
    assert sitesheaf("export", "state", "--since", 3, "-O", "out.jsonl").status == 0
    assert read_lines("out.jsonl") == []
    future = sitesheaf("export", "state", "--since", 4)
    assert future.status == 1
    assert "There is no run 4" in future.stderr


def test_pages_from_one_template_may_be_rewritten_but_not_closed(serve):
    site = serve(templated(prose(1)))
    harvest(site)
    site.routes = templated(prose(2))
    assert (harvest(site).status, told()) == (0, {"changed": 21, "unchanged": 1})
    site.routes |= dict.fromkeys(NAMES, page(prose(2)))
    assert (harvest(site).status, told()) == (1, {"stale": 21, "unchanged": 1})


def test_a_link_that_is_signed_anew_each_night_is_one_unchanged_record(serve):
    def night(signature):
        link = f"/report.pdf?Expires={signature}&Signature=x{signature}"
        site.routes = {"/": page(f'See the <a href="{link}">report</a>'), link: Reply(pdf("Fees"))}
        assert harvest(site, format="markdown").status == 0

    site = serve()
    night(1)
    night(2)
    assert (told(), read_lines("out.jsonl")[1]["url"]) == (
        {"unchanged": 2},
        site.url("/report.pdf"),
    )


def test_a_link_that_moves_to_the_first_unread_post_is_no_change(serve):
    site = serve({"/": page('Forum: <a href="/t">Lunch</a>'), "/t": page("Thread")})
    harvest(site, format="markdown")
    site.routes["/"] = page('Forum: <a href="/t?page=2#c2">Lunch</a>')
    harvest(site, format="markdown")
    assert changes()["/"] == "unchanged"


def test_a_link_that_moves_to_another_numbered_section_is_a_change(serve):
    site = serve({"/": page('See <a href="/t#step-2">the guide</a>'), "/t": page("Guide")})
    harvest(site, format="markdown")
    site.routes["/"] = page('See <a href="/t#step-3">the guide</a>')
    harvest(site, format="markdown")
    assert changes()["/"] == "changed"
