"""What may be requested, as pure functions."""
