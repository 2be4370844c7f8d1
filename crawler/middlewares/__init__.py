"""Downloader middlewares. `settings` gives their order."""
