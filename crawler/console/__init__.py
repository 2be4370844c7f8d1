"""The `sitesheaf` command line: which commands there are, their flags and their help."""
