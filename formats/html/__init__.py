"""Web pages: one parse gives the text, the properties and the links."""
