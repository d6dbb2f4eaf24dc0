"""Users' code: one loader, one guard on its output, one privacy filter and one runner."""

from eval_metrics.files.user_code.batch import awaited
from eval_metrics.files.user_code.calls import (
    Calls,
    Failure,
    RunnerOptions,
    Step,
    UnusableReplyError,
)
from eval_metrics.files.user_code.guard import diverted_output
from eval_metrics.files.user_code.journal import FinishedRun, Receipt, digest
from eval_metrics.files.user_code.loading import (
    Code,
    accepts,
    is_async,
    load_code,
    setting_up,
)
from eval_metrics.files.user_code.privacy import PrivacyFilter
from eval_metrics.files.user_code.runner import Interrupted, Runner
from eval_metrics.files.user_code.usage import CallSummary, field

__all__ = [
    "CallSummary",
    "Calls",
    "Code",
    "Failure",
    "FinishedRun",
    "Interrupted",
    "PrivacyFilter",
    "Receipt",
    "Runner",
    "RunnerOptions",
    "Step",
    "UnusableReplyError",
    "accepts",
    "awaited",
    "digest",
    "diverted_output",
    "field",
    "is_async",
    "load_code",
    "setting_up",
]
