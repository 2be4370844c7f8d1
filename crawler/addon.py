"""Install sitesheaf's components into a crawl.

They go into Scrapy's `_BASE` settings, so the user's `ITEM_PIPELINES`, `DOWNLOADER_MIDDLEWARES`
and the like add to them. Only an explicit None removes one.
"""

from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from . import DEFAULT_SETTINGS
from . import settings as defaults
from .components import Resources, find_shared, share, shared
from .deliver.feeds import STORAGES, STRICT_EXPORTERS
from .deliver.feeds.storage import compress_gz_feeds
from .deliver.outcome import Outcome

_ADDON = "sitesheaf.crawler.addon.Addon"
_DOWNLOAD = "sitesheaf.crawler.download"
_SIGNIN = "sitesheaf.crawler.signin"
_DELIVER = "sitesheaf.crawler.deliver"
_NETWORK_COMPONENTS: dict[str, dict[str, Any]] = {
    "DOWNLOADER_MIDDLEWARES": {
        f"{_DOWNLOAD}.size.SpoolMiddleware": -10,
        "sitesheaf.crawler.gather.addresses.RevealMiddleware": 20,
        f"{_SIGNIN}.session.SessionMiddleware": 30,
        "sitesheaf.crawler.gather.responses.ScopeMiddleware": 35,
        f"{_DOWNLOAD}.policy.DomainMiddleware": 40,
        f"{_DOWNLOAD}.robots.RobotsMiddleware": 100,
        "sitesheaf.crawler.gather.recheck.RecheckMiddleware": 110,
        "sitesheaf.crawler.gather.rendered.RenderedMiddleware": 120,
        f"{_SIGNIN}.cookies.HeadersMiddleware": 340,
        f"{_DOWNLOAD}.responses.ConditionalMiddleware": 350,
        f"{_DOWNLOAD}.redirects.RedirectMiddleware": 580,
        f"{_DOWNLOAD}.size.SizeMiddleware": 590,
        f"{_SIGNIN}.cookies.CookiesMiddleware": 700,
        f"{_SIGNIN}.own_secrets.SecretsMiddleware": 710,
        f"{_DOWNLOAD}.policy.ProxyMiddleware": 740,
        # After the HTTP cache, which must work without a name server.
        f"{_DOWNLOAD}.policy.AddressMiddleware": 940,
        f"{_DOWNLOAD}.throttle.ThrottleMiddleware": 950,
    },
    "DOWNLOAD_HANDLERS": dict.fromkeys(("http", "https"), f"{_DOWNLOAD}.handler.HttpHandler"),
}
_COMPONENTS: dict[str, dict[str, Any]] = {
    "ITEM_PIPELINES": {
        "sitesheaf.pipelines.captures.LoaderPipeline": -400,
        "sitesheaf.pipelines.captures.UnchangedPipeline": -300,
        "sitesheaf.pipelines.captures.RoutingPipeline": -200,
        "sitesheaf.pipelines.members.MembersPipeline": -150,
        "sitesheaf.pipelines.captures.StagingPipeline": -100,
    },
    "EXTENSIONS": {
        f"{_DELIVER}.ending.Ending": -10,
        f"{_DELIVER}.ending.ClosingWatch": 0,
        f"{_DELIVER}.progress.Progress": 0,
        f"{_DELIVER}.feeds.extension.Feeds": 0,
    },
    # No scheme works unless `_NETWORK_COMPONENTS` adds it, together with the policy.
    "DOWNLOAD_HANDLERS": dict.fromkeys(("data", "file", "ftp", "s3", "http", "https")),
    "FEED_STORAGES": {**STORAGES},
    "FEED_EXPORTERS": STRICT_EXPORTERS,
}
# Scrapy's components to remove, by module. Setting one to None would still import it.
# `spiders/scrapy_settings.py` deals with their settings.
_REMOVED = {
    "DOWNLOADER_MIDDLEWARES": "offsite robotstxt httpauth redirect httpcompression cookies",
    # The first two drop requests without telling the spider; the harvest sets Referer itself.
    "SPIDER_MIDDLEWARES": "urllength depth referer metacopy",
    "EXTENSIONS": "feedexport telnet remote_control",
}
_SETTINGS = {
    "ITEM_PROCESSOR": f"{_DELIVER}.processor.RecordProcessor",
    # The spiders decide what is a duplicate, and the store holds the queue.
    "DUPEFILTER_CLASS": "scrapy.dupefilters.BaseDupeFilter",
    "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
    "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
    "CONCURRENT_ITEMS": 1,
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
}


class Addon:
    def __init__(self, spider_class: type[Spider]) -> None:
        self._spider_class = spider_class

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.spidercls)

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        """Add our spiders to those that the user's `SPIDER_MODULES` names."""
        modules = dict.fromkeys(defaults.SPIDER_MODULES + settings.getlist("SPIDER_MODULES"))
        settings.set("SPIDER_MODULES", list(modules), settings.getpriority("SPIDER_MODULES") or 0)

    def update_settings(self, settings: BaseSettings) -> None:
        compress_gz_feeds(settings)
        if not issubclass(self._spider_class, ManagedSpider):
            return
        network = _NETWORK_COMPONENTS if self._spider_class.has_network else {}
        settings.setdict(_SETTINGS, "addon")
        for name in _COMPONENTS.keys() | _REMOVED.keys():
            removed = _REMOVED.get(name, "").split()
            base = {
                path: value
                for path, value in settings.getdict(f"{name}_BASE").items()
                if not (removed and str(path).split(".")[-2] in removed)
            }
            priority = settings.getpriority(f"{name}_BASE") or 0
            ours = _COMPONENTS.get(name, {}) | network.get(name, {})
            settings.set(f"{name}_BASE", base | ours, priority)


class ManagedSpider(Spider):
    """A spider that gets our policy, atomic feeds and a summary. Others get plain Scrapy."""

    # The columns of its CSV and XLSX feeds.
    columns: tuple[str, ...]
    # If True, it must share what the downloader's middlewares need, such as a `HostPolicy`.
    has_network = True

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        """Add our settings and add-on, even if the user's settings module leaves them out."""
        open_run(crawler)
        settings = crawler.settings
        addons = {_ADDON: 0} | settings.getdict("ADDONS")
        settings.setmodule(DEFAULT_SETTINGS, "addon")
        settings.set("ADDONS", addons, settings.getpriority("ADDONS") or 0)
        return super().from_crawler(crawler, *args, **kwargs)


def open_run(crawler: Crawler) -> tuple[Outcome, Resources]:
    """Share a new outcome and resources, unless the command that started the crawl has."""
    if find_shared(crawler, Outcome) is None:
        share(crawler, Outcome, Outcome())
        share(crawler, Resources, Resources())
    return shared(crawler, Outcome), shared(crawler, Resources)
