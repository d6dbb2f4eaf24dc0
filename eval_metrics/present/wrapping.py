"""Break a label into lines that fit a width."""

import re
from collections.abc import Callable

_SPACES = re.compile(r"(?<= )(?! )")
# A line may end after a space or a separator, or between the words of a CamelCase name.
_BREAKS = re.compile(r"(?<=[ _/-])(?! )|(?<=[a-z])(?=[A-Z])")


def pieces(text: str) -> list[str]:
    return _BREAKS.split(text)


def wrap(text: str, limit: float, width: Callable[[str], float]) -> list[str]:
    """A word is broken only if it is too wide for a line of its own, and so is a piece of it."""
    if width(text) <= limit:
        return [text.rstrip()]

    def fits(part: str) -> bool:
        return width(part.rstrip()) <= limit

    parts = [text]
    for split in (_SPACES.split, pieces, list):
        parts = [each for part in parts for each in ([part] if fits(part) else split(part))]
    lines = [""]
    for part in parts:
        if lines[-1] and not fits(lines[-1] + part):
            lines.append("")
        lines[-1] += part
    return [line.rstrip() for line in lines]
