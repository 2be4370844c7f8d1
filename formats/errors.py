"""The error codes, and the one exception that reading a document raises."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from enum import StrEnum, auto

from .hints import CrawlHints


class ErrorCode(StrEnum):
    """The `error.code` of an item. Feeds and states hold the name in lower case."""

    # Refused by the policy
    UNSUPPORTED_PROTOCOL = auto()
    DOMAIN_NOT_ALLOWED = auto()
    DOMAIN_BLOCKED = auto()
    PRIVATE_ADDRESS = auto()
    ROBOTS_DISALLOWED = auto()
    OUTSIDE_ROOT = auto()
    TOO_LARGE = auto()
    # Could not be fetched or opened
    INVALID_URL = auto()
    HTTP_ERROR = auto()
    CONNECTION_ERROR = auto()
    TLS_ERROR = auto()
    TIMEOUT = auto()
    NOT_FOUND = auto()
    UNREADABLE = auto()
    LOGIN_REQUIRED = auto()
    # Could not be read
    UNSUPPORTED_TYPE = auto()
    CORRUPT = auto()
    PASSWORD_REQUIRED = auto()
    OCR_REQUIRED = auto()
    MISSING_DEPENDENCY = auto()
    NO_MATCH = auto()
    BAD_OPTION = auto()
    EXTRACTOR_CRASHED = auto()
    # Why a record is stale or was removed
    SUSPECT_CHANGE = auto()
    OUT_OF_SCOPE = auto()
    DUPLICATE = auto()
    # Tells the crawler to render the page and read it again. A guest's request ends with it.
    NEEDS_BROWSER = auto()

    # The manual calls a code a string, so it prints as one.
    __repr__ = str.__repr__


class ExtractionError(Exception):
    """A document could not be read. The message names the cause and what to do about it."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        # What was learned before the failure: a page with no text still leads somewhere.
        self.type: str | None = None
        self.links: Sequence[str] = ()
        self.hints = CrawlHints()

    def __str__(self) -> str:
        return self.message


class HasMore(ExtractionError):
    """Tells the crawler to open a page's list in the browser, and to read the page again."""


def damaged(kind: str, cause: object) -> ExtractionError:
    detail = str(cause)[:200] or type(cause).__name__
    message = f"It is damaged or cut short, and cannot be read as {kind} ({detail})."
    return ExtractionError(ErrorCode.CORRUPT, f"{message} Get an intact copy.")


def encrypted() -> ExtractionError:
    message = "It is encrypted in a way that sitesheaf cannot open. Save an open copy."
    return ExtractionError(ErrorCode.PASSWORD_REQUIRED, message)


def needs_password(is_wrong: bool) -> ExtractionError:
    cure = "The given password is wrong." if is_wrong else "Pass its password."
    return ExtractionError(ErrorCode.PASSWORD_REQUIRED, f"It is encrypted. {cure}")


def needs_ocr() -> ExtractionError:
    return ExtractionError(ErrorCode.OCR_REQUIRED, "Only OCR can read it. Leave out ocr=never.")


def suggest(given: str, valid: Iterable[str]) -> str:
    """Return the end of a message about a mistyped name: the nearest valid one, or all of them."""
    valid = list(valid)
    nearest = get_close_matches(given.lower(), valid, n=1, cutoff=0.5)
    return f"did you mean {nearest[0]}?" if nearest else f"choose from {', '.join(sorted(valid))}"
