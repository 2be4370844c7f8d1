"""Scrapy components as users write them, and some that go wrong."""

import sqlite3

from scrapy.exceptions import DropItem


class RaisesOnSecondItem:
    seen = 0

    def process_item(self, item):
        self.seen += 1
        if self.seen == 2:
            raise RuntimeError("a bug")
        return item


class Redact:
    def process_item(self, item):
        item.content = item.content.replace("secret", "[x]") + " (checked)" * bool(item.content)
        item.extra["length"] = len(item.content)
        return item


class DropDrafts:
    def process_item(self, item):
        if "draft" in item.source:
            raise DropItem("a draft")
        return item


class Database:
    def open_spider(self):
        self.database = sqlite3.connect("own.sqlite")
        self.database.execute("CREATE TABLE IF NOT EXISTS seen (class, source, change)")

    def process_item(self, item):
        row = type(item).__name__, item.source, item.change
        self.database.execute("INSERT INTO seen VALUES (?, ?, ?)", row)
        return item

    def close_spider(self):
        self.database.commit()


class ForgetsToReturn:
    def process_item(self, item):
        pass


class Stamp:
    """A downloader middleware."""

    def process_request(self, request):
        request.headers["X-Stamp"] = "ours"


class DropsOutput:
    """A spider middleware."""

    async def process_spider_output(self, response, result):
        async for item in result:
            if not response.url.endswith("/a"):
                yield item


class Scores:
    """Adds what a model gives."""

    def process_item(self, item):
        import numpy as np

        found = {"count": np.int64(3), "score": np.float32(0.5), "is_long": np.bool_(False)}
        found |= {"vector": np.eye(2, dtype=np.float16), "topics": {np.int8(1): (np.uint8(2),)}}
        if hasattr(item, "data"):
            item.data |= found
            return item
        item.extra |= found
        item.own = np.longdouble(2)
        for chunk in item.chunks:
            chunk["vector"] = np.ones(2)
        return item
