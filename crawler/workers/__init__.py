"""Read downloads and files in worker processes, or on a cluster."""
