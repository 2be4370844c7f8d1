"""The course of a harvest: what to request next, and what becomes a record."""
