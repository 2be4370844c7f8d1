"""What signing in with a plain form and with the browser share: their requests and faults."""

from typing import Any, Self

from scrapy import Request

from ...corpus.records import new_problem
from ...corpus.urls import origin
from ...formats.errors import ErrorCode
from .. import meta
from ..download.failures import Refusal
from .credentials import Login


class SignInRequest(Request):
    def __repr__(self) -> str:
        """Leave out the path and query, which may hold a ticket. Scrapy logs this."""
        return f"<{self.method} {origin(self.url)} (signing in)>"


class LoginFault(Refusal):
    """Signing in cannot work as `login` describes it."""

    def __init__(self, message: str) -> None:
        super().__init__(new_problem(ErrorCode.LOGIN_REQUIRED, message), is_transient=True)

    @classmethod
    def not_accepted(cls, login: Login) -> Self:
        return cls(f"{login.page} did not accept the sign-in. Check the fields in `login`.")

    @classmethod
    def misnamed(cls, login: Login, blanks: list[str]) -> Self:
        names = ", ".join(blanks)
        return cls(f"The form at {login.page} has the fields {names}. Use those names in `login`.")

    @classmethod
    def no_form(cls, login: Login) -> Self:
        return cls(
            f"{login.page} has no password form. Correct the url in `login`, or sign in with a "
            "browser and pass `cookies`."
        )

    @classmethod
    def elsewhere(cls, login: Login, url: str) -> Self:
        target = origin(url) if url.startswith("http") else "a script"
        return cls(
            f"The form at {login.page} leads to {target}, and a password is sent only to "
            "the origin in `login`. Name that origin's own form there, or pass `cookies`."
        )

    @classmethod
    def sent_elsewhere(cls, login: Login, url: str) -> Self:
        return cls(
            f"The page at {login.page} would send its form to {origin(url)}, and a password is "
            "sent only to the origin in `login`. Sign in with a browser, and pass `cookies`."
        )


def sign_in_meta(jar: object) -> dict[str, Any]:
    """Return the meta of a request that is part of signing in."""
    return {
        meta.IS_SIGN_IN: True,
        "cookiejar": jar,
        "verbatim_url": True,
        "dont_obey_robotstxt": True,
        "dont_cache": True,
    }
