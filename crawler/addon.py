"""Install sitesheaf's components into a crawl.

They go into Scrapy's `_BASE` settings, so the user's `ITEM_PIPELINES`, `DOWNLOADER_MIDDLEWARES`
and the like add to them. Only an explicit None removes one.
"""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from . import settings as defaults
from .outputs.feeds.formats import STORAGES, STRICT_EXPORTERS
from .outputs.feeds.gzip import compress_gz_feeds
from .runtime.spider import ManagedSpider

_MIDDLEWARES = "sitesheaf.crawler.middlewares"
_FEEDS = "sitesheaf.crawler.outputs.feeds"
_RUNTIME = "sitesheaf.crawler.runtime"

_COMPONENTS: dict[str, dict[str, Any]] = {
    "DOWNLOADER_MIDDLEWARES": {
        f"{_MIDDLEWARES}.spool.SpoolMiddleware": -10,
        f"{_MIDDLEWARES}.session.SessionMiddleware": 30,
        f"{_MIDDLEWARES}.scope.ScopeMiddleware": 35,
        f"{_MIDDLEWARES}.domains.DomainMiddleware": 40,
        f"{_MIDDLEWARES}.robots.RobotsMiddleware": 100,
        f"{_MIDDLEWARES}.headers.HeadersMiddleware": 340,
        f"{_MIDDLEWARES}.conditional.ConditionalMiddleware": 350,
        f"{_MIDDLEWARES}.redirects.RedirectMiddleware": 580,
        f"{_MIDDLEWARES}.size.SizeMiddleware": 590,
        f"{_MIDDLEWARES}.cookies.CookiesMiddleware": 700,
        f"{_MIDDLEWARES}.proxy.ProxyMiddleware": 740,
        # After the HTTP cache, which must work without a name server.
        f"{_MIDDLEWARES}.addresses.AddressMiddleware": 940,
        f"{_MIDDLEWARES}.pace.PaceMiddleware": 950,
    },
    "ITEM_PIPELINES": {
        "sitesheaf.pipelines.loader.LoaderPipeline": -400,
        "sitesheaf.pipelines.unchanged.UnchangedPipeline": -300,
        "sitesheaf.pipelines.routing.RoutingPipeline": -200,
        "sitesheaf.pipelines.staging.StagingPipeline": -100,
    },
    "EXTENSIONS": {
        f"{_RUNTIME}.ending.Ending": -10,
        f"{_RUNTIME}.closing.ClosingWatch": 0,
        f"{_RUNTIME}.progress.Progress": 0,
        f"{_FEEDS}.extension.Feeds": 0,
    },
    "DOWNLOAD_HANDLERS": {
        **dict.fromkeys(("data", "file", "ftp", "s3")),
        **dict.fromkeys(("http", "https"), "sitesheaf.crawler.http.handler.HttpHandler"),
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
