"""The `routes` commands."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from eval_metrics.cli.app import command, new_app
from eval_metrics.cli.terminal import emit, say, show_notices
from eval_metrics.present.formats import json_text

if TYPE_CHECKING:
    from eval_metrics.routes.reports.report import Report

app = new_app("Score a question router, or an application's answers, against a golden set.")

_LOGS_HELP = "Send what your code prints to standard error. It may hold questions."


def _checked_rate(rate: float) -> float:
    from eval_metrics.stats.gate import check_threshold

    check_threshold("--min-accuracy", rate, is_rate=True)
    return rate


Golden = Annotated[
    Path,
    typer.Argument(metavar="GOLDEN", help="JSON, or a table of id, question and expected_route."),
]
MinAccuracy = Annotated[
    float,
    typer.Option(
        metavar="RATE", callback=_checked_rate, help="Exit with 1 below this accuracy, from 0 to 1."
    ),
]
Output = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Save the result as JSON, over an earlier one.")
]
Verbose = Annotated[bool, typer.Option("--verbose", help="Show every question, by its id.")]


def _code_option(what: str) -> Any:
    return typer.Option(metavar="SPEC", help=f"{what}, as package.module:name or file.py:name.")


@command(
    app,
    "evaluate",
    "routes evaluate golden.json --router app.routing:Router",
    "routes evaluate gold.csv --predictions model.csv --output new.json",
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
    output: Output = None,
    verbose: Verbose = False,
    show_router_logs: Annotated[bool, typer.Option("--show-router-logs", help=_LOGS_HELP)] = False,
) -> None:
    """Score a router, or its saved predictions, and show what it confuses."""
    from eval_metrics import routes
    from eval_metrics.cli.routes.views import routing_view

    report = routes.evaluate(
        golden,
        router,
        predictions=predictions,
        contextualizer=contextualizer,
        use_llm_router=use_llm_router,
        show_router_logs=show_router_logs,
        output=output,
    )
    _conclude(report, routing_view, verbose, min_accuracy)


@command(app, "compare", "routes compare old.json new.json")
def compare(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="The report before a change.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="The report after it.")],
    output: Output = None,
) -> None:
    """List what broke and what was fixed between two reports, with an exact paired test."""
    from eval_metrics import routes
    from eval_metrics.cli.routes.views import comparison_view

    comparison = routes.compare(old, new, output=output)
    on_terminal = sys.stdout.isatty()
    emit(comparison_view(comparison) if on_terminal else json_text(comparison.to_dict(), None))
    show_notices(comparison.warnings)


@command(app, "answers", "routes answers golden.json --answerer client.py:ask")
def answers(
    golden: Golden,
    answerer: Annotated[str, _code_option("A function of (question, history)")],
    min_accuracy: MinAccuracy = 1.0,
    output: Output = None,
    verbose: Verbose = False,
    show_answerer_logs: Annotated[
        bool, typer.Option("--show-answerer-logs", help=_LOGS_HELP)
    ] = False,
) -> None:
    """Check an application's answers against the checks in the golden set."""
    from eval_metrics import routes
    from eval_metrics.cli.routes.views import answers_view

    report = routes.check_answers(
        golden, answerer, show_answerer_logs=show_answerer_logs, output=output
    )
    _conclude(report, answers_view, verbose, min_accuracy)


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


def _conclude(
    report: "Report[Any, Any]", view: Callable[[Any, bool], str], verbose: bool, min_accuracy: float
) -> None:
    if sys.stdout.isatty():
        emit(view(report, verbose))
    else:
        lines = [result.to_dict() for result in report.results] if verbose else []
        lines.append(report.heading() | report.summary.to_dict())
        emit("".join(json_text(line, None) for line in lines))
    show_notices(report.warnings)
    if not report.meets(min_accuracy):
        say("failed", f"accuracy {report.summary.accuracy} is below --min-accuracy {min_accuracy}.")
        raise typer.Exit(1)
