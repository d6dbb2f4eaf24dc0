"""Pair the questions of two reports, and set apart those that cannot be compared."""

from collections.abc import Iterator

from eval_metrics.errors import InputError
from eval_metrics.files.paths import StrPath
from eval_metrics.notices import Notice
from eval_metrics.routes.reports.comparison import ChangedQuestion, ReportComparison
from eval_metrics.routes.reports.report import ScoredReport, about, saving
from eval_metrics.routes.reports.stored import (
    ReportOrPath,
    StoredReport,
    StoredResult,
    read_report,
)
from eval_metrics.stats.classification import paired_change
from eval_metrics.stats.intervals import DEFAULT_CONFIDENCE, check_confidence

_ONE_GOLDEN_SET = "Make both reports from one golden set."


def compare(
    old: ReportOrPath,
    new: ReportOrPath,
    *,
    output: StrPath | None = None,
    confidence: float = DEFAULT_CONFIDENCE,
) -> ReportComparison:
    """Pair the questions of two reports by id. Each is a report object or a saved one's path."""
    check_confidence(confidence)
    paths = [given for given in (old, new) if not isinstance(given, ScoredReport)]
    with saving(output, paths) as destination:
        comparison = _compare(read_report(old), read_report(new), confidence)
        destination.write(comparison)
    return comparison


def _compare(old: StoredReport, new: StoredReport, confidence: float) -> ReportComparison:
    if old.scope != new.scope:
        raise InputError(
            f"The reports measure different things ({old.scope} and {new.scope}). "
            "Compare two routing reports, or two answer reports."
        )
    before, after = old.results, new.results
    ids: dict[str, list[str]] = {"paired": [], "reworded": [], "relabelled": [], "errored": []}
    for key in filter(before.__contains__, after):
        ids[_standing(before[key], after[key])].append(key)
    ids["only_in_old"] = [key for key in before if key not in after]
    ids["only_in_new"] = [key for key in after if key not in before]
    if not (paired := ids.pop("paired")):
        if ids["errored"]:
            raise InputError(
                "Every question that the reports share errored in one of them, so there is nothing "
                "to compare. Run that evaluation again."
            )
        raise InputError(
            "The reports have no question in common (the same id, wording and expected route). "
            + _ONE_GOLDEN_SET
        )

    def changes(*, now_right: bool) -> list[ChangedQuestion]:
        return [
            ChangedQuestion(
                key, after[key].expected_route, before[key].actual_route, after[key].actual_route
            )
            for key in paired
            if before[key].right != after[key].right == now_right
        ]

    broke, fixed = changes(now_right=False), changes(now_right=True)
    was_right, is_right = ([side[key].right for key in paired] for side in (before, after))
    interval, p_value = paired_change(was_right, is_right, confidence)
    return ReportComparison(
        evaluation_scope=new.scope,
        paired=len(paired),
        old_accuracy=sum(was_right) / len(paired),
        new_accuracy=sum(is_right) / len(paired),
        difference=(len(fixed) - len(broke)) / len(paired),
        difference_interval=interval,
        confidence_level=confidence,
        p_value=p_value,
        broke=broke,
        fixed=fixed,
        warnings=list(_notices(old, new, ids)),
        **ids,
    )


def _standing(old: StoredResult, new: StoredResult) -> str:
    """Whether a question can be paired, or else why not."""
    if _differ(old.question_digest, new.question_digest):
        return "reworded"
    if old.accepted_routes != new.accepted_routes or _differ(old.checks_digest, new.checks_digest):
        return "relabelled"
    return "errored" if old.errored or new.errored else "paired"


def _differ(first: str | None, second: str | None) -> bool:
    return first is not None and second is not None and first != second


def _notices(old: StoredReport, new: StoredReport, ids: dict[str, list[str]]) -> Iterator[Notice]:
    for left_out, code, why in [
        (ids["only_in_old"] + ids["only_in_new"], "routes.unpaired", "that only one report scores"),
        (ids["relabelled"], "routes.relabelled", "whose expected route or checks changed"),
        (ids["reworded"], "routes.reworded", "whose wording or history changed"),
    ]:
        yield from about(left_out, code, f"The comparison leaves out {{}} {why}. {_ONE_GOLDEN_SET}")
    for side, report in [("old", old), ("new", new)]:
        yield from about(
            [key for key in ids["errored"] if report.results[key].errored],
            "routes.errored",
            f"The comparison leaves out {{}} on which the {side} run errored, since an error is "
            "not a wrong answer. Run that evaluation again with --resume.",
        )
    if old.mode != new.mode:
        yield Notice("routes.mode_changed", f"The mode was {old.mode} and is {new.mode}.", "info")
