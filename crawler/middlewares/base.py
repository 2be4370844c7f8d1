"""The base of the middlewares that need only the run's terms of access."""

from typing import Self

from scrapy.crawler import Crawler

from ..policy.access import Access
from ..shared import shared


class AccessMiddleware:
    def __init__(self, access: Access) -> None:
        self.access = access

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(shared(crawler, Access))
