"""What broke and what was fixed between two reports."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from eval_metrics.errors import InputError
from eval_metrics.files.paths import StrPath
from eval_metrics.notices import Notice
from eval_metrics.routes.golden.labels import folded
from eval_metrics.routes.reports.report import Report, saving
from eval_metrics.routes.reports.stored import ReportOrPath, StoredReport, read_report
from eval_metrics.routes.routing.findings import about
from eval_metrics.stats.classification import mcnemar_p


@dataclass(frozen=True, slots=True)
class Change:
    id: str
    expected_route: str
    old_route: str | None
    new_route: str | None


@dataclass(frozen=True)
class Comparison:
    """Every figure is over the `paired` questions; the three lists of ids are left out of them."""

    evaluation_scope: str
    paired: int
    old_accuracy: float
    new_accuracy: float
    difference: float
    p_value: float
    broke: list[Change]
    fixed: list[Change]
    only_in_old: list[str]
    only_in_new: list[str]
    relabelled: list[str]
    warnings: list[Notice]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"warnings": [warning.to_dict() for warning in self.warnings]}


def compare(old: ReportOrPath, new: ReportOrPath, *, output: StrPath | None = None) -> Comparison:
    """Pair the questions of two reports by id. Each is a report object or a saved one's path."""
    with saving(output, [given for given in (old, new) if not isinstance(given, Report)]) as save:
        comparison = _compare(read_report(old), read_report(new))
        save(comparison)
    return comparison


def _compare(old: StoredReport, new: StoredReport) -> Comparison:
    if old.scope != new.scope:
        raise InputError(
            f"The reports measure different things ({old.scope} and {new.scope}). "
            "Compare two routing reports, or two answer reports."
        )
    before, after = old.outcomes, new.outcomes
    same_label = {
        key: folded(before[key].expected_route) == folded(after[key].expected_route)
        for key in after
        if key in before
    }
    paired = [key for key in same_label if same_label[key]]
    if not paired:
        raise InputError(
            "The reports have no question in common (the same id and expected route). "
            "Make both from one golden set."
        )

    def changes(*, now_right: bool) -> list[Change]:
        return [
            Change(
                key, after[key].expected_route, before[key].actual_route, after[key].actual_route
            )
            for key in paired
            if before[key].right != after[key].right == now_right
        ]

    broke, fixed = changes(now_right=False), changes(now_right=True)
    only_in_old = [key for key in before if key not in after]
    only_in_new = [key for key in after if key not in before]
    relabelled = [key for key in same_label if not same_label[key]]
    return Comparison(
        evaluation_scope=new.scope,
        paired=len(paired),
        old_accuracy=sum(before[key].right for key in paired) / len(paired),
        new_accuracy=sum(after[key].right for key in paired) / len(paired),
        difference=(len(fixed) - len(broke)) / len(paired),
        p_value=mcnemar_p(len(broke), len(fixed)),
        broke=broke,
        fixed=fixed,
        only_in_old=only_in_old,
        only_in_new=only_in_new,
        relabelled=relabelled,
        warnings=list(_notices(old, new, only_in_old + only_in_new, relabelled)),
    )


def _notices(
    old: StoredReport, new: StoredReport, unpaired: list[str], relabelled: list[str]
) -> Iterator[Notice]:
    remedy = "Make both reports from one golden set."
    yield from about(
        unpaired, "routes.unpaired", f"Left out: {{}} that only one report scores. {remedy}"
    )
    yield from about(
        relabelled, "routes.relabelled", f"Left out: {{}} whose expected route changed. {remedy}"
    )
    if old.mode != new.mode:
        yield Notice("routes.mode_changed", f"The mode was {old.mode} and is {new.mode}.", "info")
