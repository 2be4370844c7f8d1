"""What office-oxide does not tell about Word and PowerPoint 97 files."""
