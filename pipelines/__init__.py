"""What happens to a captured page or file on its way to becoming a record."""
