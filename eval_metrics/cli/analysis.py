"""The commands that read a campaign: extract, compare, gate, explain and metrics."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import eval_metrics
from eval_metrics.cli import options, views
from eval_metrics.cli.answering import answer
from eval_metrics.cli.app import command, new_app
from eval_metrics.cli.progress import progress_bar
from eval_metrics.cli.terminal import emit, render, say, show_notices
from eval_metrics.files.writer import OutputFile

if TYPE_CHECKING:
    from eval_metrics.analysis.gating import Verdict
    from eval_metrics.packs import InputOptions

app = new_app("")


@contextmanager
def _destination(
    out: Path | None, overwrite: bool, inputs: "InputOptions"
) -> Iterator[Callable[[str], None]]:
    if out is None:
        yield emit
        return
    from eval_metrics.packs import find_inputs

    with OutputFile(out, overwrite=overwrite, inputs=find_inputs(inputs).paths()) as file:
        yield file.write


def _show_caveats(result: "eval_metrics.Extraction | eval_metrics.Comparison | Verdict") -> None:
    show_notices(result.warnings)
    for cause in result.null_causes:
        say("null", cause)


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
    "compare",
    "compare --runs runs --baseline full_loom --format table",
    "compare --runs a.csv --by model --baseline small --format csv",
)
def compare(
    output_format: options.TableFormat,
    baseline: Annotated[str, typer.Option(metavar="VALUE", help="The group to compare with.")],
    inputs: options.Inputs,
    runs_filter: options.RunsFilter = None,
    by: Annotated[
        str, typer.Option(metavar="FIELD", help="The field that names the groups.")
    ] = "baseline_or_ablation",
    within: Annotated[
        str, typer.Option(metavar="FIELDS", help="Compare like with like in these; none pools.")
    ] = "workload_id",
    metric: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this metric. Repeatable.")
    ] = None,
    metric_set: options.MetricSet = "full",
    confidence: options.Confidence = 0.95,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Compare each configuration with a baseline, within the workloads that both ran."""
    with _destination(out, overwrite, inputs) as write:
        with progress_bar() as progress:
            result = eval_metrics.compare(
                **inputs,
                baseline=baseline,
                by=by,
                within=within,
                metric=metric,
                metric_set=metric_set or "full",
                runs_filter=runs_filter,
                confidence=confidence,
                progress=progress,
            )
        write(views.render(result, output_format, views.comparison, for_terminal=not out))
    _show_caveats(result)


@command(
    app,
    "gate",
    "gate results --require 'TaskSuccessRate >= 0.9'",
    "gate results --require 'TaskSuccessRate.ci_low >= 0.6'",
)
def gate(
    inputs: options.Inputs,
    require: Annotated[
        list[str] | None,
        typer.Option(metavar="'METRIC >= NUMBER'", help="What must hold. Repeatable."),
    ] = None,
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
    """Exit 1 unless every requirement holds, in every group, on complete evidence."""
    verdict = answer(
        eval_metrics.gate,
        inputs,
        output_format,
        out,
        overwrite,
        require=require or (),
        runs_filter=runs_filter,
        group_by=group_by,
        min_runs=min_runs,
        allow_partial=allow_partial,
        confidence=confidence,
    )
    raise typer.Exit(0 if verdict.passed else 1)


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
