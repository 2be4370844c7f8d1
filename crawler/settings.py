"""Scrapy settings. Each may be changed with `-s NAME=VALUE`."""

from importlib.metadata import version

from scrapy.settings import default_settings

BOT_NAME = "sitesheaf"
USER_AGENT = f"sitesheaf/{version('sitesheaf')}"
SPIDER_MODULES = ["sitesheaf.spiders"]
COMMANDS_MODULE = "sitesheaf.crawler.commands"
LOG_LEVEL = "WARNING"

# Extraction. No number of workers means one for each core.
EXTRACTION_WORKERS = None
EXTRACTION_TIMEOUT = "10m"
EXTRACTION_MEMORY = "4GB"
# A Dask scheduler's address, and the seconds for which it or its workers may be away.
EXTRACTION_CLUSTER = None
EXTRACTION_CLUSTER_WAIT = 20

# Rendering. No executable means Chromium or Chrome on PATH, then Playwright's own.
BROWSER_EXECUTABLE = None
BROWSER_PAGES = 4

# Safety
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_HANDLERS = dict.fromkeys(("data", "file", "ftp", "s3"))
TWISTED_DNS_RESOLVER = "sitesheaf.crawler.resolver.PinnedResolver"
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# Politeness
ROBOTSTXT_OBEY = True
CONCURRENT_REQUESTS = 24
CONCURRENT_REQUESTS_PER_DOMAIN = 8
LONGEST_WAIT = 300
DOWNLOAD_TIMEOUT = 30
DOWNLOAD_WARNSIZE = 0
RETRY_GIVE_UP_LOG_LEVEL = "INFO"
# Without Accept-Language, a site answers in its own language.
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}

# Endless link spaces; see `harvest.traps`.
TRAP_REPEATS = 50
TRAP_CHAIN = 1000

# The spiders decide what is a duplicate, and the store holds the queue.
DUPEFILTER_CLASS = "scrapy.dupefilters.BaseDupeFilter"
SCHEDULER_PRIORITY_QUEUE = "scrapy.pqueues.ScrapyPriorityQueue"
SCHEDULER_MEMORY_QUEUE = "scrapy.squeues.FifoMemoryQueue"
CONCURRENT_ITEMS = 1
WARN_ON_GENERATOR_RETURN_VALUE = False

DOWNLOADER_MIDDLEWARES = {
    "sitesheaf.crawler.middlewares.scope.ScopeMiddleware": 35,
    "sitesheaf.crawler.middlewares.domains.DomainMiddleware": 40,
    "sitesheaf.crawler.middlewares.spool.SpoolMiddleware": 60,
    "sitesheaf.crawler.middlewares.robots.RobotsMiddleware": 100,
    "sitesheaf.crawler.middlewares.headers.HeadersMiddleware": 340,
    "sitesheaf.crawler.middlewares.conditional.ConditionalMiddleware": 350,
    "sitesheaf.crawler.middlewares.redirects.RedirectMiddleware": 580,
    "sitesheaf.crawler.middlewares.size.SizeMiddleware": 590,
    "sitesheaf.crawler.middlewares.cookies.CookiesMiddleware": 700,
    "sitesheaf.crawler.middlewares.addresses.AddressMiddleware": 760,
    "sitesheaf.crawler.middlewares.pace.PaceMiddleware": 950,
}
ITEM_PIPELINES = {
    "sitesheaf.pipelines.loader.LoaderPipeline": 100,
    "sitesheaf.pipelines.unchanged.UnchangedPipeline": 200,
    "sitesheaf.pipelines.routing.RoutingPipeline": 300,
    "sitesheaf.pipelines.commit.CommitPipeline": 400,
}
EXTENSIONS = {
    "sitesheaf.crawler.closing.ClosingWatch": 0,
    "sitesheaf.crawler.feeds.extension.Feeds": 0,
    "sitesheaf.crawler.reporting.progress.Progress": 0,
}


def _without(components: dict[str, int], names: str) -> dict[str, int]:
    """A component that is merely set to None is still imported, and some of these import much."""
    return {path: n for path, n in components.items() if path.split(".")[2] not in names.split()}


DOWNLOADER_MIDDLEWARES_BASE = _without(
    default_settings.DOWNLOADER_MIDDLEWARES_BASE,
    "offsite robotstxt httpauth redirect httpcompression cookies",
)
# The first two drop requests without telling the spider; the harvest sets Referer itself.
SPIDER_MIDDLEWARES_BASE = _without(
    default_settings.SPIDER_MIDDLEWARES_BASE, "urllength depth referer metacopy"
)
EXTENSIONS_BASE = _without(default_settings.EXTENSIONS_BASE, "feedexport telnet remote_control")

FEED_EXPORT_ENCODING = "utf-8"
FEED_STORAGES = dict.fromkeys(("", "file"), "sitesheaf.crawler.feeds.storage.AtomicFileStorage")
FEED_EXPORTERS = {
    "json": "sitesheaf.crawler.feeds.json.JsonExporter",
    "jsonl": "sitesheaf.crawler.feeds.json.JsonLinesExporter",
    "jsonlines": "sitesheaf.crawler.feeds.json.JsonLinesExporter",
    "jl": "sitesheaf.crawler.feeds.json.JsonLinesExporter",
    "csv": "sitesheaf.crawler.feeds.csv.CsvExporter",
    "xlsx": "sitesheaf.crawler.feeds.xlsx.XlsxExporter",
}
