"""Fill in and send a site's password form, or have the browser do so where it takes scripts."""

import re
import secrets
from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from scrapy import Request
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.spidermiddlewares.httperror import HttpError
from w3lib.encoding import resolve_encoding

from ...corpus.records import new_problem
from ...corpus.urls import origin
from ...formats.errors import ErrorCode
from ..download.failures import Refusal, describe
from ..download.hosts import is_same_or_secured
from ..download.responses import Download
from .attempts import LoginFault, SignInRequest, sign_in_meta
from .credentials import Credentials, Login

if TYPE_CHECKING:
    from ...formats.html.sign_in import PasswordForm

Downloader = Callable[[Request], Awaitable[Response]]
# Calls a function in a worker.
Runner = Callable[..., Awaitable[Any]]
# Signs in with the browser, keeping the session in that jar. If there is none, it returns advice.
BrowserLogin = Callable[[Login, object], Awaitable[str | None]]

# These mean that the form redirected to a page that we may not request. Signing in still worked.
_NOT_FOLLOWED = (
    ErrorCode.OUT_OF_SCOPE,
    ErrorCode.DOMAIN_NOT_ALLOWED,
    ErrorCode.DOMAIN_BLOCKED,
    ErrorCode.PRIVATE_ADDRESS,
)
_NO_FILE = b'; filename=""\r\nContent-Type: application/octet-stream'


class FormLogin:
    def __init__(
        self,
        login: Login,
        credentials: Credentials,
        download: Downloader,
        run: Runner,
        browser: BrowserLogin,
    ) -> None:
        self._login, self._credentials = login, credentials
        self._download, self._run, self._browser = download, run, browser

    async def sign_in(self, jar: object) -> None:
        """Try once to sign in, keeping the session in that jar. Raises Refusal."""
        request = self._request(self._login.url, jar)
        try:
            page = await self._download(request)
            form = await self._read_form(page, "")
            if await self._try_browser(page, form, jar):
                return
            if form is None:
                self._check_lack_of_form(page)
                return
            self._credentials.sign_in_pages.add(page.url)
            request = self._submission(form, page.url, jar)
            await self._send(request, form)
        except LoginFault:
            raise
        except Exception as error:
            problem = describe(error, request)
            message = f"Signing in at {self._login.page} failed. {problem['message']}"
            raise Refusal(new_problem(ErrorCode(problem["code"]), message), True) from error

    async def _try_browser(self, page: Response, form: "PasswordForm | None", jar: object) -> bool:
        """Sign in with the browser, if the page takes one. False if the plain way is left."""
        from ...formats.html.sign_in import may_show_form

        has_saved = bool(self._credentials.saved_session.cookies)
        if form:
            is_needed = form.is_scripted
        else:
            source, keys = Download.of(page).source, list(self._login.fields)
            is_needed = await self._run(may_show_form, source, keys, has_saved)
        # An application may serve its page with 401, as it does to every guest.
        if not is_needed or (page.status >= 400 and page.status not in (401, 403)):
            return False
        if (advice := await self._browser(self._login, jar)) is None:
            return True
        if has_saved or (form and self._fits(form)):
            return False
        message = (
            f"{self._login.page} has no password form that works without a browser. "
            f"{advice}, or correct the url in `login`, or pass `cookies`."
        )
        raise Refusal(new_problem(ErrorCode.MISSING_DEPENDENCY, message))

    def _check_lack_of_form(self, page: Response) -> None:
        if page.status >= 400:
            raise HttpError(page)
        # With saved cookies that still work, a site does not show its form.
        if not self._credentials.saved_session.cookies:
            raise LoginFault.no_form(self._login)

    def _given(self, form: "PasswordForm") -> dict[str, str]:
        """Return the values in `login` by the names of their fields."""
        return {form.selected.get(key, key): value for key, value in self._login.fields.items()}

    def _fits(self, form: "PasswordForm") -> bool:
        given, sent = self._given(form).keys(), {name for name, _ in form.values}
        is_misspelt = not given <= sent and not given >= set(form.blanks)
        return not (given.isdisjoint(form.passwords) or is_misspelt or form.has_nameless)

    def _submission(self, form: "PasswordForm", page: str, jar: object) -> Request:
        # A page elsewhere must not get the password, nor choose where on the site it is sent.
        for url in (page, form.action):
            if not is_same_or_secured(url, self._login.url):
                raise LoginFault.elsewhere(self._login, url)
        if not self._fits(form):
            raise LoginFault.misnamed(self._login, form.blanks)
        content_type, body = _encode(form, self._given(form))
        headers = {"Content-Type": content_type, "Origin": origin(page), "Referer": page}
        # Always a POST, since a GET would put the password into the server's log.
        request = self._request(form.action, jar, method="POST", headers=headers, body=body)
        # Accounts are locked after a few failures.
        request.meta["dont_retry"] = True
        return request

    async def _send(self, request: Request, form: "PasswordForm") -> None:
        try:
            answer = await self._download(request)
        except Refusal as refusal:
            if refusal.problem["code"] in _NOT_FOLLOWED:
                return
            raise
        again = await self._read_form(answer, self._credentials.logged_in)
        # A page for members may have a form with more passwords, to change that of the account.
        is_asked_again = (
            again is not None
            and len(again.passwords) <= len(form.passwords)
            and any(name in self._given(form) for name in again.passwords)
        )
        # An error counts only in the POST's own response: its redirect target may just be missing.
        is_direct = answer.request is None or answer.request.method == "POST"
        if is_direct and (answer.status >= 500 or answer.status == 429):
            raise HttpError(answer)
        if is_asked_again or answer.status == 401 or (is_direct and answer.status >= 400):
            raise LoginFault.not_accepted(self._login)

    async def _read_form(self, page: Response, logged_in: str) -> "PasswordForm | None":
        """Return the page's password form, or None if the page matches `logged_in`."""
        from ...formats.html.sign_in import read_password_form

        source, keys = Download.of(page).source, list(self._login.fields)
        return await self._run(read_password_form, source, keys, logged_in)

    def _request(self, url: str, jar: object, **parts: Any) -> Request:
        return SignInRequest(url, NO_CALLBACK, meta=sign_in_meta(jar), **parts)


def _encode(form: "PasswordForm", given: Mapping[str, str]) -> tuple[str, bytes]:
    """Return the Content-Type and the body with which a browser would send the filled form."""
    # Older versions of w3lib know x-mac-cyrillic and ISO-8859-8-I only by their plainer names.
    plainer = form.encoding.removeprefix("x-").removesuffix("-I")
    codec = resolve_encoding(form.encoding) or resolve_encoding(plainer) or "utf-8"

    def encode(text: str) -> bytes:
        return re.sub(r"\r\n?|\n", "\r\n", text).encode(codec, "xmlcharrefreplace")

    # Each given value is sent once, in the place of the first field of its name.
    unsent = dict(given)
    entries = [
        (name, unsent.pop(name, value))
        for name, value in form.values
        if name in unsent or name not in given
    ]
    entries += unsent.items()
    if form.enctype == "multipart/form-data":
        boundary, body = secrets.token_hex(16), b""
        for name, value in entries:
            quoted = re.sub(rb'["\r\n]', lambda found: b"%%%02X" % ord(found[0]), encode(name))
            body += b'--%s\r\nContent-Disposition: form-data; name="%s"' % (
                boundary.encode(),
                quoted,
            )
            body += _NO_FILE if value is None else b""
            body += b"\r\n\r\n%s\r\n" % encode(value or "")
        return f"{form.enctype}; boundary={boundary}", body + f"--{boundary}--\r\n".encode()
    pairs = [(encode(name), encode(value or "")) for name, value in entries]
    if form.enctype == "text/plain":
        return form.enctype, b"".join(b"%s=%s\r\n" % pair for pair in pairs)
    return "application/x-www-form-urlencoded", urlencode(pairs).encode()
