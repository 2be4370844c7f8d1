"""Office documents whose tables are known exactly, as several programs print them."""
