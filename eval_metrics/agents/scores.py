"""What each run scores, when some runs errored."""

from dataclasses import dataclass

import numpy as np

from eval_metrics.columns.numbering import any_alike
from eval_metrics.engine.cohorts import labels_of
from eval_metrics.engine.evidence import Evidence
from eval_metrics.engine.metric import Observed, OverRuns
from eval_metrics.engine.observations import RunValues


@dataclass(frozen=True)
class Scores(OverRuns):
    """The basis of `MeanScore`. An errored run scores 0 where scores lie within 0 to 1.

    On any other scale no score is known to be the worst, so such a run is not measured.
    """

    def of_runs(self, evidence: Evidence, observed: Observed) -> RunValues:
        found, errored = super().of_runs(evidence, observed), evidence.runs.errored
        if not errored.any() or not found.possible:
            return found
        (score,), is_scored = found.values, found.measured & ~errored
        datasets = labels_of(evidence, "dataset").values
        systems = labels_of(evidence, evidence.pack.system_field).values
        off_scale = any_alike(datasets, is_scored & ((score < 0) | (score > 1)))
        # A system that gives only verdicts gets no mean score from its errors alone.
        gives_none = any_alike(systems, ~errored) & ~any_alike(systems, is_scored)
        measured = is_scored | (errored & ~off_scale & ~gives_none)
        values = (np.where(errored, 0.0, score),)
        return found._replace(measured=measured, values=values, among=measured)
