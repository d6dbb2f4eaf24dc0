"""`eval-metrics routes`."""

from eval_metrics.cli.routes.commands import app

__all__ = ["app"]
