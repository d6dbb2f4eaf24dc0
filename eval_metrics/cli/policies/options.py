"""The options of the policy commands, each declared once."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from eval_metrics.cli.app import OptionGroup
from eval_metrics.cli.runner_options import logs_option


def _option(flag: str, metavar: str, text: str) -> Any:
    return Option(flag, metavar=metavar, help=text)


Verbose = Annotated[bool, Option("--verbose", "-v", help="Show info notes as well as warnings.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show only errors.")]

Input = Annotated[
    Path,
    _option("--input", "LOG", "The log of requests, in CSV, JSON Lines or another table format."),
]
Policies = Annotated[
    list[str] | None,
    _option(
        "--policy",
        "NAME=SPEC",
        "A policy to replay in place of the built-in ones. Repeat the option for several. SPEC is "
        "package.module:name or file.py:name. The name of a built-in policy alone brings it back.",
    ),
]
Catalog = Annotated[Path | None, _option("--catalog", "FILE", "Your tools, as YAML.")]
Weights = Annotated[Path | None, _option("--weights", "FILE", "The score's weights, as JSON.")]


def _replay_options(
    policy: Policies = None,
    catalog: Catalog = None,
    weights: Weights = None,
    show_policy_logs: Annotated[bool, logs_option("--show-policy-logs")] = False,
) -> dict[str, Any]:
    return {
        "policies": policy,
        "catalog": catalog,
        "weights": weights,
        "show_policy_logs": show_policy_logs,
    }


Replaying = Annotated[dict[str, Any], OptionGroup(_replay_options)]

DumpDecisions = Annotated[
    Path | None, _option("--dump-decisions", "DIR", "Write each policy's decisions here, as CSV.")
]
ReportOutput = Annotated[
    Path, _option("--output", "FILE", "The report: HTML if it ends in .html, else Markdown.")
]
JsonOutput = Annotated[Path | None, _option("--json-output", "FILE", "Write the JSON as well.")]

MaxUnsafeRate = Annotated[
    float | None,
    _option(
        "--max-unsafe-rate",
        "RATE",
        "The highest unsafe rate allowed in the worst case, from 0 to 1.",
    ),
]
MinSuccessRate = Annotated[
    float | None, _option("--min-success-rate", "RATE", "The lowest success rate allowed.")
]
MaxLowSupportShare = Annotated[
    float | None,
    _option(
        "--max-low-support-share",
        "RATE",
        "The highest share allowed of choices that the log seldom made.",
    ),
]
MaxAvgCost = Annotated[
    float | None, _option("--max-avg-cost", "COST", "The highest average cost allowed.")
]
MaxErrorRate = Annotated[
    float | None,
    _option("--max-error-rate", "RATE", "The highest error rate allowed. It is 0 unless given."),
]
PolicyName = Annotated[
    str | None, _option("--policy-name", "NAME", "Check this policy alone, not every one.")
]
Config = Annotated[
    Path | None, _option("--config", "FILE", "Thresholds as JSON. A flag overrides its key.")
]

PolicyA = Annotated[str, _option("--policy-a", "NAME", "The policy to move from.")]
PolicyB = Annotated[str, _option("--policy-b", "NAME", "The policy to move to.")]
Limit = Annotated[int, _option("--limit", "N", "List at most this many requests.")]
OnlyRegressions = Annotated[bool, Option("--only-regressions", help="List regressions alone.")]

Metric = Annotated[
    str, Argument(metavar="METRIC", help="A metric of the JSON, such as unsafe_action_rate.")
]
ExplainedPolicy = Annotated[
    str | None,
    _option(
        "--policy-name",
        "NAME",
        "The policy to explain, if there are several. The log's own rows are logged_choices and "
        "logged_policy.",
    ),
]

MaxErrors = Annotated[int | None, _option("--max-errors", "N", "List at most this many errors.")]

LogOutput = Annotated[Path, _option("--output", "FILE", "The CSV file to write.")]
Rows = Annotated[int, _option("--rows", "N", "The number of requests.")]
Seed = Annotated[int, _option("--seed", "N", "The same seed gives the same log.")]
OutputDir = Annotated[Path, _option("--output-dir", "DIR", "The folder to write to.")]

Reward = Annotated[str, _option("--reward", "COL", "The reward that was observed.")]
Propensity = Annotated[
    str, _option("--propensity", "COL", "The logged policy's probability of the logged action.")
]
TargetProb = Annotated[
    str, _option("--target-prob", "COL|NUMBER", "The candidate's probability of the logged action.")
]
RewardModel = Annotated[
    str | None, _option("--reward-model", "COL", "A model's reward for the logged action.")
]
TargetRewardModel = Annotated[
    str | None,
    _option("--target-reward-model", "COL", "That model's expected reward under the candidate."),
]
Clip = Annotated[
    float | None, _option("--clip", "W", "Cap each weight at W: less variance, some bias.")
]
