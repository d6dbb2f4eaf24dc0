"""The packs that the product has, and the input options that all commands share."""

from typing import TypedDict

from eval_metrics.engine.evidence import Inputs
from eval_metrics.files.paths import Paths, StrPath
from eval_metrics.loom.pack import Loom

PACKS = (Loom(),)


class InputOptions(TypedDict, total=False):
    """The input options of the commands. Each but `labels` takes a path or several."""

    observer_db: Paths | None
    runs: Paths | None
    labels: StrPath | None
    bench: Paths | None
    define: Paths | None


def find_inputs(options: InputOptions) -> Inputs:
    if unknown := options.keys() - InputOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    return Inputs.find(PACKS, options)
