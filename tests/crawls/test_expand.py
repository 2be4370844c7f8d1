"""`expand` in real Chromium. Each list stands beside buttons that must never be pressed."""

import json

import pytest

from support.changing import changes, feed, harvest, validated
from support.command import code, crawl
from support.members import Members
from support.server import Reply, page, titled

NO_BROWSER = ("-s", "BROWSER_EXECUTABLE=/nowhere")
# Their requests are such as the guard lets through, so the server would hear of a press.
TRAPS = """<button class="load-more" onclick="fetch('/trap')">Delete all</button>
<button onclick="fetch('/trap')">Subscribe</button>
<form action="/trap"><button onclick="fetch('/trap')">Show more</button>
<input type="submit" value="See more" style="cursor: pointer" onclick="fetch('/trap')"></form>"""
INTRO = "The harbour office publishes its notices here, the latest first. " * 8
LOADS = """
const list = document.querySelector("ul");
let next = 1;
async function more(options) {
  const answer = await fetch("/rows?page=" + next, options);
  const rows = await answer.text();
  if (answer.ok && rows) next++, list.insertAdjacentHTML("beforeend", rows);
}"""
BUTTON = '<button id="more" onclick="more()">Load more</button>'
SCROLLS = "onscroll = () => innerHeight + scrollY > document.body.offsetHeight - 50 && more()"
VIRTUAL = """
const draw = () => {
  const first = Math.floor(box.scrollTop / 40);
  const numbers = Array.from({length: 12}, (_, at) => first + at).filter((number) => number < 90);
  ROWS
};
box.onscroll = draw;
draw();"""
PLACED = "position: absolute; top: ${number * 40}px"
REBUILT = f"""inner.innerHTML = numbers.map((number) =>
  `<div style="{PLACED}"><a href="/notice-${{number}}">Notice ${{number}}</a></div>`).join("")"""
REUSED = f"""for (const number of numbers) {{
  const row = inner.children[number % 12] ?? inner.appendChild(document.createElement("div"));
  row.style = `{PLACED}`;
  row.innerHTML = `<a href="/notice-${{number}}">Notice ${{number}}</a>`;
}}"""
# An interval is a wait that the browser does not announce.
LATE = f"""inner.innerHTML = "<div>Wait</div>".repeat(12);
clearInterval(window.soon);
window.soon = setInterval(() => (clearInterval(soon), {REBUILT}), 100)"""


def rows(numbers):
    return "".join(
        f'<li style="height: 300px"><a href="/notice-{number}">Notice {number}</a></li>'
        for number in numbers
    )


def board(control=BUTTON, script=""):
    return (
        f"<!doctype html><title>Notices</title><main><h1>Notices</h1><p>{INTRO}</p>"
        f"<ul>{rows(range(3))}</ul><div>{control}{TRAPS}</div></main>"
        f"<script>{LOADS};{script}</script>"
    )


def routes(start, count=9):
    def answer(seen):
        if seen.path.startswith("/rows"):
            first = 3 * int(seen.path.rpartition("=")[2])
            return rows(range(first, min(first + 3, count)))
        if seen.path.startswith("/notice-"):
            return titled(f"Notice {seen.path[8:]}", f"Berth {seen.path[8:]} is closed.")
        return None

    return {"/": validated(start), "*": answer}


def notices(text):
    return [int(line.split()[-1]) for line in text.splitlines() if "Notice " in line]


def fetch(site, *flags, **arguments):
    done = crawl("fetch", *flags, url=site.url(), **{"expand": "auto"} | arguments)
    assert not site.seen("/trap")
    return notices(done.item["data"]["content"]), done.stderr


def test_a_plain_pages_button_is_pressed_night_after_night(serve):
    site = serve(routes(board()))
    harvest(site, keep="body")
    assert (notices(feed()["/"]["content"]), len(feed())) == (list(range(9)), 10)
    assert not site.seen("/trap")

    site.routes["*"] = routes("", count=10)["*"]
    harvest(site, keep="body")
    news = {path: change for path, change in changes().items() if change != "unchanged"}
    assert news == {"/": "changed", "/notice-9": "new"}

    site.routes["/rows?page=2"] = Reply(status=503)
    for flags in ((), NO_BROWSER):
        harvest(site, *flags, keep="body")
        assert changes() == dict.fromkeys(feed(), "unchanged") | {"/": "stale"}
        assert (notices(feed()["/"]["content"]), len(feed())) == (list(range(10)), 11)

    harvest(site, keep="body", render="never")
    assert (changes()["/"], notices(feed()["/"]["content"])) == ("changed", [0, 1, 2])
    assert "render=never" in feed()["/"]["warnings"][0]


def blank_board(script):
    slot = '<ul hx-get="/rows" hx-trigger="load"></ul>'
    return board(script=f"next = 0; {script}").replace(f"<ul>{rows(range(3))}</ul>", slot)


@pytest.mark.parametrize("count", [1, 9])
def test_a_list_that_scripts_bring_to_a_page_with_text_is_harvested(serve, count):
    site = serve(routes(blank_board("more()"), count))
    harvest(site)
    assert set(feed()) == {"/", *(f"/notice-{number}" for number in range(count))}
    harvest(site)
    assert (set(changes().values()), site.seen("/trap")) == ({"unchanged"}, [])


def test_such_a_list_is_reported_if_it_comes_by_post(serve):
    site = serve(routes(blank_board("more({method: 'POST'})")))
    found, summary = fetch(site)
    assert (found, {seen.method for seen in site.requests}) == ([], {"GET"})
    assert "If it only reads, pass render=always." in summary
    assert fetch(site, render="always")[0] == list(range(9))


def test_a_toolbar_that_is_drawn_anew_with_a_list_takes_none_of_its_rows(serve):
    draws = """let first = 0;
    function draw() {
      const numbers = [first++, first++, first++].filter((number) => number < 7);
      const row = (number) => `<div><a href="/notice-${number}">Notice ${number}</a></div>`;
      view.innerHTML = `<div class="bar"><div>Sorted by date</div></div>
        <div class="rows">${numbers.map(row).join("")}</div>`;
      on.disabled = first > 6;
    }
    draw();"""
    start = f'<p>{INTRO}</p><div id="view"></div><button id="on" onclick="draw()">On</button>'
    site = serve(routes(f"<!doctype html>{start}<script>{draws}</script>"))
    text = crawl("fetch", url=site.url(), expand="#on").item["data"]["content"]
    assert notices(text.partition("Sorted by date")[2]) == list(range(7))


# The new list has another class, as it has for a moment with htmx.
REPLACED = """const fresh = document.createElement("ul");
fresh.className = "added" + next;
document.querySelector("ul").replaceWith(fresh)"""


@pytest.mark.parametrize("way", ["", REPLACED], ids=["refilled", "replaced"])
def test_a_pager_without_links_is_turned_only_if_it_is_named(serve, way):
    pager = '<nav class="pagination"><button onclick="fetch(\'/trap\')">Previous</button>'
    pager += ' 1 <button id="on" onclick="turn(this)">Next</button></nav>'
    turns = """async function turn(button) {
      const rows = await (await fetch("/rows?page=" + next++)).text();
      WAY;
      document.querySelector("ul").innerHTML = rows;
      button.disabled = next > 3;
    }""".replace("WAY", way)
    site = serve(routes(board(pager, turns), count=10))
    assert fetch(site)[0] == list(range(3))
    assert fetch(site, expand="#on")[0] == list(range(10))


def test_a_list_whose_control_submits_a_form_says_that_it_may_have_more(serve):
    form = '<form><input type="hidden" name="page" value="2"><button>Load more</button></form>'
    site = serve(routes(board(form)))
    harvest(site, *NO_BROWSER)
    (warning,) = feed()["/"]["warnings"]
    assert ("Its control submits a form" in warning, site.seen("/?page=2")) == (True, [])


def test_a_list_is_scrolled_to_its_end(serve):
    site = serve(routes(board("", SCROLLS)))
    assert fetch(site)[0] == list(range(9))


def test_a_page_that_looks_at_intervals_whether_it_was_scrolled_is_waited_for(serve):
    # Each scroll comes just after a look, which is the worst case.
    polls = """let poll;
    const look = () => innerHeight + scrollY > document.body.offsetHeight - 50 && more();
    onscroll = () => (clearInterval(poll), (poll = setInterval(look, 400)))"""
    site = serve(routes(board('<p id="sentinel"></p>', polls)))
    assert fetch(site)[0] == list(range(9))


@pytest.mark.parametrize("way", [REBUILT, REUSED, LATE], ids=["rebuilt", "reused", "late"])
def test_a_virtual_list_keeps_all_its_rows_in_order(serve, way):
    box = (
        '<div id="box" style="height: 400px; overflow: auto">'
        '<div id="inner" style="height: 3600px; position: relative"></div></div>'
    )
    site = serve(
        {"/": f"<!doctype html>{box}{TRAPS}<script>{VIRTUAL.replace('ROWS', way)}</script>"}
    )
    done = crawl("links", url=site.url(), expand="auto")
    found = [link["url"] for link in done.item["data"]["links"]]
    assert found == [site.url(f"/notice-{number}") for number in range(90)]
    assert not site.seen("/trap")


@pytest.mark.parametrize(
    "start", [board(), board('<p id="sentinel"></p>', SCROLLS)], ids=["button", "scrolling"]
)
def test_a_list_without_end_stops_at_the_limit_which_the_summary_names(serve, start):
    site = serve(routes(start, count=10**9))
    found, summary = fetch(site, "-s", "EXPAND_LIMIT=3")
    assert found == list(range(12))
    assert f"{site.url()}: Its list may have more. It was still growing after 3 " in summary


def test_nothing_that_could_write_is_sent_even_when_signed_in(serve):
    writes = """const tell = () => {
      fetch("/seen", {method: "POST"}); fetch("/notices/1/delete");
      fetch("/notices/1/like"); fetch("/poll.php?action=vote&id=3");
      document.head.append(Object.assign(document.createElement("script"), {src: "/1/remove"}));
      fetch("/notices/1", {method: "DELETE"});
      fetch("/graph", {method: "POST", body: '{"query": "mutation { read }"}'});
      fetch("/graph", {method: "POST", body: '{"query": "{ notices }"}'});
    };
    tell(); onscroll = tell;"""
    control = '<button onclick="tell(); more(); document.forms[0].submit()">Load more</button>'
    start = board(control, writes)
    members = Members(serve, {"/": start, "/rows": routes("")["*"]})
    done = crawl("fetch", url=members.site.url(), login=members.login(), expand="auto")
    assert notices(done.item["data"]["content"]) == list(range(9))
    others = [
        seen for seen in members.site.requests if not seen.path.startswith(("/door", "/?", "/r"))
    ]
    assert {(seen.path, seen.body) for seen in others} == {
        ("/", b""),
        ("/graph", b'{"query": "{ notices }"}'),
    }


def test_a_control_that_posts_is_reported_until_the_user_names_it(serve):
    site = serve(routes(board(BUTTON.replace("more()", "more({method: 'POST'})"))))
    found, summary = fetch(site)
    assert (found, {seen.method for seen in site.requests}) == ([0, 1, 2], {"GET"})
    assert "It asks for more with a POST request" in summary
    assert fetch(site, expand="#more")[0] == list(range(9))


def test_a_list_that_posts_for_its_first_page_may_post_for_the_next_and_nothing_else(serve):
    script = """let number = 0; async function more() {
      const body = JSON.stringify({topic: "harbour", page: number++});
      const answer = await fetch("/find", {method: "POST", body});
      document.querySelector("ul").insertAdjacentHTML("beforeend", await answer.text());
    } more();
    onscroll = () => fetch("/progress", {method: "POST", body: JSON.stringify({offset: scrollY})});
    onscroll()"""

    def find(seen):
        first = 3 * json.loads(seen.body)["page"]
        return rows(range(first, min(first + 3, 9)))

    site = serve({"/": f'<ul id="app"></ul>{BUTTON}<script>{script}</script>', "/find": find})
    site.routes["/progress"] = '{"saved": true}'
    assert fetch(site)[0] == list(range(9))
    assert [seen.body for seen in site.seen("/progress")] == [b'{"offset":0}']


def test_a_control_that_leads_to_another_view_leaves_the_page_as_it_was(serve):
    leaves = "history.pushState(0, '', '/a'); document.body.innerHTML = '<h1>All</h1>'.repeat(999)"
    site = serve(routes(board(f'<button onclick="{leaves}">See more</button>')))
    assert fetch(site)[0] == [0, 1, 2]


def test_a_rendered_page_whose_control_empties_the_tab_is_taken_as_it_first_was(serve):
    shown = json.dumps(f"<p>{INTRO}</p><ul>{rows(range(3))}</ul><button>Load more</button>")
    script = f"app.innerHTML = {shown}; app.lastChild.onclick = () => location = 'about:blank'"
    found, summary = fetch(serve({"/": f'<div id="app"></div><script>{script}</script>'}))
    assert (found, "Its list may have more" in summary) == ([0, 1, 2], True)


def test_a_members_plain_page_is_taken_though_its_script_is_refused_something(serve):
    pages = {"/": board(script="fetch('/staff')"), "/staff": Reply(status=401)}
    members = Members(serve, pages)
    found, summary = fetch(members.site, login=members.login())
    assert (found, "Its list may have more" in summary) == ([0, 1, 2], True)


def test_a_plain_page_stays_as_it_is_unless_its_list_grows_and_its_text_stays(serve):
    intro = 'document.querySelector("p")'
    ends = "<button onclick=\"this.replaceWith('Nothing left')\">Load more</button>"
    story = " ".join(f"word{number}" for number in range(40))
    pages = {
        "/unseen": board(
            f'<div style="visibility: hidden">{BUTTON}</div>', f"{intro}.append('Nothing')"
        ),
        "/ended": board(ends),
        "/cut": board(script=f"{intro}.textContent = 'Nothing is free'").replace(INTRO, story),
    }
    site = serve(routes(page("Start", *pages)) | pages)
    found = crawl("harvest", url=site.url(), keep="body").by_path
    for path in pages:
        content = found[path]["content"]
        assert (notices(content), "Nothing" in content) == ([0, 1, 2], False)
    assert story in found["/cut"]["content"]
    assert [path for path in pages if found[path]["warnings"]] == ["/cut"]


def test_without_a_browser_the_page_is_taken_and_its_list_is_named(serve):
    site = serve(routes(board()))
    done = harvest(site, *NO_BROWSER)
    assert (done.status, len(feed()), code(feed()["/"])) == (0, 4, None)
    assert f"{site.url()}: Its list may have more. Opening it takes a browser" in done.stderr
    assert "BROWSER_EXECUTABLE" in feed()["/"]["warnings"][0]
    assert "may have more" not in harvest(site, *NO_BROWSER, expand="never").stderr


def test_a_static_site_never_starts_chromium(serve):
    controls = '<a href="/a">Read more</a> <a href="/?page=2" rel="next">Load more</a>'
    menu = '<nav><ul><li><a href="/a">A</a><li><a href="/b">B</a></ul><button>More</button></nav>'
    site = serve({"/": menu + board(controls), "/a": page("A"), "/b": page("B")})
    done = crawl("harvest", url=site.url(), env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "twisted" in done.stderr
    assert "playwright" not in done.stderr


def test_only_a_harvest_expands_by_default_and_bad_values_are_refused(serve):
    url = serve(routes(board())).url()
    assert notices(crawl("fetch", url=url).item["data"]["content"]) == [0, 1, 2]
    for arguments in ({"expand": "always"}, {"expand": "a["}, {"expand": "a", "render": "never"}):
        assert crawl("fetch", url=url, **arguments).status == 2


OPERATIONS = """<!doctype html><div id="app"></div><script>
const open = new Set([location.hash.slice(7)]);
function draw() {
  app.innerHTML = "<h1>Harbour API</h1>" + ["list", "book", "leave"].map((name) =>
    `<div id="operations-ship-${name}"><button aria-expanded="${open.has(name)}">
    <a href="#/ship/${name}" onclick="unfold('${name}')">/ships/${name}</a></button>
    ${open.has(name) ? `<p>How to ${name}.</p><button onclick="fetch('/trap')">Try</button>` : ""}
    </div>`).join("");
}
const unfold = (name) => (open.add(name), draw());
draw();
</script>"""


def test_sections_with_routes_of_their_own_are_read_once_in_place(serve):
    site = serve({"/": OPERATIONS})
    content = crawl("harvest", url=site.url(), keep="body").item["content"]
    assert [content.count(f"How to {name}.") for name in ("list", "book", "leave")] == [1, 1, 1]
    assert not site.seen("/trap")
