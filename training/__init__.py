"""Train the model that finds the main content of a page."""
