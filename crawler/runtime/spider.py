"""The base of the spiders whose runs sitesheaf looks after."""

from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler

_ADDON = "sitesheaf.crawler.addon.Addon"
DEFAULT_SETTINGS = "sitesheaf.crawler.settings"


class ManagedSpider(Spider):
    """It gets the policy, atomic feeds and a summary. Any other spider gets ordinary Scrapy."""

    # Those of its CSV and XLSX feeds.
    columns: tuple[str, ...]

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        """The user's own settings need not know of ours, and cannot lose them by accident."""
        settings = crawler.settings
        addons = {_ADDON: 0} | settings.getdict("ADDONS")
        settings.setmodule(DEFAULT_SETTINGS, "addon")
        settings.set("ADDONS", addons, settings.getpriority("ADDONS") or 0)
        return super().from_crawler(crawler, *args, **kwargs)
