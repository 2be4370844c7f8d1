"""Read downloads and files in worker processes, or on a cluster.

Workers import `jobs`, `process` and `remote`, so those three import no Scrapy.
"""
