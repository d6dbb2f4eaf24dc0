"""Which run an id stands for, in a database's name or in one of its rows."""

from collections.abc import Collection, Mapping
from functools import cached_property

from eval_metrics.loom.observer.rows import NOBODY
from eval_metrics.runs.runs import Runs


class RunIndex:
    """The runs by id. The same id under two systems is two runs, and a baseline may have two."""

    def __init__(self, runs: Runs, aliases: Mapping[str, str]) -> None:
        self._runs, self._aliases = runs, aliases

    def position(self, run_id: str, system: str | None = None) -> int:
        """Where the run stands, or NOBODY."""
        run_id = self._aliases.get(run_id, run_id)
        if system is None:
            return self._runs.position(run_id)
        return self._by_system.get((system, run_id), NOBODY)

    def first_among(self, ids: Collection[str], system: str | None) -> int:
        """The run that has one of these ids, or NOBODY."""
        found = (self.position(run_id, system) for run_id in sorted(ids))
        return next((run for run in found if run != NOBODY), NOBODY)

    def knows_any(self, ids: Collection[str]) -> bool:
        """A quick test, which spares a million runs an index that no name would be found in."""
        own_ids = {self._aliases.get(run_id, run_id) for run_id in ids}
        return bool(own_ids and self._runs.text("run_id").is_in(own_ids).any())

    @cached_property
    def _by_system(self) -> dict[tuple[str, str], int]:
        keys = zip(*(self._runs.text(name).tolist() for name in ("system", "run_id")), strict=True)
        return {(system, run_id): run for run, (system, run_id) in enumerate(keys)}
