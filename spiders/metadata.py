"""What a page says about itself: title, description, Open Graph, canonical URL."""

from ..crawler.extraction.jobs import read_metadata
from ..crawler.outputs.feeds.rows import PROPERTY_COLUMNS
from .action import ActionSpider, WorkerCall
from .arguments.web import WebArguments


class MetadataSpider(ActionSpider[WebArguments]):
    """What a page says about itself: title, description, Open Graph, canonical URL."""

    name = "metadata"
    arguments = WebArguments
    data_columns = (
        *("title", "metaDescription", "ogTitle", "ogDescription", "ogImage", "canonical"),
        *PROPERTY_COLUMNS,
    )

    def job(self) -> WorkerCall:
        return (read_metadata,)
