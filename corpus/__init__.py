"""What is kept and searched: records, the state, the judge and every output that reads a state.

Nothing here imports Scrapy.
"""
