"""The one grammar for choosing runs, in filters and in definitions. SQLite evaluates it."""
