"""A table or figure with its numbers, and its rows, notes and CSV."""
