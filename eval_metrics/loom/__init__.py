"""All that knows Loom: its observer, its results folder, its labels and its 41 metrics."""
