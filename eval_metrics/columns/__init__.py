"""Typed columns, and the filter that selects rows of them."""
