"""What the spiders that use the web share."""

from collections.abc import Callable
from typing import Any, TypeVar

from scrapy import Request

from ..crawler.browser.reading import Reader
from ..crawler.workers.jobs import warm_up
from .arguments.web import WebArguments
from .base import BaseSpider

Model = TypeVar("Model", bound=WebArguments)


class WebSpider(BaseSpider[Model]):
    def prepare(self) -> None:
        self.run.workers.warm_up(warm_up)
        self.run.access = self.args.access()
        self.run.reader = Reader(self.crawler, self.args.render, self.args.wait_for)
        self.crawler.settings.setdict(self.args.settings(), "cmdline")

    def request(
        self, url: str, callback: Callable[..., Any], errback: Callable[..., Any], **meta: Any
    ) -> Request:
        # Our URLs are already spelled as a browser would send them.
        meta["verbatim_url"] = True
        return Request(url, callback, errback=errback, meta=meta, dont_filter=True)
