"""Routes and ids as text, and when two routes are the same."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from enum import Enum
from functools import lru_cache
from numbers import Integral, Real

from eval_metrics.files.section import Section

# The route of a question that a router should decline, and a way for a router to decline.
ABSTAIN = "abstain"

_WHOLE_FLOAT = re.compile(r"-?[0-9]+\.0")


def as_label(value: object) -> str | None:
    """Text, a whole number or an enum member as a label. Anything else, or a blank, is None."""
    if type(value) is str:  # by far the commonest, and the tests below are slow
        return value.strip() or None
    if isinstance(value, Enum):
        value = value.value if isinstance(value.value, str) else value.name
    if isinstance(value, str | Integral):
        return str(value).strip() or None
    if isinstance(value, Real) and float(value).is_integer():
        return str(int(float(value)))
    return None


@lru_cache(maxsize=4096)
def folded(text: str) -> str:
    """The form in which routes are compared: without case, and in one Unicode form."""
    return without_decimal_zero(unicodedata.normalize("NFKC", text.casefold()))


def without_decimal_zero(label: str) -> str:
    """pandas saves the whole numbers of a column with gaps as 0.0 and 1.0."""
    return label[:-2] if _WHOLE_FLOAT.fullmatch(label) else label


def lookalikes(routes: Iterable[str]) -> list[list[str]]:
    """The groups of routes that differ only in spaces and punctuation."""
    groups = defaultdict(list)
    for route in routes:
        groups["".join(filter(str.isalnum, folded(route)))].append(route)
    return [group for letters, group in groups.items() if letters and len(group) > 1]


def spellings(expected: Iterable[str], others: Iterable[str]) -> dict[str, str]:
    """For each way that a route is written, the one way that a report writes it.

    The golden set's own spelling wins, and among several the one with the most lower case.
    """
    written = sorted(set(others)) + sorted(set(expected))
    chosen = {folded(route): route for route in written}
    return {route: chosen[folded(route)] for route in written}


def read_label(entry: Section, key: str) -> str:
    if (value := as_label(entry.content.get(key))) is None:
        raise entry.error(key, "is missing, blank or not text. Give it a value, as text.")
    return value


def read_labels(entry: Section, key: str) -> tuple[str, ...]:
    """A list of texts or whole numbers; one stands for a list of one."""
    given = entry.content[key] if key in entry else []
    found = [as_label(value) for value in (given if isinstance(given, list) else [given])]
    if None in found:
        raise entry.error(key, "must be a list of texts or whole numbers, none of them blank.")
    return tuple(filter(None, found))
