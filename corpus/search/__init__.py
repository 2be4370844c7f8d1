"""Search the chunks of a corpus: by their words on SQLite's FTS5, and by their meaning."""

from pathlib import Path

# Files of their own beside the state's, so that no run waits for a search.
INDEX_FILE, VECTORS_FILE = "search.sqlite", "vectors.sqlite"


def has_index(folder: Path) -> bool:
    """True if a search has left an index or vectors in a state's folder."""
    return any((folder / name).exists() for name in (INDEX_FILE, VECTORS_FILE))
