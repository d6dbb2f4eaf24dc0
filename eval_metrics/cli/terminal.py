"""Standard output carries the result; standard error carries everything else."""

import os
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, TextIO

import typer

from eval_metrics.errors import WriteError
from eval_metrics.files.writer import encoded
from eval_metrics.notices import Notice
from eval_metrics.present.formats import printable

if TYPE_CHECKING:
    from eval_metrics.present.result import Result
    from eval_metrics.present.view import View

_COLOURS = {"info": "cyan", "warning": "yellow", "error": "bold red"}


def render(
    result: "Result", output_format: str, *, view: "View | None" = None, to_file: bool = False
) -> str:
    """Any result in any `--format`. `view` replaces the result's own, as for `--verbose`."""
    if output_format == "json":
        return result.to_json()
    if output_format == "csv":
        return result.to_csv()
    view = view or result.view()
    if output_format == "markdown":
        from eval_metrics.present.markdown import view_markdown

        return view_markdown(view)
    if output_format == "junit":
        from eval_metrics.present.junit import view_junit

        return view_junit(view)
    if output_format == "html":
        from eval_metrics.present.page import view_page

        return view_page(view)
    return _plain(view, to_file)


def _plain(view: "View", to_file: bool) -> str:
    from eval_metrics.present.text import view_text

    if to_file or not (sys.stdout.isatty() or "COLUMNS" in os.environ):
        return view_text(view)
    is_styled = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    bold = partial(typer.style, bold=True) if is_styled else str
    return view_text(view, shutil.get_terminal_size().columns, bold)


def emit(text: str) -> None:
    """Write the result, as UTF-8 whatever the locale. A closed pipe ends it quietly."""
    try:
        pending = memoryview(encoded(text))
        while pending:  # unbuffered, as under python -u, a write may be partial
            pending = pending[sys.stdout.buffer.write(pending) :]
        sys.stdout.buffer.flush()
    except OSError as error:
        _discard(sys.stdout)
        if not isinstance(error, BrokenPipeError):
            raise WriteError(
                f"standard output could not be written ({error.strerror}). Check where it leads."
            ) from error


def open_closed_streams() -> None:
    """After `>&-` or `2>&-`, the next file that we open would take the stream's place."""
    if sys.stdout is None:  # read-only, so that writing a result fails as it should
        os.dup2(os.open(os.devnull, os.O_RDONLY), 1)
        sys.stdout = open(1, "w", closefd=False)  # noqa: SIM115
    if sys.stderr is None:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        sys.stderr = open(2, "w", closefd=False)  # noqa: SIM115


def close_output() -> None:
    """Nothing may follow the result: not a user's atexit handler, nor C's buffered printf."""
    with suppress(OSError):
        sys.stdout.flush()
    _discard(sys.stdout)
    try:
        sys.stderr.flush()
    except OSError:
        _discard(sys.stderr)


def _discard(stream: TextIO) -> None:
    # Or Python would fail again when it flushes the stream at exit.
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def say(label: str, message: str) -> None:
    """One line on standard error."""
    line = printable(message)
    try:
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.text import Text

            text = Text.assemble((f"{label}:", _COLOURS.get(label, "bold")), " ", line)
            Console(stderr=True).print(text)
        else:
            print(f"{label}: {line}", file=sys.stderr, flush=True)
    except OSError:
        _discard(sys.stderr)


def show_notices(notices: Iterable[Notice]) -> None:
    for notice in notices:
        say(notice.severity, f"{notice.message} [{notice.code}]")
