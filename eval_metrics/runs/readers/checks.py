"""The notices that come of checking a log against what its harness says of it."""

import math
from collections.abc import Iterable
from pathlib import Path

from eval_metrics.errors import counted
from eval_metrics.files.values import MAX_MAGNITUDE
from eval_metrics.notices import Notice

HARNESS_FIGURE = "runs.harness_figure"


def mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return sum(listed) / len(listed) if listed else None


def agree(stated: float, found: float | None) -> bool:
    # Some harnesses take their means in 32 bits.
    return found is not None and math.isclose(stated, found, rel_tol=1e-6, abs_tol=1e-6)


def disagreement(path: Path, what: str, stated: float | None, found: float | None) -> list[Notice]:
    """A notice if a figure that the log states is not what its own trials give."""
    if stated is None:
        return []
    stated = max(-MAX_MAGNITUDE, min(stated, MAX_MAGNITUDE))  # JSON's integers have no bound
    if agree(stated, found):
        return []
    ours = "none" if found is None else f"{found:.7g}"
    message = (
        f"{path} states {stated:.7g} as its {what}, but its trials give {ours} by the harness's "
        "own rule. Check that it is whole and has not been edited."
    )
    return [Notice("runs.log_disagrees", message, partial=True)]


def missing_trials(path: Path, promised: int | None, found: int) -> list[Notice]:
    """A notice if the log does not hold the number of trials that it promises."""
    if promised is None or found >= promised:
        return disagreement(path, "number of trials", promised, found)
    return [unfinished(path, f"holds only {found:,} of its {counted(promised, 'trial')}")]


def unfinished(path: Path, how: str) -> Notice:
    message = f"{path} {how}, so the numbers cover only a part of that evaluation."
    return Notice("runs.log_unfinished", message, partial=True)


def figure_without_errors(
    path: Path, harness: str, what: str, figure: float | None, errors: int, as_zero: int = 0
) -> list[Notice]:
    """The figure of a harness that leaves out errored trials, if counting them changes it.

    `as_zero` are the errored trials that it counts all the same.
    """
    if not errors or not figure:
        return []
    message = (
        f"{harness}'s own {what} for {path.name or path} is {figure:.4g}, because it leaves out "
        f"{counted(errors, 'errored run')}"
    )
    if as_zero:
        message += f" and counts {as_zero:,} more as 0. No setting of --errors mixes the two rules."
    else:
        message += ". Add --errors exclude to do the same."
    return [Notice(HARNESS_FIGURE, message, "info")]
