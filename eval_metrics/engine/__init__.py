"""Applies metrics to cohorts of runs, and gives an estimate for each."""
