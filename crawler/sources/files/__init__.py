"""The course of a run over local files."""
