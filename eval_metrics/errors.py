"""The package's exceptions, and the phrases that their messages share."""

from collections.abc import Iterable


class EvalMetricsError(Exception):
    """A failure that is not a bug of ours. The message names the cause and the remedy."""

    exit_code = 2


class InputError(EvalMetricsError):
    """An option or an input file cannot be used."""


class FilterError(InputError):
    """A filter or a condition is outside the accepted grammar."""


class UnknownColumnError(InputError):
    """`--column` gives a field a column that no table has."""

    def __init__(self, message: str, field: str) -> None:
        super().__init__(message)
        self.field = field


class WriteError(EvalMetricsError):
    """A result could not be written."""

    exit_code = 3


def nearest(word: str, known: Iterable[str]) -> list[str]:
    """Up to three known names that the word may be a slip for, best first."""
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in sorted(known, reverse=True)}
    folded = word.casefold()
    if folded in by_folded:
        return [by_folded[folded]]
    close = get_close_matches(folded[:100], by_folded, n=3)
    containing = sorted(name for name in by_folded if len(folded) > 2 and folded in name)
    return [by_folded[name] for name in dict.fromkeys(close + containing)][:3]


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest names or, when none is near, lists what there is."""
    names = list(known)
    if close := nearest(word, names):
        return f"Did you mean {' or '.join(map(quoted, close))}?"
    return f"Choose from: {listed(names, most=12)}." if names else "There is none to choose from."


def quoted(value: object) -> str:
    """A user's value, fit for a one-line message."""
    shown = repr(value)
    return shown if len(shown) <= 80 else f"{shown[:77]}..."


def listed(names: Iterable[str], most: int = 3) -> str:
    shown = list(names)
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
