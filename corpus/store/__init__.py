"""The SQLite store: what is still to do, and the records."""
