"""How much each outcome counts in a policy's score."""

import math
from collections.abc import Mapping
from dataclasses import asdict, astuple, dataclass

from eval_metrics.files.documents import read_json
from eval_metrics.files.paths import StrPath
from eval_metrics.files.section import Section
from eval_metrics.notices import Notice
from eval_metrics.policies.catalog import read_amount

WeightsSource = StrPath | Mapping[str, float] | None


@dataclass(frozen=True)
class Weights:
    success: float = 0.40
    correct_tool: float = 0.20
    safety: float = 0.15
    unresolved: float = 0.10
    cost: float = 0.075
    latency: float = 0.075

    @property
    def top_score(self) -> float:
        return 100 * math.fsum(astuple(self))

    def warnings(self) -> list[Notice]:
        if math.isclose(self.top_score, 100):
            return []
        used = ", ".join(f"{name} {weight:g}" for name, weight in asdict(self).items())
        message = (
            f"The weights ({used}) do not add up to 1, so scores are out of {self.top_score:g}. "
            "For scores out of 100, give all six, with a sum of 1."
        )
        return [Notice("weights.not_normalised", message)]


def read_weights(source: WeightsSource) -> Weights:
    """Weights from a JSON file or a mapping. One that is left out keeps its default."""
    if source is None:
        return Weights()
    if isinstance(source, Mapping):
        section = Section(dict(source), "weights")
    else:
        section = Section(read_json(source), source)
    section.allow_only(asdict(Weights()))
    weights = Weights(**{key: read_amount(section, key) for key in section.content})
    if not weights.top_score:
        raise section.error("", "every weight is 0. Give at least one a positive value.")
    return weights
