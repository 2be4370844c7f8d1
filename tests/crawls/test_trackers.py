"""On a tracker or a forum, time passing is no change, and whatever someone does is one."""

import pytest

from support.changing import changes, harvest
from support.handbook import prose
from support.server import titled
from support.trackers import issue, post, thread

TOPICS = ["Crane stops", "Gate jams", "Pump leaks", "Lamp flickers", "Buoy drifts", "Rope frays"]


def tracker(age, closed=(), depth="9m"):
    routes = {}
    for number, topic in enumerate(TOPICS):
        posts = [
            post("ann", age, f"{topic} since the storm, as the early shift has told us."),
            post(
                "bob",
                age,
                f"It is {depth if number == 0 else '4m'} deep where the {topic.lower()}.",
            ),
        ]
        state = "Closed" if number in closed else "Open"
        routes[f"/issues/{number}"] = issue(number, topic, state, age, *posts)
        talk = (post(name, age, prose(f"{name} {topic}")) for name in ("cy", "di"))
        routes[f"/topic/{number}"] = thread(f"Why the {topic}", *talk)
    return routes | {"/": titled("Harbour", "Our tracker.", {url: f"Page {url}" for url in routes})}


def changed():
    return {path: change for path, change in changes().items() if change != "unchanged"}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("5 minutes ago", "yesterday"),
        ("vor 2 Stunden", "vor einem Tag"),
        ("9m", "2h"),
        ('<span class="age">9m</span>', '<span class="age">1d</span>'),
        (
            '<span title="9 March 2026, 12:00">9m</span>',
            '<span title="9 March 2026, 12:00">9 Mar</span>',
        ),
    ],
)
def test_only_what_someone_did_is_a_change(serve, first, second):
    site = serve(tracker(first))
    harvest(site, format="markdown")
    site.routes = tracker(second, closed=[3], depth="12m")
    done = harvest(site, format="markdown")
    assert (done.status, changed()) == (0, {"/issues/0": "changed", "/issues/3": "changed"})
    assert changes().keys() >= site.routes.keys()


def test_new_ages_beside_real_edits_are_not_held_back_as_a_notice(serve):
    def lists(age, word):
        rows = "".join(f"<li>{name} {age}</li>" for name in ("Ann", "Bob", "Cy"))
        routes = {
            f"/{n}": f"<title>{topic}</title><p>{topic} {word}<ul>{rows}</ul>"
            for n, topic in enumerate(TOPICS)
        }
        return routes | {
            "/": titled("Harbour", "Our lists.", {url: f"Page {url}" for url in routes})
        }

    site = serve(lists("less than a minute ago", "twice"))
    harvest(site)
    site.routes = lists("yesterday", "often")
    assert harvest(site).status == 0
    assert changed() == {f"/{number}": "changed" for number in range(len(TOPICS))}
