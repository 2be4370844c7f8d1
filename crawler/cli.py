"""The `sitesheaf` command: Scrapy's command line with our settings, from any folder."""

import os


def main(words: list[str] | None = None) -> None:
    os.environ["SCRAPY_SETTINGS_MODULE"] = "sitesheaf.crawler.settings"
    from scrapy.cmdline import execute

    execute(words and ["sitesheaf", *words])
