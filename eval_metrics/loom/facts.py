"""The facts about a run that either the observer or the runner can supply."""

import re

import numpy as np

from eval_metrics.columns.columns import Array, Column, Columns, Texts
from eval_metrics.columns.timestamps import NANOSECONDS
from eval_metrics.loom.schema import (
    CONFIGURATION,
    NOTED_CONTEXTS,
    OUTCOME,
    OUTLINES,
    RESULTS,
    RUN_FIELDS,
)
from eval_metrics.runs.fields import LAST_SECOND, Fact, Schema, duration_facts, ends_before_start


def has_window(runs: Columns) -> Array:
    start, end = runs.columns["WINDOW_START"], runs.columns["WINDOW_END"]
    is_whole: Array = start.recorded & end.recorded & (start.values <= end.values)
    return is_whole


def is_unobserved(runs: Columns) -> Array:
    """The runs of NoObserver, under which Loom's writers drop their rows."""
    return _runs_of(runs, "NoObserver")


def _runs_of(runs: Columns, configuration: str) -> Array:
    """The runs of this configuration, alone or in a list such as NoObserver+NoDryRun."""
    names, wanted = runs.text(CONFIGURATION), configuration.lower()
    is_wanted = np.array([wanted in re.split(r"\W", name.lower()) for name in names.labels])
    return is_wanted.take(names.values)


def _dry_run(runs: Columns) -> Column:
    stated, always = runs.columns["dry_run"], _runs_of(runs, "cloud_sandbox_e2b")
    return Column(stated.values | always, stated.recorded | always)


def _window_edge(own: str, runners: str, within_second: int) -> Fact:
    def derive(runs: Columns) -> Column:
        edge = runs.columns[own].without(ends_before_start(runs))
        if edge.recorded.all():
            return edge
        seconds = runs.columns[runners].without(runs[runners] > LAST_SECOND)
        instants = seconds.values * NANOSECONDS + within_second
        return edge.or_else(Column.masked(instants, seconds.recorded))

    return Fact((("start_time", "end_time"), (runners,)), derive)


def _outcome(runs: Columns) -> Column:
    passed, outcome = runs.columns["passed"], runs.text(OUTCOME)
    runners = Texts(passed.values + np.int32(1), passed.recorded, ["", "fail", "pass"])
    return outcome.without(~outcome.filled).or_else(runners)


def _has_artifacts(runs: Columns) -> Column:
    hashes = runs.text("artifact_hashes")  # as compact JSON
    return Column(hashes.each(lambda text: text.startswith("[") and text != "[]"), hashes.recorded)


def _either(own: str, runners: str) -> Fact:
    return Fact(((own,), (runners,)), lambda runs: runs.columns[own].or_else(runs.columns[runners]))


_NOTED_SELECTED, _NOTED_TRUTH = NOTED_CONTEXTS

SCHEMA = Schema(
    RUN_FIELDS,
    {
        **duration_facts("probe_time_to_completion_ns"),
        OUTCOME: Fact(((OUTCOME,), ("passed",)), _outcome),
        "dry_run": Fact((("dry_run",), (CONFIGURATION,)), _dry_run),
        "WINDOW_START": _window_edge("start_time", "started_at_unix", 0),
        "WINDOW_END": _window_edge("end_time", "finished_at_unix", NANOSECONDS - 1),
        "HAS_ARTIFACTS": Fact((("artifact_hashes",),), _has_artifacts),
        "SELECTED": _either("selected_context", _NOTED_SELECTED),
        "GROUND_TRUTH": _either("ground_truth_context", _NOTED_TRUTH),
    },
    verdicts=[OUTCOME],
    outlines=OUTLINES,
    results=RESULTS,
)
