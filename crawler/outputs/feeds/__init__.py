"""Feeds that are complete or not written."""
