"""Numbers in a semicolon file, where 1,5 is one and a half, and 1.234 may be over a thousand."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from eval_metrics.errors import InputError, quoted

_DECIMAL_COMMA = re.compile(r"[+-]?[0-9]+,[0-9]+")
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}")


class DecimalCommas:
    """What one file has shown of its decimal mark so far."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.has_a_comma = False
        self._doubtful: str | None = None

    def see(self, cells: Iterable[str | None]) -> None:
        if not self.has_a_comma:
            self.has_a_comma = any(map(_DECIMAL_COMMA.fullmatch, filter(None, cells)))

    def with_points(
        self, name: str, lines: list[int], cells: Sequence[str | None], *, usually_whole: bool
    ) -> list[str | None]:
        """Refuses 1.234 if the file has a decimal comma, or the column seldom has fractions."""
        places = (
            f"line {line}: in {name}, {quoted(cell)}"
            for line, cell in zip(lines, cells, strict=True)
            if cell and _THOUSANDS_OR_DECIMAL.fullmatch(cell)
        )
        here = next(places, None)
        self._doubtful = self._doubtful or here
        if place := (usually_whole and here) or (self.has_a_comma and self._doubtful):
            raise InputError(
                f"{self._path}, {place} is ambiguous. Save the column without thousands "
                "separators, and its fractions with a comma."
            )
        return [cell.replace(",", ".") if cell and "." not in cell else cell for cell in cells]
