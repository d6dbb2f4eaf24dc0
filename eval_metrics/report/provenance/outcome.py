"""What `verify` found."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from eval_metrics.errors import counted
from eval_metrics.present.result import Result
from eval_metrics.present.table import Heading, Table
from eval_metrics.present.view import Check, View

_MOST_OF_A_KIND = 20
_SEE_ALL = "--format json lists them all."
_WHEN_NONE = {
    "input": "The inputs are unchanged",
    "file": "The report's files are unchanged",
    "cell": "No cell departs from the inputs",
}


@dataclass(frozen=True)
class Discrepancy:
    """Something that keeps a report from being verified. `path` is from the report's folder."""

    kind: Literal["input", "file", "cell"]
    path: str
    message: str


@dataclass(frozen=True)
class Revision:
    """A cell that was right by its release's methods, and that corrected ones give differently."""

    path: str
    message: str
    reason: str


@dataclass(frozen=True)
class Verification(Result):
    """The check of a report. `inputs` and `files` count those that its manifest lists."""

    inputs: int
    files: int
    changes: list[Discrepancy]
    revised: list[Revision] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not self.changes

    def __bool__(self) -> bool:
        return self.passed

    def to_dict(self) -> dict[str, Any]:
        return {"passed": self.passed, **asdict(self)}

    def view(self) -> View:
        checks = [check for kind in _WHEN_NONE for check in self._checks(kind)]
        return View("Check of the report", self._answer(), checks=checks, tables=self._tables())

    def _answer(self) -> list[str]:
        files, inputs = counted(self.files, "file"), counted(self.inputs, "input")
        if not self.passed:
            return [f"Not verified: {counted(len(self.changes), 'change')}."]
        if not self.revised:
            return [f"Verified: {files} follow from {inputs}."]
        return [
            f"Verified: {files} and {inputs} are unchanged since the report was made.",
            f"Corrected methods have since revised it in {counted(len(self.revised), 'place')}. "
            "Make the report again to get today's numbers.",
        ]

    def _checks(self, kind: str) -> list[Check]:
        changes = [change for change in self.changes if change.kind == kind]
        checks = [Check(f"{kind} {c.path}".strip(), False, c.message) for c in changes]
        if rest := checks[_MOST_OF_A_KIND:]:
            more = Check(counted(len(rest), f"more {kind}"), False, _SEE_ALL)
            return [*checks[:_MOST_OF_A_KIND], more]
        return checks or [Check(_WHEN_NONE[kind], True)]

    def _tables(self) -> list[Table]:
        by_reason = defaultdict(list)
        for revision in self.revised:
            by_reason[revision.reason].append([revision.path, revision.message])
        headings = [Heading("File", numeric=False), Heading("Revised", numeric=False)]
        return [
            Table.of(headings, rows, title=reason).first_rows(_MOST_OF_A_KIND, _SEE_ALL)
            for reason, rows in by_reason.items()
        ]
