"""Text itself: encodings, characters, dates, writing systems, symbol fonts and formulas."""
