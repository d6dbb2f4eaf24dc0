"""A basis in a sweep: a benchmark that was repeated at each point of a grid of settings."""

from abc import abstractmethod
from collections.abc import Mapping

from eval_metrics.engine.evidence import Evidence
from eval_metrics.engine.metric import Summary

# A point's value of each of the sweep's fields.
Setting = tuple[str, ...]


class Swept(Summary):
    """Ready-made figures for each setting of `fields`. Those of two settings cannot be pooled."""

    fields: tuple[str, ...]

    @abstractmethod
    def points(self, evidence: Evidence) -> Mapping[Setting, Mapping[str, float]]:
        """The value of each key that the inputs can fill, at each setting."""

    def figures(self, evidence: Evidence) -> Mapping[str, float]:
        """A sweep has no figure for the whole of it."""
        return {}
