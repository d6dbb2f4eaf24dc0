"""What the commands that replay policies share: their inputs, their runner and their outputs."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypedDict

from eval_metrics.errors import InputError
from eval_metrics.files.paths import StrPath
from eval_metrics.files.user_code import Runner, RunnerOptions
from eval_metrics.files.writer import OutputFile, make_folder
from eval_metrics.policies.logs.catalog import Catalog, read_catalog
from eval_metrics.policies.logs.log import Log
from eval_metrics.policies.logs.reader import read_log
from eval_metrics.policies.replay.candidates import (
    Candidate,
    Policies,
    load_candidates,
    name_policies,
)
from eval_metrics.policies.replay.replaying import Replay, replay_log, split
from eval_metrics.policies.scoring import Weights, WeightsSource, read_weights
from eval_metrics.stats.intervals import DEFAULT_CONFIDENCE, check_confidence


class ReplayOptions(TypedDict, total=False):
    """The keywords that every function which replays policies takes."""

    catalog: StrPath | None
    weights: WeightsSource
    confidence: float
    concurrency: int
    timeout: float | None
    retries: int
    resume: bool
    show_policy_logs: bool
    progress: Callable[[float], None] | None


@dataclass(frozen=True)
class Job:
    """The inputs of one command, and the runner that calls its policies.

    The log is read on first use, so that a slip in an option is refused before the long work.
    """

    log_path: StrPath
    catalog: Catalog
    weights: Weights
    confidence: float
    candidates: list[Candidate]
    settings_files: dict[str, StrPath]
    input_files: list[StrPath]
    runner: Runner

    @cached_property
    def log(self) -> Log:
        return read_log(self.log_path, self.catalog)

    def replay(self, candidates: list[Candidate], *, worst_case: bool = True) -> list[Replay]:
        return [
            replay_log(candidate, self.log, self.runner, share, worst_case=worst_case)
            for candidate, share in zip(candidates, split((0, 1), len(candidates)), strict=True)
        ]

    def arguments(self) -> list[str]:
        """The options that name the log and the settings."""
        files = {"--input": self.log_path, **self.settings_files}
        return [f"{flag}={_local(path)}" for flag, path in files.items()]

    def output(self, path: StrPath) -> OutputFile:
        """A file that replaces an earlier result, but never an input. Its folder is created."""
        make_folder(Path(path).parent)
        return OutputFile(path, overwrite=True, inputs=self.input_files)


@contextmanager
def open_job(
    command: str,
    log: StrPath,
    policies: Policies,
    output: StrPath | None = None,
    /,
    *,
    catalog: StrPath | None = None,
    weights: WeightsSource = None,
    confidence: float = DEFAULT_CONFIDENCE,
    concurrency: int = 1,
    timeout: float | None = None,
    retries: int = 0,
    resume: bool = False,
    show_policy_logs: bool = False,
    progress: Callable[[float], None] | None = None,
) -> Iterator[Job]:
    """Load the settings and the policies. Finished calls are saved beside `output`, if given."""
    check_confidence(confidence)
    options = RunnerOptions(concurrency, timeout, retries, resume)
    tools, weighting, named = read_catalog(catalog), read_weights(weights), name_policies(policies)
    title = f"policies {command} {os.path.abspath(log)} {sorted(named or ())}"
    with Runner(
        options, job=title, output=output, show_logs=show_policy_logs, progress=progress
    ) as runner:
        candidates = load_candidates(named, tools)
        given = {"--catalog": catalog, "--weights": weights}
        settings = {
            flag: path for flag, path in given.items() if isinstance(path, str | os.PathLike)
        }
        paths = [log, *settings.values(), *(candidate.code.file for candidate in candidates)]
        inputs: list[StrPath] = [os.path.abspath(path) for path in paths if path]
        yield Job(log, tools, weighting, confidence, candidates, settings, inputs, runner)


def policy_argument(candidate: Candidate) -> str:
    """The option that names a policy. One that was given as an object has placeholders."""
    location, colon, name = (candidate.code.spec or "FILE.py:FUNCTION").rpartition(":")
    return f"--policy={candidate.name}={_local(location)}{colon}{name}"


def _local(path: StrPath) -> str:
    """Without the folders outside the working one, which are not for a page to show."""
    if not os.path.isabs(path):
        return str(path)
    relative = os.path.relpath(path)
    return os.path.basename(path) if relative.startswith(os.pardir) else relative


def keep_earlier_results(replays: list[Replay], paths: Sequence[StrPath]) -> None:
    """Refuse to replace a file with the results of a policy that never gave a usable answer."""
    existing = [path for path in paths if os.path.exists(path)]
    for replay in replays:
        if existing and replay.only_errored:
            raise InputError(
                f"Every call of the policy {replay.name} errored, so {existing[0]} was left as it "
                f"was. {replay.warnings[0].message}"
            )
