"""What to fetch: the four actions, `harvest` and `files`, and their arguments."""
