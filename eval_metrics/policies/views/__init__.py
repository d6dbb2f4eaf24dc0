"""Results as sentences, tables and a plot."""
