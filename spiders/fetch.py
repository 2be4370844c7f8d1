"""The text of a URL: a page, or a document of any supported type."""

from ..crawler.extraction.jobs import fetch_text
from .action import ActionSpider, WorkerCall
from .arguments.text import TextArguments, TypeArgument
from .arguments.web import WebArguments


class FetchArguments(TypeArgument, TextArguments, WebArguments):
    pass


class FetchSpider(ActionSpider[FetchArguments]):
    """The text of a URL: a page, or a document of any supported type."""

    name = "fetch"
    arguments = FetchArguments
    data_columns = ("content",)

    def job(self) -> WorkerCall:
        return fetch_text, self.args.options()
