"""The design of a comparison: the groups, and the cells that the strata cut them into."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from eval_metrics.engine.cohorts import Cohorts
from eval_metrics.engine.estimates import Estimates
from eval_metrics.engine.metric import Metric
from eval_metrics.engine.nulls import Reason
from eval_metrics.engine.study import Study
from eval_metrics.errors import InputError, listed, quoted, suggestion
from eval_metrics.notices import Notice
from eval_metrics.stats.contrasts import Contrast


class Compared(NamedTuple):
    """One metric. `contrasts` goes by group and then key; `reasons` says why a group lacks one.

    `lost_strata` says that some stratum which both sides ran had nothing to count on one.
    """

    measurement: Estimates
    contrasts: dict[str, dict[str, Contrast]]
    reasons: dict[str, str]
    lost_strata: bool


class Design:
    def __init__(self, groups: Cohorts, cells: Cohorts, baseline: str) -> None:
        self.groups, self._cells, self._baseline = groups, cells, baseline
        self._place = {name: at for at, (name,) in enumerate(groups.keys)}
        if baseline not in self._place:
            raise InputError(
                f"No selected run has {groups.fields[0]} {quoted(baseline)}, so it cannot be the "
                f"baseline. {suggestion(baseline, self._place)}"
            )
        self._strata: dict[str, dict[tuple[str, ...], int]] = {name: {} for name in self._place}
        for at, (name, *stratum) in enumerate(cells.keys):
            self._strata[name][tuple(stratum)] = at
        self._base_strata = self._strata.pop(baseline)
        self._within = ", ".join(cells.fields[1:])

    def compare(self, study: Study, metric: Metric, confidence: float) -> Compared:
        groups, cells = study.tally(metric, self.groups), study.tally(metric, self._cells)
        of_groups, of_cells = (
            study.estimate(metric, self.groups),
            study.estimate(metric, self._cells),
        )
        base = self._place[self._baseline]
        contrasts, reasons = {}, {}
        is_stratified = lost_strata = False
        for name, strata in self._strata.items():
            own, kind = self._place[name], metric.kind
            common = [
                (at, self._base_strata[k]) for k, at in strata.items() if k in self._base_strata
            ]
            pairs = [(cells.samples[a], cells.samples[b]) for a, b in common]
            usable = [pair for pair in pairs if all(map(len, pair))]
            within = kind.compare_within(usable, confidence) if usable else {}
            sides = groups.samples[own], groups.samples[base]
            pooled = kind.compare_pooled(*sides, confidence) if all(map(len, sides)) else {}
            scope = f"within {self._within}" if self._within else "pooled"
            contrasts[name] = _scoped(within, scope) | _scoped(pooled, "pooled")

            is_stratified |= bool(within) or not pooled
            lost_strata |= bool(within) and len(usable) < len(pairs)
            in_common = [at for pair in common for at in pair]
            lacks = _lacks_data(of_groups, [own, base]) or _lacks_data(of_cells, in_common)
            reasons[name] = (Reason.UPSTREAM_MISSING if lacks else Reason.DENOMINATOR_ZERO).value
        if is_stratified:  # a row that two strata share is in their group, but in neither cell
            of_groups = replace(of_groups, shared=of_cells.shared, unreadable=of_cells.unreadable)
        return Compared(of_groups, contrasts, reasons, lost_strata)

    def notices(self, compared: Sequence[Compared]) -> list[Notice]:
        if not self._strata:
            message = f"Every selected run is of {quoted(self._baseline)}: nothing is compared."
            return [Notice("compare.only_baseline", message)]
        unmatched = defaultdict(list)
        for name, strata in self._strata.items():
            for stratum in strata.keys() ^ self._base_strata.keys():
                unmatched["/".join(stratum)].append(quoted(name))
        notices = []
        if parts := [
            f"{quoted(key)} (for {listed(names)})" for key, names in sorted(unmatched.items())
        ]:
            message = (
                f"Left out of rates and means, as only one side ran it: {self._within} "
                f"{listed(parts, most=10)}."
            )
            notices.append(Notice("compare.unmatched_workload", message))
        if names := [each.measurement.metric.name for each in compared if each.lost_strata]:
            message = (
                f"A {self._within} in which one side has nothing to count is left out of "
                f"{listed(names, most=5)}. Each n gives the runs that remain."
            )
            notices.append(Notice("compare.empty_cell", message, "info"))
        return notices


def _scoped(contrasts: dict[str, Contrast], scope: str) -> dict[str, Contrast]:
    return {key: c._replace(method=f"{scope}: {c.method}") for key, c in contrasts.items()}


def _lacks_data(measurement: Estimates, cohorts: list[int]) -> bool:
    return any(measurement.lacks_data[at] and not measurement.counted[at] for at in cohorts)
