"""The command `compare`."""

from typing import Annotated

import typer

import eval_metrics
from eval_metrics.cli import options
from eval_metrics.cli.analysis import app
from eval_metrics.cli.answering import answer
from eval_metrics.cli.app import command


@command(
    app,
    "compare",
    "compare logs --baseline gpt-5",
    "compare runs.csv --by model --baseline small --group-by category",
    "compare results --baseline full_loom --format csv",
)
def compare(
    baseline: Annotated[str, typer.Option(metavar="VALUE", help="The system to compare with.")],
    inputs: options.Inputs,
    runs_filter: options.RunsFilter = None,
    by: options.By = None,
    within: Annotated[
        str | None,
        typer.Option(
            metavar="FIELDS",
            help="Compare only runs that agree in these fields. The default is the task, "
            "experiment_id, fault_kind and stage. The word none pools all the runs.",
        ),
    ] = None,
    group_by: options.GroupBy = None,
    metric: options.Metrics = None,
    metric_set: options.MetricSet = None,
    confidence: options.Confidence = 0.95,
    output_format: options.TableFormat = "table",
    out: options.Out = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Compare each system with a baseline, on the tasks that both ran."""
    answer(
        eval_metrics.compare,
        inputs,
        output_format,
        out,
        overwrite,
        baseline=baseline,
        by=by,
        within=within,
        group_by=group_by,
        metric=metric,
        metric_set=metric_set,
        runs_filter=runs_filter,
        confidence=confidence,
    )
