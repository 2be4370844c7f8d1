"""Read downloads and files in worker processes, or on a cluster.

Workers import `batches`, `jobs`, `process`, `remote` and `unpacker`, so those import no Scrapy.
"""
