"""What the routing and the answer report have in common, and how a report is saved."""

import os
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from eval_metrics.errors import counted, listed
from eval_metrics.files.paths import StrPath
from eval_metrics.files.user_code import Calls, Receipt
from eval_metrics.files.writer import OutputFile, make_folder
from eval_metrics.notices import Notice, Severity
from eval_metrics.present.formats import Scalar
from eval_metrics.present.numbers import number
from eval_metrics.present.result import Result
from eval_metrics.present.view import Check, View
from eval_metrics.stats.gate import Requirement, check_threshold


@dataclass(frozen=True, slots=True, kw_only=True)
class QuestionResult:
    """What every result holds: which wording was asked, and what the call took."""

    question_digest: str
    latency_ms: float | None = None
    cost_usd: float | None = None
    input_tokens: float | None = None
    output_tokens: float | None = None
    total_tokens: float | None = None

    def measures(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in _MEASURES}
        return {name: value for name, value in values.items() if value is not None}

    def to_dict(self) -> dict[str, Any]:
        raise NotImplementedError


_MEASURES = [field.name for field in fields(QuestionResult)]


def measures_of(calls: Calls, at: int) -> dict[str, Any]:
    seconds = calls.seconds[at]
    latency = None if seconds is None else round(seconds * 1000, 4)
    return {"latency_ms": latency, **calls.usage.get(at, {})}


class _Summary(Protocol):
    @property
    def accuracy(self) -> float: ...

    @property
    def all_errored(self) -> bool: ...

    def to_dict(self) -> dict[str, Any]: ...


SummaryT = TypeVar("SummaryT", bound=_Summary)
ResultT = TypeVar("ResultT", bound=QuestionResult)


@dataclass(frozen=True)
class ScoredReport(Result, Generic[SummaryT, ResultT]):
    """The scores of one run over a golden set. It is true when it meets `min_accuracy`."""

    evaluation_scope: ClassVar[str]
    columns: ClassVar[tuple[str, ...]]

    golden_set: str
    summary: SummaryT
    results: list[ResultT]
    warnings: list[Notice]
    code: Receipt | None
    confidence: float
    min_accuracy: float

    def meets(self, min_accuracy: float) -> bool:
        """A run in which every call errored meets no requirement."""
        check_threshold("min_accuracy", min_accuracy, is_rate=True)
        is_met = Requirement("accuracy", ">=", min_accuracy).is_met_by(self.summary.accuracy)
        return is_met and not self.summary.all_errored

    def __bool__(self) -> bool:
        return self.meets(self.min_accuracy)

    def check(self) -> Check:
        required = f"--min-accuracy {number(self.min_accuracy, 12)}"
        if self.summary.all_errored:
            return Check("min_accuracy", False, "no question got an answer.")
        verdict = "meets" if self else "is below"
        detail = f"accuracy {number(self.summary.accuracy, 6)} {verdict} {required}."
        return Check("min_accuracy", bool(self), detail)

    @abstractmethod
    def view(self, verbose: bool = False) -> View:
        """With `verbose`, it has every question, and long tables in full."""

    def to_rows(self) -> tuple[list[str], list[list[Scalar]]]:
        header = [*self.columns, *_MEASURES]
        return header, [[getattr(result, name) for name in header] for result in self.results]

    def heading(self) -> dict[str, str]:
        """What must travel with the summary, so that its accuracy is not taken for another."""
        return {"evaluation_scope": self.evaluation_scope}

    def to_dict(self) -> dict[str, Any]:
        return {
            "golden_set": self.golden_set,
            "evaluation_scope": self.evaluation_scope,
            **self.heading(),
            "confidence_level": self.confidence,
            "summary": self.summary.to_dict(),
            "results": [result.to_dict() for result in self.results],
            "warnings": [warning.to_dict() for warning in self.warnings],
            "code": self.code and asdict(self.code),
        }


@dataclass(frozen=True)
class Destination:
    """The file that `--output` names, if it names one."""

    path: StrPath | None = None
    file: OutputFile | None = None

    def write(self, result: Result) -> None:
        if self.file:
            self.file.write(result.to_json())

    def save(self, report: ScoredReport[Any, Any]) -> None:
        """Write the report, unless a run without one answer would replace an earlier report."""
        if report.summary.all_errored and self.path and os.path.exists(self.path):
            message = f"No question got an answer, so {self.path} was left as it was."
            report.warnings.append(Notice("routes.report_kept", message, "error"))
        else:
            self.write(report)


@contextmanager
def saving(output: StrPath | None, inputs: Iterable[StrPath | None]) -> Iterator[Destination]:
    """Make the output's folder and check its name now, so that a refusal comes before the work."""
    if output is None:
        yield Destination()
        return
    make_folder(Path(output).parent)
    with OutputFile(output, overwrite=True, inputs=filter(None, inputs)) as file:
        yield Destination(output, file)


def about(
    ids: Sequence[str], code: str, message: str, severity: Severity = "warning"
) -> list[Notice]:
    """One notice for all the questions concerned, which `{}` stands for; none for no question."""
    questions = f"{counted(len(ids), 'question')} ({listed(ids)})"
    return [Notice(code, message.replace("{}", questions, 1), severity)] if ids else []
