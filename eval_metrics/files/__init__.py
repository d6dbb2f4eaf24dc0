"""Users' files and code: tables, documents, paths, callables, and the one writer."""
