"""Office documents: Word, Excel and PowerPoint, old and new, OpenDocument and RTF."""
