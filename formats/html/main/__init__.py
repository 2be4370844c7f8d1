"""Find the main content of a page with a small neural network over its blocks."""
