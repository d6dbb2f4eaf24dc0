"""The commands that answer a question about systems: rank, gate and plan."""

from typing import Annotated, Any

import typer

import eval_metrics
from eval_metrics.cli import options
from eval_metrics.cli.answering import answer
from eval_metrics.cli.app import command, new_app
from eval_metrics.cli.terminal import say

app = new_app("")

Metric = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The metric to go by, if not success or the mean score."),
]


def _regression(description: str, metavar: str) -> Any:
    return typer.Option(help=description, metavar=metavar, rich_help_panel="Against an old result")


@command(app, "rank", "rank logs", "rank before=old.csv after=new.csv --metric MeanScore")
def rank(
    inputs: options.Inputs,
    metric: Metric = None,
    by: options.By = None,
    group_by: Annotated[
        str | None,
        typer.Option(
            metavar="FIELDS",
            help="Make a board for each value of these, or one for none. By default there is one "
            "for each dataset or experiment.",
        ),
    ] = None,
    runs_filter: options.RunsFilter = None,
    confidence: options.Confidence = 0.95,
    output_format: options.TableFormat = "table",
    out: options.Out = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Say which system is best, on the tasks that all of them ran, and whether that is shown."""
    answer(
        eval_metrics.rank,
        inputs,
        output_format,
        out,
        overwrite,
        metric=metric,
        by=by,
        group_by=group_by,
        runs_filter=runs_filter,
        confidence=confidence,
    )


@command(
    app,
    "gate",
    "gate new --against old",
    "gate new --against old --margin 0.02 --format markdown",
    "gate results --require 'TaskSuccessRate.ci_low >= 0.6'",
)
def gate(
    inputs: options.Inputs,
    require: Annotated[
        list[str] | None,
        typer.Option(metavar="'METRIC >= NUMBER'", help="What must hold. Repeatable."),
    ] = None,
    against: Annotated[
        list[str] | None,
        _regression("The old result. The gate fails if the new is shown to be worse.", "PATH"),
    ] = None,
    metric: Annotated[
        list[str] | None,
        _regression("What to compare, if not success or the mean score. Repeatable.", "NAME"),
    ] = None,
    margin: Annotated[
        float | None, _regression("Pass only if the drop is shown to be under X.", "X")
    ] = None,
    max_broke: Annotated[
        int | None, _regression("Fail if more than N tasks went from passing to failing.", "N")
    ] = None,
    by: options.By = None,
    runs_filter: options.RunsFilter = None,
    group_by: options.GroupBy = None,
    min_runs: Annotated[
        int, typer.Option(metavar="N", help="Fail where fewer runs than this are measured.")
    ] = 1,
    allow_partial: Annotated[
        bool, typer.Option("--allow-partial", help="Pass even though some evidence was lost.")
    ] = False,
    confidence: options.Confidence = 0.95,
    output_format: options.GateFormat = "table",
    out: options.Out = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Exit 1 if the runs miss a requirement, are worse than an old result, or are incomplete."""
    verdict = answer(
        eval_metrics.gate,
        inputs,
        output_format,
        out,
        overwrite,
        other_inputs=[{"runs": against}] if against else [],
        require=require or (),
        against=against or None,
        metric=metric,
        margin=margin,
        max_broke=max_broke,
        by=by,
        runs_filter=runs_filter,
        group_by=group_by,
        min_runs=min_runs,
        allow_partial=allow_partial,
        confidence=confidence,
    )
    if out is not None:  # a CI job's log should say why it stopped
        for check in verdict.view().failures:
            say("failed", str(check))
    raise typer.Exit(0 if verdict.passed else 1)


@command(app, "plan", "plan pilot --detect 0.03", "plan a.csv b.csv --detect 0.05 --power 0.9")
def plan(
    inputs: options.Inputs,
    detect: Annotated[
        float, typer.Option(metavar="X", help="The difference to show: 0.03 is three points.")
    ],
    power: Annotated[
        float, typer.Option(metavar="CHANCE", help="The chance of showing it, if it is there.")
    ] = 0.8,
    metric: Metric = None,
    by: options.By = None,
    runs_filter: options.RunsFilter = None,
    confidence: options.Confidence = 0.95,
    output_format: options.TableFormat = "table",
    out: options.Out = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Say, from a pilot's results, how many tasks and trials it takes to show a difference."""
    answer(
        eval_metrics.plan,
        inputs,
        output_format,
        out,
        overwrite,
        detect=detect,
        power=power,
        metric=metric,
        by=by,
        runs_filter=runs_filter,
        confidence=confidence,
    )
