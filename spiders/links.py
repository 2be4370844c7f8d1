"""The links of a page, outside its navigation, header and footer."""

from typing import Any

from pydantic import Field

from ..crawler.workers.jobs import Payload, list_links
from ..formats.source import Keep
from .action import ActionSpider
from .arguments.text import KEEP_HELP
from .arguments.web import WebArguments


class LinksArguments(WebArguments):
    keep: Keep = Field("body", description=KEEP_HELP)


class LinksSpider(ActionSpider[LinksArguments]):
    """The links of a page, outside its navigation, header and footer."""

    name = "links"
    arguments = LinksArguments
    data_columns = ("link.text", "link.url")

    async def act(self, payload: Payload) -> dict[str, Any]:
        return await self.run.workers.run(list_links, payload, self.args.keep)
