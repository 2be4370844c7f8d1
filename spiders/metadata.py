"""What a page says about itself: title, description, Open Graph, canonical URL."""

from typing import Any

from ..crawler.feeds.rows import PROPERTY_COLUMNS
from ..crawler.workers.jobs import Payload, read_metadata
from .action import ActionSpider
from .arguments.web import WebArguments


class MetadataSpider(ActionSpider[WebArguments]):
    """What a page says about itself: title, description, Open Graph, canonical URL."""

    name = "metadata"
    arguments = WebArguments
    data_columns = (
        *("title", "metaDescription", "ogTitle", "ogDescription", "ogImage", "canonical"),
        *PROPERTY_COLUMNS,
    )

    async def act(self, payload: Payload) -> dict[str, Any]:
        return await self.run.workers.run(read_metadata, payload)
