"""The commands that read a campaign: extract, compare, gate, explain and metrics."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import eval_metrics
from eval_metrics.cli import options, views
from eval_metrics.cli.app import command, new_app
from eval_metrics.cli.progress import progress_bar
from eval_metrics.cli.terminal import emit, say, show_notices
from eval_metrics.files.writer import OutputFile
from eval_metrics.present.formats import csv_text, json_text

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
    "extract --observer-db observer.db --format table",
    "extract --runs runs --group-by workload_id --format csv",
    "extract --runs runs --runs-filter \"claim_id='C1'\" --format json",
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
    """Compute the metrics of a campaign. Each is a number, or null with the reason."""
    with _destination(out, overwrite, inputs) as write:
        with progress_bar() as progress:
            result = eval_metrics.extract(
                **inputs,
                runs_filter=runs_filter,
                group_by=group_by,
                metric=metric,
                metric_set=metric_set,
                intervals=intervals,
                confidence=confidence,
                progress=progress,
            )
            text = views.render(result, output_format, views.extraction, for_terminal=not out)
        write(text)
    _show_caveats(result)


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
    "gate --runs runs --require 'TaskSuccessRate >= 0.9'",
    "gate --runs runs --require 'TimeToCompletion.p95_seconds < 60'",
)
def gate(
    *,
    require: Annotated[
        list[str] | None,
        typer.Option(metavar="'METRIC >= NUMBER'", help="What must hold. Repeatable."),
    ] = None,
    inputs: options.Inputs,
    runs_filter: options.RunsFilter = None,
    group_by: options.GroupBy = None,
    min_runs: Annotated[
        int, typer.Option(metavar="N", help="Fail where fewer runs than this are measured.")
    ] = 1,
    allow_partial: Annotated[
        bool, typer.Option("--allow-partial", help="Accept a metric that covers only some runs.")
    ] = False,
    output_format: options.TextFormat = "text",
) -> None:
    """Exit 1 unless every requirement holds, in every group, on complete evidence."""
    with progress_bar() as progress:
        verdict = eval_metrics.gate(
            **inputs,
            require=require or (),
            runs_filter=runs_filter,
            group_by=group_by,
            min_runs=min_runs,
            allow_partial=allow_partial,
            progress=progress,
        )
    emit(json_text(verdict.to_dict()) if output_format == "json" else views.verdict(verdict))
    _show_caveats(verdict)
    raise typer.Exit(0 if verdict.passed else 1)


@command(
    app,
    "explain",
    "explain --observer-db observer.db",
    "explain ContractViolationRate --observer-db dbs --runs runs",
)
def explain(
    *,
    metric: Annotated[
        str | None, typer.Argument(help="Without one, shows which metrics these inputs give.")
    ] = None,
    inputs: options.Inputs,
    runs_filter: options.RunsFilter = None,
    output_format: options.TextFormat = "text",
) -> None:
    """Show where a number comes from or, for a null, what to record to get one."""
    with progress_bar() as progress:
        result = eval_metrics.explain(metric, **inputs, runs_filter=runs_filter, progress=progress)
    view = views.account if metric else views.availability
    emit(json_text(result.to_dict()) if output_format == "json" else view(result))
    show_notices(result.warnings)


@command(app, "metrics", "metrics", "metrics --metric-set semantic --format json")
def metrics(
    define: options.Define = None,
    metric_set: options.MetricSet = "full",
    output_format: options.TableFormat = "table",
) -> None:
    """List the metrics, with their formulas and what they need."""
    from eval_metrics.analysis.explanation import Description
    from eval_metrics.engine.registry import Registry
    from eval_metrics.packs import PACKS

    registry = Registry.load(PACKS, define or [])
    described = [
        Description.of(each, registry.schema) for each in registry.in_set(metric_set or "full")
    ]
    entries = [asdict(each) for each in described]
    if output_format == "json":
        emit(json_text(entries))
    elif output_format == "csv":
        rows = ([" ".join(v) if isinstance(v, list) else v for v in e.values()] for e in entries)
        emit(csv_text(list(entries[0]), rows))
    else:
        emit(views.registry(described))
