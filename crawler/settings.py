"""Scrapy settings. Each may be changed with `-s NAME=VALUE`."""

from importlib.metadata import version

from scrapy.settings import default_settings

from .deliver.feeds import ADDED_EXPORTERS

BOT_NAME = "sitesheaf"
USER_AGENT = f"sitesheaf/{version('sitesheaf')}"
SPIDER_MODULES = ["sitesheaf.spiders"]
COMMANDS_MODULE = "sitesheaf.crawler.cli.commands"
# The add-on installs the policy, the pipelines and the feeds, beside the user's own components.
ADDONS = {"sitesheaf.crawler.addon.Addon": 0}
LOG_LEVEL = "WARNING"
# Scrapy would log the whole of each dropped item as a warning.
DEFAULT_DROPITEM_LOG_LEVEL = "INFO"

# Extraction. None means one worker for each core.
EXTRACTION_WORKERS = None
EXTRACTION_TIMEOUT = "10m"
EXTRACTION_MEMORY = "4GB"
# A Dask scheduler's address, and the seconds to wait for it or for its workers.
EXTRACTION_CLUSTER = None
EXTRACTION_CLUSTER_WAIT = 20

# Rendering. None means a headless shell, then Chromium or Chrome: on PATH, or Playwright's own.
BROWSER_EXECUTABLE = None
BROWSER_PAGES = 4
# How often `expand` lets one page's lists grow.
EXPAND_LIMIT = 100

# Safety
DOWNLOAD_VERIFY_CERTIFICATES = True
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# Politeness
ROBOTSTXT_OBEY = True
CONCURRENT_REQUESTS = 24
CONCURRENT_REQUESTS_PER_DOMAIN = 8
LONGEST_WAIT = 300
DOWNLOAD_TIMEOUT = 30
# Bytes a second. A body that arrives this fast may take longer than the timeout.
SLOWEST_DOWNLOAD = 10_000
DOWNLOAD_WARNSIZE = 0
RETRY_GIVE_UP_LOG_LEVEL = "INFO"
# The cache, when it is on, would answer every retry with the failure that it stored.
HTTPCACHE_IGNORE_HTTP_CODES = [401, 407, *default_settings.RETRY_HTTP_CODES]
# Without Accept-Language, a site answers in its own language.
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}

# Endless link spaces; see `links/traps.py`.
TRAP_REPEATS = 50
TRAP_CHAIN = 1000

# Feeds. `-O` checks a file's ending against these before any add-on is loaded.
FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS_BASE = default_settings.FEED_EXPORTERS_BASE | ADDED_EXPORTERS
