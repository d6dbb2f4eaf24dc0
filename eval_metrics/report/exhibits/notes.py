"""The sentences that go with a table or figure, so that it can be read on its own."""

from collections.abc import Iterable, Iterator, Sequence

from eval_metrics.analysis.views.wording import in_words
from eval_metrics.errors import counted, listed
from eval_metrics.present.numbers import level
from eval_metrics.report.exhibits.entries import Entry
from eval_metrics.report.exhibits.exhibit import Exhibit, Scope

DRY_RUN_MARK = "†"
DRY_RUN_NOTE = "Includes dry runs."


def evidence_sentence(scope: Scope) -> str:
    """The numbers of runs and tasks, and whether the tasks are sampled or fixed."""
    runs, tasks = scope.census.runs, scope.census.tasks
    if not runs:
        return ""
    if tasks is None:
        return f"From {counted(runs, 'run')}."
    which = "sampled" if scope.is_sampled else "fixed"
    return f"From {counted(runs, 'run')} of {counted(tasks, f'{which} task')}."


def intervals_phrase(exhibit: Exhibit) -> str:
    """As '95% intervals for tasks like these'."""
    scope, intervals = exhibit.scope, f"{level(exhibit.confidence)} intervals"
    if scope.census.tasks is None:
        return intervals
    if not scope.is_sampled:
        return f"{intervals} for just {'this task' if scope.census.tasks == 1 else 'these tasks'}"
    if any(entry.has_bounds and entry.cohort.tasks == 1 for entry in exhibit.printed):
        return f"{intervals} for tasks like these, or for just the task where there is one"
    return f"{intervals} for tasks like these"


def scope_notes(exhibit: Exhibit) -> Iterator[str]:
    """What the numbers are compared with, how they are weighed, and what they leave out."""
    scope = exhibit.scope
    if exhibit.item.baseline is not None:
        yield _comparison_note(exhibit, exhibit.item.baseline)
    cohorts = (entry.cohort for entry in exhibit.printed)
    if scope.weighs_tasks and any(each.tasks not in (1, each.runs) for each in cohorts):
        yield "Each task weighs the same in rates and means."
    if scope.unshared_runs:
        yield f"Left out: {counted(scope.unshared_runs, 'run')} of tasks that some systems lack."
    has_benchmarks = any(e.behind is None and e.value is not None for e in exhibit.printed)
    if has_benchmarks and scope.census.runs:
        yield "Benchmarks have their own samples."
    yield from scope.remarks


def errors_among(entries: Iterable[Entry]) -> int:
    """Each group's are counted once, however many of its numbers there are."""
    return sum({tuple(entry.group.items()): entry.cohort.errors for entry in entries}.values())


def left_out_note(names: Sequence[str]) -> str:
    return f"Left out, with no value: {listed(dict.fromkeys(names), most=8)}." if names else ""


def span_text(counts: Iterable[int]) -> str:
    """As '5', or '3 to 5'."""
    ordered = sorted(set(counts))
    return f"{ordered[0]:,}" if len(ordered) == 1 else f"{ordered[0]:,} to {ordered[-1]:,}"


def _comparison_note(exhibit: Exhibit, baseline: str) -> str:
    style, within = exhibit.item.style, exhibit.scope.within
    note = f"Differences are from {style.value_label(exhibit.item.group_by[0], baseline)}"
    if not within:
        return f"{note}, with the runs pooled."
    strata = in_words([style.field_label(name).lower() for name in within])
    note += f", within each {strata} that both sides ran"
    if any(entry.compared and entry.compared.is_pooled for entry in exhibit.printed):
        return f"{note} (percentiles and speedups are pooled)."
    return f"{note}."
