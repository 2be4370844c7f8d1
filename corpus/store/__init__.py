"""The state's SQLite database: the queue, the observations, the texts and the records."""
