"""Kinds of metric, with their intervals, comparisons and gates. Knows nothing of Loom."""
