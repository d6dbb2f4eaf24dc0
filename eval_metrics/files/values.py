"""What a cell's text means. Each reader gives None for text that it cannot read."""

import re

# Squares and sums of numbers up to this size stay finite.
MAX_MAGNITUDE = 1e100
MAX_COUNT = 2**63 - 1
MAX_NUMBER_CHARACTERS = 400
# What R, pandas, Python, SQL and spreadsheets write for a missing value. In lower case, "none" and
# "na" are left out, since people use them as names of categories.
MISSING_WORDS = frozenset(
    {"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "null", "NULL", "None"}
)

_MISSING_IN_ANY_CASE = {"", *map(str.lower, MISSING_WORDS)}
_BOOLEANS = {
    **dict.fromkeys(("true", "1", "yes", "y"), True),
    **dict.fromkeys(("false", "0", "no", "n"), False),
}
_VERDICTS = ("pass", "passed", "success", "fail", "failed", "failure", "error", "timeout")
# pandas saves a column with gaps as 3.0; but 3.000 is three thousand in much of the world.
_COUNT = re.compile(r"\+?([0-9]{1,19})(?:[.,](?!000$)0+)?")
_GROUPED_COUNT = re.compile(r"[1-9][0-9]{0,2}([, \xa0\u202f])[0-9]{3}(?:\1[0-9]{3}){0,5}")
_EXPONENT_COUNT = re.compile(r"\+?([0-9]{1,19})(?:[.,]([0-9]{1,19}))?[eE]\+?([0-9]{1,2})")
_NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")


def is_missing(text: str) -> bool:
    """Whether a cell that should hold a number, a boolean or a time says that there is none."""
    return text.strip().lower() in _MISSING_IN_ANY_CASE


def read_boolean(text: str) -> bool | None:
    return _BOOLEANS.get(text.strip().lower().removesuffix(".0"))


def is_verdict(text: str) -> bool:
    """Whether a cell looks like the outcome of a run."""
    return read_boolean(text) is not None or text.strip().lower() in _VERDICTS


def read_count(text: str) -> int | None:
    if match := _COUNT.fullmatch(text.strip()):
        count, remainder = int(match[1]), 0
    elif match := _GROUPED_COUNT.fullmatch(text.strip()):
        count, remainder = int(match[0].replace(match[1], "")), 0
    elif match := _EXPONENT_COUNT.fullmatch(text.strip()):  # R saves 100000 as 1e+05
        whole, fraction, exponent = match.groups("")
        count, remainder = divmod(int(whole + fraction) * 10 ** int(exponent), 10 ** len(fraction))
    else:
        return None
    return count if count <= MAX_COUNT and not remainder else None


def read_number(text: str) -> float | None:
    text = text.strip()
    if len(text) > MAX_NUMBER_CHARACTERS or not _NUMBER.fullmatch(text):
        return None
    number = float(text) + 0.0  # -0.0 would sort and print by the order of the rows
    return number if abs(number) <= MAX_MAGNITUDE else None


def read_amount(text: str) -> float | None:
    """A number that is 0 or more."""
    number = read_number(text)
    return number if number is not None and number >= 0 else None
