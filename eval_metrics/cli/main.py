"""The entry point: gathers the commands, and maps every outcome to an exit code."""

import errno
import gc
import os
import sys
from typing import Annotated

import typer

from eval_metrics.cli import analysis, compare, questions  # noqa: F401
from eval_metrics.cli.app import new_app
from eval_metrics.cli.terminal import close_output, emit, open_closed_streams, say
from eval_metrics.errors import EvalMetricsError, WriteError
from eval_metrics.version import __version__

EXIT_BUG = 70


def _print_version(wanted: bool) -> None:
    if wanted:
        emit(f"eval-metrics {__version__}\n")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True),
    ] = False,
) -> None:
    pass


def application(first_argument: str = "") -> typer.Typer:
    app = new_app(
        "Numbers from the evidence of AI-agent experiments: right, or null with the reason.\n\n"
        "Start with [bold]eval-metrics demo DIR[/bold]. Each command's --help has examples."
    )
    app.callback()(_options)
    # Typer builds every command that it is given, which would be a tenth of a small extract.
    commands = [*analysis.app.registered_commands, *questions.app.registered_commands]
    named = [command for command in commands if command.name == first_argument]
    app.registered_commands += named or commands
    if not named:
        from eval_metrics.cli import policies, report, routes

        app.add_typer(report.app)
        app.add_typer(policies.app, name="policies")
        app.add_typer(routes.app, name="routes")
    return app


def run(arguments: list[str]) -> int:
    try:
        application(*arguments[:1])(arguments, prog_name="eval-metrics")
    except SystemExit as stop:
        # Typer and Rich exit with 1 on a closed pipe, and that code is kept for failed checks.
        if isinstance(stop.__context__, BrokenPipeError):
            return _code_being_reported(stop) or 0
        return int(stop.code or 0)
    except EvalMetricsError as error:
        say("error", str(error))
        return error.exit_code
    except Exception as error:
        # Ours are a WriteError by now, so this is Typer failing to print its help or a refusal.
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EBADF):
            say("error", f"the output could not be written ({error.strerror}).")
            return _code_being_reported(error) or WriteError.exit_code
        if os.environ.get("EVAL_METRICS_TRACEBACK"):
            raise
        say(
            "error",
            f"a bug in eval-metrics ({type(error).__name__}: {error}). Please report it, "
            "with the traceback that EVAL_METRICS_TRACEBACK=1 shows.",
        )
        return EXIT_BUG
    return 0


def _code_being_reported(failure: BaseException | None) -> int | None:
    """The exit code of the usage error, if any, that was being printed when printing failed."""
    while failure is not None and not hasattr(failure, "exit_code"):
        failure = failure.__context__
    return getattr(failure, "exit_code", None)


def main() -> None:
    # Nearly all that we allocate lives until the end, so collecting only costs time: over a tenth
    # of a small job. The benchmark has a row for this.
    gc.set_threshold(100_000)
    open_closed_streams()
    code = run(sys.argv[1:])
    close_output()
    gc.freeze()
    sys.exit(code)
