"""A synthetic campaign in Loom's formats, in which every metric has a value."""

from eval_metrics.loom.demo.files import campaign_files

__all__ = ["campaign_files"]
