"""Find a page's tables, and their rows and columns."""
