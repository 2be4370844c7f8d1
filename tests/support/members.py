"""A site for members, whose sessions end when a test says so."""

import json
import secrets
from pathlib import Path
from urllib.parse import parse_qsl, quote

from .server import Reply, page, redirect

PASSWORD = "hüsh &=pass"
FORM = """<!doctype html><h1>Sign in</h1>
<form action="/search"><input name="q"></form>
<form action="/door" method="get"><input type="hidden" name="token" value="{}">
<input name="user"><input type="password" name="secret"><button name="go" value="1">Go</button>
</form>"""
ACCOUNT = '<header><a class="account">Ada</a></header>'


def to_form(request):
    return redirect(f"/door?next={quote(request.path)}", **{"Set-Cookie": "id=guest; Path=/"})


class Members:
    """`signed_out` answers a request without a session, of which each lasts `lifetime` requests."""

    def __init__(self, serve, pages, signed_out=to_form, lifetime=1000):
        self.pages, self.signed_out, self.lifetime = pages, signed_out, lifetime
        self.sessions, self.token = {}, secrets.token_hex()
        robots = Reply("User-agent: *\nDisallow: /door", type="text/plain")
        self.site = serve({"/robots.txt": robots, "*": self._answer})

    def login(self, password=PASSWORD):
        fields = {"user": "ada", "secret": password}
        return json.dumps({"url": self.site.url("/door"), "fields": fields})

    def credentials(self, way):
        """The arguments that sign in with `login`, `cookies` or `headers`."""
        if way == "login":
            return {"login": self.login()}
        name = self.open_session()
        if way == "headers":
            return {"headers": json.dumps({"Cookie": f"id={name}"})}
        Path("cookies.txt").write_text(f"127.0.0.1\tFALSE\t/\tFALSE\t0\tid\t{name}\n")
        return {"cookies": "cookies.txt"}

    def open_session(self):
        name = secrets.token_hex()
        self.sessions[name] = self.lifetime
        self.lifetime = 1000
        return name

    @property
    def attempts(self):
        return [request for request in self.site.requests if request.method == "POST"]

    def _answer(self, request):
        cookies = dict(parse_qsl(request.headers.get("Cookie", "").replace("; ", "&")))
        if request.path.partition("?")[0] == "/door":
            return self._door(request, cookies)
        with self.site.lock:
            is_member = self.sessions.get(cookies.get("id"), 0) > 0
            if is_member:
                self.sessions[cookies["id"]] -= 1
        if not is_member:
            return self.signed_out(request)
        found = self.pages.get(request.path.partition("?")[0])
        found = found(request) if callable(found) else found
        return found.replace("<body>", f"<body>{ACCOUNT}") if isinstance(found, str) else found

    def _door(self, request, cookies):
        wanted = {"token": self.token, "user": "ada", "secret": PASSWORD, "go": "1"}
        if dict(parse_qsl(request.body.decode())) == wanted and cookies.get("token") == self.token:
            name = self.open_session()
            return redirect(f"/?sid={name}", 303, **{"Set-Cookie": f"id={name}; HttpOnly"})
        return Reply(FORM.format(self.token), headers={"Set-Cookie": f"token={self.token}"})


def handbook(count=12, *links):
    paths = [f"/topic-{chr(97 + number)}" for number in range(count)]
    return {"/": page("Welcome", *paths, *links)} | {
        path: page(f"Members read about {secrets.token_hex(8)} in {path}.") for path in paths
    }


class Guests:
    """A downloader middleware that sends the requests for `/guest…` without credentials."""

    def process_request(self, request):
        if "/guest" in request.url:
            request.meta["is_guest"] = True
