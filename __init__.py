"""Turn a website, the documents it links to, and local files into clean text and metadata."""
