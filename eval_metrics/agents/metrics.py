"""The set `agents`: metrics that any evaluation can give."""

from eval_metrics.engine.metric import SECONDS, Metric, each_run
from eval_metrics.stats.kinds import Rate, Sum

AGENTS = "agents"

SUCCESS = Metric(
    None, "TaskSuccessRate", [AGENTS], Rate(),
    "passing runs / runs",
    each_run("passed"),
    higher_is_better=True,
)  # fmt: skip
TIME = Metric(
    None, "TimeToCompletion", [AGENTS], SECONDS,
    "time from a run's start to its end, failed runs included",
    each_run("DURATION_NS"),
    higher_is_better=False,
)  # fmt: skip
TOKENS = Metric(
    None, "TokenUsage", [AGENTS], Sum("input_tokens", "output_tokens"),
    "totals of model_input_tokens and model_output_tokens, over the runs that record both",
    each_run("model_input_tokens", "model_output_tokens"),
    higher_is_better=False,
)  # fmt: skip

METRICS = (SUCCESS, TIME, TOKENS)
