"""The cells of every kind of workbook, as their sheets show them."""
