"""Run jobs at set times."""
