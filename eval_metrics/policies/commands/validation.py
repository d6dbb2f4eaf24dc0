"""Every problem of a log at once."""

from dataclasses import dataclass
from typing import Any

from eval_metrics.errors import InputError, counted
from eval_metrics.files.paths import StrPath, open_bytes
from eval_metrics.files.tables import MAX_TABLE_BYTES
from eval_metrics.notices import Notice
from eval_metrics.policies.logs.audit import audit
from eval_metrics.policies.logs.catalog import read_catalog
from eval_metrics.policies.logs.cells import Problem
from eval_metrics.policies.logs.reader import LogReader
from eval_metrics.present.formats import Scalar
from eval_metrics.present.result import Result
from eval_metrics.present.view import Check, View


@dataclass(frozen=True)
class Validation(Result):
    """The problems of a log, and the audit of its sound rows. It is true if the log is valid.

    `errors` may be cut short, but `error_count` never is.
    """

    sound_rows: int
    error_count: int
    errors: list[Problem]
    warnings: list[Notice]

    @property
    def valid(self) -> bool:
        return not self.error_count

    def __bool__(self) -> bool:
        return self.valid

    def to_dict(self) -> dict[str, Any]:
        return {
            "valid": self.valid,
            "sound_rows": self.sound_rows,
            "error_count": self.error_count,
            "errors": [problem.to_dict() for problem in self.errors],
            "warnings": [notice.to_dict() for notice in self.warnings],
        }

    def to_rows(self) -> tuple[list[str], list[list[Scalar]]]:
        header = ["line", "request_id", "message"]
        return header, [[each.line, each.request_id, each.message] for each in self.errors]

    def view(self) -> View:
        found = f"{counted(self.sound_rows, 'sound row')}, {counted(self.error_count, 'error')}"
        if unlisted := self.error_count - len(self.errors):
            found += f" ({unlisted:,} not listed)"
        checks = [Check(str(problem), passed=False) for problem in self.errors]
        return View(
            "Routing log validation",
            [f"{'Valid' if self.valid else 'Not valid'}: {found}."],
            checks=checks or [Check("The log is valid", self.valid)],
            warnings=self.warnings,
        )


def validate(
    log: StrPath, *, max_errors: int | None = None, catalog: StrPath | None = None
) -> Validation:
    """Check and audit a log. What is wrong inside the file is a finding, not an exception."""
    if max_errors is not None and max_errors < 0:
        raise InputError(f"--max-errors is {max_errors}. Give 0 or more.")
    reader = LogReader(read_catalog(catalog))
    whole_file = []
    with open_bytes(log, MAX_TABLE_BYTES):  # a path that cannot be opened still raises
        try:
            reader.read(log)
        except InputError as error:
            whole_file.append(Problem(str(error)))
    problems = whole_file + sorted(reader.problems, key=lambda problem: problem.line or 0)
    warnings = audit(reader.log()) if reader.sound_rows else []
    return Validation(reader.sound_rows, len(problems), problems[:max_errors], warnings)
