"""The one exception that reading a document raises."""

from collections.abc import Sequence

from .hints import Hints

# Never an item's code: it asks the crawler to render the page and try again.
NEEDS_BROWSER = "needs_browser"
LOGIN_REQUIRED = "login_required"


class ExtractionError(Exception):
    """`code` is the item's error code; the message names the cause and the cure."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        # What was learned before the failure: a page with no text still leads somewhere.
        self.type: str | None = None
        self.links: Sequence[str] = ()
        self.hints = Hints()

    def __str__(self) -> str:
        return self.message


def damaged(kind: str, cause: object) -> ExtractionError:
    detail = str(cause)[:200] or type(cause).__name__
    message = f"It is damaged or cut short, and cannot be read as {kind} ({detail})."
    return ExtractionError("corrupt", f"{message} Get an intact copy.")


def encrypted() -> ExtractionError:
    message = "It is encrypted, and only PDFs can be opened with a password. Save an open copy."
    return ExtractionError("password_required", message)


def needs_ocr() -> ExtractionError:
    return ExtractionError("ocr_required", "Only OCR can read it. Leave out ocr=never.")
