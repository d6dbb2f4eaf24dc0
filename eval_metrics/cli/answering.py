"""Run an analysis, and send its result where the options say."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from eval_metrics.cli.progress import progress_bar
from eval_metrics.cli.terminal import emit, render, say, show_notices
from eval_metrics.files.writer import OutputFile

if TYPE_CHECKING:
    from eval_metrics.packs import InputOptions
    from eval_metrics.present.result import Result

Answer = TypeVar("Answer", bound="Result")


def answer(
    analysis: Callable[..., Answer],
    inputs: "InputOptions",
    output_format: str,
    out: Path | None = None,
    overwrite: bool = False,
    *,
    other_inputs: Iterable["InputOptions"] = (),
    **options: object,
) -> Answer:
    """`options` go to the analysis. A name that may not be written is refused before the work."""
    with ExitStack() as stack:
        write: Callable[[str], None] = emit
        if out is not None:
            from eval_metrics.packs import find_inputs

            paths = [path for each in (inputs, *other_inputs) for path in find_inputs(each).paths()]
            write = stack.enter_context(OutputFile(out, overwrite=overwrite, inputs=paths)).write
        with progress_bar() as progress:
            result = analysis(**inputs, **options, progress=progress)
            text = render(result, output_format, to_file=out is not None)
        write(text)
    show_notices(getattr(result, "warnings", ()))
    for cause in getattr(result, "null_causes", ()):
        say("null", cause)
    return result
