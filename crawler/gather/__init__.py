"""What to take next from a site or a folder, and what to stage for it."""
