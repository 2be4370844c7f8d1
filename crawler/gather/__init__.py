"""What to take next, from a site or from a folder, and what to stage for it."""
