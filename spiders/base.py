"""What all spiders share: validated arguments, and a place in the run."""

import sqlite3
from typing import Any, ClassVar, Generic, Self, TypeVar

from pydantic import ValidationError
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import UsageError

from ..crawler.feeds.extension import print_unless_feed
from ..crawler.run import Run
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
        spider.args = cls.validate({name: given[name] for name in given if name[:1] != "_"})
        if crawler.settings["JOBDIR"]:
            raise UsageError("JOBDIR loses pages after a crash; use -a state=FOLDER instead")
        print_unless_feed(crawler.settings)
        spider.run = run = Run.of(crawler)
        if spider.args.on_error == "continue":
            run.outcome.tolerates_failures = True
            run.fallback = spider.args.fallback
        elif spider.args.fallback:
            spider.logger.warning("fallback has no effect without on_error=continue")
        try:
            spider.prepare()
        except sqlite3.DatabaseError as error:
            raise run.storage_error(error) from error
        return spider

    @classmethod
    def validate(cls, given: dict[str, Any]) -> Any:
        try:
            return cls.arguments.model_validate(given)
        except ValidationError as error:
            raise UsageError(explain(error, cls.arguments)) from None

    def prepare(self) -> None:
        """Set up the run from the arguments, while the settings can still be changed."""
