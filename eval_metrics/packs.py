"""The packs that the product has, and the input options that all commands share."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict

from eval_metrics.agents.pack import Agents
from eval_metrics.engine.evidence import Inputs
from eval_metrics.files.paths import Paths, StrPath
from eval_metrics.loom.pack import Loom

# The first that recognises the data is the one whose defaults apply.
PACKS = (Loom(), Agents())


class PathOptions(TypedDict, total=False):
    """The options that name inputs. Each but `labels` takes a path or several.

    `runs` also takes a DataFrame, or a list of dicts.
    """

    observer_db: Paths | None
    runs: Any
    labels: StrPath | None
    bench: Paths | None
    define: Paths | None


class InputOptions(PathOptions, total=False):
    """The options that say what to read, and how. `engine.settings` has their defaults."""

    errors: Literal["count", "exclude"] | None
    include_dry_runs: bool
    task: str | None
    tasks: Literal["sampled", "fixed"] | None
    score: str | None
    pass_score: float | None
    column: str | Iterable[str] | Mapping[str, str] | None


def find_inputs(options: InputOptions, paths: Sequence[StrPath] = ()) -> Inputs:
    """`paths` are short for `runs`."""
    if unknown := options.keys() - InputOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if paths and options.get("runs") is not None:
        raise TypeError("give the runs as plain arguments or as runs=, but not both")
    return Inputs.find(PACKS, {**options, "runs": list(paths)} if paths else options)


def with_other_runs(options: InputOptions, runs: Any) -> InputOptions:
    """The same options for other runs, which bring their own databases and benchmarks."""
    return {**options, "runs": runs, "observer_db": None, "bench": None}
