"""What the spiders that use the web share."""

from collections.abc import Callable
from typing import Any, TypeVar

from scrapy import Request

from ..crawler.extraction.extractor import Extractor
from ..crawler.extraction.jobs import warm_up
from ..crawler.policy.access import Access
from ..crawler.policy.pace import Paces
from ..crawler.shared import share
from .arguments.web import WebArguments
from .base import BaseSpider

Model = TypeVar("Model", bound=WebArguments)


class WebSpider(BaseSpider[Model]):
    def prepare(self) -> None:
        crawler, args, settings = self.crawler, self.args, self.crawler.settings
        self.workers.warm_up(warm_up)
        settings.setdict(args.settings(), "cmdline")
        self.access = share(crawler, Access, args.access())
        limits = (
            settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"),
            settings.getfloat("LONGEST_WAIT"),
        )
        self.paces = share(crawler, Paces, Paces(*limits))
        extractor = Extractor(crawler, self.workers, self.access, args.render, args.wait_for)
        self.extractor = share(crawler, Extractor, extractor)

    def request(
        self,
        url: str,
        callback: Callable[..., Any],
        errback: Callable[..., Any],
        terms: dict[str, Any],
    ) -> Request:
        # Our URLs are already spelled as a browser would send them.
        terms = terms | {"verbatim_url": True}
        return Request(url, callback, errback=errback, meta=terms, dont_filter=True)
