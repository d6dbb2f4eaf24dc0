"""Whether the scores of several logs mean the same, so that they can be set side by side."""

from collections.abc import Iterable

import numpy as np

from eval_metrics.columns.columns import Array, Texts, combinations
from eval_metrics.engine.metric import Metric
from eval_metrics.engine.study import Study
from eval_metrics.errors import listed, quoted
from eval_metrics.runs.needs import Needs
from eval_metrics.runs.readers.log import SCORE_DIRECTION, SCORE_NAME

SCORER_FIELDS = (SCORE_NAME, SCORE_DIRECTION)

# A study, and which of its runs are meant.
SomeRuns = tuple[Study, Array]


def why_not_comparable(metric: Metric, *sides: SomeRuns) -> str:
    """Why this metric says nothing of which of these runs are better, with the remedy; or ''."""
    if not sides or not _rests_on_scores(metric, sides[0][0]):
        return ""
    if not metric.is_defined and any(has_lower_is_better(*side) for side in sides):
        return (
            "the log says that a lower score is better. Choose another with --score, or define a "
            "metric of score with its direction"
        )
    return unlike_scorers(sides)


def has_lower_is_better(study: Study, runs: Array) -> bool:
    directions = _texts(study, SCORE_DIRECTION)
    return directions is not None and bool(directions.equals("lower")[runs].any())


def unlike_scorers(sides: Iterable[SomeRuns]) -> str:
    """The scorers that different runs of one dataset have, with the remedy; or ''."""
    of_dataset: dict[str, set[str]] = {}
    for study, runs in sides:
        if (names := _texts(study, SCORE_NAME)) is None:
            continue
        datasets, named = study.evidence.runs.text("dataset"), np.flatnonzero(runs & names.filled)
        for run in named[combinations([datasets.values[named], names.values[named]])[1]].tolist():
            of_dataset.setdefault(datasets.at(run), set()).add(names.at(run))
    for _, scorers in sorted(of_dataset.items()):
        if len(scorers) > 1:
            return (
                f"the scores come from different scorers ({listed(map(quoted, sorted(scorers)))}). "
                "Choose one that every log has with --score, or score the logs alike"
            )
    return ""


def _texts(study: Study, field: str) -> Texts | None:
    column = study.evidence.runs.columns.get(field) if field in study.evidence.fields else None
    return column if isinstance(column, Texts) else None


def _rests_on_scores(metric: Metric, study: Study) -> bool:
    needs = Needs(study.registry.schema)
    needs.fields.clear()
    metric.basis.add_needs(needs)
    return not needs.wanted.isdisjoint({"passed", "score", "SCORE"})
