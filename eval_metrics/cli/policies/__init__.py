"""`eval-metrics policies`."""

from eval_metrics.cli.policies.commands import app

__all__ = ["app"]
