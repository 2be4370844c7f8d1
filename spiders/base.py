"""What all spiders share: validated arguments, and workers to read with."""

from typing import Any, ClassVar, Generic, Self, TypeVar

from pydantic import ValidationError
from scrapy.crawler import Crawler
from scrapy.exceptions import UsageError

from ..crawler.extraction.pool import Pool
from ..crawler.extraction.workers import open_pool
from ..crawler.outputs.feeds.extension import print_unless_feed
from ..crawler.resources import Resources
from ..crawler.runtime.outcome import Outcome
from ..crawler.runtime.spider import ManagedSpider
from ..crawler.shared import shared
from ..formats.readers import readers
from .arguments.common import Arguments
from .arguments.messages import explain

Model = TypeVar("Model", bound=Arguments)


class BaseSpider(ManagedSpider, Generic[Model]):
    arguments: ClassVar[type[Arguments]]
    args: Model
    outcome: Outcome
    workers: Pool
    # The content of a failed item.
    fallback = ""

    @classmethod
    def from_crawler(cls, crawler: Crawler, *_: Any, **given: Any) -> Self:
        spider = super().from_crawler(crawler)
        # Another package's broken reader stops the run here, and not at its first document.
        readers()
        # Scrapyd passes arguments of its own, such as `_job`.
        spider.args = cls.validate({name: given[name] for name in given if name[:1] != "_"})
        if crawler.settings["JOBDIR"]:
            raise UsageError("JOBDIR loses pages after a crash; use the argument state instead")
        print_unless_feed(crawler.settings)
        spider.outcome = shared(crawler, Outcome)
        if spider.args.on_error == "continue":
            spider.outcome.tolerates_failures = True
            spider.fallback = spider.args.fallback
        elif spider.args.fallback:
            spider.logger.warning("fallback has no effect without on_error=continue")
        spider.workers = open_pool(crawler.settings, shared(crawler, Resources))
        spider.prepare()
        return spider

    @classmethod
    def validate(cls, given: dict[str, Any]) -> Any:
        try:
            return cls.arguments.model_validate(given)
        except ValidationError as error:
            raise UsageError(explain(error, cls.arguments)) from None

    def prepare(self) -> None:
        """Set up the run from the arguments, while the settings can still be changed."""
