"""A folder with a Markdown file for each record, kept in step with the state."""
