"""Fill in and send a site's password form."""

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
from .. import meta
from ..download.failures import Refusal, describe
from ..download.hosts import is_same_or_secured
from .credentials import Credentials, Login

if TYPE_CHECKING:
    from ...formats.html.sign_in import PasswordForm

Downloader = Callable[[Request], Awaitable[Response]]
# Returns a page's password form, or None if the page matches the `logged_in` selector.
FormReader = Callable[[Response, str], Awaitable["PasswordForm | None"]]

# These mean that the form redirected to a page that we may not request. Signing in still worked.
_NOT_FOLLOWED = (
    ErrorCode.OUT_OF_SCOPE,
    ErrorCode.DOMAIN_NOT_ALLOWED,
    ErrorCode.DOMAIN_BLOCKED,
    ErrorCode.PRIVATE_ADDRESS,
)
_NO_FILE = b'; filename=""\r\nContent-Type: application/octet-stream'


class SignInRequest(Request):
    def __repr__(self) -> str:
        """Leave out the path and query, which may hold a ticket. Scrapy logs this."""
        return f"<{self.method} {origin(self.url)} (signing in)>"


class FormLogin:
    def __init__(
        self, login: Login, credentials: Credentials, download: Downloader, read_form: FormReader
    ) -> None:
        self._login, self._credentials = login, credentials
        self._download, self._read_form = download, read_form

    async def sign_in(self, jar: object) -> None:
        """Try once to sign in, keeping the cookies in that jar. Raises Refusal."""
        request = self._request(self._login.url, jar)
        try:
            page = await self._download(request)
            form = await self._read_form(page, "")
            if form is None:
                self._check_lack_of_form(page)
                return
            self._credentials.sign_in_pages.add(page.url)
            request = self._submission(form, page.url, jar)
            await self._send(request, form)
        except _LoginFault:
            raise
        except Exception as error:
            problem = describe(error, request)
            message = f"Signing in at {self._page} failed. {problem['message']}"
            raise Refusal(new_problem(ErrorCode(problem["code"]), message), True) from error

    @property
    def _page(self) -> str:
        return self._login.url.partition("?")[0]

    def _check_lack_of_form(self, page: Response) -> None:
        if page.status >= 400:
            raise HttpError(page)
        # With saved cookies that still work, a site does not show its form.
        if not self._credentials.saved_session.cookies:
            raise _LoginFault(
                f"{self._page} has no password form. Correct the url in `login`. If scripts "
                "build the form, sign in with a browser and pass `cookies`."
            )

    def _submission(self, form: "PasswordForm", page: str, jar: object) -> Request:
        given, own = self._login.fields, self._login.url
        # A page elsewhere must not get the password, nor choose where on the site it is sent.
        for url in (page, form.action):
            if not is_same_or_secured(url, own):
                target = origin(url) if url.startswith("http") else "a script"
                raise _LoginFault(
                    f"The form at {self._page} leads to {target}, and a password is sent only to "
                    "the origin in `login`. Name that origin's own form there, or pass `cookies`."
                )
        sent = {name for name, _ in form.values}
        is_misspelt = not given.keys() <= sent and not given.keys() >= set(form.blanks)
        if given.keys().isdisjoint(form.passwords) or is_misspelt:
            raise _LoginFault(
                f"The form at {self._page} has the fields {', '.join(form.blanks)}. "
                "Use those names in `login`."
            )
        content_type, body = _encode(form, given)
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
            and any(name in self._login.fields for name in again.passwords)
        )
        # An error counts only in the POST's own response: its redirect target may just be missing.
        is_direct = answer.request is None or answer.request.method == "POST"
        if is_direct and (answer.status >= 500 or answer.status == 429):
            raise HttpError(answer)
        if is_asked_again or answer.status == 401 or (is_direct and answer.status >= 400):
            raise _LoginFault(
                f"{self._page} did not accept the sign-in. Check the fields in `login`."
            )

    def _request(self, url: str, jar: object, **parts: Any) -> Request:
        request_meta = {
            meta.IS_SIGN_IN: True,
            "cookiejar": jar,
            "verbatim_url": True,
            "dont_obey_robotstxt": True,
            "dont_cache": True,
        }
        return SignInRequest(url, NO_CALLBACK, meta=request_meta, **parts)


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


class _LoginFault(Refusal):
    def __init__(self, message: str) -> None:
        super().__init__(new_problem(ErrorCode.LOGIN_REQUIRED, message), is_transient=True)
