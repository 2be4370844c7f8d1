"""Formulas of every format, as TeX."""
