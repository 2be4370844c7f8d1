"""Tell the user how a run is going and how it went."""
