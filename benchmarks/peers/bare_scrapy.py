"""The least that a Scrapy spider can do: python bare_scrapy.py URL"""

import sys

import scrapy
from scrapy.crawler import CrawlerProcess


class One(scrapy.Spider):
    name = "one"
    start_urls = (sys.argv[1],)

    def parse(self, response: scrapy.http.Response) -> None:
        print(len(response.body))


process = CrawlerProcess({"TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False})
process.crawl(One)
process.start()
