"""Loom's 41 metrics, under the name that programs import."""

from eval_metrics.loom.metrics import ALL_METRICS

__all__ = ["ALL_METRICS"]
