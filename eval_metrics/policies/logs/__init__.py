"""The log of decisions and the catalog of tools: reading, auditing and generating them."""
