"""The commands that make and check a paper's tables and figures: report, verify and demo."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from eval_metrics.cli import options
from eval_metrics.cli.app import command, new_app
from eval_metrics.cli.progress import progress_bar
from eval_metrics.cli.terminal import emit, render, say, show_notices
from eval_metrics.errors import InputError, counted
from eval_metrics.present.formats import printable

if TYPE_CHECKING:
    from eval_metrics.report import Report

app = new_app("")


@command(
    app,
    "report",
    "report results --out-dir report",
    "report results --print-layout > paper.toml",
    "report results --layout paper.toml --out-dir report",
)
def report(
    *,
    inputs: options.Inputs,
    out_dir: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The folder to create. Required.", readable=False),
    ] = None,
    runs_filter: options.RunsFilter = None,
    layout: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A TOML file of tables and figures.", readable=False),
    ] = None,
    print_layout: Annotated[
        bool,
        typer.Option(
            "--print-layout",
            help="Print the default layout for these inputs, or Loom's, to copy and edit.",
        ),
    ] = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Make a paper's tables, figures and LaTeX macros, with a web page of them all."""
    from eval_metrics.report import DEFAULT_LAYOUT, build, default_layout

    if print_layout:
        has_inputs = any(map(inputs.get, ("runs", "observer_db", "bench")))
        emit((default_layout(**inputs) if has_inputs else DEFAULT_LAYOUT).read_text("utf-8"))
        return
    if out_dir is None:
        raise InputError("--out-dir is missing. Name the folder to create: --out-dir report.")
    with progress_bar() as progress:
        result = build(
            out_dir,
            **inputs,
            layout=layout,
            runs_filter=runs_filter,
            overwrite=overwrite,
            progress=progress,
        )
    show_notices(result.warnings)
    is_explained = layout or not (result.tables or result.figures)
    for name, reason in result.skipped.items():
        if is_explained or name not in result.inapplicable:
            say("skipped", f"{name}: {reason}")
    _announce(result, "run")


@command(app, "verify", "verify report", "verify report --format json")
def verify(
    directory: Annotated[
        Path, typer.Argument(metavar="DIR", help="A report's folder.", readable=False)
    ],
    output_format: options.GateFormat = "text",
) -> None:
    """Exit 1 unless a report still follows from its inputs, naming what has changed."""
    import eval_metrics.report

    with progress_bar() as progress:
        result = eval_metrics.report.verify(directory, progress=progress)
    emit(render(result, output_format))
    raise typer.Exit(0 if result.passed else 1)


@command(app, "demo", "demo demo")
def demo(
    directory: Annotated[
        Path, typer.Argument(metavar="DIR", help="The folder to create.", readable=False)
    ],
) -> None:
    """Write synthetic data to try the commands on: a Loom campaign, its report and a benchmark."""
    import eval_metrics.report

    with progress_bar() as progress:
        result = eval_metrics.report.demo(directory, progress=progress)
    # Its crashes and gaps are there on purpose, and the page lists them.
    _announce(result, "synthetic run")


def _announce(result: "Report", noun: str) -> None:
    made = f"{counted(len(result.tables), 'table')} and {counted(len(result.figures), 'figure')}"
    page = printable(str(result.folder / "index.html"))
    emit(f"Wrote {made} from {counted(result.runs, noun)}. Open {page}\n")
