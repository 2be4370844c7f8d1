"""What `expand` asks of the browser, and the reasons for which a list may stay unfinished."""

from collections import Counter
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, NamedTuple, Self

from scrapy.crawler import Crawler

from ...corpus.records import new_problem
from ...corpus.urls import without_session_id
from ...formats.errors import ErrorCode, ExtractionError
from .. import meta
from ..components import add_note, shared
from ..download.responses import Download
from ..signin.own_secrets import Secrets
from .chromium import NoBrowser

# The summary names this many of the pages whose lists are unfinished for one reason.
_MOST_NAMED = 5


class Expansion(NamedTuple):
    # The user's CSS for the control. Without it, `choose` finds the controls in numbered markup.
    selector: str | None
    # How often the page's lists may grow.
    limit: int
    # The page is rendered only for the sake of its list.
    is_plain: bool
    choose: Callable[[bytes], Awaitable[list[int]]]


class Shortfall(NamedTuple):
    reason: str
    # None if another try would end at the same place.
    code: ErrorCode | None = None

    @property
    def warning(self) -> str:
        return f"Its list may have more. {self.reason}"

    @classmethod
    def of_error(cls, error: ExtractionError) -> Self:
        if isinstance(error, NoBrowser):
            return cls(
                f"Opening it takes a browser. {error.advice}, or pass expand=never.", error.code
            )
        return cls(error.message, error.code)

    @classmethod
    def of_crash(cls) -> Self:
        reason = "The page hung or crashed as it grew. Raise `timeout`, or pass expand=never."
        return cls(reason, ErrorCode.TIMEOUT)


class ListOpener:
    """Decides which pages are expanded, and says which of their lists stay unfinished."""

    def __init__(self, crawler: Crawler, expand: str, run: Callable[..., Awaitable[Any]]) -> None:
        """`run` calls a function in a worker."""
        self._crawler, self._expand, self._run = crawler, expand, run
        self._counts: Counter[str] = Counter()

    @property
    def is_named(self) -> bool:
        """True if the user has named the control, and so wants whatever it brings."""
        return self._expand not in ("auto", "never")

    def to_look_for(self, download: Download) -> str:
        """Return the `expand` of the source that a worker is to read."""
        is_tried = download.source.is_rendered or download.has_more
        return (
            self._expand if self._applies(download) and not is_tried and download.is_page() else ""
        )

    def expansion(self, download: Download) -> Expansion | None:
        from ...formats.html.more import numbered_controls

        if not self._applies(download):
            return None
        selector = self._expand if self.is_named else None
        limit = self._crawler.settings.getint("EXPAND_LIMIT")
        return Expansion(selector, limit, download.has_more, partial(self._run, numbered_controls))

    def note(self, download: Download, shortfall: Shortfall) -> None:
        """Put the shortfall into the summary, and on the download for its record."""
        redactor = shared(self._crawler, Secrets).redactor
        download.list_warning = warning = redactor.text(shortfall.warning)
        download.list_fault = new_problem(shortfall.code, warning) if shortfall.code else None
        self._counts[warning] += 1
        url = without_session_id(redactor.url(download.source.url))[:200]
        where = url if self._counts[warning] <= _MOST_NAMED else "Further pages"
        add_note(self._crawler, f"{where}: {warning}")

    def _applies(self, download: Download) -> bool:
        is_check = download.request and download.request.meta.get(meta.IS_CHECK)
        return self._expand != "never" and not is_check
