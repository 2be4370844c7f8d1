"""Crawl4AI's deep crawl, without a browser: python crawl4ai_site.py URL FEED"""

import asyncio
import json
import os
import re
import sys
from pathlib import Path

# One of its dependencies would otherwise download a price list when imported.
os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"

from crawl4ai import AsyncWebCrawler, BrowserConfig, CacheMode, CrawlerRunConfig
from crawl4ai.async_crawler_strategy import AsyncHTTPCrawlerStrategy
from crawl4ai.deep_crawling import BFSDeepCrawlStrategy, FilterChain, URLFilter

url, feed = sys.argv[1:]


class SameOrigin(URLFilter):
    def apply(self, link: str) -> bool:
        return link.startswith(url)


class WithoutDeclaration(AsyncHTTPCrawlerStrategy):
    """Crawl4AI cannot parse a page that starts with an XML declaration, as PostgreSQL's do."""

    async def crawl(self, *given: object, **options: object) -> object:
        response = await super().crawl(*given, **options)
        response.html = re.sub(r"^<\?xml[^>]*>", "", response.html)
        return response


async def pages() -> list[dict[str, str]]:
    strategy = BFSDeepCrawlStrategy(max_depth=99, filter_chain=FilterChain([SameOrigin()]))
    config = CrawlerRunConfig(
        deep_crawl_strategy=strategy, cache_mode=CacheMode.BYPASS, verbose=False
    )
    async with AsyncWebCrawler(WithoutDeclaration(), BrowserConfig(verbose=False)) as crawler:
        results = await crawler.arun(url, config)
    return [{"url": page.url, "content": str(page.markdown)} for page in results if page.success]


Path(feed).write_text("".join(f"{json.dumps(page)}\n" for page in asyncio.run(pages())))
