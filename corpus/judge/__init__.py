"""Compare what a run found with the stored corpus, and decide which changes to accept."""
