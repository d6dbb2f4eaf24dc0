"""The function behind each command, with its result."""
