"""The records of Word and PowerPoint 97 files."""
