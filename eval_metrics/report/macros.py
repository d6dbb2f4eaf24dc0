"""numbers.tex: a macro for each cell, so that a paper's prose quotes its tables."""

import re
from collections.abc import Iterator, Sequence

from eval_metrics.present.latex.text import escape
from eval_metrics.present.numbers import NO_BOUND, NULL, p_value
from eval_metrics.report.exhibits.differences import verdict
from eval_metrics.report.exhibits.entries import Entry
from eval_metrics.report.exhibits.exhibit import Exhibit
from eval_metrics.report.units import PERCENT

_PREAMBLE = r"""% Written by eval-metrics. \input this file, then write \EvalMetric{KEY}
% for any key below. A key that is not here stops the compilation.
\providecommand*{\DefineEvalMetric}[2]{\expandafter\gdef\csname em:\detokenize{#1}\endcsname{#2}}
\providecommand*{\EvalMetric}[1]{\ifcsname em:\detokenize{#1}\endcsname
  \csname em:\detokenize{#1}\expandafter\endcsname
  \else\PackageError{eval-metrics}{No number \detokenize{#1}}{See numbers.tex for the keys.}\fi}
"""
_NOT_IN_KEYS = re.compile(r"[^A-Za-z0-9_.-]")


def macros(exhibits: Sequence[Exhibit]) -> str:
    lines = []
    for exhibit in exhibits:
        numbers = dict(pair for entry in exhibit.entries for pair in _numbers(exhibit, entry))
        remarks = dict(_remarks(exhibit))
        lines.append(f"% {exhibit.stem}{', of synthetic data' if exhibit.synthetic else ''}\n")
        lines += (
            f"\\DefineEvalMetric{{{key}}}{{{text}}}{remarks.get(key, '')}\n"
            for key, text in numbers.items()
        )
    return _PREAMBLE + "".join(lines)


def _remarks(exhibit: Exhibit) -> Iterator[tuple[str, str]]:
    """A mark would be printed in the middle of a sentence, so the author gets a comment."""
    for entry in exhibit.entries:
        if entry.behind and entry.is_partial:
            key = f"{_group(exhibit, entry)}/{entry.column.name}"
            yield key, f"% from only {entry.behind.runs} of {entry.cohort.runs} runs"


def _group(exhibit: Exhibit, entry: Entry) -> str:
    values = entry.key(exhibit.item.key_fields(exhibit.item.panels[entry.panel]))
    return "/".join([exhibit.name, *map(_spelt, values)])


def _numbers(exhibit: Exhibit, entry: Entry) -> Iterator[tuple[str, str]]:
    group = _group(exhibit, entry)
    key, quantity, compared = (
        f"{group}/{entry.column.name}",
        exhibit.quantity(entry),
        entry.compared,
    )
    symbol = "pp" if compared and quantity.symbol == PERCENT else quantity.symbol
    yield f"{group}/n", str(entry.cohort.runs)
    if entry.cohort.tasks is not None:
        yield f"{group}/tasks", str(entry.cohort.tasks)
    if entry.cohort.runs:
        yield f"{group}/errors", str(entry.cohort.errors)
    if entry.ranks:
        yield f"{group}/rank", "--".join(map(str, dict.fromkeys(entry.ranks)))
    yield key, _amount(exhibit.cell(entry).text, symbol)
    if entry.method:
        interval = quantity.cell(entry, with_interval=True).interval
        low, high = interval.strip("[]").split(", ") if interval else (NULL, NULL)
        yield f"{key}/low", _amount(low, symbol)
        yield f"{key}/high", _amount(high, symbol)
    if entry.n is not None:
        yield f"{key}/n", str(entry.n)
    if compared:
        text = quantity.format.text
        yield f"{key}/value", _amount(text(compared.value), quantity.symbol)
        yield f"{key}/baseline", _amount(text(compared.baseline_value), quantity.symbol)
        yield f"{key}/baseline_n", str(compared.baseline_n)
        yield f"{key}/p", escape(p_value(compared.p_adjusted))
        yield f"{key}/verdict", verdict(entry)


def _spelt(value: str) -> str:
    """No two values share a key, and no key changes when other values come or go."""
    return _NOT_IN_KEYS.sub(lambda match: f"({ord(match[0]):X})", value)


def _amount(number: str, symbol: str) -> str:
    """With its unit, which may change with the data."""
    if number in (NULL, NO_BOUND):
        return NULL
    space = "" if symbol in ("", PERCENT, "×") else "\\,"
    return escape(number) + space + escape(symbol)
