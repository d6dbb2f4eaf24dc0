"""Reads the results folder that Loom's harness writes: its run files and its list of failures."""
