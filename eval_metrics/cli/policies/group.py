"""The group of policy commands, with its -v and -q and what they leave on standard error."""

from collections.abc import Iterable

import typer

from eval_metrics.cli.app import new_app
from eval_metrics.cli.policies import options
from eval_metrics.cli.terminal import say, show_notices
from eval_metrics.errors import InputError
from eval_metrics.notices import Notice

app = new_app("Replay logged tool choices against candidate routing policies.")


@app.callback()
def _verbosity(
    ctx: typer.Context, verbose: options.Verbose = False, quiet: options.Quiet = False
) -> None:
    if verbose and quiet:
        raise InputError("-v and -q contradict each other. Give one.")
    ctx.obj = {"error"}
    if not quiet:
        ctx.obj.add("warning")
    if verbose:
        ctx.obj.add("info")


def warn(ctx: typer.Context, notices: Iterable[Notice]) -> None:
    def is_shown(notice: Notice) -> bool:
        # Whoever asked for --resume is told what came of it, as they are of a warning.
        return ("warning" if notice.code.startswith("runner.") else notice.severity) in ctx.obj

    show_notices(filter(is_shown, notices))


def wrote(ctx: typer.Context, *what: object) -> None:
    if "warning" in ctx.obj:
        say("wrote", " and ".join(str(part) for part in what if part))
