"""The text of a URL: a page, or a document of any supported type."""

from typing import Any

from ..crawler.workers.jobs import Payload, fetch_text
from .action import ActionSpider
from .arguments.text import TextArguments, TypeArgument
from .arguments.web import WebArguments


class FetchArguments(TypeArgument, TextArguments, WebArguments):
    pass


class FetchSpider(ActionSpider[FetchArguments]):
    """The text of a URL: a page, or a document of any supported type."""

    name = "fetch"
    arguments = FetchArguments
    data_columns = ("content",)

    async def act(self, payload: Payload) -> dict[str, Any]:
        options = self.args.options(refuse_shells=self.args.render == "auto")
        return await self.run.workers.run(fetch_text, payload, options)
