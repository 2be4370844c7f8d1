"""What our middlewares have in common."""

from typing import Self

from scrapy.crawler import Crawler

from ..failures import Refusal
from ..items import Problem
from ..run import Run


class Middleware:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.run = Run.of(crawler)
        self.access = self.run.access

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def refusal(self, problem: Problem, passing: bool = False) -> Refusal:
        self.crawler.stats.inc_value(f"refused/{problem['code']}")
        return Refusal(problem["code"], problem["message"], passing)
