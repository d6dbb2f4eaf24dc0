"""What each result says to people."""
