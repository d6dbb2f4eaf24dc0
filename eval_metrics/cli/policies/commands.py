"""The policy commands. Each imports its work when it runs, so that other commands start fast."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

import typer

from eval_metrics.cli.app import command, new_app
from eval_metrics.cli.policies import options
from eval_metrics.cli.terminal import emit, say, show_notices
from eval_metrics.errors import InputError
from eval_metrics.notices import Notice
from eval_metrics.present.formats import json_text

app = new_app("Replay logged tool choices against candidate routing policies.")


@app.callback()
def _verbosity(
    ctx: typer.Context, verbose: options.Verbose = False, quiet: options.Quiet = False
) -> None:
    if verbose and quiet:
        raise InputError("-v and -q contradict each other. Give one.")
    ctx.obj = {"error"} if quiet else {"error", "warning", *(["info"] if verbose else [])}


def _warn(ctx: typer.Context, notices: Iterable[Notice]) -> None:
    show_notices(notice for notice in notices if notice.severity in ctx.obj)


def _is_quiet(ctx: typer.Context) -> bool:
    return "warning" not in ctx.obj


def _running_policies(ctx: typer.Context) -> AbstractContextManager[None]:
    from eval_metrics.files.user_code import diverted_output

    return diverted_output(show=not _is_quiet(ctx))


def _wrote(ctx: typer.Context, *what: object) -> None:
    if not _is_quiet(ctx):
        say("wrote", " and ".join(str(part) for part in what if part))


@command(
    app,
    "evaluate",
    "policies evaluate --input log.csv",
    "policies evaluate --input log.csv --policy mine=router.py:route",
)
def evaluate(
    ctx: typer.Context,
    log: options.Input,
    form: options.Format = "text",
    dump_decisions: options.DumpDecisions = None,
    policy: options.Policies = None,
    catalog: options.Catalog = None,
    weights: options.Weights = None,
) -> None:
    """Rank policies by success, safety, cost and latency."""
    from eval_metrics import policies
    from eval_metrics.cli.policies.display import evaluation_text

    with _running_policies(ctx):
        result = policies.evaluate(
            log, policy, catalog=catalog, weights=weights, dump_decisions=dump_decisions
        )
    emit(json_text(result.to_dict()) if form == "json" else evaluation_text(result))
    _warn(ctx, result.all_warnings)


@command(app, "report", "policies report --input log.csv --output report.html")
def report(
    ctx: typer.Context,
    log: options.Input,
    output: options.ReportOutput,
    json_output: options.JsonOutput = None,
    policy: options.Policies = None,
    catalog: options.Catalog = None,
    weights: options.Weights = None,
) -> None:
    """Write the evaluation as Markdown, or as HTML with a plot."""
    from eval_metrics import policies

    with _running_policies(ctx):
        result = policies.report(
            log, policy, output=output, json_output=json_output, catalog=catalog, weights=weights
        )
    _warn(ctx, result.all_warnings)
    _wrote(ctx, output, json_output)


@command(
    app,
    "gate",
    "policies gate --input log.csv --max-unsafe-rate 0.02",
    "policies gate --input log.csv --config gate.json",
)
def gate(
    ctx: typer.Context,
    log: options.Input,
    max_unsafe_rate: options.MaxUnsafeRate = None,
    min_success_rate: options.MinSuccessRate = None,
    max_low_support_share: options.MaxLowSupportShare = None,
    max_avg_cost: options.MaxAvgCost = None,
    max_error_rate: options.MaxErrorRate = None,
    policy_name: options.PolicyName = None,
    config: options.Config = None,
    form: options.Format = "text",
    policy: options.Policies = None,
    catalog: options.Catalog = None,
    weights: options.Weights = None,
) -> None:
    """Exit 1 if a policy misses a threshold."""
    from eval_metrics import policies
    from eval_metrics.cli.policies.display import gate_text

    with _running_policies(ctx):
        result = policies.gate(
            log,
            policy,
            max_unsafe_rate=max_unsafe_rate,
            min_success_rate=min_success_rate,
            max_low_support_share=max_low_support_share,
            max_avg_cost=max_avg_cost,
            max_error_rate=max_error_rate,
            policy_name=policy_name,
            config=config,
            catalog=catalog,
            weights=weights,
        )
    _warn(ctx, result.warnings)
    emit(json_text(result.to_dict()) if form == "json" else gate_text(result))
    if not result.passed:
        raise typer.Exit(1)


@command(
    app,
    "compare",
    "policies compare --input log.csv \\\n     --policy-a baseline --policy-b cost_aware",
)
def compare(
    ctx: typer.Context,
    log: options.Input,
    policy_a: options.PolicyA,
    policy_b: options.PolicyB,
    limit: options.Limit = 20,
    only_regressions: options.OnlyRegressions = False,
    form: options.Format = "text",
    policy: options.Policies = None,
    catalog: options.Catalog = None,
    weights: options.Weights = None,
) -> None:
    """List the requests on which two policies differ."""
    from eval_metrics import policies
    from eval_metrics.cli.policies.display import comparison_text

    with _running_policies(ctx):
        result = policies.compare(
            log,
            policy,
            policy_a=policy_a,
            policy_b=policy_b,
            limit=limit,
            only_regressions=only_regressions,
            catalog=catalog,
            weights=weights,
        )
    emit(json_text(result.to_dict()) if form == "json" else comparison_text(result))
    _warn(ctx, result.warnings)


@command(app, "validate", "policies validate --input log.csv --max-errors 20")
def validate(
    ctx: typer.Context,
    log: options.Input,
    max_errors: options.MaxErrors = None,
    form: options.Format = "text",
    catalog: options.Catalog = None,
) -> None:
    """List a log's problems and audit it for leaks. Exit 1 on an error."""
    from eval_metrics import policies
    from eval_metrics.cli.policies.display import validation_text

    result = policies.validate(log, max_errors=max_errors, catalog=catalog)
    _warn(ctx, result.warnings)
    emit(json_text(result.to_dict()) if form == "json" else validation_text(result))
    if not result.valid:
        raise typer.Exit(1)


@command(
    app,
    "estimate",
    "policies estimate --input log.csv \\\n     --reward click --propensity p --target-prob 0.25",
)
def estimate(
    ctx: typer.Context,
    log: options.Input,
    reward: options.Reward,
    propensity: options.Propensity,
    target_prob: options.TargetProb,
    reward_model: options.RewardModel = None,
    target_reward_model: options.TargetRewardModel = None,
    clip: options.Clip = None,
    form: options.Format = "text",
) -> None:
    """Estimate a candidate's mean reward from a log with no oracle."""
    from eval_metrics import policies
    from eval_metrics.cli.policies.display import estimates_text

    result = policies.estimate(
        log,
        reward=reward,
        propensity=propensity,
        target_prob=target_prob,
        reward_model=reward_model,
        target_reward_model=target_reward_model,
        clip=clip,
    )
    emit(json_text(result.to_dict()) if form == "json" else estimates_text(result))
    _warn(ctx, result.warnings)


@command(app, "generate-data", "policies generate-data --output log.csv --rows 2000")
def generate_data(
    ctx: typer.Context, output: options.LogOutput, rows: options.Rows = 300, seed: options.Seed = 7
) -> None:
    """Write a synthetic log for the default catalog."""
    from eval_metrics import policies

    policies.generate_data(output, rows=rows, seed=seed)
    _wrote(ctx, f"a synthetic log to {output}")


@command(app, "demo", "policies demo --output-dir policies-demo")
def demo(
    ctx: typer.Context,
    output_dir: options.OutputDir = Path("policies-demo"),
    policy: options.Policies = None,
    catalog: options.Catalog = None,
    weights: options.Weights = None,
) -> None:
    """Write a synthetic log, evaluate it, and write its reports."""
    from eval_metrics import policies
    from eval_metrics.cli.policies.display import evaluation_text

    with _running_policies(ctx):
        result = policies.demo(output_dir, policy, catalog=catalog, weights=weights)
    emit(evaluation_text(result))
    _warn(ctx, result.all_warnings)
    _wrote(ctx, f"a synthetic log and its reports to {output_dir}")
