"""Search the chunks of a corpus: by their words on SQLite's FTS5, and by their meaning."""
