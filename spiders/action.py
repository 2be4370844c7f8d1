"""What the four one-URL actions share: exactly one Result for each URL."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from time import monotonic
from typing import Any, ClassVar

from scrapy import Request
from scrapy.http import Response
from twisted.python.failure import Failure

from ..crawler import meta
from ..crawler.extraction.downloads import Download, payload_of
from ..crawler.http.failures import describe, failed_request, failed_response
from ..crawler.items import Result, new_problem
from ..crawler.outputs.feeds.rows import RESULT_COLUMNS
from ..crawler.policy.lanes import Lanes
from ..crawler.policy.urls import origin
from ..formats import ExtractionError
from .web import Model, WebSpider

WorkerCall = tuple[Callable[..., dict[str, Any]], *tuple[Any, ...]]

# Downloads wait when this many are already waiting for a worker.
_MOST_UNREAD = 32
# Nothing tells of the end of a pause that a site has asked for.
_SECONDS_BETWEEN_LOOKS = 0.2


class ActionSpider(WebSpider[Model]):
    data_columns: ClassVar[tuple[str, ...]]

    def job(self) -> WorkerCall:
        """The worker's function that gives a Result's data, and its arguments after the payload."""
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
            if is_busy or not (taken := self._lanes.take(monotonic())):
                await self._wait_for_room()
                continue
            lane, named = taken
            if named.problem:
                self._lanes.finish(lane)
                yield self._finish(Result(named.given, error=named.problem))
            else:
                terms = {meta.GIVEN: named.given, meta.LANE: lane, meta.MAY_SPOOL: True}
                yield self.request(named.url, self._answered, self._failed, terms)

    async def _wait_for_room(self) -> None:
        self._has_room.clear()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._has_room.wait(), _SECONDS_BETWEEN_LOOKS)

    async def _answered(self, response: Response) -> Result:
        self._leave_lane(response.meta)
        result = Result(response.meta[meta.GIVEN], response.url, response.status)
        download = Download(
            payload_of(response), response.request, self.access.is_signed_in(response.url)
        )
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
            result.final_url = download.payload.source.url
        return self._finish(result)

    def _failed(self, failure: Failure) -> Result:
        request, response = failed_request(failure), failed_response(failure)
        self._leave_lane(request.meta)
        status = response.status if response else None
        problem = describe(failure.value, request)
        return self._finish(Result(request.meta[meta.GIVEN], request.url, status, error=problem))

    def _leave_lane(self, terms: dict[str, Any]) -> None:
        self._lanes.finish(terms[meta.LANE])
        self._has_room.set()

    def _finish(self, result: Result) -> Result:
        result.success = result.error is None
        if result.error and self.args.on_error == "continue":
            result.data = {"content": self.fallback}
        self.outcome.add_item(result.url, None, result.error, named=True)
        return result
