"""The commands that make and check a paper's tables and figures: report, verify and demo."""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from eval_metrics.cli import options
from eval_metrics.cli.app import command, new_app
from eval_metrics.cli.progress import progress_bar
from eval_metrics.cli.terminal import emit, say, show_notices
from eval_metrics.errors import counted
from eval_metrics.present.formats import json_text, printable

if TYPE_CHECKING:
    from eval_metrics.report import Report, Verification

_MOST_OF_A_KIND = 20

app = new_app("")


def _print_layout(wanted: bool) -> None:
    if wanted:
        from eval_metrics.report import DEFAULT_LAYOUT

        emit(DEFAULT_LAYOUT.read_text(encoding="utf-8"))
        raise typer.Exit


@command(
    app,
    "report",
    "report --observer-db dbs --runs runs --out-dir report",
    "report --print-layout > paper.toml",
    "report --runs runs --layout paper.toml --out-dir report",
)
def report(
    out_dir: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder to create.", readable=False)
    ],
    observer_db: options.ObserverDb = None,
    runs: options.Runs = None,
    labels: options.Labels = None,
    bench: options.Bench = None,
    define: options.Define = None,
    runs_filter: options.RunsFilter = None,
    layout: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A TOML file of tables and figures.", readable=False),
    ] = None,
    print_layout: Annotated[
        bool,
        typer.Option(
            "--print-layout",
            help="Print the default layout, to copy and edit.",
            callback=_print_layout,
            is_eager=True,
        ),
    ] = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Make a paper's tables, figures and LaTeX macros, with a web page of them all."""
    from eval_metrics.report import build

    with progress_bar() as progress:
        result = build(
            out_dir,
            **options.input_options(observer_db, runs, labels, bench, define),
            layout=layout,
            runs_filter=runs_filter,
            overwrite=overwrite,
            progress=progress,
        )
    _show(result, "run")


@command(app, "verify", "verify report", "verify report --format json")
def verify(
    directory: Annotated[
        Path, typer.Argument(metavar="DIR", help="A report's folder.", readable=False)
    ],
    output_format: options.TextFormat = "text",
) -> None:
    """Exit 1 unless a report still follows from its inputs, naming what has changed."""
    import eval_metrics.report

    with progress_bar() as progress:
        result = eval_metrics.report.verify(directory, progress=progress)
    emit(json_text(result.to_dict()) if output_format == "json" else _verdict(result))
    raise typer.Exit(0 if result.passed else 1)


@command(app, "demo", "demo demo")
def demo(
    directory: Annotated[
        Path, typer.Argument(metavar="DIR", help="The folder to create.", readable=False)
    ],
) -> None:
    """Write a synthetic campaign in which every metric has a value, and its report."""
    import eval_metrics.report

    with progress_bar() as progress:
        result = eval_metrics.report.demo(directory, progress=progress)
    _show(result, "synthetic run")


def _show(result: "Report", noun: str) -> None:
    show_notices(result.warnings)
    for name, reason in result.skipped.items():
        say("skipped", f"{name}: {reason}")
    made = f"{counted(len(result.tables), 'table')} and {counted(len(result.figures), 'figure')}"
    page = printable(str(result.folder / "index.html"))
    emit(f"Wrote {made} from {counted(result.runs, noun)}. Open {page}\n")


def _verdict(result: "Verification") -> str:
    if result.passed:
        files, inputs = counted(result.files, "file"), counted(result.inputs, "input")
        return f"Verified: {files} follow from {inputs}.\n"
    lines = []
    for kind, group in groupby(result.changes, lambda change: change.kind):
        found = [f"{kind} {change.path}".strip() + f": {change.message}" for change in group]
        lines += found[:_MOST_OF_A_KIND]
        if rest := found[_MOST_OF_A_KIND:]:
            lines.append(f"... and {len(rest):,} more; --format json lists them all.")
    lines.append(f"Not verified: {counted(len(result.changes), 'change')}.")
    return "".join(f"{printable(line)}\n" for line in lines)
