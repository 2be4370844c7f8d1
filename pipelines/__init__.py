"""What happens to a fetched page or file until it is staged."""
