"""`eval-metrics policies`."""

from eval_metrics.cli.policies import log_commands, replay_commands
from eval_metrics.cli.policies.group import app

__all__ = ["app", "log_commands", "replay_commands"]
