"""Files that hold other files: zip, OLE and gzip, and the formats that bundle web pages."""
