"""The commands that give the metrics: extract, explain and metrics."""

import os
from typing import Annotated

import typer

import eval_metrics
from eval_metrics.cli import options
from eval_metrics.cli.answering import answer
from eval_metrics.cli.app import command, new_app
from eval_metrics.cli.terminal import emit, render

app = new_app("")


@command(
    app,
    "extract",
    "extract results --format table",
    "extract logs --group-by system --intervals --format csv",
    "extract --observer-db observer.db --runs-filter \"claim_id='C1'\" --format json",
)
def extract(
    output_format: options.TableFormat,
    inputs: options.Inputs,
    runs_filter: options.RunsFilter = None,
    group_by: options.GroupBy = None,
    metric: options.Metrics = None,
    metric_set: options.MetricSet = None,
    intervals: Annotated[
        bool, typer.Option("--intervals", help="Add a confidence interval to each estimate.")
    ] = False,
    confidence: options.Confidence = 0.95,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Compute the metrics of your runs. Each is a number, or null with the reason."""
    answer(
        eval_metrics.extract,
        inputs,
        output_format,
        out,
        overwrite,
        runs_filter=runs_filter,
        group_by=group_by,
        metric=metric,
        metric_set=metric_set,
        intervals=intervals,
        confidence=confidence,
    )


@command(
    app,
    "explain",
    "explain results",
    "explain TaskSuccessRate results --list-runs",
    "explain ContractViolationRate --observer-db observer.db",
)
def explain(
    *,
    metric: Annotated[
        str | None,
        typer.Argument(metavar="[METRIC]", help="Without one, shows which metrics have values."),
    ] = None,
    inputs: options.Inputs,
    runs_filter: options.RunsFilter = None,
    list_runs: Annotated[
        bool,
        typer.Option("--list-runs", help="List the runs behind the number, and those left out."),
    ] = False,
    output_format: options.TableFormat = "table",
) -> None:
    """Show where a number comes from or, for a null, what to record to get one."""
    if metric and _is_an_input(metric):
        metric, inputs = None, inputs | {"runs": [metric, *inputs["runs"]]}
    answer(
        eval_metrics.explain,
        inputs,
        output_format,
        metric=metric,
        runs_filter=runs_filter,
        list_runs=list_runs,
    )


def _is_an_input(argument: str) -> bool:
    return os.path.exists(argument) or "/" in argument or "=" in argument


@command(app, "metrics", "metrics", "metrics --metric-set agents --format json")
def metrics(
    define: options.Define = None,
    metric_set: options.MetricSet = None,
    output_format: options.TableFormat = "table",
) -> None:
    """List the metrics, with their formulas and what they need."""
    from eval_metrics.analysis.explanation import list_metrics

    emit(render(list_metrics(define or [], metric_set), output_format))
