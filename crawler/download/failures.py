"""Turn whatever ended a download into an error code and a message that says what to do."""

import re
from collections.abc import Iterator
from http.client import responses
from urllib.parse import urlsplit

from OpenSSL import SSL
from scrapy import Request
from scrapy import exceptions as raised
from scrapy.core.downloader.handlers.http11 import TunnelError
from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError
from twisted.internet.error import ConnectError
from twisted.python.failure import Failure

from ...corpus.records import Problem, new_problem
from ...corpus.skips import Skip
from ...formats.errors import ErrorCode
from .tls import Untrusted

# Chromium's limit for all of a response's headers.
LONGEST_HEADER = 256 * 1024

_HTTP_ADVICE = {
    401: "Pass `login`, `cookies` or credentials in `headers`.",
    403: "Pass `login`, `cookies` or `headers`, or try another `user_agent`.",
    404: "Correct or remove the link.",
    410: "Remove the link.",
    429: "Slow down with -s DOWNLOAD_DELAY=1, or try again later.",
}


class HeaderTooLong(Exception):
    pass


class Refusal(raised.IgnoreRequest):
    """Raised by a middleware to end a request. It is transient if a later run may succeed."""

    def __init__(
        self, problem: Problem, is_transient: bool = False, response: Response | None = None
    ) -> None:
        super().__init__(problem["message"])
        self.problem = problem
        self.is_transient = is_transient
        self.response = response


class DocumentTooLarge(Refusal):
    """A document is over its limit. It is a failed record even outside the start folder."""


class NotFollowed(Refusal):
    """A redirect leads to a URL that would be skipped if it were a link."""

    def __init__(self, reason: Skip) -> None:
        super().__init__(new_problem(ErrorCode.OUT_OF_SCOPE, f"It leads to {reason.value}."))
        self.reason = reason


class SignedOut(Refusal):
    """The site asks a signed-in run to sign in."""

    def __init__(self, response: Response | None = None) -> None:
        message = "The site asks to sign in. Check that `login`, `cookies` or `headers` still work."
        super().__init__(new_problem(ErrorCode.LOGIN_REQUIRED, message), response=response)


def failed_request(failure: Failure) -> Request:
    """Return the last hop of the request that an errback is called for."""
    return getattr(failure, "request")  # noqa: B009 - Scrapy adds it to Twisted's class


def failed_response(failure: Failure) -> Response | None:
    return failure.value.response if isinstance(failure.value, HttpError | Refusal) else None


def describe(error: BaseException | None, request: Request) -> Problem:
    """Return the item's `error` for a failed request."""
    host = urlsplit(request.url).netloc
    if isinstance(error, Refusal):
        return error.problem
    if (proxy := _proxy_of(request)) and (fault := _proxy_fault(error, proxy, host)):
        return new_problem(ErrorCode.CONNECTION_ERROR, fault)
    if isinstance(error, HttpError):
        status = error.response.status
        answer = f"{status} {responses.get(status, '')}".strip()
        advice = _HTTP_ADVICE.get(status, "Try again later." if status >= 500 else "Check the URL.")
        return new_problem(ErrorCode.HTTP_ERROR, f"The server answered {answer}. {advice}")
    if isinstance(error, raised.DownloadTimeoutError):
        seconds = request.meta.get("download_timeout", 0)
        route = f", through the proxy {_proxy_of(request)}," if _proxy_of(request) else ""
        message = f"{host}{route} did not finish answering in {seconds:g}s. Raise `timeout`."
        return new_problem(ErrorCode.TIMEOUT, message)
    causes = list(_causes(error))
    if any(isinstance(cause, HeaderTooLong) for cause in causes):
        message = f"One of its headers is longer than {LONGEST_HEADER:,} bytes. Correct the server."
        return new_problem(ErrorCode.TOO_LARGE, message)
    if fault := next(filter(None, map(_tls_fault, causes)), None):
        return new_problem(ErrorCode.TLS_ERROR, f"No trusted TLS connection to {host}: {fault}.")
    return new_problem(ErrorCode.CONNECTION_ERROR, _connection_fault(error, host))


def _proxy_of(request: Request) -> str:
    """Return the request's proxy as host and port, without any password."""
    return (request.meta.get("proxy") or "").rpartition("@")[2].rpartition("//")[2].rstrip("/")


def _proxy_fault(error: BaseException | None, proxy: str, host: str) -> str | None:
    name = f"The proxy {proxy}"
    status = error.response.status if isinstance(error, HttpError) else None
    # Scrapy gives a refused tunnel's status only in its message.
    if isinstance(error, TunnelError) and (found := re.search(r"'status': (\d+)", str(error))):
        status = int(found[1])
    if status == 407:
        return f"{name} asks for a password (407). Write it as http://user:password@host:port."
    if isinstance(error, TunnelError):
        return f"{name} did not connect to {host} ({status or 'no answer'}). Check its rules."
    unreachable = raised.CannotResolveHostError | raised.DownloadConnectionRefusedError
    if isinstance(error, unreachable | ConnectError):
        return f"{name} cannot be reached. Check http_proxy and https_proxy."
    return None


def _connection_fault(error: BaseException | None, host: str) -> str:
    if isinstance(error, raised.CannotResolveHostError):
        return f"The name {host} does not resolve. Check its spelling and your network."
    if isinstance(error, raised.DownloadConnectionRefusedError):
        return f"{host} refused the connection. Check the port, and that the server is up."
    if isinstance(error, raised.ResponseDataLossError | raised.DownloadFailedError):
        return f"{host} closed the connection before it had answered in full. Try again later."
    return f"The connection to {host} failed ({type(error).__name__}). Try again later."


def _tls_fault(error: BaseException) -> str | None:
    if isinstance(error, Untrusted):
        return str(error)
    if isinstance(error, SSL.Error) and not isinstance(error, SSL.SysCallError):
        details = error.args[0] if error.args else None
        return details[-1][-1] if details and isinstance(details, list) else "the handshake failed"
    return None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """Yield the error and those inside it. Twisted wraps errors, and Scrapy wraps Twisted's."""
    if error is not None:
        yield error
        for inner in (*(reason.value for reason in getattr(error, "reasons", ())), error.__cause__):
            yield from _causes(inner)
