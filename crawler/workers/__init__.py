"""Parsing, in processes that can crash, hang or run out of memory alone."""
