"""Text formats, and the one writer of files."""
