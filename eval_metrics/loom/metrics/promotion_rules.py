"""How the promotion audit is read, and which registrations are of which candidate."""

from bisect import bisect_right
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from eval_metrics.columns.columns import Array
from eval_metrics.engine.metric import Observed
from eval_metrics.files.documents import json_or_none
from eval_metrics.loom.observer.rows import Rows

CANDIDATE_COLUMNS = ("candidate_id", "source_task_ids", "decision")
REGISTRATION_COLUMNS = ("action", "stage", "stage_result", "candidate_source_task_id")

# Sorts before every real instant.
_UNKNOWN_TIME = -(2**63)


class _Contender(NamedTuple):
    """A candidate that a registration may be of. Of two nested ones, the larger is the later."""

    surfaced: int
    sources: int
    candidate_id: str
    row: int


class _Registrations(NamedTuple):
    """For each candidate, the times of its registrations, and whether it may have others."""

    times: list[list[int]]
    may_have_more: Array


def succeeded_at(stage: str, audit: Rows) -> Array:
    succeeded: Array = audit.text("stage").equals(stage) & audit.text("stage_result").equals("ok")
    return succeeded


def lacks_result(stage: str, audit: Rows) -> Array:
    """Only an entry that is no step of a pipeline may leave its result empty."""
    lacks: Array = audit.text("stage").equals(stage) & ~audit.filled("stage_result")
    return lacks


def pipelines(audit: Rows) -> Observed:
    registered = succeeded_at("register", audit)
    failed = audit.filled("stage") & audit.text("stage_result").equals("fail")
    unknown = audit.filled("stage") & ~audit.filled("stage_result")
    return Observed(registered, among=registered | failed | unknown, unreadable=unknown)


def adoption(candidates: Rows, audit: Rows) -> Observed:
    found = _registrations(candidates, audit)
    registered = np.array([bool(times) for times in found.times], bool)
    adopted = candidates.text("decision").equals("promoted") | registered
    return Observed(adopted, unreadable=found.may_have_more & ~adopted)


def time_to_registration(candidates: Rows, audit: Rows) -> Observed:
    found = _registrations(candidates, audit)
    waits, registered = np.zeros(len(candidates), np.int64), np.zeros(len(candidates), bool)
    unreadable = found.may_have_more.copy()
    decisions = candidates.columns["decision_at"].or_none()
    for row, (times, decided) in enumerate(zip(found.times, decisions, strict=True)):
        if decided is None or _UNKNOWN_TIME in times:
            unreadable[row] = True
        elif later := [time - decided for time in times if time >= decided]:
            if min(later) < 2**63:
                registered[row], waits[row] = True, min(later)
            else:
                unreadable[row] = True
    promoted = candidates.text("decision").equals("promoted")
    return Observed(waits, among=promoted & (registered | unreadable), unreadable=unreadable)


def _registrations(candidates: Rows, audit: Rows) -> _Registrations:
    """Give each registration to one candidate at most."""
    contenders, may_have_more = _contenders(candidates)
    times: list[list[int]] = [[] for _ in range(len(candidates))]
    is_certain, is_possible = _registration_rows(audit)
    rows = audit.where(is_possible)
    for key, time, certain in zip(
        rows.keys("candidate_source_task_id"),
        _instants(rows, "ts"),
        is_certain[is_possible].tolist(),
        strict=True,
    ):
        if not (named := contenders.get(key)):
            continue
        if len(named) > 1 and named[0].surfaced == _UNKNOWN_TIME:
            may_have_more[[each.row for each in named]] = True
            continue
        # The latest that had surfaced by then; if none had, the latest of all.
        row = named[bisect_right(named, time, key=lambda each: each.surfaced) - 1].row
        if certain:
            times[row].append(time)
        else:
            may_have_more[row] = True
    return _Registrations(times, may_have_more)


def _registration_rows(audit: Rows) -> tuple[Array, Array]:
    """The rows that are registrations, and those that may be, for all that can be read of them."""
    action, stage, result = map(audit.text, ("action", "stage", "stage_result"))
    registers, has_no_stage = action.equals("register"), ~stage.filled
    certain = registers & (has_no_stage | succeeded_at("register", audit))
    may_be_last_step = (stage.equals("register") | ~stage.readable) & ~result.equals("fail")
    possible = (registers | ~action.readable) & (has_no_stage | may_be_last_step)
    return certain, possible & audit.filled("candidate_source_task_id")


def _contenders(candidates: Rows) -> tuple[dict[tuple[int, str], list[_Contender]], Array]:
    """The candidates that each name in a database may stand for, the earliest first.

    Then, for each candidate, whether it is open and its list of source tasks is unreadable.
    """
    by_id, by_source = defaultdict(list), defaultdict(list)
    is_open = ~candidates.text("decision").is_in(["declined", "expired"])
    unreadable = np.zeros(len(candidates), bool)
    keys = candidates.keys("candidate_id", "source_task_ids")
    for row, ((database, candidate_id, listed), surfaced) in enumerate(
        zip(keys, _instants(candidates, "surfaced_at"), strict=True)
    ):
        sources = [] if listed in ("", "null") else json_or_none(listed)
        if not isinstance(sources, list):
            unreadable[row], sources = is_open[row], []
        names = {name for name in sources if isinstance(name, str)}
        contender = _Contender(surfaced, len(names), candidate_id, row)
        by_id[database, candidate_id].append(contender)
        for name in names if is_open[row] else ():
            by_source[database, name].append(contender)
    return {key: sorted(named) for key, named in (by_source | by_id).items()}, unreadable


def _instants(rows: Rows, column: str) -> list[int]:
    return [_UNKNOWN_TIME if time is None else time for time in rows.columns[column].or_none()]
