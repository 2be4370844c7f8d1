from pathlib import Path

import pytest

from support.command import code, crawl
from support.members import FORM, Members, handbook
from support.server import Reply, page, redirect

GUESTS = ("-s", 'DOWNLOADER_MIDDLEWARES={"support.members.Guests": 10}')
SHELL = '<!doctype html><body><div id="app"></div><script src="/app.js"></script>'


def test_a_guest_has_no_credentials_on_any_hop_and_its_cookies_are_its_own(serve):
    answers = [Reply(status=500), Reply(page("Anyone may read this.", "/after", "/guest-2"))]
    site = serve(
        {
            "/": page("Welcome", "/guest"),
            "/guest": redirect("/landing", **{"Set-Cookie": "id=visitor; Path=/"}),
            "/landing": lambda _: answers.pop(0),
            "/after": page("For members"),
            "/guest-2": page("Another for anyone"),
        }
    )
    Path("cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tid\tmember\n")
    headers = '{"X-Key": "k", "Cookie": "given=1", "Accept-Language": "cy"}'
    done = crawl("harvest", *GUESTS, url=site.url(), cookies="cookies.txt", headers=headers)
    assert done.status == 0

    def sent(path):
        names = ("Cookie", "X-Key", "Accept-Language")
        return [tuple(map(seen.headers.get, names)) for seen in site.seen(path)]

    assert sent("/guest") == sent("/guest-2") == [(None, None, "cy")]
    assert sent("/landing") == [("id=visitor", None, "cy")] * 2
    assert sent("/after") == [("given=1; id=member", "k", "cy")]


def test_what_a_guest_is_refused_says_nothing_about_the_session(serve):
    answers = {
        "/guest-401": Reply(status=401),
        "/guest-403": Reply(FORM, 403),
        "/guest-form": FORM,
        "/guest-open": page("Anyone may read this."),
    }
    members = Members(serve, handbook(2, *answers), lambda seen: answers.get(seen.path))
    arguments = {"login": members.login(), "logged_in": ".account"}
    done = crawl("harvest", *GUESTS, url=members.site.url(), **arguments)
    codes = [code(done.by_path[path]) for path in answers]
    assert codes == ["http_error", "http_error", "login_required", None]
    assert (done.status, len(members.attempts)) == (0, 1)


@pytest.mark.parametrize("render", ["auto", "always"])
def test_a_guest_is_never_rendered(serve, render):
    site = serve({"/guest-app": SHELL, "/guest-text": page("As it was sent")})
    urls = [site.url("/guest-app"), site.url("/guest-text")]
    done = crawl("fetch", *GUESTS, urls=urls, headers='{"X-Key": "k"}', render=render)
    assert code(done.by_path["/guest-app"]) == "needs_browser"
    assert done.by_path["/guest-text"]["data"]["content"] == "As it was sent"
    assert "/app.js" not in site.paths
