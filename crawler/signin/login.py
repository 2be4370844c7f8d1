"""Fill in and send a site's password form."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from scrapy import Request
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.spidermiddlewares.httperror import HttpError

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
        if form.password not in given or is_misspelt:
            raise _LoginFault(
                f"The form at {self._page} has the fields {', '.join(form.blanks)}. "
                "Use those names in `login`."
            )
        values = [pair for pair in form.values if pair[0] not in given] + list(given.items())
        headers = {
            "Content-Type": "application/x-www-form-urlencoded",
            "Origin": origin(page),
            "Referer": page,
        }
        body = urlencode(values, encoding=form.encoding, errors="xmlcharrefreplace")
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
        is_asked_again = again is not None and again.password == form.password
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


class _LoginFault(Refusal):
    def __init__(self, message: str) -> None:
        super().__init__(new_problem(ErrorCode.LOGIN_REQUIRED, message), is_transient=True)
