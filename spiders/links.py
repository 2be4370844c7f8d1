"""The links of a page, outside its navigation, header and footer."""

from pydantic import Field

from ..crawler.extraction.jobs import list_links
from ..formats.source import Keep
from .action import ActionSpider, WorkerCall
from .arguments.text import KEEP_HELP
from .arguments.web import WebArguments


class LinksArguments(WebArguments):
    keep: Keep = Field("body", description=KEEP_HELP)


class LinksSpider(ActionSpider[LinksArguments]):
    """The links of a page, outside its navigation, header and footer."""

    name = "links"
    arguments = LinksArguments
    data_columns = ("link.text", "link.url")

    def job(self) -> WorkerCall:
        return list_links, self.args.keep
