"""Scrapy components that go wrong on demand."""


class RaisesOnSecondItem:
    seen = 0

    def process_item(self, item):
        self.seen += 1
        if self.seen == 2:
            raise RuntimeError("a bug")
        return item
