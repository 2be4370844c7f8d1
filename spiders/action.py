"""What the four one-URL actions share: exactly one Result for each URL."""

from collections.abc import AsyncIterator, Callable
from typing import Any, ClassVar

from scrapy import Request, signals
from scrapy.http import Response
from twisted.python.failure import Failure

from ..crawler import meta
from ..crawler.extraction.downloads import Download, payload_of
from ..crawler.http.failures import describe, failed_request, failed_response
from ..crawler.items import Problem, Result
from ..crawler.outputs.feeds.rows import RESULT_COLUMNS
from ..formats import ExtractionError
from .web import Model, WebSpider

WorkerCall = tuple[Callable[..., dict[str, Any]], *tuple[Any, ...]]

# Downloads wait when this many are already waiting for a worker.
_MOST_UNREAD = 32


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

    async def start(self) -> AsyncIterator[Request | Result]:
        for named in self.args.named_urls:
            # Scrapy would otherwise turn the whole list into requests at once.
            while self.crawler.engine.needs_backout() or self._unread > _MOST_UNREAD:
                await self.crawler.signals.wait_for(signals.scheduler_empty)
            if named.problem:
                yield self._finish(Result(named.given, error=named.problem))
            else:
                yield self.request(
                    named.url,
                    self._answered,
                    self._failed,
                    {meta.GIVEN: named.given, meta.MAY_SPOOL: True},
                )

    async def _answered(self, response: Response) -> Result:
        result = Result(response.meta[meta.GIVEN], response.url, response.status)
        download = Download(
            payload_of(response), response.request, self.access.is_signed_in(response.url)
        )
        function, *arguments = self.job()
        self._unread += 1
        try:
            result.data = await self.extractor.read(function, download, *arguments)
        except ExtractionError as error:
            result.error = Problem(code=error.code, message=error.message)
        finally:
            self._unread -= 1
        if download.has_met_browser:
            result.final_url = download.payload.source.url
        return self._finish(result)

    def _failed(self, failure: Failure) -> Result:
        request, response = failed_request(failure), failed_response(failure)
        status = response.status if response else None
        problem = describe(failure.value, request)
        return self._finish(Result(request.meta[meta.GIVEN], request.url, status, error=problem))

    def _finish(self, result: Result) -> Result:
        result.success = result.error is None
        if result.error and self.args.on_error == "continue":
            result.data = {"content": self.fallback}
        self.outcome.add_item(result.url, None, result.error, named=True)
        return result
