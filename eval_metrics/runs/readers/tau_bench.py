"""tau-bench: one array of trials, whose model and domain are only in the file's name."""

import re
from pathlib import Path

from msgspec import Struct

from eval_metrics.runs.readers.log import HarnessLog, LoggedRun, Logs, Reader, each_file, measured
from eval_metrics.runs.readers.outline import Outline, read_as

_DOMAIN = re.compile("airline|retail")
_OF_A_USERS_TABLE = {"model", "system", "passed"}


class _Info(Struct):
    error: object = None
    user_cost: float | None = None


class _TauTrial(Struct):
    task_id: int | str
    reward: float | None = None
    trial: int | None = None
    info: _Info | None = None


def _knows(file: Outline) -> bool:
    keys = file.record_keys({"reward", "score", *_OF_A_USERS_TABLE})
    if file.is_object or keys & _OF_A_USERS_TABLE:
        return False
    return keys >= {"task_id", "reward"} and bool(keys & {"info", "traj"})


def _read(paths: list[Path], score: str | None) -> Logs:
    domains = {path: match[0] for path in paths if (match := _DOMAIN.search(path.name))}
    # Each domain numbers its tasks from 0. With only one, a file of any name pairs with the rest.
    if len(set(domains.values())) < 2:
        domains = {}

    def read_one(path: Path, _: str | None) -> Logs:
        trials = read_as(path, list[_TauTrial], "tau-bench")
        yield HarnessLog(path, [path], [_run(t, domains.get(path)) for t in trials], path.stem)

    return each_file(read_one)(paths, score)


def _run(trial: _TauTrial, domain: str | None) -> LoggedRun:
    info = trial.info or _Info()
    errored = trial.reward is None or (info.error is not None and not trial.reward)
    return LoggedRun(
        task_id=str(trial.task_id),
        dataset=domain,
        trial=trial.trial,
        score=None if errored else trial.reward,
        errored=errored,
        # This is what the simulated user cost, and not the agent.
        metadata={"user_cost": measured(info.user_cost)},
    )


READER = Reader(_knows, _read)
