"""Break a label into lines that fit a width."""

import re
from collections.abc import Callable

# A line may end after a space or a separator, or between the words of a CamelCase name.
_BREAKS = re.compile(r"(?<=[ _/-])(?! )|(?<=[a-z])(?=[A-Z])")


def pieces(text: str) -> list[str]:
    return _BREAKS.split(text)


def wrap(text: str, limit: float, width: Callable[[str], float]) -> list[str]:
    """Only a piece that is too wide for a line of its own is broken between letters."""
    lines = [""]
    for piece in pieces(text):
        for part in [piece] if width(piece.rstrip()) <= limit else piece:
            if lines[-1] and width((lines[-1] + part).rstrip()) > limit:
                lines.append("")
            lines[-1] += part
    return [line.rstrip() for line in lines]
