"""What all spiders share: validated arguments, and a place in the run."""

from typing import Any, ClassVar, Generic, Self, TypeVar

from pydantic import ValidationError
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import UsageError

from ..crawler.feeds.extension import STDOUT
from ..crawler.run import Run
from ..crawler.workers.jobs import warm_up
from .arguments.common import Arguments
from .arguments.messages import explain

Model = TypeVar("Model", bound=Arguments)


class BaseSpider(Spider, Generic[Model]):
    arguments: ClassVar[type[Arguments]]
    args: Model
    run: Run
    # Those of its CSV and XLSX feeds.
    columns: tuple[str, ...]

    @classmethod
    def from_crawler(cls, crawler: Crawler, *_: Any, **given: Any) -> Self:
        spider = super().from_crawler(crawler)
        # Scrapyd passes arguments of its own, such as `_job`.
        given = {name: value for name, value in given.items() if not name.startswith("_")}
        try:
            spider.args = cls.arguments.model_validate(given)  # pyright: ignore[reportAttributeAccessIssue]
        except ValidationError as error:
            raise UsageError(explain(error, cls.arguments)) from None
        _check_settings(crawler)
        spider.run = run = Run.of(crawler)
        if spider.args.on_error == "continue":
            run.outcome.tolerates_failures = True
            run.fallback = spider.args.fallback
        elif spider.args.fallback:
            spider.logger.warning("fallback has no effect without on_error=continue")
        run.workers.warm_up(warm_up)
        spider.prepare()
        return spider

    def prepare(self) -> None:
        """Set up the run from the arguments, while the settings can still be changed."""


def _check_settings(crawler: Crawler) -> None:
    settings = crawler.settings
    if settings["JOBDIR"]:
        raise UsageError("JOBDIR loses pages after a crash, so sitesheaf does not use it")
    try:
        has_feed = settings.getdict("FEEDS") or settings["FEED_URI"]
    except ValueError:
        raise UsageError("FEEDS must be a JSON object") from None
    if not has_feed:
        settings.set("FEEDS", {STDOUT: {"format": "jsonlines"}}, "cmdline")
