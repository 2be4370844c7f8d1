"""The commands that replace or add to Scrapy's, one in each module."""
