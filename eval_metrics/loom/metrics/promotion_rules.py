"""How the promotion audit is read, and which registrations are of which candidate."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from eval_metrics.columns.columns import Array
from eval_metrics.engine.metric import Observed
from eval_metrics.files.documents import json_or_none
from eval_metrics.loom.observer.rows import Rows

CANDIDATE_COLUMNS = ("candidate_id", "source_task_ids", "decision")
REGISTRATION_COLUMNS = ("action", "stage", "stage_result", "candidate_source_task_id")

# Sorts before every real instant.
_UNKNOWN_TIME = -(2**63)


def succeeded_at(stage: str, audit: Rows) -> Array:
    succeeded: Array = audit.text("stage").equals(stage) & audit.text("stage_result").equals("ok")
    return succeeded


def pipelines(audit: Rows) -> Observed:
    registered = succeeded_at("register", audit)
    failed = audit.filled("stage") & audit.text("stage_result").equals("fail")
    return Observed(registered, among=registered | failed)


def _registrations(candidates: Rows, audit: Rows) -> Iterator[list[list[int]] | None]:
    """For each candidate, the sorted times of the registrations under each of its ids.

    None where its list of source tasks is unreadable.
    """
    done = ~audit.filled("stage") | succeeded_at("register", audit)
    rows = audit.where(
        audit.text("action").equals("register") & done & audit.filled("candidate_source_task_id")
    )
    times = defaultdict(list)
    for key, time in zip(
        rows.keys("candidate_source_task_id"), rows.columns["ts"].or_none(), strict=True
    ):
        times[key].append(_UNKNOWN_TIME if time is None else time)
    for each in times.values():
        each.sort()
    for database, candidate, listed in candidates.keys("candidate_id", "source_task_ids"):
        sources = [] if listed in ("", "null") else json_or_none(listed)
        if not isinstance(sources, list):
            yield None
            continue
        keys = ((database, name) for name in [candidate, *sources] if isinstance(name, str))
        yield [times[key] for key in keys if key in times]


def adoption(candidates: Rows, audit: Rows) -> Observed:
    found = list(_registrations(candidates, audit))
    registered = np.array([bool(times) for times in found], bool)
    promoted = candidates.text("decision").equals("promoted")
    unknown = np.array([times is None for times in found], bool)
    return Observed(promoted | registered, unreadable=unknown & ~promoted)


def time_to_registration(candidates: Rows, audit: Rows) -> Observed:
    waits = np.zeros(len(candidates), np.int64)
    registered, unreadable = np.zeros((2, len(candidates)), bool)
    decisions = candidates.columns["decision_at"].or_none()
    for row, (found, decided) in enumerate(
        zip(_registrations(candidates, audit), decisions, strict=True)
    ):
        if found is None or decided is None or any(times[0] == _UNKNOWN_TIME for times in found):
            unreadable[row] = True
        elif later := [t[bisect_left(t, decided)] - decided for t in found if t[-1] >= decided]:
            registered[row], unreadable[row] = True, min(later) >= 2**63
            waits[row] = min(later) % 2**63
    promoted = candidates.text("decision").equals("promoted")
    return Observed(waits, among=promoted & (registered | unreadable), unreadable=unreadable)
