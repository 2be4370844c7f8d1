"""Loopback servers, sample documents, and a way to run the installed command."""
