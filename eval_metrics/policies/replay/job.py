"""The inputs of a command that replays policies, and the outputs that must spare them."""

import os
from dataclasses import dataclass
from typing import Self

from eval_metrics.files.paths import StrPath
from eval_metrics.files.writer import OutputFile
from eval_metrics.policies.logs.catalog import Catalog, read_catalog
from eval_metrics.policies.replay.candidates import Candidate, Policies, load_candidates
from eval_metrics.policies.scoring import Weights, WeightsSource, read_weights


@dataclass(frozen=True)
class Job:
    """All but the log is loaded, so that a slip in an option is refused before the long work."""

    log_path: StrPath
    catalog: Catalog
    weights: Weights
    candidates: list[Candidate]
    files: list[StrPath]

    @classmethod
    def load(
        cls, log: StrPath, policies: Policies, catalog: StrPath | None, weights: WeightsSource
    ) -> Self:
        tools, weighting = read_catalog(catalog), read_weights(weights)
        candidates = load_candidates(policies, tools)
        given = [log, catalog, weights, *(candidate.source_file for candidate in candidates)]
        files: list[StrPath] = [
            os.path.abspath(path) for path in given if isinstance(path, str | os.PathLike)
        ]
        return cls(log, tools, weighting, candidates, files)

    def output(self, path: StrPath) -> OutputFile:
        """A file that replaces an earlier result, but never an input."""
        return OutputFile(path, overwrite=True, inputs=self.files)
