"""Install sitesheaf's components into a crawl.

They go into Scrapy's `_BASE` settings, so the user's `ITEM_PIPELINES`, `DOWNLOADER_MIDDLEWARES`
and the like add to them. Only an explicit None removes one.
"""

from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from . import settings as defaults
from .deliver.feeds import STORAGES, STRICT_EXPORTERS
from .deliver.feeds.storage import compress_gz_feeds

_MIDDLEWARES = "sitesheaf.crawler"
_FEEDS = "sitesheaf.crawler.deliver.feeds"
_RUNTIME = "sitesheaf.crawler.deliver"

_COMPONENTS: dict[str, dict[str, Any]] = {
    "DOWNLOADER_MIDDLEWARES": {
        f"{_MIDDLEWARES}.download.size.SpoolMiddleware": -10,
        f"{_MIDDLEWARES}.signin.session.SessionMiddleware": 30,
        f"{_MIDDLEWARES}.gather.responses.ScopeMiddleware": 35,
        f"{_MIDDLEWARES}.download.policy.DomainMiddleware": 40,
        f"{_MIDDLEWARES}.download.robots.RobotsMiddleware": 100,
        f"{_MIDDLEWARES}.signin.cookies.HeadersMiddleware": 340,
        f"{_MIDDLEWARES}.download.responses.ConditionalMiddleware": 350,
        f"{_MIDDLEWARES}.download.redirects.RedirectMiddleware": 580,
        f"{_MIDDLEWARES}.download.size.SizeMiddleware": 590,
        f"{_MIDDLEWARES}.signin.cookies.CookiesMiddleware": 700,
        f"{_MIDDLEWARES}.download.policy.ProxyMiddleware": 740,
        # After the HTTP cache, which must work without a name server.
        f"{_MIDDLEWARES}.download.policy.AddressMiddleware": 940,
        f"{_MIDDLEWARES}.download.throttle.PaceMiddleware": 950,
    },
    "ITEM_PIPELINES": {
        "sitesheaf.pipelines.captures.LoaderPipeline": -400,
        "sitesheaf.pipelines.captures.UnchangedPipeline": -300,
        "sitesheaf.pipelines.captures.RoutingPipeline": -200,
        "sitesheaf.pipelines.captures.StagingPipeline": -100,
    },
    "EXTENSIONS": {
        f"{_RUNTIME}.ending.Ending": -10,
        f"{_RUNTIME}.ending.ClosingWatch": 0,
        f"{_RUNTIME}.progress.Progress": 0,
        f"{_FEEDS}.extension.Feeds": 0,
    },
    "DOWNLOAD_HANDLERS": {
        **dict.fromkeys(("data", "file", "ftp", "s3")),
        **dict.fromkeys(("http", "https"), "sitesheaf.crawler.download.handler.HttpHandler"),
    },
    "FEED_STORAGES": {**STORAGES},
    "FEED_EXPORTERS": STRICT_EXPORTERS,
}
# Scrapy's own, by module. One that is merely set to None is still imported, which takes time.
_REMOVED = {
    "DOWNLOADER_MIDDLEWARES": "offsite robotstxt httpauth redirect httpcompression cookies",
    # The first two drop requests without telling the spider; the harvest sets Referer itself.
    "SPIDER_MIDDLEWARES": "urllength depth referer metacopy",
    "EXTENSIONS": "feedexport telnet remote_control",
}
_SETTINGS = {
    "ITEM_PROCESSOR": f"{_RUNTIME}.processor.RecordProcessor",
    # The spiders decide what is a duplicate, and the store holds the queue.
    "DUPEFILTER_CLASS": "scrapy.dupefilters.BaseDupeFilter",
    "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
    "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
    "CONCURRENT_ITEMS": 1,
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
}

_ADDON = "sitesheaf.crawler.addon.Addon"
DEFAULT_SETTINGS = "sitesheaf.crawler.settings"


class Addon:
    def __init__(self, is_managed: bool) -> None:
        self._is_managed = is_managed

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(issubclass(crawler.spidercls, ManagedSpider))

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        """A user's own spiders add to ours."""
        modules = dict.fromkeys(defaults.SPIDER_MODULES + settings.getlist("SPIDER_MODULES"))
        settings.set("SPIDER_MODULES", list(modules), settings.getpriority("SPIDER_MODULES") or 0)

    def update_settings(self, settings: BaseSettings) -> None:
        compress_gz_feeds(settings)
        if not self._is_managed:
            return
        settings.setdict(_SETTINGS, "addon")
        for name in _COMPONENTS.keys() | _REMOVED.keys():
            removed = _REMOVED.get(name, "").split()
            base = {
                path: value
                for path, value in settings.getdict(f"{name}_BASE").items()
                if not (removed and str(path).split(".")[-2] in removed)
            }
            priority = settings.getpriority(f"{name}_BASE") or 0
            settings.set(f"{name}_BASE", base | _COMPONENTS.get(name, {}), priority)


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
