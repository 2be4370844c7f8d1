"""Read from Word and PowerPoint 97 files what office-oxide leaves out."""
