"""A page that the account may not read is told from a session that has ended."""

import json

import pytest

from support.command import code, crawl
from support.members import FORM, Members, handbook, to_form
from support.server import Reply, page, redirect

WAYS = ["login", "cookies", "headers"]
REFUSALS = {
    "/form": FORM,
    "/redirect": redirect("/door?next=/redirect"),
    "/401": Reply(status=401),
    "/403": Reply(FORM, 403),
}
SIGN_OUT = '<a href="/logout">Leave</a></nav>'


def failures(done):
    return {path: item["error"]["message"] for path, item in done.by_path.items() if code(item)}


def with_public(pages, *paths):
    return lambda seen: pages[seen.path] if seen.path in paths else to_form(seen)


def ends_sessions(members, path):
    """Make the first request for the path end every session."""
    text = members.pages[path]

    def answer(seen):
        members.pages[path] = text
        members.sessions.clear()
        return to_form(seen)

    members.pages[path] = answer


@pytest.mark.parametrize("way", WAYS)
def test_only_the_pages_that_the_account_may_not_read_fail(serve, way):
    members = Members(serve, handbook(3, *REFUSALS) | REFUSALS)
    done = crawl("harvest", url=members.site.url(), **members.credentials(way))
    assert (done.status, len(members.attempts)) == (0, way == "login")
    assert failures(done).keys() == REFUSALS.keys()
    assert all(text.startswith("The account may not read it") for text in failures(done).values())


@pytest.mark.parametrize("sign", ["logged_in", "a link that signs out", None])
def test_a_page_that_asks_for_the_password_to_confirm_a_change_is_no_alarm(serve, sign):
    form = "<form><input type=email name=to><input type=password><button>Change</button></form>"
    mail = page("Your address").replace("</main>", f"{form}</main>")
    mail = mail.replace("</nav>", SIGN_OUT) if sign == "a link that signs out" else mail
    members = Members(serve, handbook(2, "/mail") | {"/mail": mail})
    selector = {"logged_in": ".account"} if sign == "logged_in" else {}
    done = crawl("harvest", url=members.site.url(), **members.credentials("cookies"), **selector)
    assert (done.status, list(failures(done))) == (0, [] if sign else ["/mail"])


def test_a_refused_page_that_was_named_fails_the_run_without_an_alarm(serve):
    members = Members(serve, handbook(3) | {"/401": Reply(status=401, delay=1)})
    urls = [members.site.url(), members.site.url("/401")]
    done = crawl("harvest", urls=urls, **members.credentials("cookies"))
    assert (done.status, list(failures(done))) == (1, ["/401"])
    assert "session has ended" not in done.stderr


@pytest.mark.parametrize("sign", ["logged_in", "a link that signs out"])
def test_a_public_page_that_shows_who_is_signed_in_is_evidence(serve, sign):
    welcome = page("Welcome", "/staff")
    pages = {"/": welcome, "/staff": Reply(page("Only staff see the rest."))}
    if sign != "logged_in":
        pages = {"/": welcome.replace("</nav>", SIGN_OUT), "/staff": FORM}
    members = Members(serve, pages, lambda _: welcome)
    selector = {"logged_in": ".account"} if sign == "logged_in" else {}
    done = crawl("harvest", url=members.site.url(), **members.credentials("cookies"), **selector)
    assert (done.status, list(failures(done))) == (0, ["/staff"])


def test_a_page_that_works_later_is_evidence(serve):
    pages = {"/": page("Welcome", "/401", "/slow"), "/slow": Reply(page("For members"), delay=2)}
    members = Members(serve, pages | REFUSALS, with_public(pages, "/"))
    done = crawl("harvest", url=members.site.url(), **members.credentials("cookies"))
    assert (done.status, list(failures(done))) == (0, ["/401"])
    assert "the account may not read it" in failures(done)["/401"]


@pytest.mark.parametrize("way", ["cookies", "headers"])
def test_a_public_page_is_no_evidence(serve, way):
    pages = handbook(3)
    members = Members(serve, pages, with_public(pages, "/", "/topic-a"), lifetime=0)
    done = crawl("harvest", url=members.site.url(), **members.credentials(way))
    assert (done.status, sorted(failures(done))) == (1, ["/topic-b", "/topic-c"])
    assert "session has ended or never began" in done.stderr


def test_a_page_that_a_header_opens_is_no_evidence_for_the_cookies(serve):
    def guest(seen):
        return pages["/"] if seen.path == "/" and "X-Key" in seen.headers else to_form(seen)

    members = Members(serve, pages := handbook(2), guest, lifetime=0)
    arguments = members.credentials("cookies") | {"headers": '{"X-Key": "k"}'}
    assert crawl("harvest", url=members.site.url(), **arguments).status == 1


@pytest.mark.parametrize("is_public", [False, True])
def test_many_refused_pages_share_their_checks(serve, is_public):
    closed = {
        f"/staff/{letter}{other}": REFUSALS["/401"] for letter in "abcd" for other in "klmnop"
    }
    # Most of the site must be readable, or the run fails for that.
    pages = handbook(26, *closed) | closed
    members = Members(
        serve, pages, with_public(pages, *pages.keys() - closed) if is_public else to_form
    )
    done = crawl("harvest", url=members.site.url(), login=members.login())
    assert (done.status, failures(done).keys()) == (0, closed.keys())
    assert len(members.attempts) == 1 + is_public
    assert len(members.site.seen("/")) <= 8
    assert sum(len(members.site.seen(path)) > 1 for path in pages.keys() - closed) <= 16


@pytest.mark.parametrize("way", WAYS)
def test_a_session_that_ends_just_after_a_check_is_noticed(serve, way):
    pages = {"/": page("Welcome", "/401", "/slow"), "/last": page("The end")}
    members = Members(serve, pages | REFUSALS | {"/slow": Reply(page("Slow", "/last"), delay=0.7)})
    ends_sessions(members, "/last")
    done = crawl("harvest", url=members.site.url(), **members.credentials(way))
    expected = (0, ["/401"]) if way == "login" else (1, ["/401", "/last"])
    assert (done.status, sorted(failures(done))) == expected


def test_a_token_that_expires_fails_the_run(serve):
    members = Members(serve, handbook(12), lambda _: Reply(status=401), lifetime=12)
    done = crawl("harvest", url=members.site.url(), **members.credentials("headers"))
    assert done.status == 1
    assert {code(item) for item in done.items} == {None, "login_required"}


def test_a_page_that_was_not_modified_is_requested_in_full_for_the_check(serve):
    def start(seen):
        status = 304 if "If-None-Match" in seen.headers else 200
        return Reply(page("Welcome", "/401") * (status == 200), status, headers={"ETag": '"1"'})

    members = Members(serve, {"/": start} | REFUSALS)
    arguments = {"url": members.site.url(), "state": "state"} | members.credentials("cookies")
    assert crawl("harvest", **arguments).status == 0
    members.site.requests.clear()
    done = crawl("harvest", **arguments)
    assert [seen.status for seen in members.site.seen("/")] == [304, 200, 302]
    assert "session has ended" not in done.stderr
    assert done.status == 0


APP = """<!doctype html><body><div id="app"></div><script type="module">
const answer = await fetch("/data" + location.pathname);
app.innerHTML = answer.ok ? await answer.json() : "Something went wrong";
</script>"""


@pytest.mark.parametrize("selector", [{}, {"logged_in": ".member"}])
def test_a_rendered_page_whose_data_is_refused_fails_alone(serve, selector):
    data = json.dumps('<p class="member">Welcome. <a href="/staff">Staff</a></p>')
    pages = {"/": APP, "/staff": APP, "/data/staff": Reply(status=401)}
    pages["/data/"] = Reply(data, type="application/json")
    members = Members(serve, pages, with_public(pages, "/", "/staff"))
    done = crawl("harvest", url=members.site.url(), **members.credentials("cookies"), **selector)
    assert (done.status, list(failures(done))) == (0, ["/staff"])
