"""Issues, threads and a forge's other pages, on software that has no profile."""

import pytest

from sitesheaf.formats import load
from support.documents import PROSE
from support.trackers import MENU, issue, post, thread

TEXT = " ".join(PROSE)
NOON = '<time datetime="2026-03-09T12:00:00Z">5 minutes ago</time>'
POSTS = [
    post("ann", NOON, "The crane stops whenever the wind rises above twelve knots."),
    post("bob", '<span title="9 March 2026, 13:30">9m</span>', "Same here"),
    post("cy", "2 hours ago", "The wind gauge was set for metres a second, and is now mended."),
]
SIGNED = """ann · 2026-03-09

The crane stops whenever the wind rises above twelve knots.

bob · 9 March 2026

Same here

cy · 2 hours ago

The wind gauge was set for metres a second, and is now mended."""


def read(page, **options):
    return load(page.encode(), **{"keep": "main", **options})


def test_each_post_has_its_author_and_date():
    document = read(thread("Crane stops", *POSTS))
    signed = SIGNED.replace("9 March 2026", "2026-03-09")
    assert document.content.removeprefix("Crane stops\n\n") == signed
    assert document.properties["title"] == "Crane stops"


@pytest.mark.parametrize(
    "head",
    [
        "<div>{name} <b>Moderator</b> 83</div><div>Posted {day} March 2026, 1:55pm (edited)</div>",
        "<div>#{day} Post by {name} » {day} March 2026 13:55</div>",
        "<div>{name}<br></div><div>wrote on {day} March 2026 last edited by cy</div>",
    ],
)
def test_a_byline_has_only_the_author_and_the_day(head):
    posts = [
        f"<div>{head.format(name=f'<a href=/u/{name}>{name}</a>', day=day)}<p>{day}. {TEXT}</div>"
        for day, name in enumerate(("ann", "bob"), 1)
    ]
    lines = read(thread("Crane stops", *posts)).content.split("\n\n")
    assert lines[-4:] == ["ann · 2026-03-01", f"1. {TEXT}", "bob · 2026-03-02", f"2. {TEXT}"]


def test_the_day_on_which_its_author_joined_is_not_a_posts():
    box = """<article><div class="member"><a href="/u/{0}">{0}</a><dl><dd>{1} May 2015</dl></div>
    <div><header><time>{1} March 2026</time></header><p>{1}. {2}</p></div></article>""".format
    content = read(thread("Crane stops", box("ann", 1, TEXT), box("bob", 2, TEXT))).content
    assert [line for line in content.split("\n") if "·" in line] == [
        *("ann · 2026-03-01", "bob · 2026-03-02")
    ]


@pytest.mark.parametrize(
    "text", ["It broke on 3 March 2026.", "Updated 2 days ago", "Fixed at 14:30"]
)
def test_a_short_post_that_tells_a_time_is_not_its_own_stamp(text):
    copied = f'{text}</p><div class="hidden">{text}</div><p>'
    posts = [post(name, NOON, copied) for name in ("ann", "bob")]
    content = read(issue(7, "Crane stops", "Open", NOON, *posts)).content
    assert f"ann · 2026-03-09\n\n{text}\n\nbob · 2026-03-09\n\n{text}" in content


def test_a_thread_is_the_same_when_its_ages_have_become_dates():
    later = [each.replace("5 minutes ago", "Mar 9, 2026") for each in POSTS]
    assert read(thread("Crane", *later)).content == read(thread("Crane", *POSTS)).content


def test_a_count_is_no_author():
    box = """<div><p>{0}. {1}</p><div class="user-name">({0} reviews)</div>
    <div class="date">Released on {0} March 2026</div></div>""".format
    assert "·" not in read(thread("Games", box(1, TEXT), box(2, TEXT))).content


def test_posts_whose_head_and_text_share_no_box_have_them_too():
    head = '<div><a href="/member.php?u=1">{}</a></div><div class="posted">{} March 2026</div>'
    posts = [
        f"<div>{head.format(name, day)}</div><p>{day}. {TEXT}</p>"
        for day, name in enumerate(("ann", "bob"), 1)
    ]
    lines = read(thread("Crane stops", *posts)).content.split("\n\n")
    assert lines[-4:] == ["ann · 2026-03-01", f"1. {TEXT}", "bob · 2026-03-02", f"2. {TEXT}"]


@pytest.mark.parametrize("state", ["Open", "Closed"])
def test_an_issue_has_its_facts_and_none_of_its_controls(state):
    document = read(issue(7, "Crane stops", state, NOON, *POSTS, labels=("bug", "urgent")))
    head = f"Crane stops #7\n\n{state}\nLabels: bug, urgent\n\nopened by ann 2026-03-09"
    assert document.content == f"{head}\n\n{SIGNED}"
    facts = [document.properties[name] for name in ("title", "author", "keywords", "publish_at")]
    assert facts == ["Crane stops #7", "ann", ["bug", "urgent"], 1773057600]


@pytest.mark.parametrize(
    ("title", "state"),
    [
        ("Pump leaks", '<span class="State">Closed</span>'),
        ("Pump leaks #4", '<span class="badge bg-red">Closed</span>'),
        ("OPS-4 Pump leaks", "<ul><li>Status: Closed</ul>"),
    ],
)
def test_an_issue_is_known_however_it_shows_its_state(title, state):
    head = f"<h1>{title}</h1><div>{state}</div><div><b>ann</b> opened this issue {NOON}</div>"
    document = read(f"<title>{title}</title>{MENU}<div>{head}<p>{TEXT}</p></div>")
    _, shown, *rest = document.content.split("\n\n")
    assert shown.endswith("Closed")
    assert rest == ["ann opened this issue 2026-03-09", TEXT]
    assert document.properties["author"] == "ann"


@pytest.mark.parametrize("has_posts", [False, True])
def test_nothing_of_an_issues_own_text_is_taken_for_a_control(has_posts):
    link = '<a href="https://a.test/log">https://a.test/log</a>'
    text = f"<p>{TEXT}</p><p>{link}</p><h2>Pump</h2><pre>trace</pre><ul><li>one<li>two</ul>"
    head = '<h1>Pump leaks #4</h1><div class="state">Open</div><p>High</p><p>North</p>'
    page = f"<title>Pump leaks #4</title>{MENU}<main>{head}<div>{text}</div>"
    content = read(page + "".join(POSTS * has_posts)).content
    assert read(text, keep="all").content in content


def test_a_state_that_a_form_offers_is_not_the_issues():
    note = f'<ul><li class="list-item-action"><small>{NOON} · bob</small><p>{PROSE[0]}</ul>'
    form = '<form><input type=radio><label class="check-label">Reopened</label></form>'
    head = f"<h2>Pump leaks #4</h2><p>{TEXT}</p><small>Status</small><p>Closed</p>"
    content = read(f"<title>View Ticket</title>{MENU}<main>{head}{note}{form}</main>").content
    assert content.endswith(f"Closed\n\n- 2026-03-09 · bob\n\n  {PROSE[0]}")


def test_an_issues_fields_stand_with_their_values():
    field = '<div class="field"><div class="label">{}:</div><div>{}</div></div>'.format
    page = f"""<title>Bug #2: Ramp sticks - Fleet - Buses</title>
    <div id="header"><h1>Fleet</h1>{MENU}</div><div id="content">
    <div class="contextual"><a href="/edit">Edit</a></div><h2>Bug #2</h2><h3>Ramp sticks</h3>
    {field("Status", "New")}{field("Assignee", '<a href="/users/1">Ann</a>')}{field("Due", "")}
    <p>{TEXT}</p><div class="journal"><h4>Updated by <a href="/users/2">Bob</a>
    <a title="03/09/2026 12:00 PM">about 6 hours</a> ago</h4><div>Brushed</div></div></div>"""
    assert read(page).content.split("\n\n") == [
        *("Bug #2: Ramp sticks", "Status: New", "Assignee: Ann", TEXT),
        *("Updated by Bob 03/09/2026", "Brushed"),
    ]


def test_a_ticket_is_titled_by_its_numbered_heading_where_the_page_is_not():
    fields = "<small>Status</small><p>Open<p><small>Submitted by</small><input type=text value=ann>"
    found = read(f"<title>View Ticket</title><h2>Key cards fail #1</h2>{fields}").properties
    assert (found["title"], found["author"]) == ("Key cards fail #1", "ann")


def test_a_ticket_is_titled_by_its_summary_where_the_page_is_not():
    rows = "<tr><td>Title:<td>Clock runs fast<tr><td>Status:<td>Open"
    page = f"<title>Lab: View Ticket</title><h1>Lab</h1><table>{rows}</table>"
    assert read(page).properties["title"] == "Clock runs fast"


@pytest.mark.parametrize(
    ("title", "rest", "expected"),
    [
        (
            "Branching - Cranes - Forge",
            '<meta property="og:site_name" content="Forge">'
            '<meta property="og:title" content="Cranes">',
            "Branching",
        ),
        ("Plots — Compost smells", "<a href=/>Plots</a><h1>Compost smells</h1>", "Compost smells"),
        ("Pumps - Acme", "<base href=http://a.test/><h1>Acme</h1>", "Pumps"),
        ("Compost | Allotments", "<header><h1>Allotments</h1></header>", "Compost"),
        ("New buses - Fleet - Buses", '<div id="header"><h1>Fleet</h1></div>', "New buses"),
        (
            "Sport - A late goal - Post",
            '<meta property="og:title" content="A late goal"><main><h1>A late goal</h1></main>',
            "A late goal",
        ),
    ],
)
def test_a_page_has_its_own_title_and_not_its_projects(title, rest, expected):
    assert read(f"<title>{title}</title>{rest}<p>{TEXT}").properties["title"] == expected


@pytest.mark.parametrize(
    ("title", "rest"),
    [
        ("How to file a bug", "<table><tr><td>Title:<td>A summary<tr><td>Status:<td>New</table>"),
        ("Task queues", '<span class="badge">New</span>'),
        ("UTF-8 names", '<span class="badge">New</span>'),
    ],
)
def test_a_page_about_bugs_or_tasks_is_no_issue(title, rest):
    head = f"<title>{title}</title><meta name=keywords content=guide>"
    found = read(f"{head}<h1>{title}</h1><p>{TEXT}</p>{rest}").properties
    assert (found["title"], found["keywords"]) == (title, ["guide"])


def test_the_comments_under_an_article_stay_out():
    article = "".join(f"<p>{number}. {TEXT}</p>" for number in range(8))
    comments = "".join(
        post(name, NOON, "Thanks for this, I had wondered.", "comment") for name in ("ann", "bob")
    )
    page = f"""<title>Tides</title><meta property="og:title" content="Tides">{MENU}
    <article><h1>Tides</h1>{article}</article>
    <div id="comments"><h3>Comments</h3>{comments}</div>"""
    assert read(page).content.endswith(f"7. {TEXT}")


@pytest.mark.parametrize(
    "row",
    [
        '<td class="lines-num"><span data-line-number="{0}"></span>'
        '<td class="lines-code"><code>{1}\n</code>',
        '<th class="line-num" id="L{0}"><a href="#L{0}">{0}</a></th>'
        '<td class="line-code">\n  <pre>{1}\n</pre>\n',
        '<td id="L{0}" class="blob-num"></td><td class="blob-code">{1}</td>',
    ],
)
def test_a_source_file_is_code(row):
    code = "def vat(net):\n    rate = 0.07\n\n    return net * rate"
    rows = (row.format(*line) for line in enumerate(code.split("\n"), 1))
    table = f"<table><tr>{'<tr>'.join(rows)}</table>"
    assert read(table, format="markdown").content == f"```\n{code}\n```"


def test_a_table_of_numbered_codes_stays_a_table():
    table = '<table><tr><td id="name">1<td class="code">AB<tr><td>2<td class="code">CD</table>'
    assert read(table).content == "1\tAB\n2\tCD"


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        (
            """<table><tr><th>Title<td><input value="Slow search"><tr><th>Status<td><select>
            <option>new<option selected>resolved</select><tr><th>Owner<td><select>
            <option value=-1 selected>- none -</select></table>""",
            "Title\tSlow search\nStatus\tresolved\nOwner\t",
        ),
        (
            """<p><label for=a>Due</label><input id=a type=date value=2026-03-09>
            <p><label>Priority <select><option selected>High</select></label>
            <p><label>Token <input name=api_token value=s3cret></label>""",
            "Due 2026-03-09\n\nPriority High\n\nToken",
        ),
        (
            """<div><small>Owner</small><div><select><option selected>Ann</select></div></div>
            <div><small>From</small><div><input readonly value=Bob></div></div>""",
            "Owner\n\nAnn\n\nFrom\n\nBob",
        ),
        ("<label>Language <select><option selected>English</select></label>", "Language"),
        (
            "<table><tr><th>Name<td><input value=ann><tr><th>Word<td><input type=password></table>",
            "Name\t\nWord\t",
        ),
    ],
    ids=["cells", "labels", "captions", "a choice", "signing in"],
)
def test_a_form_that_holds_a_record_shows_its_values(form, expected):
    assert read(f"<!doctype html><form method=post>{form}</form>", keep="all").content == expected


@pytest.mark.parametrize(
    "fields",
    [
        "<table><tr><td>Code<td><input name=pin value=4711></table>",
        "<table><tr><td>API key<td><input name=f1 readonly value=4711></table>",
        "<table><tr><td>Card<td><input autocomplete=cc-number value=4711></table>",
        "<table><tr><td>Feed<td><input readonly value='https://a.test/?token=4711'></table>",
        "<table><tr><td>Embed<td><input readonly value='<iframe src=/4711>'></table>",
        "</form><form><table><tr><td>Search<td><input name=q value=4711></table>",
        "</form><table><tr><td>User<td><input value=4711><td><input type=password></table>",
        "<label>Name <input name=author value=Ann></label>"
        "<label>Mail <input name=email value=4711@a.test></label><textarea></textarea>",
        "<label>User <input autocomplete=username value=4711></label>"
        "<label>Domain <select><option selected>North</select></label>",
    ],
)
def test_secrets_snippets_and_the_visitors_own_entries_are_not_shown(fields):
    assert "4711" not in read(f"<!doctype html><form method=post>{fields}", keep="all").content


@pytest.mark.parametrize(
    ("dialog", "is_shown"),
    [('class="ui modal"', False), ("role=dialog", False), ('class="modal show"', True)],
)
def test_a_dialog_is_text_only_when_it_is_open(dialog, is_shown):
    content = read(f"<p>Tides</p><div {dialog}>Delete it?</div>", keep="all").content
    assert content == "Tides" + "\n\nDelete it?" * is_shown


@pytest.mark.parametrize(
    "line", ["<p>We <b class=modal>must</b> go", "<h1>We <a class=credit-link>must</a> go</h1>"]
)
def test_a_word_that_is_only_named_like_a_control_stays(line):
    assert read(line, keep="all").content == "We must go"
