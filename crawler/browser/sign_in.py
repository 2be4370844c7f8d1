"""Sign in where scripts build or send the form, or where it asks for one thing after another."""

import asyncio
import json
import re
from base64 import b64decode
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, unquote_plus, urlsplit

from playwright.async_api import ElementHandle, Page
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError

from ...corpus.urls import host_of, origin, query_pairs
from ...formats.text.words import VERBS, keyword_of, vocabulary, words_of
from ..components import shared
from ..download.failures import Refusal, describe
from ..download.hosts import is_same_or_secured
from ..download.responses import header_text
from ..links.words import ALL_SIGN_IN, TOOLS
from ..signin.attempts import LoginFault, SignInRequest, sign_in_meta
from ..signin.cookie_files import parse_storage_state
from ..signin.cookies import Jars
from ..signin.credentials import Credentials, Login, Storage, may_be_key
from ..signin.own_secrets import Secrets, secrets_in
from ..signin.session import may_land_on
from .loads import STATIC, Profile
from .tab import PATIENCE, POLL_SECONDS, QUIET_SECONDS, Downloader, Tab, script

_FORM = script("form.js")
# Scripts may wait a moment before they store a token, or leave the form.
_LANDING_SECONDS = 1
_GO_ON = ALL_SIGN_IN | vocabulary(
    """next continue submit send confirm go ok enter weiter suivant continuer valider me-connecter
    s'identifier siguiente continuar ingresar acessar avanti entra volgende logg-inn log-ind
    kirjaudu kirjaudu-sisään zaloguj-się přihlásit přihlásit-se bejelentkezés belépés
    autentificare prijava giriş-yap σύνδεση далее увійти masuk đăng-nhập تسجيل-الدخول 下一步 登入
    次へ サインイン 다음"""
)
# A button with one of these words does something else than sign in.
_OTHER_PURPOSES = (VERBS | TOOLS | vocabulary("forgot password up show help")) - _GO_ON
# In words.
_LONGEST_LABEL = 2
_BROWSERS_OWN_HEADERS = ("Cookie", "Origin", "Content-", "Sec-")

Snapshot = dict[str, Any]


class SignIn(Tab):
    """Types each value of `login` once, when its field appears, and keeps the session it gets."""

    may_navigate = True

    def __init__(self, crawler: Crawler, login: Login, jar_key: object) -> None:
        self._login, self._jar_key, self._jar = login, jar_key, shared(crawler, Jars)[jar_key]
        self._credentials, self._secrets = shared(crawler, Credentials), shared(crawler, Secrets)
        super().__init__(login.url, Profile(self._jar.for_browser(login.url)))
        self._untyped = dict(login.fields)
        # What has been typed into password fields.
        self._passwords: list[str] = []
        self._storage: dict[str, Storage] = {}
        # By origin, the headers that the page's scripts have added since the password was typed.
        self._headers: dict[str, dict[str, str]] = {}
        # Whether the password has gone out, and whether that led to a page that stays unopened.
        self._has_sent = self._has_landed = False
        # True from when the password is typed until the form's own origin has been posted to.
        self._is_holding = self._is_submitted = False
        # The latest request to another origin that was refused in that time.
        self._withheld: str | None = None
        # Why a request of the latest step failed, and why the one with the password did.
        self._trouble: Exception | None = None
        self._fault: Exception | None = None

    def allows(self, request: Request, kind: str) -> bool:
        url = request.url
        if self._holds_password(request) and not self._may_have_password(url):
            self._trouble = LoginFault.sent_elsewhere(self._login, url)
            return False
        # A script may hash or encrypt the password, and then no search would find it.
        if self._is_holding and kind not in STATIC and not self._may_have_password(url):
            self._withheld = url
            return False
        if any(value in self._passwords for _, value in query_pairs(urlsplit(url).query)):
            self._trouble = LoginFault(
                f"The form at {self._login.page} puts the password into an address, where the "
                "server's log would keep it. Sign in with a browser, and pass `cookies`."
            )
            return False
        is_landing = kind == "Document" and request.method == "GET" and self._passwords
        if is_landing and not may_land_on(url, self._credentials):
            self._has_landed = True
            return False
        return True

    def allows_socket(self, url: str) -> bool:
        # What goes through a websocket cannot be checked.
        return self._may_have_password(url.replace("ws", "http", 1))

    async def send(self, request: Request, kind: str, download: Downloader) -> Response:
        request_meta = request.meta | sign_in_meta(self._jar_key)
        request = request.replace(cls=SignInRequest, meta=request_meta)
        is_attempt = self._holds_password(request)
        self._has_sent |= is_attempt
        if is_attempt or (self._is_submitted and request.method != "GET"):
            self._is_holding = False
        if self._passwords and not is_attempt:
            self._headers.setdefault(origin(request.url), {}).update(_own_headers(request))
        try:
            response = await download(request)
        except Exception as error:
            if is_attempt:
                self._fault = Refusal(describe(error, request))
            elif kind == "Document" and self._passwords:
                # The form leads on to a page that we may not request. Signing in still worked.
                self._has_landed = True
            elif kind == "Document" or (kind == "Script" and not self._passwords):
                self._trouble = self._trouble or Refusal(describe(error, request))
            raise
        if is_attempt and (response.status >= 500 or response.status == 429):
            self._fault = HttpError(response)
        elif is_attempt and response.status >= 400:
            self._fault = LoginFault.not_accepted(self._login)
        return response

    async def prepare(self, page: Page) -> None:
        await super().prepare(page)
        await page.add_init_script(_FORM)

    async def run(self, page: Page) -> None:
        # scrapy-playwright starts again if the browser dies, but a password is tried only once.
        if self._passwords:
            raise LoginFault(f"The browser ended while signing in at {self._login.page}.")
        name_page = None
        while True:
            form = await self._wait_for_fields(page)
            if self._untyped.keys().isdisjoint(form["found"]):
                if self._is_first_step and self._credentials.saved_session.cookies:
                    # With saved cookies that still work, a site does not show its form.
                    await self._keep_session(page)
                    return
                raise self._lack_of_fields(form)
            if self._is_first_step and "password" not in form["found"].values():
                name_page = page.url
            await self._fill_in(page, form)
            if self._passwords:
                break
        await self._wait_for_answer(page, form)
        if name_page and (self._has_landed or name_page != page.url):
            self._credentials.sign_in_pages.add(name_page)
            self._credentials.name_pages.add(name_page)
        await self._keep_session(page)

    @property
    def _is_first_step(self) -> bool:
        return len(self._untyped) == len(self._login.fields)

    async def _watch(self, page: Page) -> Snapshot:
        """Return the next view of the page's fields, and note what its scripts have stored."""
        while True:
            await asyncio.sleep(POLL_SECONDS)
            if form := await self.look(page, f"form({json.dumps(list(self._login.fields))})"):
                self._storage[form["origin"]] = Storage(dict(form["local"]), dict(form["session"]))
                return form

    async def _wait_for_fields(self, page: Page) -> Snapshot:
        while True:
            form = await self._watch(page)
            is_ready = not self._untyped.keys().isdisjoint(form["found"])
            if self.traffic.idle_seconds > (QUIET_SECONDS if is_ready else PATIENCE):
                return form

    def _lack_of_fields(self, form: Snapshot) -> Exception:
        if not is_same_or_secured(form["origin"], self.url) and form["blanks"]:
            return LoginFault.elsewhere(self._login, form["origin"])
        if form["passwords"] or (form["blanks"] and self._is_first_step):
            return LoginFault.misnamed(self._login, form["blanks"])
        if self._trouble:
            return self._trouble
        return (LoginFault.no_form if self._is_first_step else LoginFault.not_accepted)(self._login)

    async def _fill_in(self, page: Page, form: Snapshot) -> None:
        """Type what this step asks for, and send it."""
        kinds = {key: kind for key, kind in form["found"].items() if key in self._untyped}
        # A form may enable its password field only once the name has been typed.
        if "password" not in kinds.values() and not form["passwords"]:
            field = await self._type(page, kinds)
            form = await self._watch(page)
            if not self._untyped.keys().isdisjoint(form["found"]):
                return
        else:
            is_misspelt = len(kinds) < len(self._untyped) and form["has_unnamed_blank"]
            if is_misspelt or "password" not in kinds.values():
                raise LoginFault.misnamed(self._login, form["blanks"])
            field = await self._type(page, kinds)
        # Scripts check what was typed before they enable the button.
        self.begin_step()
        while self.traffic.idle_seconds < QUIET_SECONDS:
            await self._watch(page)
        self._trouble = self._withheld = None
        self._is_submitted = bool(self._passwords)
        await self._submit(field)
        self.begin_step()

    async def _type(self, page: Page, kinds: dict[str, str]) -> ElementHandle:
        """Fill in these fields, the password last. Return the last."""
        field = None
        for key in sorted(kinds, key=lambda key: kinds[key] == "password"):
            field = (await page.evaluate_handle("key => __sitesheaf.find(key)", key)).as_element()
            if field is None:
                raise LoginFault.no_form(self._login)
            # A handle dies with its document, so the page cannot move on between here and typing.
            if not is_same_or_secured(page.url, self.url):
                raise LoginFault.elsewhere(self._login, page.url)
            value = self._untyped.pop(key)
            if kinds[key] == "password" and value:
                self._passwords.append(value)
                self._is_holding = True
            if kinds[key] in ("checkbox", "radio"):
                await field.evaluate("(box, on) => box.checked === on || box.click()", bool(value))
            elif kinds[key].startswith("select"):
                await field.select_option(value)
            else:
                # Some fields are read-only until they have the focus, and some watch for keys.
                await field.focus()
                await field.fill(value)
                await field.press("End")
        assert field
        return field

    async def _submit(self, field: ElementHandle) -> None:
        """Press Enter, or the button that signs in where the form has none of its own."""
        buttons = await field.evaluate_handle("field => __sitesheaf.buttons(field)")
        labels = await buttons.evaluate("buttons => buttons.map(([, label]) => label)")
        await field.evaluate("() => __sitesheaf.awaitTimers()")
        if (chosen := button_to_sign_in(labels)) is not None:
            await buttons.evaluate("(buttons, at) => __sitesheaf.press(buttons[at][0])", chosen)
        else:
            await field.press("Enter")

    async def _wait_for_answer(self, page: Page, filled: Snapshot) -> None:
        """Wait until the page has answered the password. Raise unless it was accepted."""
        logged_in = self._credentials.logged_in
        while True:
            form = await self._watch(page)
            # A page for members may have a form with more passwords, to change the account's.
            is_asked_again = (
                "password" in form["found"].values() and form["passwords"] <= filled["passwords"]
            ) or (form["found"] and self._credentials.is_sign_in_page(page.url))
            is_member = logged_in and await page.locator(f"css={logged_in}").count()
            is_open = is_asked_again and not (is_member or self._has_landed)
            is_decided = not is_open or self._fault or self._trouble
            if self.traffic.idle_seconds > (_LANDING_SECONDS if is_decided else PATIENCE):
                break
        if is_member:
            return
        if fault := self._fault or (self._trouble if is_open or not self._has_sent else None):
            raise fault
        if is_open and self._is_holding and self._withheld:
            raise LoginFault.sent_elsewhere(self._login, self._withheld)
        if is_open:
            raise LoginFault.not_accepted(self._login)
        if form["asks_for_code"]:
            raise LoginFault(
                f"{self._login.page} asks for a second factor. Sign in with a browser, and pass "
                "`cookies`."
            )

    async def _keep_session(self, page: Page) -> None:
        for cookie in await page.context.cookies():
            with suppress(ValueError):
                self._jar.add(parse_storage_state([cookie]).cookies)
        for server, storage in self._storage.items():
            if items := [*storage.local.items(), *storage.session.items()]:
                self._jar.storage[server] = storage
                self._secrets.keep(items)
                self._credentials.signed_in_domains.add(host_of(server))
        stored = json.dumps([[each.local, each.session] for each in self._storage.values()])
        for server, headers in self._headers.items():
            tokens = dict(pair for pair in headers.items() if _is_stored_token(*pair, stored))
            self._jar.tokens[server] = tokens
            self._secrets.keep(tokens.items())
        self.is_done = True

    def _may_have_password(self, url: str) -> bool:
        return is_same_or_secured(url, self.url)

    def _holds_password(self, request: Request) -> bool:
        """True if the request has a password that was typed, in any of the usual spellings."""
        if not self._passwords:
            return False
        parts = urlsplit(request.url)
        texts = [parts.query, request.body.decode(errors="replace")]
        texts += _own_headers(request).values()
        if not self._may_have_password(request.url):
            texts.append(parts.path)
        texts += [decode(text) for text in texts for decode in (unquote, unquote_plus)]
        for encoded in re.findall(r"[A-Za-z0-9+/]{8,}", " ".join(texts)):
            with suppress(ValueError):
                texts.append(b64decode(f"{encoded}==").decode())
        spellings = {
            re.escape(spelling)
            for password in self._passwords
            for is_ascii in (True, False)
            for spelling in (password, json.dumps(password, ensure_ascii=is_ascii)[1:-1])
        }
        return bool(re.search(rf"(?<!\w)(?:{'|'.join(spellings)})(?!\w)", "\n".join(texts)))


def button_to_sign_in(labels: list[str]) -> int | None:
    """Return the index of the button that signs in, if a label says so or no other could be it."""
    named = [at for at, label in enumerate(labels) if keyword_of(label)]
    if known := [at for at in named if keyword_of(labels[at]) in _GO_ON]:
        return known[0]
    if len(named) != 1:
        return None
    # In any language, "Forgot your password?" is longer than "Sign in", or is a question.
    label = labels[named[0]]
    words = words_of(label)
    is_other = len(words) > _LONGEST_LABEL or label.endswith(("?", "\uff1f", "\u061f"))
    return None if is_other or _OTHER_PURPOSES.intersection(words) else named[0]


def _own_headers(request: Request) -> dict[str, str]:
    """Return the headers that a page's script may have added to the request."""
    names = (name.decode("latin-1").title() for name in request.headers)
    return {
        name: header_text(request.headers, name)
        for name in names
        if may_be_key(name) and not name.startswith(_BROWSERS_OWN_HEADERS)
    }


def _is_stored_token(name: str, value: str, stored: str) -> bool:
    """True if a header carries a token that is among what the page has stored."""
    is_key = name.title() == "Authorization" or secrets_in(name, value, is_header=True)
    return bool(is_key and value) and value.rpartition(" ")[2] in stored
