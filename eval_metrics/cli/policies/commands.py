"""The commands that call policies. Each imports its work when it runs, to keep start-up fast."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import typer

from eval_metrics.cli.app import command
from eval_metrics.cli.options import Confidence, GateFormat, TableFormat
from eval_metrics.cli.policies import options
from eval_metrics.cli.policies.group import app, warn, wrote
from eval_metrics.cli.runner_options import Calling, running
from eval_metrics.cli.terminal import emit, render

Outcome = TypeVar("Outcome")


def _replay(function: Callable[..., Outcome], path: Path, **keywords: Any) -> Outcome:
    with running("Replaying") as progress:
        return function(path, **keywords, progress=progress)


@command(
    app,
    "evaluate",
    "policies evaluate --input log.csv",
    "policies evaluate --input log.csv --policy mine=router.py:route",
)
def evaluate(
    ctx: typer.Context,
    log: options.Input,
    replaying: options.Replaying,
    calling: Calling,
    form: TableFormat = "table",
    confidence: Confidence = 0.95,
    dump_decisions: options.DumpDecisions = None,
) -> None:
    """Rank policies by success, safety, cost and latency, and say which one to ship."""
    from eval_metrics import policies

    result = _replay(
        policies.evaluate,
        log,
        confidence=confidence,
        dump_decisions=dump_decisions,
        **replaying,
        **calling,
    )
    emit(render(result, form))
    warn(ctx, result.all_warnings)


@command(app, "report", "policies report --input log.csv --output report.html")
def report(
    ctx: typer.Context,
    log: options.Input,
    output: options.ReportOutput,
    replaying: options.Replaying,
    calling: Calling,
    json_output: options.JsonOutput = None,
    confidence: Confidence = 0.95,
) -> None:
    """Write the evaluation as Markdown, or as a web page with a plot."""
    from eval_metrics import policies

    files = {"output": output, "json_output": json_output}
    result = _replay(policies.report, log, confidence=confidence, **files, **replaying, **calling)
    warn(ctx, result.all_warnings)
    wrote(ctx, output, json_output)


@command(
    app,
    "gate",
    "policies gate --input log.csv \\\n     --policy mine=router.py:route --max-unsafe-rate 0.02",
    "policies gate --input log.csv \\\n     --policy mine=router.py:route --config gate.json",
)
def gate(
    ctx: typer.Context,
    log: options.Input,
    replaying: options.Replaying,
    calling: Calling,
    max_unsafe_rate: options.MaxUnsafeRate = None,
    min_success_rate: options.MinSuccessRate = None,
    max_low_support_share: options.MaxLowSupportShare = None,
    max_avg_cost: options.MaxAvgCost = None,
    max_error_rate: options.MaxErrorRate = None,
    policy_name: options.PolicyName = None,
    config: options.Config = None,
    form: GateFormat = "table",
    confidence: Confidence = 0.95,
) -> None:
    """Exit with code 1 if a policy misses a threshold."""
    from eval_metrics import policies

    result = _replay(
        policies.gate,
        log,
        max_unsafe_rate=max_unsafe_rate,
        min_success_rate=min_success_rate,
        max_low_support_share=max_low_support_share,
        max_avg_cost=max_avg_cost,
        max_error_rate=max_error_rate,
        policy_name=policy_name,
        config=config,
        confidence=confidence,
        **replaying,
        **calling,
    )
    warn(ctx, result.warnings)
    emit(render(result, form))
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
    replaying: options.Replaying,
    calling: Calling,
    limit: options.Limit = 20,
    only_regressions: options.OnlyRegressions = False,
    form: TableFormat = "table",
) -> None:
    """List the requests on which two policies differ."""
    from eval_metrics import policies

    result = _replay(
        policies.compare,
        log,
        policy_a=policy_a,
        policy_b=policy_b,
        limit=limit,
        only_regressions=only_regressions,
        **replaying,
        **calling,
    )
    emit(render(result, form))
    warn(ctx, result.warnings)


@command(
    app,
    "explain",
    "policies explain unsafe_action_rate \\\n     --input log.csv --policy mine=router.py:route",
)
def explain(
    ctx: typer.Context,
    metric: options.Metric,
    log: options.Input,
    replaying: options.Replaying,
    calling: Calling,
    policy_name: options.ExplainedPolicy = None,
    form: TableFormat = "table",
) -> None:
    """List the requests behind one number of a policy."""
    from eval_metrics import policies

    result = _replay(
        policies.explain, log, metric=metric, policy_name=policy_name, **replaying, **calling
    )
    emit(render(result, form))
    warn(ctx, result.warnings)


@command(app, "demo", "policies demo --output-dir policies-demo")
def demo(
    ctx: typer.Context,
    replaying: options.Replaying,
    calling: Calling,
    output_dir: options.OutputDir = Path("policies-demo"),
    confidence: Confidence = 0.95,
) -> None:
    """Write a synthetic log, evaluate it, and write its reports."""
    from eval_metrics import policies

    result = _replay(policies.demo, output_dir, confidence=confidence, **replaying, **calling)
    emit(render(result, "table"))
    warn(ctx, result.all_warnings)
    wrote(ctx, f"a synthetic log and its reports to {output_dir}")
