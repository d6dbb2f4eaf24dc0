"""The sentences that go with a table or figure, so that it can be read on its own."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from eval_metrics.analysis.views.wording import in_words
from eval_metrics.errors import counted, listed
from eval_metrics.present.numbers import level
from eval_metrics.report.exhibits.entries import Entry
from eval_metrics.report.exhibits.exhibit import Exhibit, Scope, Shortfall
from eval_metrics.report.layout.style import Style

DRY_RUN_MARK = "†"
DRY_RUN_NOTE = "Includes dry runs."
PARTIAL_MARK = "‡"
PARTIAL_NOTE = "From only some of the runs."


def evidence_sentence(scope: Scope, *, has_intervals: bool = False) -> str:
    """The numbers of runs and tasks, and which tasks any intervals are about."""
    runs, tasks = scope.census.runs, scope.census.tasks
    if not runs:
        return ""
    if tasks is None:
        return f"From {counted(runs, 'run')}."
    about = f", with intervals for {_tasks_phrase(scope)}" if has_intervals else ""
    return f"From {counted(runs, 'run')} of {counted(tasks, 'task')}{about}."


def _tasks_phrase(scope: Scope) -> str:
    if scope.is_sampled:
        return "tasks like these"
    return "just this task" if scope.census.tasks == 1 else "just these tasks"


def intervals_phrase(exhibit: Exhibit) -> str:
    """As '95% intervals for tasks like these'."""
    scope, intervals = exhibit.scope, f"{level(exhibit.confidence)} intervals"
    if scope.census.tasks is None:
        return intervals
    phrase = f"{intervals} for {_tasks_phrase(scope)}"
    if scope.is_sampled and any(e.has_bounds and e.cohort.tasks == 1 for e in exhibit.printed):
        return f"{phrase}, or for just the task where there is one"
    return phrase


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
        yield shortfall_sentence(exhibit.item.style, scope.shortfalls)
    has_benchmarks = any(e.behind is None and e.value is not None for e in exhibit.printed)
    if has_benchmarks and scope.census.runs:
        yield "Benchmarks have their own samples."
    yield from scope.remarks


def shortfall_sentence(style: Style, shortfalls: Iterable[Shortfall]) -> str:
    """Which systems lack how many tasks, the worst first."""
    missing: Counter[str] = Counter()
    for each in shortfalls:
        missing[style.value_label(*list(each.group.items())[-1])] += each.missing
    clauses = [f"{name} for {counted(count, 'task')}" for name, count in missing.most_common()]
    return f"There is no result from {listed(clauses, most=5)}." if clauses else ""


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
