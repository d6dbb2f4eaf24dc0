"""What a gate found."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, NamedTuple

from eval_metrics.analysis.gating.pairing import TaskChanges
from eval_metrics.analysis.views.gate import gate_view
from eval_metrics.analysis.views.wording import format_of, group_name
from eval_metrics.engine.cohorts import Cohorts
from eval_metrics.engine.estimates import Estimates
from eval_metrics.engine.metric import Summary
from eval_metrics.engine.registry import MetricColumn
from eval_metrics.engine.study import Study
from eval_metrics.errors import InputError, counted
from eval_metrics.notices import Notice
from eval_metrics.present.numbers import NumberFormat
from eval_metrics.present.result import Result
from eval_metrics.present.view import Check, View
from eval_metrics.stats.contrasts import Contrast
from eval_metrics.stats.regression import Drop
from eval_metrics.stats.sample import Number


@dataclass(frozen=True)
class Strictness:
    """How much evidence a gate asks for. Only with `may_pool` do systems share a cohort."""

    min_runs: int
    allow_partial: bool
    may_pool: bool

    def __post_init__(self) -> None:
        if self.min_runs < 0:
            raise InputError(f"--min-runs is {self.min_runs}. Give a number of runs, such as 10.")

    def shortfalls(
        self, study: Study, estimates: Estimates, cohorts: Cohorts, notices: Sequence[Notice]
    ) -> list[list[str]]:
        """For each cohort, the ways in which its evidence is too little."""
        basis, found = estimates.metric.basis, []
        of_runs = {} if isinstance(basis, Summary) else study.observations(estimates.metric).doubts
        in_doubt = {doubt: cohorts.count(runs) for doubt, runs in of_runs.items()}
        traces = [n.message.removesuffix(".") for n in notices if n.partial]

        def doubts(at: int) -> Iterator[str]:
            if estimates.measured[at] < cohorts.sizes[at]:
                yield f"measured on {estimates.measured[at]:,} of {cohorts.sizes[at]:,} runs"
            if estimates.lost_some[at]:
                yield f"some {basis.counts}s are left out as shared or unreadable"
            yield from (doubt for doubt, runs in in_doubt.items() if runs[at])
            if study.settings.errors == "exclude" and cohorts.errors[at]:
                yield f"--errors exclude leaves out {counted(int(cohorts.errors[at]), 'run')}"
            yield from traces

        for at, measured in enumerate(estimates.measured.tolist()):
            faults = self.partial(next(doubts(at), ""))
            if measured < self.min_runs:
                runs = counted(measured, "run")
                faults.insert(0, f"measured on {runs}, under --min-runs {self.min_runs}")
            found.append(faults)
        return found

    def partial(self, doubt: str) -> list[str]:
        """The fault that this doubt is, if there is one and it is not accepted."""
        if not doubt or self.allow_partial:
            return []
        return [f"the evidence is partial: {doubt} (--allow-partial accepts that)"]


@dataclass(frozen=True)
class Violation:
    """A requirement that a cohort missed, and why."""

    group: dict[str, str]
    requirement: str
    metric: str
    threshold: float
    actual: Number | None
    reason: str


class Finding(NamedTuple):
    """One check. It failed if it has `faults`; otherwise `detail` says what was found."""

    group: dict[str, str]
    requirement: str
    metric: str
    threshold: float
    actual: Number | None
    faults: Sequence[str]
    detail: str
    is_of_a_change: bool = False

    @property
    def check(self) -> Check:
        name = f"{self.requirement} [{group_name(self.group)}]" if self.group else self.requirement
        return Check(name, not self.faults, "; ".join(self.faults) or self.detail)


@dataclass(frozen=True)
class Change:
    """How one metric moved in one group, as new minus old, on the tasks that both sides ran.

    `detectable` is about the smallest drop that the comparison would have shown.
    """

    column: MetricColumn = field(repr=False, compare=False)
    confidence: float = field(repr=False)
    metric: str
    group: dict[str, str]
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    p_adjusted: float | None = None
    value: float | None = None
    old_value: float | None = None
    detectable: float | None = None
    tasks: int = 0
    runs: int = 0
    tasks_sampled: bool = False

    @property
    def form(self) -> NumberFormat:
        return format_of(self.column, [self.value, self.old_value])

    def measured(self, contrast: Contrast, drop: Drop) -> "Change":
        return replace(
            self,
            difference=contrast.difference,
            low=contrast.bounds[0],
            high=contrast.bounds[1],
            p_value=contrast.p_value,
            p_adjusted=drop.p_adjusted,
            value=contrast.value,
            old_value=contrast.baseline_value,
            detectable=drop.detectable,
            tasks=contrast.tasks,
            runs=contrast.n + contrast.baseline_n,
            tasks_sampled=contrast.tasks_sampled,
        )

    def to_dict(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.repr}


class Sides(NamedTuple):
    """The systems of the two results, and the fields by which their runs are paired, if any."""

    new: Sequence[str]
    old: Sequence[str]
    paired_by: Sequence[str]


@dataclass(frozen=True)
class Verdict(Result):
    """The result of `gate`. It is false when the gate fails, so that it can be asserted.

    Against an old result it has `changes`, and the names of the tasks by what became of them.
    """

    findings: list[Finding] = field(repr=False)
    errors: int
    warnings: list[Notice]
    null_causes: list[str]
    changes: list[Change] | None = None
    sides: Sides | None = field(default=None, repr=False)
    broke: list[str] = field(default_factory=list)
    fixed: list[str] = field(default_factory=list)
    flaky: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    errored: list[str] = field(default_factory=list)
    cut_short: list[str] = field(default_factory=list)

    def together_with(self, other: "Verdict") -> "Verdict":
        return replace(
            self,
            findings=self.findings + other.findings,
            warnings=list(dict.fromkeys(self.warnings + other.warnings)),
            null_causes=list(dict.fromkeys(self.null_causes + other.null_causes)),
        )

    @property
    def violations(self) -> list[Violation]:
        return [
            Violation(*each[:5], "; ".join(each.faults)) for each in self.findings if each.faults
        ]

    @property
    def passed(self) -> bool:
        return not any(finding.faults for finding in self.findings)

    def __bool__(self) -> bool:
        return self.passed

    def to_dict(self) -> dict[str, Any]:
        found: dict[str, Any] = {"passed": self.passed}
        found["violations"] = list(map(asdict, self.violations))
        if self.changes is not None:
            found["changes"] = [change.to_dict() for change in self.changes]
            found |= {kind: getattr(self, kind) for kind in TaskChanges._fields}
        return found | {"errors": self.errors, "warnings": [w.to_dict() for w in self.warnings]}

    def view(self) -> View:
        return gate_view(self)
