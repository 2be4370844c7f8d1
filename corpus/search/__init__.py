"""Full-text search over a state's chunks, on SQLite's FTS5."""
