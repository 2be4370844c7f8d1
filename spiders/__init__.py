"""What to fetch: one file a spider."""
