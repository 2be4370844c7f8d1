"""Scrapling's own site-to-Markdown spider: python scrapling_site.py URL FEED"""

import logging
import sys

from scrapling.spiders import SiteToMarkdownSpider

url, feed = sys.argv[1:]


class Site(SiteToMarkdownSpider):
    name = "site"
    start_urls = (url,)
    allowed_domains = frozenset({url.split("/")[2]})
    concurrent_requests = 8
    logging_level = logging.ERROR

    async def on_scraped_item(self, item: dict[str, str]) -> dict[str, str]:
        return {"url": item["url"], "content": item["markdown"]}


Site().start().items.to_jsonl(feed)
