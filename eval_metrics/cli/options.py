"""The options that several commands share, each declared once."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from eval_metrics.cli.app import OptionGroup

if TYPE_CHECKING:
    from eval_metrics.packs import InputOptions


def _input(description: str, metavar: str) -> Any:
    return typer.Option(help=description, metavar=metavar, rich_help_panel="Inputs", readable=False)


def _counting(description: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=description, metavar=metavar, rich_help_panel="What counts")


ObserverDb = Annotated[
    list[Path] | None,
    _input("A database of Loom's observer, or a folder of them. Repeatable.", "PATH"),
]
Runs = Annotated[
    list[str] | None,
    _input("A file or folder of results. NAME=PATH names its system. Repeatable.", "PATH"),
]
Labels = Annotated[Path | None, _input("A folder of Loom's *.labels.json files.", "DIR")]
Bench = Annotated[
    list[Path] | None, _input("A summary of one of Loom's benchmarks. Repeatable.", "FILE")
]
Define = Annotated[
    list[Path] | None, _input("A TOML file of your own metrics. Repeatable.", "FILE")
]
RunsFilter = Annotated[
    str | None,
    _counting("Take only the runs that meet this SQL condition.", "CONDITION"),
]


def _inputs(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH]...", help="Files or folders of results; short for --runs."),
    ] = None,
    runs: Runs = None,
    observer_db: ObserverDb = None,
    labels: Labels = None,
    bench: Bench = None,
    define: Define = None,
    column: Annotated[
        list[str] | None,
        _input("Read a field from a column of another name. Repeatable.", "FIELD=COLUMN"),
    ] = None,
    score: Annotated[
        str | None, _input("The scorer or metric to read from logs, if not the first.", "NAME")
    ] = None,
    pass_score: Annotated[
        float | None, _counting("Where there is no verdict, a score of X or more passes.", "X")
    ] = None,
    errors: Annotated[
        Literal["count", "exclude"],
        _counting("Count a run that errored as not passed, or leave it out."),
    ] = "count",
    include_dry_runs: Annotated[
        bool, _counting("Count dry runs too.", None, "--include-dry-runs")
    ] = False,
    task: Annotated[
        str | None,
        _counting("The field that names a run's task, if not workload_id or task_id.", "FIELD"),
    ] = None,
    tasks: Annotated[
        Literal["sampled", "fixed"] | None,
        _counting("Whether intervals are about tasks like these, or about just these."),
    ] = None,
) -> "InputOptions":
    return {
        "runs": [*(paths or ()), *(runs or ())],
        "observer_db": observer_db,
        "labels": labels,
        "bench": bench,
        "define": define,
        "column": column,
        "score": score,
        "pass_score": pass_score,
        "errors": errors,
        "include_dry_runs": include_dry_runs,
        "task": task,
        "tasks": tasks,
    }


Inputs = Annotated["InputOptions", OptionGroup(_inputs)]

GroupBy = Annotated[
    str | None,
    typer.Option(metavar="FIELDS", help="The fields to group the runs by, with commas between."),
]
By = Annotated[
    str | None,
    typer.Option(metavar="FIELD", help="The field that names what is compared, if not the system."),
]
Metrics = Annotated[
    list[str] | None, typer.Option("--metric", metavar="NAME", help="Only this metric. Repeatable.")
]
MetricSet = Annotated[
    str | None,
    typer.Option(
        metavar="SET",
        help="agents, or one of Loom's: full, lifecycle, contracted, user-promoted, semantic or "
        "overhead. The default suits the data.",
    ),
]
Confidence = Annotated[float, typer.Option(metavar="LEVEL", help="The level of the intervals.")]
TableFormat = Annotated[
    Literal["table", "text", "csv", "json", "markdown"],
    typer.Option("--format", help="table, or text, is for people; so is markdown."),
]
GateFormat = Annotated[
    Literal["table", "text", "csv", "json", "markdown", "junit"],
    typer.Option("--format", help="table, or text, is for people. markdown suits a pull request."),
]
TextFormat = Annotated[
    Literal["text", "json"], typer.Option("--format", help="text is for people.")
]
Out = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Write a new file, not standard output.", readable=False),
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier result.")]


def input_options(
    observer_db: list[Path] | None,
    runs: list[str] | None,
    labels: Path | None,
    bench: list[Path] | None,
    define: list[Path] | None,
) -> "InputOptions":
    return {
        "observer_db": observer_db,
        "runs": runs,
        "labels": labels,
        "bench": bench,
        "define": define,
    }
