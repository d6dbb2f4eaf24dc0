"""The top of the page: the answer, and whatever undermines it."""

from eval_metrics.columns.filter.condition import runs_filter
from eval_metrics.errors import counted, listed
from eval_metrics.notices import Notice
from eval_metrics.report.contents import Contents

# A sentence, or a sentence and the address of more about it.
Caveat = str | tuple[str, str]

_MOST_WARNINGS = 5
_ERRORED = "runs.errored"
_CHANGE_THE_TASKS = ("design.missing_tasks", "rank.tasks_left_out", "compare.outage")
_SYNTHETIC = "This is synthetic data, and no evidence about any real system."


def answer(contents: Contents) -> list[str]:
    unranked = (item.name for item in contents.layout.items if item.ranks)
    reasons = [f"{n} was skipped. {contents.skipped[n]}" for n in unranked if n in contents.skipped]
    if not contents.exhibits:
        return ["These inputs fill no table or figure. The reasons are below.", *reasons]
    return contents.findings or [
        "This report ranks no systems. Its tables describe the inputs.",
        *reasons,
    ]


def most_urgent_first(warnings: list[Notice]) -> list[Notice]:
    """Lost evidence comes first, and what is only for information last."""
    return sorted(
        warnings,
        key=lambda each: (
            each.severity == "info",
            each.code != _ERRORED,
            not (each.partial or each.code in _CHANGE_THE_TASKS),
        ),
    )


def caveats(contents: Contents, warnings: list[Notice]) -> list[Caveat]:
    """The first warning of each kind, and a link to the rest."""
    serious = [notice for notice in warnings if notice.severity != "info"]
    messages: dict[str, str] = {}
    for notice in serious:
        message = _errors_by_system(contents) if notice.code == _ERRORED else notice.message
        messages.setdefault(notice.code, message)
    shown = list(messages.values())[:_MOST_WARNINGS]
    found: list[Caveat] = [_SYNTHETIC, *shown] if contents.layout.synthetic else [*shown]
    if rest := len(serious) - len(shown):
        found.append((f"The report has {counted(rest, 'more warning')}.", "#warnings"))
    return found


def _errors_by_system(contents: Contents) -> str:
    """Whose runs errored says more about the answer than their ids, which the warning gives."""
    study = contents.study
    selected, _ = study.select(runs_filter(contents.runs_filter))
    cohorts = study.cohorts(selected, [study.system_field])
    errors = dict(zip(cohorts.keys, cohorts.errors.tolist(), strict=True))
    worst_first = sorted(filter(errors.get, errors), key=lambda key: -errors[key])
    counts = [f"{errors[key]:,} of {key[0]}" for key in worst_first if key[0]]
    which = counted(sum(errors.values()), "run") + " errored"
    if counts:
        which += f": {listed(counts, most=6)}"
    if study.settings.errors == "exclude":
        return f"{which}. The numbers leave such runs out, which can make a system look better."
    return f"{which}. A run that errored counts as one that did not pass."
