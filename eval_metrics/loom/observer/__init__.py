"""Reads the observer's SQLite databases, and finds the run that owns each row."""
