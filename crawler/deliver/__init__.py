"""A run's life: its delivery, its ending, its progress and its summary."""
