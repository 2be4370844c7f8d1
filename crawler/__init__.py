"""Scrapy wiring. Workers import parts of this package, so this file imports nothing."""

DEFAULT_SETTINGS = "sitesheaf.crawler.settings"
