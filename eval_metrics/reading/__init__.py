"""The files and code that users hand us: tables, documents, cells and callables."""
