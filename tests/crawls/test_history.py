"""Earlier versions: reading them with `diff` and `export`, and erasing them."""

import json
import re
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import sitesheaf as library
from support.changing import changes, feed, harvest
from support.command import by_path, crawl, read_lines, sitesheaf, wait_until
from support.handbook import NAMES, article, handbook, let_days_pass, sign_in
from support.server import Reply, page, redirect

PIPELINES = """
from scrapy.exceptions import DropItem

class Redact:
    def process_item(self, item):
        item.content = item.content.replace("quagga", "[name]")
        return item

class Drop:
    def process_item(self, item):
        if item.source.endswith("/memo"):
            raise DropItem("private")
        return item

class Tag:
    def process_item(self, item):
        item.extra["team"] = open("team.txt").read()
        return item
"""


def with_pipeline(site, name, **arguments):
    Path("mine.py").write_text(PIPELINES)
    flags = "-s", f"ITEM_PIPELINES={json.dumps({f'mine.{name}': 100})}"
    done = harvest(site, *flags, env={"PYTHONPATH": "."}, **arguments)
    assert done.status == 0


def memo_site(serve):
    return serve(handbook(NAMES[:4]) | {"/": article("/", 1, *NAMES[:4], "/memo")})


def memo(text):
    return page(text, title="Memo", head=f'<meta name="description" content="{text}">')


def on_disk(word):
    """The state's files that hold the word as it is, and whether its history gives it back."""
    found = [path.name for path in Path("state").iterdir() if word.encode() in path.read_bytes()]
    sitesheaf("report", "state", "--since", 0, "-o", "report.html")
    return found + ["history"] * (word in Path("report.html").read_text())


def timeless(items):
    """A link that stays broken is fetched each night, which makes no version."""
    return [item if item["content"] else item | {"fetched_at": ""} for item in items]


@pytest.fixture
def three_nights(serve):
    """The feeds of three nights, two days apart."""
    site, feeds = serve(handbook(NAMES[:4])), []
    nights = [
        {NAMES[0]: page("A berth costs 12 euros.", title="Fees"), NAMES[3]: None},
        {NAMES[0]: page("A berth costs 14 euros.", "/added", title="Fees"), NAMES[1]: None}
        | {"/added": page("The crane is new."), NAMES[2]: Reply(status=503)},
        {NAMES[0]: page("A berth costs 16 euros.", "/added", title="Fees")}
        | {NAMES[2]: article(NAMES[2])},
    ]
    for night in nights:
        site.routes |= night
        harvest(site)
        feeds.append(timeless(read_lines("out.jsonl")))
        let_days_pass(2)
    return site, feeds


def test_export_gives_each_night_as_it_was(three_nights):
    _, feeds = three_nights
    for run, age in ((1, "5d"), (2, "3 days"), (3, "1h")):
        for when in (run, age):
            assert timeless(sitesheaf("export", "state", "--at", when).items) == feeds[run - 1]
    day = (datetime.now() - timedelta(days=4)).date()
    assert timeless(map(vars, library.records("state", at=day))) == feeds[1]
    assert "There was no corpus before" in sitesheaf("export", "state", "--at", "9d").stderr
    assert sitesheaf("export", "state", "--at", 1, "--since", 1).status == 2
    wrong = sitesheaf("export", "state", "--since", "01/02/2030")
    assert (wrong.status, "write a time as" in wrong.stderr) == (2, True)
    assert [hit["text"] for hit in library.search("state", "berth euros")] == [
        "A berth costs 16 euros."
    ]


def test_diff_prints_the_latest_run_or_all_since(three_nights):
    site, _ = three_nights

    def diff(*flags):
        done = sitesheaf("diff", "state", *flags)
        assert done.status == 0
        return [line for line in done.stdout.replace(site.origin, "").splitlines() if line]

    edit = ["edited /topic-a  (Fees)", "  @ line 1"]
    assert diff() == [*edit, "  - A berth costs 14 euros.", "  + A berth costs 16 euros."]
    assert diff("--since", "5d")[:7] == [
        *("added /added  (added)", "  + The crane is new."),
        *(*edit, "  - A berth costs 12 euros.", "  + A berth costs 16 euros."),
        "removed /topic-b  (On topic-b)",
    ]
    assert diff("--since", 1, "--include", "/add*") == [
        "added /added  (added)",
        "  + The crane is new.",
    ]
    assert diff("--since", datetime.now(UTC).isoformat()) == []


def test_the_recommended_cursor_survives_a_restored_state(serve):
    site = serve(handbook(NAMES[:3]))
    harvest(site)
    shutil.copytree("state", "backup")
    harvest(site)
    cursor = re.search(r"--since (\S+)", sitesheaf("export", "state").stderr)[1]
    shutil.rmtree("state")
    Path("backup").rename("state")
    # Runs are timed in whole seconds, and these are quick enough to share one.
    wait_until(lambda: datetime.now(UTC) > datetime.fromisoformat(cursor) + timedelta(seconds=1))
    site.routes[NAMES[0]] = article(NAMES[0], 2)
    harvest(site)
    assert list(by_path(sitesheaf("export", "state", "--since", cursor).items)) == [NAMES[0]]


def test_what_is_past_history_leaves_the_files(serve):
    site = memo_site(serve)
    site.routes["/memo"] = memo("The quagga is on loan.")
    harvest(site)
    assert library.search("state", "quagga")
    site.routes["/memo"] = None
    harvest(site, history="2d")
    let_days_pass(1.5)
    harvest(site, history="2d")
    assert "history" in on_disk("quagga")
    let_days_pass(1)
    harvest(site, history="2d")
    assert on_disk("quagga") == []
    late = sitesheaf("export", "state", "--at", 1)
    assert (late.status, "history begins with run 2" in late.stderr) == (1, True)
    assert sitesheaf("diff", "state", "--since", 1).status == 1
    assert sitesheaf("export", "state", "--since", 1).item["change"] == "removed"
    assert library.search("state", feed()["/"]["content"])


def test_history_0d_keeps_no_earlier_text(serve):
    site = memo_site(serve)
    for text in ("The quagga is on loan.", "The zebra is back."):
        site.routes["/memo"] = memo(text)
        harvest(site, history="0d")
        library.search("state", "loan")
    assert on_disk("quagga") == []
    assert "earlier text is not kept" in sitesheaf("diff", "state").stdout
    assert "history is 0d" in sitesheaf("export", "state", "--at", 1).stderr


@pytest.mark.parametrize(
    "answer",
    [Reply(status=403), Reply(status=451), sign_in(), None],
    ids=["403", "451", "sign-in", "sign-on elsewhere"],
)
def test_the_past_of_a_withdrawn_page_is_erased_with_it(serve, answer):
    site = memo_site(serve)
    answer = answer or redirect(serve(host="127.0.0.2").url("/login"))
    for text in ("The quagga is on loan.", "The quagga is back."):
        site.routes["/memo"] = memo(text)
        harvest(site)
    assert library.search("state", "quagga")
    site.routes["/memo"] = answer
    harvest(site)
    if changes()["/memo"] == "stale":
        let_days_pass(1)
        harvest(site)
    assert (changes()["/memo"], on_disk("quagga")) == ("removed", [])
    earlier = sitesheaf("export", "state", "--at", 1)
    assert (len(earlier.items), "no longer kept: 1" in earlier.stderr) == (5, True)


@pytest.mark.parametrize("tonight", ["Ask quagga about zebras.", "Ask quagga about camels."])
@pytest.mark.parametrize("pipeline", ["Redact", "Drop"])
def test_the_past_is_erased_when_a_pipeline_begins_to_hide_it(serve, pipeline, tonight):
    site = memo_site(serve)
    for text in ("Ask quagga about okapis.", "Ask quagga about zebras."):
        site.routes["/memo"] = page(text)
        harvest(site)
    library.search("state", "quagga")
    site.routes["/memo"] = page(tonight)
    with_pipeline(site, pipeline)
    # The state keeps the current text as it was read.
    assert (on_disk("quagga"), on_disk("okapis")) == (["sitesheaf.sqlite"], [])
    assert "quagga" not in sitesheaf("diff", "state", "--since", 1).stdout
    assert "quagga" not in sitesheaf("export", "state", "--at", 2).stdout


def test_the_past_is_erased_when_a_pipeline_begins_to_redact_a_links_target(serve):
    site = serve({"/": page('Ask <a href="https://example.org/quagga">the keeper</a> today.')})
    harvest(site, format="markdown")
    with_pipeline(site, "Redact", format="markdown")
    assert changes() == {"/": "changed"}
    assert "quagga" not in sitesheaf("diff", "state").stdout


def test_a_pipeline_that_has_always_redacted_leaves_the_history(serve):
    site = memo_site(serve)
    for text in ("Ask quagga on Monday.", "Ask quagga or quagga on Tuesday."):
        site.routes["/memo"] = page(text)
        with_pipeline(site, "Redact")
    earlier = by_path(sitesheaf("export", "state", "--at", 1).items)
    assert earlier["/memo"]["content"] == "Ask [name] on Monday."


def test_another_extra_is_a_change_and_another_picture_is_not(serve):
    site = serve()
    for team, picture, change in (("a", 1, "new"), ("a", 2, "unchanged"), ("b", 2, "changed")):
        Path("team.txt").write_text(team)
        site.routes["/"] = page(
            "Start", head=f'<meta property="og:image" content="/{picture}.png">'
        )
        with_pipeline(site, "Tag")
        assert changes() == {"/": change}
    assert sitesheaf("export", "state", "--since", 2).item["extra"] == {"team": "b"}


def test_files_have_history_too():
    Path("d/minutes").mkdir(parents=True)
    for day in ("Monday", "Tuesday"):
        for name in ("d/minutes/may.txt", "d/plan.txt"):
            Path(name).write_text(f"We met on {day}.")
        crawl("files", path="d", state="state")
    assert sitesheaf("diff", "state", "--include", "/minutes").stdout.count("edited /") == 1
