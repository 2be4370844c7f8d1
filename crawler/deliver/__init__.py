"""Deliver a run's records to the pipelines and feeds, end the run, and summarise it."""
