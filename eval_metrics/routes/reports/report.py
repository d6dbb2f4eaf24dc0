"""What the routing and the answer report have in common, and how a report is saved."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from eval_metrics.files.paths import StrPath
from eval_metrics.files.writer import OutputFile
from eval_metrics.notices import Notice
from eval_metrics.present.formats import json_text
from eval_metrics.stats.gate import Requirement, check_threshold


class Record(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


class Scored(Record, Protocol):
    @property
    def accuracy(self) -> float: ...


SummaryT = TypeVar("SummaryT", bound=Scored)
ResultT = TypeVar("ResultT", bound=Record)


@dataclass(frozen=True)
class Report(Generic[SummaryT, ResultT]):
    evaluation_scope: ClassVar[str]

    golden_set: str
    summary: SummaryT
    results: list[ResultT]
    warnings: list[Notice]

    def meets(self, min_accuracy: float) -> bool:
        check_threshold("min_accuracy", min_accuracy, is_rate=True)
        return Requirement("accuracy", ">=", min_accuracy).is_met_by(self.summary.accuracy)

    def heading(self) -> dict[str, str]:
        """What must travel with the summary, so that its accuracy is not taken for another."""
        return {"evaluation_scope": self.evaluation_scope}

    def to_dict(self) -> dict[str, Any]:
        return {
            "golden_set": self.golden_set,
            "evaluation_scope": self.evaluation_scope,
            **self.heading(),
            "summary": self.summary.to_dict(),
            "results": [result.to_dict() for result in self.results],
            "warnings": [warning.to_dict() for warning in self.warnings],
        }


@contextmanager
def saving(
    output: StrPath | None, inputs: Iterable[StrPath | None]
) -> Iterator[Callable[[Record], None]]:
    """Check the output's name now, and give the function that writes it after the work."""
    if output is None:
        yield lambda _: None
        return
    with OutputFile(output, overwrite=True, inputs=filter(None, inputs)) as file:
        yield lambda report: file.write(json_text(report.to_dict()))
