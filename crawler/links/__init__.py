"""Which links a harvest follows: its scope, and what a URL shows about a link."""
