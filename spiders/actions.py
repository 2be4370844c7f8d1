"""The four actions: `fetch`, `extract`, `links` and `metadata`. Each URL gives one `Result`."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import suppress
from typing import Any, ClassVar, Generic, Self, TypeVar

from pydantic import Field, ValidationInfo, field_validator, model_validator
from scrapy import Request
from scrapy.http import Response
from twisted.python.failure import Failure

from ..corpus.records import Result, new_problem
from ..corpus.urls import origin, without_session_id
from ..crawler import meta
from ..crawler.deliver.feeds.rows import PROPERTY_COLUMNS, RESULT_COLUMNS
from ..crawler.download.failures import describe, failed_request, failed_response
from ..crawler.download.pace import Paces
from ..crawler.download.responses import Download
from ..crawler.workers.jobs import fetch_text, list_links, read_metadata, select_elements
from ..formats import ExtractionError
from ..formats.errors import ErrorCode
from ..formats.source import Keep
from .arguments import KEEP_HELP, TextArguments, TypeArgument
from .base import WebModel, WebSpider
from .web_arguments import WebArguments

Item = TypeVar("Item")
WorkerCall = tuple[Callable[..., dict[str, Any]], *tuple[Any, ...]]

# Downloads wait when this many are already waiting for a worker.
_MOST_UNREAD = 32
# No signal marks the end of a pause that a site has asked for, so the lanes are polled.
_POLL_SECONDS = 0.2
# With more origins at once, their connections and robots.txt would be dropped between turns.
_MOST_OPEN_LANES = 100


class Lanes(Generic[Item]):
    """Hands out a list's URLs origin by origin in turn, so that a slow host holds up no other."""

    def __init__(
        self, by_origin: Iterable[tuple[str, Item]], paces: Paces, most_in_flight: int
    ) -> None:
        self._paces, self._most_in_flight = paces, most_in_flight
        self._items: dict[str, deque[Item]] = {}
        for lane, item in by_origin:
            self._items.setdefault(lane, deque()).append(item)
        self._unopened, self._open = deque(self._items), deque[str]()
        self._in_flight: Counter[str] = Counter()
        self._total = 0

    def __bool__(self) -> bool:
        return bool(self._items)

    def take(self) -> tuple[str, Item] | None:
        """Return the next item whose origin has room, with its lane. Call `finish` when done."""
        if self._total >= self._most_in_flight:
            return None
        while self._unopened and len(self._open) < _MOST_OPEN_LANES:
            self._open.append(self._unopened.popleft())
        most_per_lane = max(1, self._most_in_flight // max(1, len(self._open)))
        for lane, _ in self._paces.lanes_with_room(
            self._open, self._in_flight.__getitem__, most_per_lane
        ):
            self._in_flight[lane] += 1
            self._total += 1
            item = self._items[lane].popleft()
            self._open.remove(lane)
            if self._items[lane]:
                self._open.append(lane)
            else:
                del self._items[lane]
            return lane, item
        return None

    def finish(self, lane: str) -> None:
        self._in_flight[lane] -= 1
        self._total -= 1


class ActionSpider(WebSpider[WebModel]):
    data_columns: ClassVar[tuple[str, ...]]

    def job(self) -> WorkerCall:
        """Return the worker's function that makes a Result's data, and its further arguments."""
        raise NotImplementedError

    def prepare(self) -> None:
        super().prepare()
        fallback_column = ("content",) if self.fallback else ()
        self.columns = tuple(dict.fromkeys((*RESULT_COLUMNS, *self.data_columns, *fallback_column)))
        self._unread = 0
        self._has_room = asyncio.Event()

    async def start(self) -> AsyncIterator[Request | Result]:
        self._lanes = Lanes(
            (("" if each.problem else origin(each.url), each) for each in self.args.named_urls),
            self.paces,
            self.crawler.settings.getint("CONCURRENT_REQUESTS") or len(self.args.named_urls),
        )
        while self._lanes:
            is_busy = self._unread > _MOST_UNREAD or self.crawler.engine.needs_backout()
            if is_busy or not (taken := self._lanes.take()):
                await self._wait_for_room()
                continue
            lane, named = taken
            if named.problem:
                self._lanes.finish(lane)
                yield self._finish(Result(named.given, error=named.problem))
            else:
                request_meta = {meta.GIVEN: named.given, meta.LANE: lane, meta.MAY_SPOOL: True}
                yield self.request(named.url, self._on_response, self._on_failure, request_meta)

    async def _wait_for_room(self) -> None:
        self._has_room.clear()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._has_room.wait(), _POLL_SECONDS)

    async def _on_response(self, response: Response) -> Result:
        self._leave_lane(response.meta)
        result = Result(response.meta[meta.GIVEN], response.url, response.status)
        download = Download.of(response, self.credentials.is_signed_in(response.url))
        function, *arguments = self.job()
        self._unread += 1
        try:
            result.data = await self.extractor.read(function, download, *arguments)
        except ExtractionError as error:
            result.error = new_problem(error.code, error.message)
        finally:
            self._unread -= 1
            self._has_room.set()
        if download.is_replaced:
            result.final_url = download.source.url
        return self._finish(result)

    def _on_failure(self, failure: Failure) -> Result:
        request, response = failed_request(failure), failed_response(failure)
        self._leave_lane(request.meta)
        status = response.status if response else None
        problem = describe(failure.value, request)
        return self._finish(Result(request.meta[meta.GIVEN], request.url, status, error=problem))

    def _leave_lane(self, request_meta: dict[str, Any]) -> None:
        self._lanes.finish(request_meta[meta.LANE])
        self._has_room.set()

    def _finish(self, result: Result) -> Result:
        result.success, redactor = result.error is None, self.secrets.redactor
        if result.final_url:
            result.final_url = without_session_id(redactor.url(result.final_url))
        if error := result.error:
            result.error = new_problem(ErrorCode(error["code"]), redactor.text(error["message"]))
        if result.error and self.args.on_error == "continue":
            result.data = {"content": self.fallback}
        self.outcome.add_item(result.url, None, result.error, named=True)
        return result


class FetchArguments(TypeArgument, TextArguments, WebArguments):
    pass


class FetchSpider(ActionSpider[FetchArguments]):
    name = "fetch"
    arguments = FetchArguments
    data_columns = ("content",)

    def job(self) -> WorkerCall:
        return fetch_text, self.args.options()


class ExtractArguments(WebArguments):
    selector: str | None = Field(None, description="A CSS selector")
    xpath: str | None = Field(None, description="An XPath expression")

    @field_validator("selector", "xpath")
    @classmethod
    def _compiles(cls, query: str, info: ValidationInfo) -> str:
        from ..formats.html.elements import check_query

        check_query(query, is_css=info.field_name == "selector")
        return query

    @model_validator(mode="after")
    def _has_one_query(self) -> Self:
        if (self.selector is None) == (self.xpath is None):
            raise ValueError("give either selector (CSS) or xpath")
        return self


class ExtractSpider(ActionSpider[ExtractArguments]):
    name = "extract"
    arguments = ExtractArguments
    data_columns = ("element.text", "element.attributes", "element.html")

    def job(self) -> WorkerCall:
        return select_elements, self.args.selector, self.args.xpath


class LinksArguments(WebArguments):
    keep: Keep = Field("body", description=KEEP_HELP)


class LinksSpider(ActionSpider[LinksArguments]):
    name = "links"
    arguments = LinksArguments
    data_columns = ("link.text", "link.url")

    def job(self) -> WorkerCall:
        return list_links, self.args.keep


class MetadataSpider(ActionSpider[WebArguments]):
    name = "metadata"
    arguments = WebArguments
    data_columns = (
        *("title", "metaDescription", "ogTitle", "ogDescription", "ogImage", "canonical"),
        *PROPERTY_COLUMNS,
    )

    def job(self) -> WorkerCall:
        return (read_metadata,)
