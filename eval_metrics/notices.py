"""Structured warnings. `docs/warnings.md` lists every code."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["info", "warning", "error"]


@dataclass(frozen=True)
class Notice:
    """Something that the reader of a result should know. Codes are stable; messages are not.

    `partial` says that evidence was lost, so that a gate must not pass on what is left.
    """

    code: str
    message: str
    severity: Severity = "warning"
    partial: bool = False

    def to_dict(self) -> dict[str, str]:
        return {"code": self.code, "severity": self.severity, "message": self.message}
