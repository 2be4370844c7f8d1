"""Decompression, name resolution, failures and sessions."""
