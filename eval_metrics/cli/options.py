"""The options that several commands share, each declared once."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

if TYPE_CHECKING:
    from eval_metrics.packs import InputOptions


def _input(description: str, metavar: str) -> Any:
    return typer.Option(help=description, metavar=metavar, rich_help_panel="Inputs", readable=False)


ObserverDb = Annotated[
    list[Path] | None, _input("An observer database, or a folder of *.db. Repeatable.", "PATH")
]
Runs = Annotated[
    list[Path] | None, _input("A CSV or JSON Lines file of runs, or a folder. Repeatable.", "PATH")
]
Labels = Annotated[Path | None, _input("A folder with *.labels.json below it.", "DIR")]
Bench = Annotated[list[Path] | None, _input("A microbenchmark summary. Repeatable.", "FILE")]
Define = Annotated[
    list[Path] | None, _input("A TOML file of your own metrics. Repeatable.", "FILE")
]
RunsFilter = Annotated[
    str | None,
    _input(
        "A SQL condition on run_id, workload_id, claim_id, experiment_id or baseline_or_ablation.",
        "FRAGMENT",
    ),
]

GroupBy = Annotated[
    str | None,
    typer.Option(metavar="FIELDS", help="Text fields to group the runs by, with commas between."),
]
MetricSet = Annotated[
    str,
    typer.Option(
        metavar="SET", help="full, lifecycle, contracted, user-promoted, semantic or overhead."
    ),
]
Confidence = Annotated[float, typer.Option(metavar="LEVEL", help="The level of the intervals.")]
TableFormat = Annotated[
    Literal["csv", "json", "table"], typer.Option("--format", help="table is for people.")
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
    runs: list[Path] | None,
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
