"""The commands that read or write a log, and call no policy."""

import typer

from eval_metrics.cli.app import command
from eval_metrics.cli.options import Confidence, GateFormat, TableFormat
from eval_metrics.cli.policies import options
from eval_metrics.cli.policies.group import app, warn, wrote
from eval_metrics.cli.terminal import emit, render


@command(app, "validate", "policies validate --input log.csv --max-errors 20")
def validate(
    ctx: typer.Context,
    log: options.Input,
    max_errors: options.MaxErrors = None,
    form: GateFormat = "table",
    catalog: options.Catalog = None,
) -> None:
    """List a log's problems and audit it for leaks. Exit with code 1 if it has an error."""
    from eval_metrics import policies

    result = policies.validate(log, max_errors=max_errors, catalog=catalog)
    warn(ctx, result.warnings)
    emit(render(result, form))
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
    form: TableFormat = "table",
    confidence: Confidence = 0.95,
) -> None:
    """Estimate a candidate's mean reward from a log with no oracle."""
    from eval_metrics import policies

    result = policies.estimate(
        log,
        reward=reward,
        propensity=propensity,
        target_prob=target_prob,
        reward_model=reward_model,
        target_reward_model=target_reward_model,
        clip=clip,
        confidence=confidence,
    )
    emit(render(result, form))
    warn(ctx, result.warnings)


@command(app, "generate-data", "policies generate-data --output log.csv --rows 2000")
def generate_data(
    ctx: typer.Context, output: options.LogOutput, rows: options.Rows = 300, seed: options.Seed = 7
) -> None:
    """Write a synthetic log for the default catalog."""
    from eval_metrics import policies

    policies.generate_data(output, rows=rows, seed=seed)
    wrote(ctx, f"a synthetic log to {output}")
