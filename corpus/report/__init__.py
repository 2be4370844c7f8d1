"""The HTML report on a state folder."""
