"""The numbers of each table and figure."""
