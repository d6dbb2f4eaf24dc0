"""A reader for each format of results."""
