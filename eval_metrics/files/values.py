"""What a cell's text means. Each reader gives None for text that it cannot read."""

import re

# Squares and sums of numbers up to this size stay finite.
MAX_MAGNITUDE = 1e100
MAX_COUNT = 2**63 - 1

_BOOLEANS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}
# pandas saves a column with gaps as 3.0; but 3.000 is three thousand in much of the world.
_COUNT = re.compile(r"\+?([0-9]{1,19})(?:[.,](?!000$)0+)?")
_NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")


def read_boolean(text: str) -> bool | None:
    return _BOOLEANS.get(text.strip().lower().removesuffix(".0"))


def read_count(text: str) -> int | None:
    match = _COUNT.fullmatch(text.strip())
    return int(match[1]) if match and int(match[1]) <= MAX_COUNT else None


def read_number(text: str) -> float | None:
    text = text.strip()
    if len(text) > 400 or not _NUMBER.fullmatch(text):
        return None
    number = float(text) + 0.0  # -0.0 would sort and print by the order of the rows
    return number if abs(number) <= MAX_MAGNITUDE else None


def read_amount(text: str) -> float | None:
    """A number that is 0 or more."""
    number = read_number(text)
    return number if number is not None and number >= 0 else None
