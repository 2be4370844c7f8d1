"""The policy and the pace, applied to Scrapy's downloader. `addon` gives their order."""
