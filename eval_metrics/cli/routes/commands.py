"""The `routes` commands."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from eval_metrics.cli.app import command, new_app
from eval_metrics.cli.options import Confidence
from eval_metrics.cli.runner_options import (
    Calling,
    logs_option,
    running,
)
from eval_metrics.cli.terminal import emit, render, say, show_notices
from eval_metrics.present.formats import json_text

if TYPE_CHECKING:
    from eval_metrics.routes.reports.report import ScoredReport

app = new_app("Score a question router, or an application's answers, against a golden set.")

Golden = Annotated[
    Path,
    typer.Argument(
        metavar="GOLDEN", help="The questions: JSON, or a table of id, question and expected_route."
    ),
]
MinAccuracy = Annotated[
    float, typer.Option(metavar="RATE", help="Exit with 1 below this accuracy, from 0 to 1.")
]
Output = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Save the result as JSON, in place of an earlier one."),
]
Verbose = Annotated[bool, typer.Option("--verbose", help="Show every question, by its id.")]
ResultFormat = Literal["table", "text", "json", "csv", "markdown", "html"]
_FORMAT = typer.Option("--format", help="The default is table on a terminal, and json otherwise.")
GateFormat = Annotated[Literal[ResultFormat, "junit"] | None, _FORMAT]


def _code_option(what: str) -> Any:
    return typer.Option(metavar="SPEC", help=f"{what}, as package.module:name or file.py:name.")


@command(
    app,
    "evaluate",
    "routes evaluate golden.json --router app.routing:Router",
    "routes evaluate golden.json --router llm.py:route --concurrency 8 --retries 3 --output r.json",
    "routes evaluate gold.csv --predictions model.csv --target-accuracy 0.95",
)
def evaluate(
    golden: Golden,
    router: Annotated[str | None, _code_option("Your router, or its class or factory")] = None,
    predictions: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A table of id, predicted_route and maybe confidence."),
    ] = None,
    contextualizer: Annotated[str | None, _code_option("What rewrites your follow-ups")] = None,
    use_llm_router: Annotated[
        bool, typer.Option("--use-llm-router", help="Have the factory turn its LLM fallback on.")
    ] = False,
    min_accuracy: MinAccuracy = 1.0,
    target_accuracy: Annotated[
        float | None,
        typer.Option(
            metavar="RATE", help="Find the confidence threshold that gives this accuracy."
        ),
    ] = None,
    confidence: Confidence = 0.95,
    output_format: GateFormat = None,
    output: Output = None,
    verbose: Verbose = False,
    *,
    calling: Calling,
    show_router_logs: Annotated[bool, logs_option("--show-router-logs")] = False,
) -> None:
    """Score a router, or its saved predictions, and show what it confuses."""
    from eval_metrics import routes

    with running("Routing") as progress:
        report = routes.evaluate(
            golden,
            router,
            predictions=predictions,
            contextualizer=contextualizer,
            use_llm_router=use_llm_router,
            min_accuracy=min_accuracy,
            target_accuracy=target_accuracy,
            confidence=confidence,
            output=output,
            show_router_logs=show_router_logs,
            progress=progress,
            **calling,
        )
    _conclude(report, _chosen(output_format), verbose)


@command(app, "compare", "routes compare old.json new.json")
def compare(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="The report before a change.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="The report after it.")],
    confidence: Confidence = 0.95,
    output_format: Annotated[ResultFormat | None, _FORMAT] = None,
    output: Output = None,
) -> None:
    """List what broke and what was fixed between two reports, with an exact paired test."""
    from eval_metrics import routes

    comparison = routes.compare(old, new, output=output, confidence=confidence)
    if (chosen := _chosen(output_format)) == "json":
        emit(json_text(comparison.to_dict(), None))
    else:
        emit(render(comparison, chosen))
    show_notices(comparison.warnings)


@command(app, "answers", "routes answers golden.json --answerer client.py:ask")
def answers(
    golden: Golden,
    answerer: Annotated[str, _code_option("A function of (question, history)")],
    min_accuracy: MinAccuracy = 1.0,
    confidence: Confidence = 0.95,
    output_format: GateFormat = None,
    output: Output = None,
    verbose: Verbose = False,
    *,
    calling: Calling,
    show_answerer_logs: Annotated[bool, logs_option("--show-answerer-logs")] = False,
) -> None:
    """Check an application's answers against the checks in the golden set."""
    from eval_metrics import routes

    with running("Asking") as progress:
        report = routes.check_answers(
            golden,
            answerer,
            min_accuracy=min_accuracy,
            confidence=confidence,
            output=output,
            show_answerer_logs=show_answerer_logs,
            progress=progress,
            **calling,
        )
    _conclude(report, _chosen(output_format), verbose)


@command(app, "example", "routes example workshop")
def example(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put the files.")],
) -> None:
    """Write a synthetic golden set, a router and an answerer to try the commands on."""
    import shlex

    from eval_metrics.routes.example import FILES, copy_example

    copy_example(folder)
    golden, router, answerer = (shlex.quote(str(folder / name)) for name in FILES)
    say("info", f"Wrote {golden}, {router} and {answerer}.")
    say(
        "try",
        f"eval-metrics routes evaluate {golden} --router {router}:Router "
        f"--contextualizer {router}:contextualize --min-accuracy 0.8",
    )


def _chosen(output_format: str | None) -> str:
    return output_format or ("table" if sys.stdout.isatty() else "json")


def _conclude(report: "ScoredReport[Any, Any]", output_format: str, verbose: bool) -> None:
    if output_format == "json":
        lines = [result.to_dict() for result in report.results] if verbose else []
        lines.append(report.heading() | report.summary.to_dict())
        emit("".join(json_text(line, None) for line in lines))
    else:
        emit(render(report, output_format, view=report.view(verbose)))
    show_notices(report.warnings)
    if not report:
        if output_format not in ("table", "text") or not sys.stdout.isatty():
            say("failed", report.check().detail)
        raise typer.Exit(1)
