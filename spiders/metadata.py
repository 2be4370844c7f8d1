"""What a page says about itself: title, description, Open Graph, canonical URL."""

from ..crawler.feeds.rows import PROPERTY_COLUMNS
from ..crawler.workers.jobs import read_metadata
from .action import ActionSpider, Job
from .arguments.web import WebArguments


class MetadataSpider(ActionSpider[WebArguments]):
    """What a page says about itself: title, description, Open Graph, canonical URL."""

    name = "metadata"
    arguments = WebArguments
    data_columns = (
        *("title", "metaDescription", "ogTitle", "ogDescription", "ogImage", "canonical"),
        *PROPERTY_COLUMNS,
    )

    def job(self) -> Job:
        return (read_metadata,)
