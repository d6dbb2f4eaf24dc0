"""How results are shown: numbers, tables and pages, as text in which users' text stays text."""
