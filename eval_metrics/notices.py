"""Structured warnings. `docs/warnings.md` lists every code."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["info", "warning", "error"]


@dataclass(frozen=True)
class Notice:
    """Something that the reader of a result should know. Codes are stable; messages are not."""

    code: str
    message: str
    severity: Severity = "warning"

    def to_dict(self) -> dict[str, str]:
        return {"code": self.code, "severity": self.severity, "message": self.message}
