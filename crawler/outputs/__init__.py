"""What is made from delivered records."""
