"""`eval-metrics policies`. Importing the two modules of commands adds them to the group."""

from eval_metrics.cli.policies import commands, log_commands
from eval_metrics.cli.policies.group import app

__all__ = ["app", "commands", "log_commands"]
