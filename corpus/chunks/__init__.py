"""Cut a delivered text into passages that can be embedded, searched and cited."""
