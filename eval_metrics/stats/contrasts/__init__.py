"""A group against a baseline: paired by task, or by run within strata."""

from eval_metrics.stats.contrasts.contrast import Contrast, Matching

__all__ = ["Contrast", "Matching"]
