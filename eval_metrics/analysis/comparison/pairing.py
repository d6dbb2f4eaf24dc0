"""The pairs of a group and its baseline, and one metric compared across them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from eval_metrics.analysis.comparison.strata import Stratification
from eval_metrics.analysis.design import outage_notices, outages
from eval_metrics.columns.columns import Array
from eval_metrics.columns.filter.labels import comparable, used_labels
from eval_metrics.engine.cohorts import labels_of
from eval_metrics.engine.estimates import Estimates, from_tally
from eval_metrics.engine.metric import Metric
from eval_metrics.engine.nulls import Null, Reason
from eval_metrics.engine.settings import Sampling
from eval_metrics.engine.study import Study
from eval_metrics.engine.tally import Tally
from eval_metrics.errors import InputError, listed, quoted, suggestion
from eval_metrics.files.values import read_number
from eval_metrics.notices import Notice
from eval_metrics.stats.contrasts import Contrast, Matching
from eval_metrics.stats.sample import Sample


class Compared(NamedTuple):
    """One metric. `contrasts` goes by group and then key, and `nulls` says why a group lacks one.

    `lost_strata` says that some stratum which both sides ran had nothing to count on one.
    """

    estimates: Estimates
    contrasts: dict[int, dict[str, Contrast]]
    nulls: dict[int, Null]
    lost_strata: bool


def as_spelt(study: Study, field: str, values: Iterable[str]) -> list[str]:
    """Each value as the runs spell it: in another case or, failing that, as the same number.

    All the runs count, so that 1.10 never stands for 1.1 because a filter took 1.10 away.
    """
    labels = used_labels(labels_of(study.evidence, field))
    by_text = {comparable(field, label): label for label in labels}

    def spelt(value: str) -> str:
        if (same := by_text.get(comparable(field, value))) is not None:
            return same
        if (number := read_number(value)) is None:
            return value
        near = (label for label in labels if read_number(label) == number)
        equal = [label for label in near if Decimal(label) == Decimal(value)]
        return equal[0] if len(equal) == 1 else value

    return list(map(spelt, values))


class Pairing:
    """Each group with the baseline of its category, which is None if the category has none."""

    def __init__(self, strata: Stratification, baseline: str) -> None:
        self.strata, self.groups = strata, strata.groups
        by, keys = self.groups.fields[-1], self.groups.keys
        [wanted] = as_spelt(strata.study, by, [baseline])
        bases = {key[:-1]: at for at, key in enumerate(keys) if key[-1] == wanted}
        if not bases:
            raise InputError(
                f"No selected run has {by} {quoted(baseline)}, so it cannot be the baseline. "
                f"{suggestion(baseline, sorted({key[-1] for key in keys}))}"
            )
        self.baseline = keys[next(iter(bases.values()))][-1]
        self.base_of = {
            at: base for at, key in enumerate(keys) if (base := bases.get(key[:-1])) != at
        }
        self._pairs = [(at, base) for at, base in self.base_of.items() if base is not None]
        self.outages = outages(strata.study) & self.groups.selected
        self._latest: Sample | None = None

    def compare(self, metric: Metric, confidence: float, tasks: Sampling | None) -> Compared:
        study, kind = self.strata.study, metric.kind
        tally = study.tally(metric, self.groups, tasks)
        matching = Matching(self.strata.by_task, confidence=confidence)
        sample = tally.sample
        if (conditions := self.strata.condition_of_run) is not None:
            sample = replace(sample, stratum=conditions[sample.unit])
        sample = tally.sample = sample.reusing(self._latest)
        self._latest = sample.with_values() if len(sample) else self._latest
        groups = self.groups.with_errored() if metric.counts_errors else self.groups
        estimates = from_tally(metric, tally, study.evidence, groups, None)
        straddles = self._straddling(tally)
        if not metric.counts_errors and (is_lost := self.outages[sample.unit]).any():
            sample, straddles = sample.take(~is_lost), straddles[~is_lost]
        found = kind.compare(sample, self._pairs if len(sample) else [], matching)
        found = found or [{} for _ in self._pairs]

        # A row that two strata share is in their group, but in neither stratum.
        if straddles.any():
            placed = kind.compare(sample.take(~straddles), self._pairs, matching)
            pooled = [{key: c for key, c in each.items() if c.is_pooled} for each in found]
            if pooled != found:
                estimates = replace(estimates, shared=estimates.shared + int(straddles.sum()))
            found = [own | whole for own, whole in zip(placed, pooled, strict=True)]

        contrasts = {at: each for (at, _), each in zip(self._pairs, found, strict=True)}
        nulls = {
            at: self._null(
                at, base, estimates, tally.seen.measured & ~self._runs(sample.unit[straddles])
            )
            for at, base in self.base_of.items()
            if len(contrasts.setdefault(at, {})) < len(kind.compared_keys)
        }
        has_observations = self._runs(sample.unit[~straddles]) | self.outages
        lost_strata = (self.groups.selected & ~has_observations).any() and any(
            self._lacks_strata(*pair, has_observations)
            for pair, each in zip(self._pairs, found, strict=True)
            if not all(contrast.is_pooled for contrast in each.values())
        )
        return Compared(estimates, contrasts, nulls, bool(lost_strata))

    def notices(self, compared: Sequence[Compared]) -> list[Notice]:
        if not self.base_of:
            message = f"Every selected run is of {quoted(self.baseline)}: nothing is compared."
            return [Notice("compare.only_baseline", message)]
        notices, fields = outage_notices(int(self.outages.sum())), ", ".join(self.strata.fields)
        alone = {self.groups.keys[at][:-1] for at, base in self.base_of.items() if base is None}
        if alone:
            names = listed(quoted("/".join(category)) for category in sorted(alone))
            message = (
                f"{quoted(self.baseline)} has no run in {names}, so nothing there is compared."
            )
            notices.append(Notice("compare.no_baseline", message))
        if unmatched := self._unmatched():
            message = (
                f"Left out, as only one side ran it: {fields} {listed(unmatched, most=10)}. "
                "To compare all the runs, unmatched, use --within none."
            )
            notices.append(Notice("compare.unmatched_workload", message))
        if metrics := [each.estimates.metric.name for each in compared if each.lost_strata]:
            message = (
                f"Where one side has nothing to count, that {fields} is left out of "
                f"{listed(metrics, most=5)}. Each n gives the runs that remain."
            )
            notices.append(Notice("compare.empty_cell", message, "info"))
        return notices

    def _unmatched(self) -> list[str]:
        """Each stratum that only one side of a pair ran, with the groups that it concerns."""
        groups: dict[int, list[str]] = {}
        for at, base in self._pairs if self.strata.fields else ():
            name = quoted("/".join(self.groups.keys[at]))
            own, other = self.strata.of_cohort(at), self.strata.of_cohort(base)
            for stratum in np.setxor1d(own, other, assume_unique=True).tolist():
                groups.setdefault(stratum, []).append(name)
        strata = sorted(groups)
        names = self.strata.names(np.array(strata)) if strata else []
        return [
            f"{quoted(n)} (for {listed(groups[s])})" for s, n in zip(strata, names, strict=True)
        ]

    def _straddling(self, tally: Tally) -> Array:
        straddles = np.zeros(len(tally.counted), bool)
        if tally.seen.sharing:
            straddles[tally.seen.shared] = tally.seen.sharing.common(self.strata.of_run) < 0
        of_counted: Array = straddles[tally.counted]
        return of_counted

    def _runs(self, positions: Array) -> Array:
        chosen = np.zeros(len(self.groups.of_run), bool)
        chosen[positions] = True
        return chosen

    def _null(self, at: int, base: int | None, estimates: Estimates, measured: Array) -> Null:
        sides = [] if base is None else [at, base]
        lacks_data = any(
            estimates.lacks_data[side] and not estimates.counted[side] for side in sides
        )
        if lacks_data or (base is not None and self._lacks_strata(at, base, measured)):
            return Null(Reason.UPSTREAM_MISSING, estimates.causes)
        return Null(Reason.DENOMINATOR_ZERO)

    def _lacks_strata(self, at: int, base: int, runs: Array) -> bool:
        """Whether a side has none of these runs in some stratum that both sides ran."""
        common = np.intersect1d(self.strata.of_cohort(at), self.strata.of_cohort(base), True)
        return not all(np.isin(common, self.strata.among(side, runs)).all() for side in (at, base))
