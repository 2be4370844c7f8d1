"""Obey robots.txt as RFC 9309 lays down."""

import asyncio
import re
from dataclasses import dataclass, field
from time import monotonic
from typing import Self

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.datatypes import LocalCache

from ...corpus.records import Problem, new_problem
from ...corpus.urls import origin
from ...formats.errors import ErrorCode
from .. import meta
from .failures import Refusal, describe

# The RFC asks that at least 500 KiB be parsed.
_PARSED_SIZE = 1_000_000
_DOWNLOAD_SIZE = 20_000_000
_SECONDS_BETWEEN_TRIES = 60
_GROUP_NAME = re.compile(r"user[ -]?agent[ \t]*:?[ \t]*([^#\r\n]*)")


@dataclass
class Robots:
    """One origin's robots.txt. With no rules and no problem, everything is allowed."""

    rules: Protego | None = None
    # The name of the group that applies to us.
    group: str = "*"
    # Why the file could not be fetched, which forbids everything for now.
    problem: Problem | None = None
    fetched: float = field(default_factory=monotonic)

    @property
    def should_retry(self) -> bool:
        return bool(self.problem) and monotonic() > self.fetched + _SECONDS_BETWEEN_TRIES


class RobotsMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._obeys = crawler.settings.getbool("ROBOTSTXT_OBEY")
        self._agent = crawler.settings["ROBOTSTXT_USER_AGENT"] or crawler.settings["USER_AGENT"]
        self._by_origin: LocalCache[str, asyncio.Task[Robots]] = LocalCache(2000)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if not self._obeys or request.meta.get("dont_obey_robotstxt"):
            return
        robots = await self._robots(origin(request.url))
        if robots.problem:
            raise Refusal(robots.problem, is_transient=True)
        if robots.rules is None:
            return
        if not robots.rules.can_fetch(request.url, robots.group):
            message = "robots.txt disallows it. On a site of your own, pass -s ROBOTSTXT_OBEY=0."
            raise Refusal(new_problem(ErrorCode.ROBOTS_DISALLOWED, message))
        request.meta[meta.CRAWL_DELAY] = robots.rules.crawl_delay(robots.group) or 0

    async def sitemaps(self, url: str) -> list[str]:
        rules = (await self._robots(origin(url))).rules
        return list(rules.sitemaps) if rules else []

    async def _robots(self, server: str) -> Robots:
        task = self._by_origin.get(server)
        if task is None or (task.done() and task.result().should_retry):
            task = self._by_origin[server] = asyncio.create_task(self._fetch(server))
        return await task

    async def _fetch(self, server: str) -> Robots:
        request_meta = {"dont_obey_robotstxt": True, meta.MAX_SIZE: _DOWNLOAD_SIZE}
        request_meta["download_timeout"] = self._crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        request = Request(f"{server}/robots.txt", NO_CALLBACK, meta=request_meta)
        try:
            response = await self._crawler.engine.download_async(request)
        except Refusal as refusal:
            # If it redirects to a refused host, treat the file as absent. If its own host is
            # refused, the request that waits for this will be refused too.
            return Robots(problem=refusal.problem if refusal.is_transient else None)
        except Exception as error:
            return Robots(problem=describe(error, request))
        if response.status >= 500 or response.status == 429:
            message = (
                f"{request.url} answered {response.status}, which forbids all requests for now. "
                "Try again later."
            )
            return Robots(problem=new_problem(ErrorCode.ROBOTS_DISALLOWED, message))
        if response.status >= 300:
            return Robots()
        text = response.body[:_PARSED_SIZE].decode("utf-8-sig", "replace")
        return Robots(Protego.parse(text), own_group(text, self._agent))


def own_group(robots_txt: str, agent: str) -> str:
    """Return the longest group name that is a whole token of our user agent, or `*`.

    Protego matches substrings, so it would apply a group called `site` to sitesheaf.
    """
    names = {name.replace("*", "").strip() for name in _GROUP_NAME.findall(robots_txt.lower())}
    words = f" {_tokens(agent.lower())} "
    own = [name for name in names if name and f" {_tokens(name.partition('/')[0])} " in words]
    return max(sorted(own), key=len, default="*")


def _tokens(text: str) -> str:
    return " ".join(re.findall(r"[\w-]+", text))
