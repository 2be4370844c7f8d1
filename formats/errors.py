"""The one exception that reading a document raises."""

from collections.abc import Sequence


class ExtractionError(Exception):
    """`code` is the item's error code; the message names the cause and the cure."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        # What was learned before the failure: a page with no text still leads somewhere.
        self.type: str | None = None
        self.links: Sequence[str] = ()

    def __str__(self) -> str:
        return self.message
