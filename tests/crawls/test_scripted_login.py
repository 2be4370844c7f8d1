"""Signing in with the browser, where scripts build the form or it has several steps."""

import json
import secrets
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from sitesheaf.crawler.browser.sign_in import button_to_sign_in
from support.command import code, crawl
from support.pdf import pdf
from support.server import Reply, page, redirect

PASSWORD = 'hüsh &="pass'
NO_BROWSER = ("-s", "BROWSER_EXECUTABLE=/nowhere")
APP = """<!doctype html><body><div id="app"></div><script type="module">
const token = STORE.token;
if (token) {
  const headers = {Authorization: "Bearer " + token};
  const answer = await fetch("/data" + location.pathname, {headers});
  app.innerHTML = await answer.text();
} else {
  app.innerHTML = `<input id="who"><button>Next</button>`;
  app.querySelector("button").onclick = () => {
    const user = who.value;
    app.innerHTML = `<input type="password"><button>Show</button><button id="go">Sign in</button>`;
    go.onclick = async () => {
      const body = JSON.stringify([user, app.querySelector("input").value]);
      const answer = await fetch("TARGET", {method: "POST", body});
      if (!answer.ok) return app.append("Wrong");
      STORE.token = await answer.text();
      document.cookie = "seen=yes; path=/";
      location.href = "/";
    };
  };
}
</script>"""


class App:
    """An application whose scripts ask for the name, then the password, and store a token."""

    def __init__(self, serve, store="localStorage", target="/session", lifetime=1000):
        self.tokens, self.lifetime = {}, lifetime
        self.markup = APP.replace("STORE", store).replace("TARGET", target)
        self.site = serve({"/robots.txt": None, "/sitemap.xml": None, "*": self._answer})

    def login(self, password=PASSWORD, host=None):
        fields = {"#who": "ada", "input[type=password]": password}
        return json.dumps({"url": self.site.url("/enter", host), "fields": fields})

    @property
    def attempts(self):
        return [seen for seen in self.site.requests if seen.method == "POST"]

    def _answer(self, seen):
        if seen.method == "POST":
            if json.loads(seen.body) != ["ada", PASSWORD]:
                return Reply(status=401)
            token = secrets.token_hex()
            self.tokens[token], self.lifetime = self.lifetime, 1000
            return Reply(token, headers={"Access-Control-Allow-Origin": "*"})
        if not seen.path.startswith(("/data", "/plan.pdf")):
            return self.markup
        token = seen.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.tokens.get(token, 0) <= 0:
            return Reply(status=401)
        self.tokens[token] -= 1
        if seen.path == "/plan.pdf":
            return Reply(pdf("The plan"), type="application/pdf")
        links = '<a href="/fees">Fees</a> <a href="/plan.pdf">Plan</a>'
        return f"<nav>{links}</nav><p>Members read {seen.path} with {token}.</p>"


@pytest.mark.parametrize("store", ["localStorage", "sessionStorage"])
def test_a_stored_token_opens_pages_and_documents_and_stays_secret(serve, store):
    app = App(serve, store)
    done = crawl("harvest", "-L", "DEBUG", url=app.site.url(), login=app.login(), state="state")
    assert {path: item["content"] for path, item in done.by_path.items()} == {
        "/": "Members read /data/ with REDACTED.",
        "/fees": "Members read /data/fees with REDACTED.",
        "/plan.pdf": "The plan",
    }
    assert len(app.attempts) == 1
    assert app.site.seen("/plan.pdf")[0].headers["Cookie"] == "seen=yes"
    kept = b"".join(file.read_bytes() for file in Path("state").iterdir())
    written = done.stdout + done.stderr + kept.decode("utf-8", "replace")
    assert not any(secret in written for secret in ("hüsh", "h%C3%BCsh", *app.tokens))


def test_a_token_that_expires_is_renewed(serve):
    app = App(serve, lifetime=2)
    done = crawl("harvest", url=app.site.url(), login=app.login())
    assert [code(item) for item in done.items] == [None] * 3
    assert (done.status, len(app.attempts)) == (0, 2)


def test_a_wrong_password_is_tried_once(serve):
    app = App(serve)
    done = crawl("fetch", url=app.site.url(), login=app.login("typo"))
    assert (done.status, code(done.item), len(app.attempts)) == (1, "login_required", 1)
    assert "did not accept" in done.stderr
    assert "typo" not in done.stdout + done.stderr


@pytest.mark.parametrize("sent", ["body", "body: [...body].reverse().join('')"])
def test_a_script_sends_the_password_to_no_other_origin_however_it_is_written(serve, sent):
    other = serve()
    app = App(serve, target=other.url("/session"))
    app.markup = app.markup.replace('"POST", body', f'"POST", {sent}')
    done = crawl("fetch", url=app.site.url(), login=app.login())
    assert (other.requests, other.origin in done.item["error"]["message"]) == ([], True)


def test_not_even_an_allowed_host_of_the_same_domain_gets_the_password(serve):
    app, host, api = App(serve), "app.firm.localhost", "api.firm.localhost"
    app.markup = app.markup.replace("/session", app.site.url("/session", api))
    url, login = app.site.url("/", host), app.login(host=host)
    done = crawl("fetch", url=url, login=login, allowed_domains=f"{host},{api}")
    assert (done.status, app.attempts) == (1, [])
    assert f"would send its form to {app.site.url('', api)}," in done.item["error"]["message"]


def test_nothing_is_typed_into_another_origin(serve):
    other = App(serve)
    site = serve({"*": f"<script>location.href = '{other.site.url()}'</script>"})
    login = other.login().replace(other.site.origin, site.origin)
    done = crawl("fetch", url=site.url(), login=login)
    assert (other.attempts, other.site.origin in done.item["error"]["message"]) == ([], True)


@pytest.mark.parametrize(
    ("flags", "cause"), [(NO_BROWSER, "BROWSER_EXECUTABLE"), (("-a", "render=never"), "render")]
)
def test_without_a_browser_the_error_names_the_cause(serve, flags, cause):
    app = App(serve)
    done = crawl("fetch", *flags, url=app.site.url(), login=app.login())
    assert (done.status, code(done.item)) == (1, "missing_dependency")
    assert cause in done.item["error"]["message"]


def test_pages_that_ask_for_the_name_and_then_the_password_are_known_when_a_session_ends(serve):
    sessions = {}

    def door(seen):
        sent = dict(parse_qsl(seen.body.decode()))
        if sent == {"user": "ada", "pw": PASSWORD}:
            name = secrets.token_hex()
            sessions[name] = 1000 if sessions else 3
            return redirect("/", 303, **{"Set-Cookie": f"id={name}; HttpOnly"})
        if "user" in sent:
            fields = (
                f"<input type=hidden name=user value={sent['user']}><input type=password name=pw>"
            )
            return f"<form>{fields}<button>Enter</button></form>"
        return "<form method=post><input name=user><button>Next</button></form>"

    def members(seen):
        name = seen.headers.get("Cookie", "").removeprefix("id=")
        if sessions.get(name, 0) <= 0:
            return redirect("/door")
        sessions[name] -= 1
        return page(f"Members read {seen.path}", "/a", "/b", "/c")

    site = serve({"/door": door, "/robots.txt": None, "/sitemap.xml": None, "*": members})
    login = json.dumps({"url": site.url("/door"), "fields": {"user": "ada", "pw": PASSWORD}})
    done = crawl("harvest", url=site.url(), login=login)
    assert {item["content"] for item in done.items} == {
        f"Members read {path}" for path in ("/", "/a", "/b", "/c")
    }
    assert len(sessions) == 2
    assert not any("pw=" in path for path in site.paths)


@pytest.mark.parametrize("binding", ["@submit.prevent", "hx-post"])
def test_a_form_that_a_library_takes_over_is_sent_by_its_script(serve, binding):
    form = f"""<form method=post {binding}="send"><input name=user><input type=password name=pw>
    <button>Sign in</button></form><script>document.forms[0].onsubmit = async (event) => {{
      event.preventDefault();
      await fetch("/session", {{method: "POST", body: JSON.stringify(event.target.pw.value)}});
      location = "/";
    }}</script>"""
    site = serve({"/door": form, "/session": Reply(headers={"Set-Cookie": "id=1"})})
    site.routes["/"] = lambda seen: page("Hello") if "Cookie" in seen.headers else redirect("/door")
    login = json.dumps({"url": site.url("/door"), "fields": {"user": "ada", "pw": "hush"}})
    assert crawl("fetch", url=site.url(), login=login).item["data"]["content"] == "Hello"
    posts = [(seen.path, seen.body) for seen in site.requests if seen.method == "POST"]
    assert posts == [("/session", b'"hush"')]


def test_a_plain_form_takes_selectors_and_needs_no_browser(serve):
    form = (
        "<script></script><form method=post>"
        "<input id=who name=u7><input type=password name=p7></form>"
    )
    site = serve({"/door": lambda seen: "<p>Welcome" if seen.body else form, "/": page("Hello")})
    fields = {"#who": "ada", "form [type=password]": "hush"}
    login = json.dumps({"url": site.url("/door"), "fields": fields})
    assert crawl("fetch", *NO_BROWSER, url=site.url(), login=login).status == 0
    assert site.seen("/door")[1].body == b"u7=ada&p7=hush"


@pytest.mark.parametrize(
    ("labels", "pressed"),
    [
        (["Näytä", "Kirjaudu sisään"], 1),
        (["Me connecter", "Créer un compte"], 0),
        (["", "Ingia"], 1),
        (["Forgot password"], None),
        (["Salasana unohtui?"], None),
        (["Create account"], None),
        (["Sign up"], None),
        (["Sign in with Google"], None),
    ],
)
def test_only_a_button_that_may_sign_in_is_pressed(labels, pressed):
    assert button_to_sign_in(labels) == pressed


def test_an_unchanged_page_is_checked_with_the_new_token_and_not_rendered(serve):
    app = App(serve)
    answer = app.site.routes["*"]
    app.site.routes["/data/"] = lambda seen: (
        "<p>The same for all.</p>" if isinstance(answer(seen), str) else Reply(status=401)
    )
    for _ in range(2):
        app.site.requests.clear()
        done = crawl("harvest", url=app.site.url(), login=app.login(), state="state")
    assert (done.item["change"], done.item["content"]) == ("unchanged", "The same for all.")
    # Only signing in, which lands on the page, took a browser.
    check = app.site.seen("/data/")[-1]
    assert check.headers["Authorization"] == f"Bearer {list(app.tokens)[-1]}"
    assert ["Sec-Ch-Ua" in seen.headers for seen in app.site.seen("/data/")] == [True, False]
    stored = b"".join(each.read_bytes() for each in Path("state").iterdir() if each.is_file())
    assert not any(token.encode() in stored for token in app.tokens)
