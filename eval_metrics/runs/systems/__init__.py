"""Which system each run belongs to, where a log or a table does not settle it."""
