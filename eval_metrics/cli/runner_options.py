"""The options of every command that calls users' code, each declared once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any, TypedDict

import typer

from eval_metrics.cli.app import OptionGroup
from eval_metrics.cli.progress import progress_bar
from eval_metrics.cli.terminal import say


def _option(*names: str, description: str, metavar: str | None = None) -> Any:
    return typer.Option(
        *names, help=description, metavar=metavar, rich_help_panel="Calling your code"
    )


def logs_option(name: str) -> Any:
    return _option(
        name,
        description="Let your code log, and send what it prints and raises to standard error. "
        "That may show private text.",
    )


Concurrency = Annotated[int, _option(description="How many calls may run at once.", metavar="N")]
Timeout = Annotated[
    float | None,
    _option(description="Count a call as an error if it takes longer.", metavar="SECONDS"),
]
Retries = Annotated[
    int,
    _option(
        description="How often to try again, with growing waits, when a call raises or times out.",
        metavar="N",
    ),
]
Resume = Annotated[
    bool,
    _option(
        "--resume",
        description="Keep the answers of an earlier run, and ask only for the rest and for those "
        "that errored.",
    ),
]


class RunnerKeywords(TypedDict):
    """The runner's options, as the library's functions take them."""

    concurrency: int
    timeout: float | None
    retries: int
    resume: bool


def _calling(
    concurrency: Concurrency = 1,
    timeout: Timeout = None,
    retries: Retries = 0,
    resume: Resume = False,
) -> RunnerKeywords:
    return {"concurrency": concurrency, "timeout": timeout, "retries": retries, "resume": resume}


Calling = Annotated[RunnerKeywords, OptionGroup(_calling)]


@contextmanager
def running(description: str) -> Iterator[Callable[[float], None] | None]:
    """Show a progress bar, and end an interrupted run with a word on what was saved."""
    from eval_metrics.files.user_code import Interrupted

    try:
        with progress_bar(description) as progress:
            yield progress
    except Interrupted as interrupt:
        say("interrupted", str(interrupt))
        raise typer.Exit(interrupt.exit_code) from None
