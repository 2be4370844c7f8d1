import gzip
import json
from pathlib import Path

import pytest

from support.command import code, crawl
from support.members import FORM, PASSWORD, Members, handbook, to_form
from support.server import Reply, page, redirect

GZIP = {"Content-Encoding": "gzip"}
ENDINGS = {
    "redirect that robots.txt forbids": to_form,
    "redirect to another host": lambda _: redirect("http://sso.localhost/auth/realm?state=1"),
    "form in place": lambda _: FORM,
    "401": lambda _: Reply(status=401),
    "403": lambda _: Reply(gzip.compress(FORM.encode()), 403, headers=GZIP),
    "guest's view": lambda _: page("Only members see the rest."),
}


def texts(done):
    return {path: item["content"] for path, item in done.by_path.items()}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_session_that_ends_midway_is_renewed_once(serve, ending):
    members = Members(serve, handbook(), ENDINGS[ending], lifetime=7)
    selector = {"logged_in": ".account"} if ending == "guest's view" else {}
    done = crawl("harvest", url=members.site.url(), login=members.login(), **selector)
    assert done.status == 0
    assert texts(done).keys() == members.pages.keys()
    assert all(text in members.pages[path] for path, text in texts(done).items() if text)
    assert all(item["success"] for item in done.items)
    assert len(members.attempts) == 2


def test_secrets_stay_secret_and_a_wrong_password_costs_nothing(serve):
    members = Members(serve, handbook(6, "/door", "/login") | {"/login": FORM})
    site = members.site
    Path("login.json").write_text(members.login())
    flags = ("-L", "DEBUG", "-s", "COOKIES_DEBUG=1")
    first = crawl("harvest", *flags, url=site.url(), login="@login.json", state="state")
    assert (first.status, len(first.items), len(members.attempts)) == (0, 7, 1)
    assert site.paths[:2] == ["/door", "/door"]
    kept = b"".join(file.read_bytes() for file in Path("state").iterdir())
    written = first.stdout + first.stderr + kept.decode("utf-8", "replace")
    assert not any(secret in written for secret in (PASSWORD, "h%C3%BCsh", *members.sessions))

    site.requests.clear()
    second = crawl("harvest", *flags, url=site.url(), login=members.login("typo"), state="state")
    assert (second.status, site.paths) == (1, ["/door", "/door"])
    assert texts(second) == texts(first)
    assert {code(item) for item in second.items} == {"login_required"}
    assert "did not accept" in second.stderr
    assert "typo" not in second.stderr + second.stdout


def test_a_session_that_keeps_ending_is_not_renewed_again(serve):
    members = Members(serve, handbook(), lifetime=4)
    members.pages["/topic-a"] = redirect("/door?next=/topic-a")
    urls = [members.site.url(path) for path in members.pages]
    done = crawl("metadata", urls=urls, login=members.login())
    assert {path for path, item in done.by_path.items() if code(item)} == {"/topic-a"}
    assert (done.status, code(done.by_path["/topic-a"])) == (1, "login_required")
    assert len(members.attempts) == 2


@pytest.mark.parametrize("way", ["action", "page", "307"])
def test_a_password_goes_to_no_other_origin(serve, way):
    other = serve({"*": FORM})
    door = {
        "action": FORM.replace("/door", other.url()),
        "page": redirect(other.url()),
        "307": lambda seen: redirect(other.url(), 307) if seen.body else FORM,
    }[way]
    site = serve({"/door": door, "*": page("Hello")})
    login = json.dumps({"url": site.url("/door"), "fields": {"user": "a", "secret": "b"}})
    done = crawl("fetch", url=site.url(), login=login)
    assert done.status == 1
    assert other.origin in done.item["error"]["message"]
    assert {seen.method for seen in other.requests} <= {"GET"}
    assert set(site.paths) == {"/door"}


def test_saved_cookies_go_to_their_own_domain_and_their_end_fails_the_run(serve):
    other = serve({"*": page("Public")}, host="127.0.0.2")
    members = Members(serve, handbook(3, "/posts/1/delete"))
    name = members.open_session()
    Path("cookies.txt").write_text(f"#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tid\t{name}\n")
    arguments = {"cookies": "cookies.txt", "logged_in": ".account", "state": "state"}
    first = crawl("harvest", urls=[members.site.url(), other.url("/open")], **arguments)
    assert (first.status, len(first.items)) == (0, 5)
    assert "/posts/1/delete" not in members.site.paths
    assert not any("Cookie" in seen.headers for seen in other.requests)

    members.sessions.clear()
    second = crawl("harvest", urls=[members.site.url(), other.url("/open")], **arguments)
    assert (second.status, texts(second)) == (1, texts(first))
    assert [code(item) for item in second.items].count("login_required") == 4


APP = """<!doctype html><body><div id="app"></div><script type="module">
const answer = await fetch("/data" + location.pathname, {headers: {
  "X-Token": localStorage.getItem("token"), "X-Cookies": document.cookie}});
app.textContent = answer.ok ? await answer.text() : "Something went wrong";
</script>"""


def test_a_rendered_page_has_the_saved_cookies_and_local_storage(serve):
    def data(seen):
        return Reply(" | ".join(seen.headers[name] for name in ("X-Token", "X-Cookies", "Cookie")))

    site = serve({"/data/open": data, "/data/closed": Reply(status=401), "*": APP})
    cookie = {"domain": "127.0.0.1", "path": "/", "expires": -1, "value": "1"}
    state = {
        "cookies": [cookie | {"name": "csrf"}, cookie | {"name": "id", "httpOnly": True}],
        "origins": [{"origin": site.origin, "localStorage": [{"name": "token", "value": "t'1"}]}],
    }
    Path("state.json").write_text(json.dumps(state))
    done = crawl("fetch", urls=[site.url("/open"), site.url("/closed")], cookies="state.json")
    assert done.by_path["/open"]["data"]["content"] == "t'1 | csrf=1 | csrf=1; id=1"
    assert code(done.by_path["/closed"]) == "login_required"


def test_a_space_in_the_name_of_a_saved_cookie_is_sent_as_it_is(serve):
    site = serve({"/data/a": lambda seen: Reply(seen.headers["X-Cookies"]), "*": APP})
    Path("cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tlast visit\ttoday\n")
    done = crawl("fetch", url=site.url("/a"), cookies="cookies.txt")
    assert site.seen("/a")[0].headers["Cookie"] == "last visit=today"
    assert done.item["data"]["content"] == "last visit=today"


def test_a_session_that_ends_while_a_page_is_rendered_is_renewed(serve):
    pages = {"/": page("Welcome"), "/app": APP, "/data/app": Reply("For members")}
    members = Members(serve, pages, lifetime=2)
    done = crawl("fetch", url=members.site.url("/app"), login=members.login())
    assert done.item["data"]["content"] == "For members"
    assert len(members.attempts) == 2
