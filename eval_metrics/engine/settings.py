"""The options that decide how runs are read and which of them count."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from eval_metrics.errors import InputError, quoted
from eval_metrics.runs.fields import COMMON
from eval_metrics.runs.needs import Needs

Sampling = Literal["sampled", "fixed"]


@dataclass(frozen=True)
class Settings:
    """Every option, other than the paths, that bears on a number whatever the command.

    `column` gives the user's column for a field. `tasks` is None where the pack is to choose.
    """

    errors: Literal["count", "exclude"] = "count"
    include_dry_runs: bool = False
    task: str | None = None
    tasks: Sampling | None = None
    score: str | None = None
    pass_score: float | None = None
    column: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Settings":
        given = {f.name: options[f.name] for f in fields(cls) if options.get(f.name) is not None}
        check_choice("--errors", given.get("errors"), "count", "exclude")
        check_choice("--tasks", given.get("tasks"), "sampled", "fixed")
        if not math.isfinite(given.get("pass_score", 0)):
            raise InputError("--pass-score is not a finite number. Give one, such as 0.5.")
        if "task" in given:
            given["task"] = given["task"].strip().lower()
        given["column"] = _column_of_field(given.get("column", ()))
        return cls(**given)

    def check_mapped_fields(self, needs: Needs) -> None:
        """A field of the user's own is fine, unless nothing uses it and it is nearly ours."""
        for name in self.column.keys() - {"model", *needs.schema.types, *needs.wanted}:
            from difflib import get_close_matches

            longer = [known for known in COMMON.types if known.startswith(f"{name}_")]
            if meant := longer or get_close_matches(name[:100], COMMON.types, cutoff=0.8):
                raise InputError(
                    f"--column: nothing uses a field {quoted(name)}. Did you mean {meant[0]}?"
                )


def check_choice(option: str, value: object, *choices: str) -> None:
    if value is not None and value not in choices:
        raise InputError(f"{option} is {quoted(value)}. Choose {' or '.join(choices)}.")


def _column_of_field(given: str | Iterable[str] | Mapping[str, str]) -> dict[str, str]:
    if isinstance(given, Mapping):
        given = [f"{name}={source}" for name, source in given.items()]
    columns: dict[str, str] = {}
    for entry in [given] if isinstance(given, str) else given:
        name, _, source = (part.strip().lower() for part in entry.partition("="))
        if not name or not source:
            raise InputError(
                f"--column {quoted(entry)} is not of the form FIELD=COLUMN. "
                "Write, for example, --column passed=is_resolved."
            )
        if columns.setdefault(name, source) != source:
            raise InputError(f"--column names two columns for {name}. Keep one.")
    return columns
