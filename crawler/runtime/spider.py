"""The base of the spiders whose runs sitesheaf looks after."""

from scrapy import Spider
from scrapy.settings import BaseSettings

_ADDON = "sitesheaf.crawler.addon.Addon"
_DEFAULTS = "sitesheaf.crawler.settings"


class ManagedSpider(Spider):
    """It gets the policy, atomic feeds and a summary. Any other spider gets ordinary Scrapy."""

    # Those of its CSV and XLSX feeds.
    columns: tuple[str, ...]

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        """The user's own settings need not know of ours, and cannot lose them by accident."""
        super().update_settings(settings)
        addons = settings.getdict("ADDONS")
        settings.setmodule(_DEFAULTS, "addon")
        settings.set("ADDONS", {_ADDON: 0} | addons, settings.getpriority("ADDONS") or 0)
